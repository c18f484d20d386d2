"""Mean IoU, baselines, and reports that stay short."""

from pathlib import Path

import numpy as np
import pytest
import trimesh

from get_core import ModelConfig
from get_core.data import Example
from get_core.tasks import TASKS
from get_core.tasks.classes.scores import ClassReport, ClassScore
from get_core.training import open_dataset
from tests.shapes import blob

VERTICES, FACES = blob(1)
TOP = np.arange(len(VERTICES)) < 12
CONFIG = ModelConfig(class_names=("low", "top"))


def save(path, faces=FACES):
    path.parent.mkdir(exist_ok=True)
    vertices = VERTICES * (1 + len(list(path.parent.parent.rglob("*.ply"))))
    trimesh.Trimesh(vertices, faces, process=False).export(path)
    return path


def baselines(config, dataset, split):
    return {x.predicts: x.figures for x in TASKS[config.task].baselines(config, dataset, split)}


def test_labels_are_guessed_from_the_training_meshes(tmp_path):
    for name in "ab":
        np.savetxt(save(tmp_path / "train" / f"{name}.ply").with_suffix(".txt"), TOP, "%d")
    # Here the other class is the commoner, and 18 vertices differ.
    np.savetxt(save(tmp_path / "test" / "c.ply").with_suffix(".txt"), np.arange(42) < 30, "%d")
    assert baselines(CONFIG, open_dataset(tmp_path), "test") == {
        "the commonest class of the training meshes (low)": pytest.approx(
            {"accuracy": 12 / 42, "mean_iou": 12 / 42 / 2}
        ),
        "each vertex's commonest class in the training meshes": pytest.approx(
            {"accuracy": 24 / 42, "mean_iou": 12 / 30}
        ),
    }
    save(tmp_path / "test" / "c.ply", FACES[::-1])
    assert len(baselines(CONFIG, open_dataset(tmp_path), "test")) == 1
    for path in (tmp_path / "train").iterdir():
        path.unlink()
    (predicts,) = baselines(CONFIG, open_dataset(tmp_path), "test")
    assert predicts == "the commonest class of the scored meshes (top)"


def test_fields_on_one_mesh_are_guessed_by_each_vertexs_mean(tmp_path):
    field = VERTICES[:, 0]
    gappy = np.where(TOP, np.nan, 2 * field)
    for name, values in (("train/a", field), ("train/b", 3 * field), ("train/c", gappy)):
        np.savez(save(tmp_path / f"{name}.ply").with_suffix(".npz"), depth=values)
    np.savez(save(tmp_path / "test/d.ply").with_suffix(".npz"), depth=8 * field)
    dataset = open_dataset(tmp_path, targets=["depth"])
    assert baselines(ModelConfig(task="regression", targets=dataset.targets), dataset, "test") == {
        "each vertex's mean over the training meshes": {"relative_error": pytest.approx(0.75)}
    }


def test_many_classes_and_meshes_print_briefly():
    confusion = 10 * np.eye(150, dtype=int)
    confusion[3, 7], confusion[9, 1] = 30, 10
    examples = [Example(f"m{i}", Path(), "vertices", np.zeros(0, int)) for i in range(100)]
    names = tuple(f"c{i}" for i in range(150))
    report = ClassReport("", [ClassScore(x, confusion) for x in examples], names)
    assert report.mean_iou == pytest.approx((146 + 2 / 4 + 2 / 2) / 150)
    text, result = "\n".join(report.lines()), report.as_json()
    assert len(text) < 1500 and "3,000  c3 taken for c7 (75.0% of c3)" in text and "80 more" in text
    assert np.array_equal(result["confusion"], 100 * confusion) and len(result["meshes"]) == 100
