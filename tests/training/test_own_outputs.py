"""What we wrote is no data, except for the labels from `spread`."""

import shutil

import numpy as np
import pytest

from get_core import InputError, export_parts, load_mesh
from get_core._support.outputs import write_output
from get_core.data.layouts import read_layout
from get_core.mesh import write_ply
from get_core.mesh.labels import find_labels, read_labels
from get_core.mesh.write import MeshArrays, mesh_bytes
from get_core.training import open_dataset

LABELS = np.arange(42) % 2 + 1


def write(path, role, mesh=None):
    path.parent.mkdir(exist_ok=True)
    with write_output(path, role) as file:
        if mesh is None:
            np.savetxt(file, LABELS, "%d")
        else:
            arrays = MeshArrays("vertices", labels=LABELS)
            file.write(mesh_bytes(path.suffix, load_mesh(mesh), arrays, role))
    return path


def names(dataset):
    return [x.name for x in dataset.splits["train"]]


@pytest.mark.parametrize("name", ["blob0.labels.txt", "blob0.txt", "seg/blob0.txt"])
def test_the_truth_is_found_behind_a_prediction(folder, name):
    mesh = folder / "train/blob0.ply"
    truth = mesh.with_suffix(".txt").rename(mesh.with_suffix(".csv"))
    predicted = write(folder / "train" / name, "prediction")
    assert find_labels(mesh) == truth
    assert f"predictions or exports: 1, such as train/{name}." in open_dataset(folder).describe()
    assert np.array_equal(read_labels(predicted, load_mesh(mesh)).values, LABELS)
    np.savetxt(predicted, LABELS[::-1], "%d")
    assert find_labels(mesh) == predicted


def test_a_set_with_only_predictions_says_so(folder):
    for file in list(folder.glob("*/*.txt")):
        file.unlink()
    write(folder / "train/blob3.txt", "prediction")
    with pytest.raises(InputError, match=r"blob3\.txt: is a prediction"):
        open_dataset(folder)
    write(folder / "train/blob3.txt", "truth")
    assert names(open_dataset(folder)) == ["train/blob3.ply"]


def test_labels_inside_a_prediction_are_read_only_by_name(folder, tmp_path):
    mesh = load_mesh(folder / "train/blob0.ply")
    write_ply(path := tmp_path / "a.ply", mesh, vertex_labels=LABELS, predicted=True)
    assert find_labels(path, load_mesh(path)) is None
    assert np.array_equal(read_labels(path, mesh).values, LABELS)


@pytest.mark.parametrize("recorded", [True, False])
def test_exports_join_no_data_set(folder, recorded):
    before, train = names(open_dataset(folder)), folder / "train"
    for name in ("blob0.glb", "blob1.obj", "a.stl", "b.ply"):
        export_parts(train / "blob0.ply", LABELS, train / name, split=name[1] == ".")
    if recorded:
        write(train / "copy.ply", "export", train / "blob0.ply")
    else:
        shutil.rmtree(train / ".get-outputs")
    dataset = open_dataset(folder)
    assert names(dataset) == before and len(read_layout(folder).entries) == 7
    assert f"predictions or exports: {6 + recorded}," in dataset.describe()
    assert find_labels(train / "blob0.glb") is None


def test_an_export_leaves_a_mesh_alone_in_its_folder(folder, tmp_path):
    (own := tmp_path / "ann").mkdir()
    mesh = shutil.copy(folder / "train/blob0.ply", own)
    np.savetxt(own / "labels.txt", LABELS, "%d")
    export_parts(mesh, LABELS, own / "parts.obj")
    assert find_labels(mesh) == own / "labels.txt"
    (own / "blob0.ply").unlink()
    with pytest.raises(InputError, match=r"only meshes that get-core exported, such as parts\.obj"):
        open_dataset(own)


@pytest.mark.parametrize("name", ["blob0_labels.ply", "labels/blob0.ply", "filled.ply"])
def test_a_ply_from_spread_labels_its_mesh(folder, name):
    before = names(open_dataset(folder))
    (folder / "train/blob0.txt").unlink()
    copy = write(folder / "train" / name, "truth", folder / "train/blob0.ply")
    dataset = open_dataset(folder)
    first = dataset.splits["train"][0]
    assert names(dataset) == before and first.label_file == copy
    assert np.array_equal(first.classes, LABELS - 1) and not dataset.notices


def test_a_ply_from_spread_stands_in_for_a_mesh_that_is_elsewhere(folder, tmp_path):
    for number in range(2):
        write(tmp_path / f"set/{number}.ply", "truth", folder / f"train/blob{number}.ply")
    assert names(open_dataset(tmp_path / "set")) == ["0.ply", "1.ply"]
    for file in folder.glob("train/blob2.*"):
        shutil.copy(file, tmp_path / "set")
    assert names(open_dataset(tmp_path / "set")) == ["0.ply", "1.ply", "blob2.ply"]
