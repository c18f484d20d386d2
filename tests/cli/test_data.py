"""What the commands do with label files and data folders."""

import json
from pathlib import Path

import numpy as np

from get_core.mesh import as_mesh, write_ply
from get_core.mesh.labels import find_labels, read_labels
from tests.shapes import blob

MESH, PARTS = as_mesh(blob(1)), np.arange(42) % 2 + 1


def write(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".ply":
            write_ply(path, MESH)
        elif path.suffix == ".npz":
            np.savez(path, labels=PARTS)
        else:
            np.savetxt(path, PARTS, "%d")


def test_an_export_is_labels_only_when_asked_for(run):
    write("a.ply")
    for _ in range(2):
        assert run("predict", "a.ply", "--out", "./", "--format", "npz", "--on", "faces")[0] == 0
    assert find_labels("a.ply") is None
    assert np.array_equal(read_labels("a.npz", MESH).values, np.load("a.npz")["labels"])


def test_eval_says_what_it_understood_and_scored(run):
    write(*(f"set/{name}{end}" for name in ("x/a", "x/b", "y/a") for end in (".ply", ".txt")))
    status, _, errors = run("eval", "set")
    assert (status, errors.count("\n")) == (1, 1) and "--task" in errors
    status, out, errors = run("eval", "set", "--task", "segmentation", "--json")
    assert status == 0 and list(json.loads(out)["meshes"]) == ["x/a.ply", "x/b.ply", "y/a.ply"]
    assert "Read set as segmentation" in errors and "train meshes were scored" in errors
    assert "no labelled meshes in test/" in run("eval", "set/x", "--split", "test")[2]


def test_a_prediction_is_not_scored_as_truth(run):
    write("set/a.ply")
    assert run("predict", "set/a.ply", "--out", "set/")[0] == 0
    status, _, errors = run("eval", "set")
    assert status == 1 and "is a prediction" in errors
