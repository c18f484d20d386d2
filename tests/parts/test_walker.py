import numpy as np
import pytest

from get_core import InputError
from get_core.mesh import surface
from get_core.parts import Walker
from tests.parts.beads import bead_of, beads, featureless, patches_of
from tests.shapes import sphere

NAMES = np.array([7, 0, 300])


def clicks(heights, at=(0.1, 1.25, 2.9)):
    """Far from the beads' middles, so that the nearest click is often the wrong one."""
    given = np.full(len(heights), -1)
    given[[np.abs(heights - z).argmin() for z in at]] = NAMES
    return given


def test_one_click_fills_each_part(bead_patches):
    vertices, faces = beads()
    found = Walker(bead_patches).spread(clicks(vertices[faces, 2].mean(1)), "faces")
    assert np.mean(found == NAMES[bead_of(vertices, faces)]) > 0.99


def test_without_descriptors_or_creases_the_border_lies_halfway():
    vertices, faces = sphere(4)
    given = np.where(np.abs(vertices[:, 2]) > 0.95, vertices[:, 2] > 0, -1)
    found = Walker(patches_of((vertices, faces), featureless)).spread(given)
    clear = np.abs(vertices[:, 2]) > 0.15
    assert np.array_equal(found[clear], vertices[clear, 2] > 0)


@pytest.mark.parametrize("on", ["vertices", "faces", "triangles"])
def test_given_labels_stay_however_odd(bead_patches, on):
    rng, count = np.random.default_rng(0), len(beads()[on != "vertices"])
    given = np.where(rng.random(count) < 0.3, rng.integers(20, size=count), -1)
    found = Walker(bead_patches).spread(given, on)
    assert np.array_equal(found[given >= 0], given[given >= 0]) and found.min() == 0


def test_a_coarsened_scan_is_labelled_in_its_own_order(monkeypatch):
    monkeypatch.setattr(surface, "COARSEN_ABOVE", 2000)
    monkeypatch.setattr(surface, "COARSE_VERTICES", 1200)
    vertices, faces = beads()
    patches = patches_of((vertices, faces))
    assert len(patches.dual) < len(faces)
    found = Walker(patches).spread(clicks(vertices[faces, 2].mean(1)), "faces")
    assert np.mean(found == NAMES[bead_of(vertices, faces)]) > 0.96


def test_a_click_fills_a_piece_under_a_skin(table_patches):
    given = np.full(60, -1)
    given[::12] = range(5)
    assert np.array_equal(Walker(table_patches).spread(given, "faces"), np.arange(60) // 12)


def test_an_object_without_labels_takes_the_nearest_as_a_whole():
    vertices, faces = sphere(2)
    scene = np.r_[vertices, vertices + np.array([0, 0, 3])], np.r_[faces, faces + 162]
    given = np.full(324, -1)
    given[[vertices[:, 2].argmin(), vertices[:, 2].argmax()]] = 0, 1
    found = Walker(patches_of(scene, featureless)).spread(given)
    assert set(found[:162]) == {0, 1} and set(found[162:]) == {1}


def test_nothing_given_gives_nothing(bead_patches):
    assert set(Walker(bead_patches).spread(np.full(len(beads()[0]), -1))) == {-1}


def test_labels_that_do_not_fit_are_refused(bead_patches):
    walker, count = Walker(bead_patches), len(beads()[0])
    for given, cause in [
        (np.zeros(5, int), f"for each of {count} vertices"),
        (np.zeros(count), "float64"),
        (np.full(count, -2), "has the label -2"),
    ]:
        with pytest.raises(InputError, match=cause):
            walker.spread(given)
