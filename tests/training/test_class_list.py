"""What a folder's classes.txt means to one label file, to eval and to the viewer."""

import numpy as np
import pytest
import trimesh

from get_core import predict
from get_core._support.errors import InputError
from get_core.data.class_list import names_for_file
from get_core.debug.label_files import OtherClassesError, model_labels
from get_core.tasks.labelling import model_classes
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
    assert model_labels(path, prediction, strict=True).values[:2].tolist() == [8, 4]
    assert model_classes(exact_model.config, open_dataset(tmp_path)).tolist() == [7, 3, -1]
    renamed = [1, 2, 3], ["head", "paw", "forearm"]
    for numbers, names in (([1, 2], ["1", "2"]), ([-1, 3], []), (range(9), []), renamed):
        assert model_labels(labelled(numbers, names), prediction, strict=True).values[1] > 0
    for numbers, names, cause in (([1, 2], ["head", "ear"], "'ear'"), ([0, 1], [], "label 0")):
        with pytest.raises(OtherClassesError, match=cause):
            model_labels(labelled(numbers, names), prediction, strict=True)
        assert model_labels(path, prediction).values[:2].tolist() == numbers


def test_a_class_that_the_model_lacks_is_named_with_remedies(labelled, tmp_path, exact_model):
    labelled([1, 2, 9], ["head", "hand", "tail"])
    with pytest.raises(InputError, match=r"9 \(tail\).* 1 \(head\).* again.*--ignore-label 9$"):
        model_classes(exact_model.config, open_dataset(tmp_path))
    assert model_classes(exact_model.config, open_dataset(tmp_path, ignore_label=9))[0] == 0
