"""A planted wrong label is found among the similar places of the training meshes."""

import numpy as np
import pytest

from get_core import InputError
from get_core.debug.kinds import dataset_error_kinds
from get_core.debug.similar import PlaceIndex
from get_core.training import evaluate, open_dataset
from tests.debug import mislabelled
from tests.debug.mislabelled import PLANTED, TIP, TRUTH


@pytest.fixture(scope="module")
def model():
    return mislabelled.model()


@pytest.fixture
def root(tmp_path):
    return mislabelled.write(tmp_path)


@pytest.mark.parametrize("on", ["vertices", "faces"])
def test_a_planted_label_is_found(model, tmp_path, on):
    index = PlaceIndex(model, open_dataset(mislabelled.write(tmp_path, on)))
    places = index.similar(tmp_path / "test/d.ply", TIP, 3)
    assert {(x.example.name, x.label) for x in places} == {
        ("train/a.ply", "head"),
        ("train/b.ply", "foot"),
        ("train/c.ply", "head"),
    }
    assert all(PLANTED[x.vertex] and x.similarity > 0.9 for x in places)


def test_the_mesh_itself_and_unlabelled_places_are_left_out(model, root):
    np.savetxt(root / "train/c.txt", np.where(PLANTED, -1, TRUTH), "%d")
    places = PlaceIndex(model, open_dataset(root)).similar(root / "train/a.ply", TIP)
    assert {x.example.name for x in places} == {"train/b.ply", "train/c.ply"}
    assert not any(PLANTED[x.vertex] for x in places if x.example.name == "train/c.ply")


def test_a_cancelled_search_resumes_and_later_ones_read_nothing(model, root):
    index, stages = PlaceIndex(model, open_dataset(root)), []

    def progress(stage, share):
        if stage.startswith("Reading training"):
            stages.append(stage.split()[3])
            if stages == ["1", "2"]:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index.similar(root / "test/d.ply", TIP, progress=progress)
    for vertex in (TIP, 0):
        index.similar(root / "test/d.ply", vertex, progress=progress)
    assert stages == ["1", "2", "2", "3"]
    with pytest.raises(InputError, match="the vertex must be"):
        index.similar(root / "test/d.ply", len(TRUTH))
    with pytest.raises(InputError, match="no labelled meshes in val"):
        PlaceIndex(model, index.dataset, "val")


def test_the_kinds_of_a_data_set_add_up_to_its_error_by_area(model, root):
    data = open_dataset(root)
    wrong = 1 - evaluate(model, data, "train").area_accuracy
    assert sum(dataset_error_kinds(model, data, "train").values()) == pytest.approx(wrong) != 0
