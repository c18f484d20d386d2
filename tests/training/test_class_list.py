"""What a folder's classes.txt means to one label file, to eval and to the viewer."""

import numpy as np
import pytest
import trimesh

from get_core import predict
from get_core._support.errors import InputError
from get_core.data.class_list import class_names, names_for_file
from get_core.tasks import judge
from get_core.tasks.classes.matching import OtherClassesError, model_classes
from get_core.training import open_dataset
from tests.shapes import blob


@pytest.mark.parametrize(
    ("own", "beside", "names"),
    [
        ([0, 1], [0, 1], "ab"),
        ([0, 2], [0, 1], "ac"),
        ([1, 2], [1, 2, 3], "ab"),
        ([1, 2], [0, 1], "bc"),
        ([0, 2], [2, 5], "ab"),
        ([1, 2], [1, 2], ""),
        ([0, 1, 2, 3], [0, 1], ""),
    ],
)
def test_one_files_names_follow_the_folders_numbers(tmp_path, own, beside, names):
    (tmp_path / "seg").mkdir()
    (tmp_path / "classes.txt").write_text("a\nb\nc\n")
    np.savetxt(tmp_path / "seg/other.txt", beside, fmt="%d")
    found = names_for_file(tmp_path / "seg/own.txt", np.array([-1, *own]))
    assert found == dict(zip(own, names, strict=False))


@pytest.mark.parametrize(
    ("text", "numbers", "names"),
    [
        ("unknown\na\nb\nc", [1, 3], ["a", "c"]),
        ("a\nb\nc\nd", [1, 4], ["a", "d"]),
        ("# lobes\n0 unknown 9 9 9 0\n11 left a 1 2 3 0\n12 b 4 5 6 0", [11], ["left a"]),
        ("2,b\n1,a", [1, 2], ["a", "b"]),
        ("1 euro\n2 euros", [1, 2], ["1 euro", "2 euros"]),
        ("a\nb\nc\nd", [1, 3], None),
    ],
)
def test_a_table_may_name_classes_that_are_absent(tmp_path, text, numbers, names):
    (tmp_path / "classes.txt").write_text(text)
    if names:
        assert class_names(tmp_path, numbers) == dict(zip(numbers, names, strict=True))
    else:
        with pytest.raises(InputError, match="start each line with its label"):
            class_names(tmp_path, numbers)


def test_a_class_is_spelt_as_in_most_files(tmp_path):
    for stem, name in zip("abc", ["Head", "head", "head"], strict=True):
        trimesh.Trimesh(*blob(1), process=False).export(tmp_path / f"{stem}.ply")
        (tmp_path / f"{stem}.csv").write_text("label\n" + f"{name}\nArm\nNA\n" * 14)
    dataset = open_dataset(tmp_path)
    assert dataset.class_names == ("Arm", "head")
    assert all(x.classes.tolist() == [1, 0, -1] * 14 for x in dataset.splits["train"])


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize(("keys", "numbers"), [((1005, 7), (7, 1005)), ((7, 1005), (1, 2))])
def test_gifti_labels_bring_their_own_names(tmp_path, keys, numbers, inside):
    gifti = pytest.importorskip("nibabel.gifti")
    vertices, faces = blob(1)
    for stem, (front, back) in (("a", (1005, 7)), ("b", keys)):
        points = gifti.GiftiDataArray(vertices.astype(np.float32), "pointset")
        triangles = gifti.GiftiDataArray(faces.astype(np.int32), "triangle")
        gifti.GiftiImage(darrays=[points, triangles]).to_filename(tmp_path / f"{stem}.surf.gii")
        table = gifti.GiftiLabelTable()
        for key, name in {0: "???", front: "front", back: "back", 3: "absent"}.items():
            table.labels.append(gifti.GiftiLabel(key))
            table.labels[-1].label = name
        values = gifti.GiftiDataArray(np.array([front, back, 0] * 14, np.int32), "label")
        arrays, kind = ([points, triangles, values], "surf") if inside else ([values], "label")
        image = gifti.GiftiImage(darrays=arrays, labeltable=table)
        image.to_filename(tmp_path / f"{stem}.{kind}.gii")
    dataset = open_dataset(tmp_path)
    assert (dataset.class_names, dataset.class_labels) == (("back", "front"), numbers)
    assert [x.classes.tolist() for x in dataset.splits["train"]] == [[1, 0, -1] * 14] * 2


@pytest.fixture
def labelled(tmp_path):
    def write(numbers, names=()):
        mesh = trimesh.Trimesh(*blob(1), process=False)
        mesh.export(tmp_path / "a.ply")
        np.savetxt(tmp_path / "a.txt", np.resize(numbers, len(mesh.faces)), fmt="%d")
        (tmp_path / "classes.txt").write_text("\n".join(names))
        return tmp_path / "a.txt"

    return write


def test_labels_are_scored_unasked_only_if_they_are_the_models(labelled, tmp_path, exact_model):
    path = labelled([0, 1], ["Foot", "upper_arm"])
    prediction = predict(exact_model, tmp_path / "a.ply")
    assert judge(prediction).read_labels(path, strict=True).values[:2].tolist() == [8, 4]
    assert model_classes(exact_model.config, open_dataset(tmp_path)).tolist() == [7, 3, -1]
    renamed = [1, 2, 3], ["head", "paw", "forearm"]
    for numbers, names in (([1, 2], ["1", "2"]), ([-1, 3], []), (range(9), []), renamed):
        assert judge(prediction).read_labels(labelled(numbers, names), strict=True).values[1] > 0
    for numbers, names, cause in (([1, 2], ["head", "ear"], "'ear'"), ([0, 1], [], "label 0")):
        with pytest.raises(OtherClassesError, match=cause):
            judge(prediction).read_labels(labelled(numbers, names), strict=True)
        assert judge(prediction).read_labels(path).values[:2].tolist() == numbers


def test_a_class_that_the_model_lacks_is_named_with_remedies(labelled, tmp_path, exact_model):
    labelled([1, 2, 9], ["head", "hand", "tail"])
    with pytest.raises(InputError, match=r"9 \(tail\).* 1 \(head\).* again.*`ignore_label=9`$"):
        model_classes(exact_model.config, open_dataset(tmp_path))
    assert model_classes(exact_model.config, open_dataset(tmp_path, ignore_label=9))[0] == 0
