"""What users stored with release c342efd opens, and gives what it gave then.

That release made everything in c342efd/; never remake it. `logits.npz` has each model's logits at
every eighth vertex of MESH. Both runs were stopped after the first of their two epochs.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from get_core import export, load_mesh, load_model, predict
from get_core._support.migrations import run_description
from get_core._support.shipped import ASSETS
from get_core.training import open_dataset, read_recipe, train

DATA = Path(__file__).parent / "c342efd"
BODIES = ASSETS / "meshes/bodies"
MESH = BODIES / "test/test-00.ply"


def assert_gives(name, model, mesh=MESH, tolerance=1e-3):
    with np.load(DATA / "logits.npz") as released:
        found = predict(load_model(model), mesh).vertex_logits[::8]
        np.testing.assert_allclose(found, released[name], atol=tolerance)


@pytest.fixture
def few_bodies(tmp_path):
    (tmp_path / "few/train").mkdir(parents=True)
    for path in BODIES.glob("train/train-0[0-3].*"):
        shutil.copy(path, tmp_path / "few/train")
    shutil.copy(BODIES / "classes.txt", tmp_path / "few")
    return open_dataset(tmp_path / "few")


def resumed(name, dataset, folder, init=None):
    """Finish the stored run, and return its last checkpoint."""
    shutil.copytree(DATA / f"{name}-run", folder, dirs_exist_ok=True)
    lines, recipe = [], read_recipe(DATA / f"{name}.toml")
    train(dataset, folder, recipe, init=init and load_model(init), device="cpu", say=lines.append)
    assert any("resuming after epoch 1" in line for line in lines)
    return folder / "checkpoints/epoch-0002.safetensors"


@pytest.mark.parametrize("name", ["human-gat", "shrec11", "shrec11-exact"])
def test_a_shipped_model_gives_its_released_logits(name):
    assert_gives(name, name)


@pytest.mark.parametrize("name", ["human", "human-exact", "human-xyz"])
def test_a_copy_of_a_released_model_gives_its_logits(name):
    assert_gives(name, DATA / f"{name}.safetensors")


def test_a_released_model_still_sees_overlapping_pieces_as_they_are():
    mesh = load_mesh(MESH)
    vertices, faces = mesh.vertices, mesh.corners.reshape(-1, 3)
    pieces = np.r_[vertices, vertices / 2 + [0, 0.6, 0.05]], np.r_[faces, faces + len(vertices)]
    assert_gives("human-exact-pieces", DATA / "human-exact.safetensors", pieces)


def test_a_users_checkpoint_gives_its_logits():
    assert_gives("small-run", DATA / "small-run/model.safetensors")


@pytest.mark.parametrize(("name", "init"), [("small", None), ("tuned", "human-exact")])
def test_an_unfinished_run_ends_as_it_would_have(few_bodies, tmp_path, name, init):
    last = resumed(name, few_bodies, tmp_path / "run", init)
    assert_gives(f"{name}-run-finished", last, tolerance=0.05)


@pytest.mark.parametrize(
    ("init", "released"),
    [
        ("human", 24173.1855),
        ("human-exact", 24143.068),
        ("human-exact", 3192.0508),
        ("human-exact", 3187.7216),
    ],
)
def test_a_run_knows_each_released_model_by_its_name_today(init, released):
    stored = json.loads((DATA / "tuned-run/run.json").read_text())
    assert run_description(stored | {"init": released})["init"] == init


def test_an_export_has_the_released_arrays(tmp_path):
    model = load_model(DATA / "small-run/model.safetensors")
    export(model, predict(model, MESH), tmp_path / "now.npz")
    with np.load(DATA / "export.npz") as released, np.load(tmp_path / "now.npz") as now:
        for name, array in released.items():
            assert (now[name].shape, now[name].dtype) == (array.shape, array.dtype), name
            if array.dtype.kind == "f":
                np.testing.assert_allclose(now[name], array, atol=1e-3, err_msg=name)
            else:
                np.testing.assert_array_equal(now[name], array, err_msg=name)
