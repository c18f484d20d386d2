import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

from get_core import InputError, MeshDataset, collate, load_mesh, load_model, predict, prepare
from get_core.mesh.signals import read_signal
from get_core.training import Recipe, Schedule, evaluate, open_dataset, train
from get_core.training.augment import augment
from get_core.training.items import Item, make_item, varied
from get_core.training.recipe import Augmentation
from get_core.training.setup import initial_model
from tests.fields.cases import SMALL, along_surface, write_set
from tests.training.rank import two_processes

pytestmark = pytest.mark.slow

PLAIN = Augmentation(copies=0)


def speckled(mesh, rng):
    """Noise at every vertex, which the samples cannot hold, in large and small units."""
    grain, push = rng.normal(size=len(mesh.vertices)), rng.normal(size=(len(mesh.vertices), 3))
    depth = 1e5 + 3 * grain
    depth[mesh.vertices[:, 0] > 0.5] = np.nan
    return {"grain": grain, "push": push, "depth": depth, "drift": 1e-4 * along_surface(mesh, push)}


def test_a_model_passes_on_detail_finer_than_its_samples_in_the_users_units(tmp_path):
    folder = write_set(tmp_path / "data", speckled, level=4, splits=["train", "train", "test"])
    dataset = open_dataset(folder, inputs=["grain", "push"], targets=["depth", "drift:tangent"])
    recipe = Recipe(model=SMALL, train=Schedule(epochs=40, keep="last"), augment=PLAIN)
    model = load_model(train(dataset, tmp_path / "run", recipe, device="cpu"))
    targets = evaluate(model, dataset).as_json()["targets"]
    for errors in targets.values():
        assert errors["relative_error"] < 0.2 * errors["baseline_error"]
    found = predict(model, folder / "test/blob2.ply").vertex_values["depth"]
    wanted = 1e5 + 3 * np.load(folder / "test/blob2.npz")["grain"]
    assert np.abs(found - wanted).mean() < 0.5


def mixed(mesh, rng):
    wind = rng.normal(size=3)
    return {
        "wind": wind,
        "normal": mesh.vertex_normals,
        "breeze": along_surface(mesh, wind),
        "outward": mesh.face_normals,
        "bulk": mesh.volume,
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("fields") / "data", mixed)


def test_kinds_are_declared_from_the_data_and_said(folder):
    dataset = open_dataset(folder, inputs=["wind", "size"], targets=["breeze", "outward", "bulk"])
    assert [(x.kind, x.on) for x in dataset.signals + dataset.targets] == [
        ("vector", "mesh"),
        ("scalar", "mesh"),
        ("tangent", "vertices"),
        ("vector", "faces"),
        ("scalar", "mesh"),
    ]
    assert "breeze (a tangent vector on vertices)" in dataset.describe()
    assert open_dataset(folder, targets=["breeze:scalar"]).targets[0].columns == 3


def test_vectors_follow_the_surface_through_every_augmentation(folder):
    dataset = open_dataset(folder, inputs=["normal"], targets=["outward"])
    config = initial_model(dataset, Recipe(model=SMALL), None).config
    items = []
    for seed, example in enumerate(dataset.splits["train"]):
        base = prepare(example.load(), config.graph_settings)
        copy = varied(base, Augmentation(deform=0.3), np.random.default_rng(seed))
        items += [make_item(config, example, x, torch.device("cpu")) for x in (base, copy)]
    how = Augmentation(bend=60, mirror=True, rotate=True)
    before = Item.batch(items)
    item = augment(before, how, torch.Generator().manual_seed(0), config.targets)
    points, normals = item.points, item.graph.frames[:, 2]

    def agreement(first, second):
        return float(torch.cosine_similarity(first, second).mean())

    assert agreement(normals, before.graph.frames[:, 2]) < 0.8
    assert agreement(item.graph.signals["normal"], normals) > 0.98
    assert agreement(points.signals["normal"], points.normals) > 0.98
    assert agreement(points.normals, normals[points.nearest]) > 0.98
    assert agreement(item.run(lambda graph, points: points.normals), item.truth.values) > 0.97


def test_the_commands_from_data_to_an_export(run, folder, tmp_path):
    table = "".join(f"{name} = {json.dumps(value)}\n" for name, value in SMALL.items())
    (tmp_path / "small.toml").write_text(f"[model]\n{table}[augment]\ncopies = 1\n")
    words = "--input wind --target breeze --target bulk --unit bulk=m³ --epochs 2 --out run"
    status, _, said = run("train", folder, *words.split(), "--config", "small.toml")
    assert status == 0 and "val_error" in said
    model, mesh = "run/model.safetensors", folder / "test/blob4.ply"

    report = json.loads(run("eval", folder, "--model", model, "--json")[1])
    found = predict(load_model(model), mesh)
    truth = np.load(mesh.with_suffix(".npz"))
    bulk = abs(found.mesh_values["bulk"] / truth["bulk"] - 1)
    assert report["targets"]["bulk"]["relative_error"] == pytest.approx(bulk)
    assert report["targets"]["bulk"]["baseline_error"] == 0
    assert "Predicting the mean" in run("eval", folder, "--model", model)[1]

    for name in ("out.npz", "out.ply", "out.txt"):
        status, printed, _ = run("predict", mesh, "--model", model, "--out", name)
        assert status == 0 and printed.endswith(" m³\n")
    assert np.allclose(np.load("out.npz")["breeze"], found.vertex_values["breeze"])
    assert np.allclose(np.loadtxt("out.txt")[:, :3], found.vertex_values["breeze"])
    exported = load_mesh("out.ply")
    assert np.allclose(exported.vertex_arrays["breeze_y"], found.vertex_values["breeze"][:, 1])
    # Neither out.ply's properties nor out.npz beside it pass for a truth.
    with pytest.raises(InputError, match="is an exported prediction"):
        read_signal(exported, "breeze")

    run("predict", mesh, "--model", model, "--signal", "wind=0,0,1", "--out", "out.npz")
    assert not np.allclose(np.load("out.npz")["breeze"], found.vertex_values["breeze"])
    status, _, said = run("predict", "torus", "--model", model, "--out", "t.npz")
    assert status == 1 and said.endswith(
        "(give it as in --signal wind=1,0,0); signals found: none\n"
    )


@pytest.mark.parametrize("out", ["train/blob0.npz", "train/ --format npz"])
def test_an_export_replaces_signals_only_when_told(run, tmp_path, out):
    write_set(tmp_path, mixed, splits=["train"])
    words = "predict", "train/blob0.ply", "--model", "flow", "--out", *out.split()
    status, _, said = run(*words)
    assert status == 1 and "--overwrite" in said and "wind" in np.load("train/blob0.npz")
    assert run(*words, "--overwrite")[0] == 0 and "velocity" in np.load("train/blob0.npz")


def test_a_segmenter_learns_from_a_signal(tmp_path):
    folder = write_set(tmp_path / "data", speckled, level=3, splits=["train", "test"])
    for path in folder.glob("*/*.npz"):
        np.savetxt(path.with_suffix(".txt"), np.load(path)["grain"] > 0, fmt="%d")
    dataset = open_dataset(folder, inputs=["grain"])
    schedule = Schedule(epochs=40, optimiser="soap", keep="last")
    path = train(dataset, tmp_path / "run", Recipe(model=SMALL, train=schedule, augment=PLAIN))
    # Seeds give 0.86 to 0.9, and the shape alone says nothing of these labels.
    assert evaluate(load_model(path), dataset).accuracy > 0.8


def test_a_run_notices_other_signals_and_fine_tuning_keeps_the_scales(tmp_path):
    folder, flow = write_set(tmp_path / "data", mixed, splits=["train"]), load_model("flow")
    recipe = Recipe(train=Schedule(epochs=1), augment=PLAIN)

    def start():
        dataset = open_dataset(folder, inputs=["wind"], targets=["breeze"])
        return load_model(train(dataset, tmp_path / "run", recipe, init=flow, device="cpu"))

    assert start().config == replace(flow.config, targets=start().config.targets)
    write_set(folder, lambda mesh, _: mixed(mesh, np.random.default_rng(9)), splits=["train"])
    with pytest.raises(InputError, match="holds another run"):
        start()


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_a_data_loader_with_workers(folder, context):
    data = MeshDataset(folder, inputs=["wind"], targets=["outward", "bulk"])
    loader = DataLoader(data, 2, collate_fn=collate, num_workers=1, multiprocessing_context=context)
    batches = list(loader)
    assert [x.graph.fine.mesh_count for x in batches] == [2, 2]
    graph, targets = batches[1].graph, batches[1].targets
    assert targets["bulk"].shape == (2, 1) and graph.local("wind").dtype == torch.float32
    assert torch.cosine_similarity(targets["outward"], graph.frames[:, 2]).min() > 0.95
    assert len(repr(batches[0])) < 150


def test_labels_for_a_data_loader():
    data = MeshDataset("bodies", "test")
    geometry = prepare(data._examples[0].load())
    own = data._examples[0].classes[geometry.sample_vertices]
    assert (data[0].targets["label"].numpy() == own).mean() > 0.93


@pytest.mark.slow
def test_two_processes_learn_a_vector_alone_and_share_the_graphs(tmp_path):
    """The head for numbers then gets no gradient."""
    folder = write_set(tmp_path / "data", speckled, splits=["train"] * 4)
    table = "".join(f"{name} = {json.dumps(x)}\n" for name, x in SMALL.items())
    (folder / "train.toml").write_text(
        f"[model]\n{table}[train]\nkeep = 'last'\n[augment]\ncopies = 0"
    )
    words = [folder, "--input", "push", "--target", "drift:tangent", "--epochs", "2"]
    first, second = two_processes(*words, out=tmp_path / "run")[0]
    assert torch.equal(first["weights"], second["weights"])
    assert (first["built"], second["built"]) == (2, 2)
