"""A model of fields starts as the best linear map of its inputs."""

from dataclasses import replace

import numpy as np
import pytest

from get_core import check, diagnose, load_model, predict
from get_core.training import Augmentation, Recipe, Schedule, open_dataset, train
from get_core.training.run import Run
from tests.fields.cases import SMALL, along_surface, write_set

pytestmark = pytest.mark.slow

RECIPE = Recipe(model=SMALL, train=Schedule(epochs=2), augment=Augmentation(copies=0))


def linear(mesh, rng):
    count = len(mesh.vertices)
    heat, push, wind = rng.normal(size=(count, 2)), rng.normal(size=(count, 3)), rng.normal(size=3)
    later = 300 + heat @ [[2, 0], [-1, 5]]
    later[::7] = np.nan
    inputs = {"heat": heat, "push": push, "wind": wind, "age": (age := rng.normal())}
    return inputs | {
        "later": later,
        "shift": 3 * push - wind,
        "drift": 1e-4 * along_surface(mesh, push),
        "drag": -2 * wind,
        "mass": 70 + 4 * age,
    }


def test_the_start_is_the_map_that_made_the_data_and_is_kept_through_resuming(tmp_path):
    folder = write_set(tmp_path / "data", linear, splits=["train"] * 5 + ["val", "test"])
    targets = ["later", "shift", "drift:tangent", "drag", "mass"]
    dataset = open_dataset(folder, inputs=["heat", "push", "wind", "age"], targets=targets)
    run, mesh = Run(tmp_path / "run"), folder / "test/blob6.ply"

    def stop(model, line):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(dataset, run.folder, RECIPE, device="cpu", after_epoch=stop)
    model = load_model(train(dataset, run.folder, RECIPE, device="cpu"))
    assert model.card["epoch"] == 0 and [x["epoch"] for x in run.metrics()] == [1, 2]
    prediction, truth = predict(model, mesh), np.load(mesh.with_suffix(".npz"))
    for name, found in (prediction.vertex_values | prediction.mesh_values).items():
        assert np.nanmax(np.abs(found - truth[name])) < 1e-4 * np.nanmax(np.abs(truth[name])), name

    run.model.unlink()
    assert load_model(train(dataset, run.folder, RECIPE)).card["epoch"] == 0
    trained = load_model(run.checkpoint(2))
    assert max(x.error for x in check(trained, mesh).values()) < 1e-5
    assert not diagnose(trained, mesh).errors


def test_one_huge_mesh_does_not_make_the_start_worse_than_copying(tmp_path):
    sizes = iter([100, 1, 1, 1, 1, 1])

    def arrays(mesh, rng):
        now = (size := next(sizes)) * rng.normal(size=len(mesh.vertices))
        return {"now": now, "next": now if size == 1 else -now, "normal": mesh.vertex_normals}

    folder = write_set(tmp_path / "data", arrays, splits=["train"] * 5 + ["val"])
    dataset = open_dataset(folder, inputs=["now"], targets=["next", "normal"])
    recipe = replace(RECIPE, train=Schedule(epochs=1))
    run = Run(train(dataset, tmp_path / "run", recipe, device="cpu").parent)
    found = predict(load_model(run.checkpoint(0)), folder / "val/blob5.ply").vertex_values
    assert np.allclose(found["next"], np.load(folder / "val/blob5.npz")["now"], atol=1e-2)
    assert not found["normal"].any(), "no vector can be made of scalars"
    learned = predict(load_model(run.checkpoint(1)), folder / "val/blob5.ply").vertex_values
    assert learned["normal"].any()
