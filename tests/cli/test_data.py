"""What the commands do with label files and data folders."""

import json
from pathlib import Path

import numpy as np
import pytest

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


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("labels", "out"),
    [
        ("set/m/b.txt", ["set/m/"]),
        ("set/m/b.TXT", ["set/m/"]),
        ("set/m/b_labels.txt", ["set/../set/m"]),
        ("set/seg/b.seg", ["set/m/"]),
        ("set/seg/b.seg", ["set/m/seg/"]),
        ("set/gt/b.csv", ["set/m/labels/"]),
        ("set/m/b.npz", ["set/m/"]),
        ("set/m/b.npz", ["set/m/", "--format", "npz"]),
        (None, ["set/m/"]),
    ],
)
def test_a_folder_of_predictions_displaces_no_labels(run, labels, out):
    write("set/m/a.ply", "set/m/b.ply")
    if labels:
        write(labels)
    else:
        write_ply("set/m/b.ply", MESH, vertex_labels=PARTS)
    before = files()
    status, _, errors = run("predict", "set/m/a.ply", "set/m/b.ply", "--out", *out)
    assert (status, errors.count("\n")) == (1, 1) and "--overwrite" in errors
    assert files() == before


def test_a_copy_of_a_mesh_displaces_no_labels_either(run):
    write("raw/a.ply", "set/train/a.ply", "set/seg/a.txt")
    for out in ("set/train/", "set/seg/"):
        assert "--overwrite" in run("predict", "raw/a.ply", "--out", out)[2]


@pytest.mark.parametrize("kind", ["txt", "ply"])
def test_a_namesake_keeps_the_labels_that_are_its_own_property(run, kind):
    write("raw/a.ply", "set/b.ply")
    write_ply("set/a.ply", MESH, vertex_labels=PARTS, vertex_colours=np.c_[PARTS, PARTS, PARTS])
    before = files()
    assert "--overwrite" in run("predict", "raw/a.ply", "--out", "set/", "--format", kind)[2]
    assert files() == before


@pytest.mark.parametrize("out", [["./", "--overwrite"], ["a.txt"]])
def test_labels_are_replaced_when_asked(run, out):
    write("a.ply", "a.txt")
    assert run("predict", "a.ply", "--out", *out)[0] == 0
    assert not np.array_equal(np.loadtxt("a.txt"), PARTS)


def test_output_that_changes_no_labels_is_written_again(run):
    write("a.ply", "a.labels.txt")
    for out in 2 * [["./"], ["out/", "--format", "ply"], ["out/"]]:
        assert run("predict", "a.ply", "--out", *out)[0] == 0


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
