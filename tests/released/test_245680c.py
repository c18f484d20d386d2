"""The models and runs of release 245680c open, and give what they gave then.

That release made everything in 245680c/; never remake it. `logits.npz` has each model's rows at
every eighth vertex of MESH. Both runs were stopped after the first of their two epochs.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from get_core import load_model, predict
from get_core._support.shipped import ASSETS
from get_core.training import open_dataset, read_recipe, train

DATA = Path(__file__).parent / "245680c"
BODIES = ASSETS / "meshes/bodies"
MESH = BODIES / "test/test-00.ply"
QUANTITIES = {"small": {}, "fields": {"inputs": ["wind"], "targets": ["height", "arrow"]}}


def assert_gives(name, source, tolerance=1e-3):
    model = load_model(source)
    signals = {x.name: [1, 0, 0] for x in model.config.signals}
    with np.load(DATA / "logits.npz") as released:
        found = predict(model, MESH, signals=signals).vertex_logits[::8]
        np.testing.assert_allclose(found, released[name], atol=tolerance)


@pytest.mark.parametrize("name", ["human", "human-exact", "human-naive", "parts", "flow"])
def test_a_shipped_model_gives_its_released_rows(name):
    """One that has been retrained since is kept here, as a user may have kept it."""
    kept = DATA / f"{name}.safetensors"
    assert_gives(name, kept if kept.exists() else name)


@pytest.mark.parametrize("name", QUANTITIES)
def test_a_users_model_gives_its_rows(name):
    assert_gives(f"{name}-run", DATA / f"{name}-run/model.safetensors")


@pytest.mark.parametrize("name", QUANTITIES)
def test_an_unfinished_run_ends_as_it_would_have(name, tmp_path):
    shutil.copytree(DATA / "signals", tmp_path / "few/train")
    for path in BODIES.glob("train/train-0[0-3].*"):
        shutil.copy(path, tmp_path / "few/train")
    shutil.copy(BODIES / "classes.txt", tmp_path / "few")
    run, lines = shutil.copytree(DATA / f"{name}-run", tmp_path / "run"), []
    dataset = open_dataset(tmp_path / "few", **QUANTITIES[name])
    train(dataset, run, read_recipe(DATA / f"{name}.toml"), device="cpu", say=lines.append)
    assert any("resuming after epoch 1" in line for line in lines)
    assert_gives(f"{name}-run-finished", run / "checkpoints/epoch-0002.safetensors", 0.05)
