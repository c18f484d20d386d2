"""A run builds each graph once, and holds only so many of them in memory."""

from dataclasses import replace

import pytest
import torch

from get_core import GraphSettings, ModelConfig, load_model, prepare
from get_core.training import Augmentation, Recipe, Schedule, graphs, open_dataset, store, train
from get_core.training.items import make_item
from get_core.training.setup import initial_model
from tests.shapes import sphere

RECIPE = Recipe(
    model={"fields": 2, "order": 3}, train=Schedule(epochs=2), augment=Augmentation(copies=1)
)


def stop(model, line):
    raise KeyboardInterrupt


def test_a_run_from_disk_builds_only_what_is_damaged_and_ends_as_one_from_memory(
    folder, tmp_path, monkeypatch
):
    whole = load_model(train(folder, tmp_path / "whole", RECIPE, device="cpu"))
    run, built = tmp_path / "run", []
    monkeypatch.setattr(store, "_MOST_HELD", 1)
    with pytest.raises(KeyboardInterrupt):
        train(folder, run, RECIPE, device="cpu", after_epoch=stop)
    part = next(run.glob("graphs/*.part"))
    part.write_bytes(part.read_bytes()[:-4] + b"oops")
    monkeypatch.setattr(graphs, "prepare", lambda *x: built.append(x) or prepare(*x))
    resumed = load_model(train(folder, run, RECIPE, device="cpu"))
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)
    assert len(built) == 1 and not (run / "graphs").exists()


def test_items_share_their_edges_and_past_the_limit_stay_on_disk(folder, tmp_path, monkeypatch):
    dataset, cpu = open_dataset(folder), torch.device("cpu")
    config, example = initial_model(dataset, RECIPE, None).config, dataset.splits["train"][0]
    item = make_item(config, example, prepare(example.load()), cpu)
    kept = store.Store(tmp_path / "graphs", {}, cpu)
    first, second = kept.fetch(0, lambda: [item, replace(item, names=("b",))])
    assert first.graph.fine is second.graph.fine and len(list(tmp_path.glob("*/*.part"))) == 3
    monkeypatch.setattr(store, "_MOST_HELD", 1)
    kept = store.Store(tmp_path / "graphs", {}, cpu)
    kept.fetch(0, list)
    (third,) = kept.fetch(1, lambda: [replace(item, names=("c",))])
    assert isinstance(third, store.OnDisk) and third.names == ("c",)
    assert torch.equal(store.unpacked(third).graph.fine.log_map, item.graph.fine.log_map)


def test_more_samples_have_no_more_neighbours_each():
    levels = [prepare(sphere(4), GraphSettings(samples=x)).graph.fine for x in (1024, 2048)]
    few, many = (len(x.centre) / len(x) for x in levels)
    assert many == pytest.approx(few, rel=0.05)
    assert GraphSettings(samples=256).radius == GraphSettings(samples=4096, radius=0.2).radius
    assert ModelConfig(class_names=("a",), samples=4096).radius == 0.1


def test_fine_tuning_on_more_samples_narrows_the_radius_unless_it_is_given(folder):
    dataset, parts = open_dataset(folder), load_model("parts")
    for options, radius in (({}, 0.075), ({"radius": 0.15}, 0.15), ({"samples": 256}, 0.15)):
        recipe = Recipe(model={"samples": 4096} | options)
        assert initial_model(dataset, recipe, parts).config.radius == radius
