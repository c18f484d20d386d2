import subprocess
import sys

import numpy as np
import pytest

from get_core import InputError
from get_core._support.symmetries import random_rotation
from get_core.mesh import as_mesh
from get_core.mesh.remesh import renumber
from get_core.parts import Hierarchy, Walker
from get_core.parts.agreement import rand_error
from tests.parts.beads import (
    bead_descriptors,
    bead_of,
    beads,
    featureless,
    patches_of,
    same_division,
)
from tests.shapes import sphere


def test_the_default_cut_finds_the_parts_and_the_weakest_border_goes_first(bead_patches):
    hierarchy, truth = Hierarchy(bead_patches), bead_of(*beads())
    assert hierarchy.default == 3
    assert same_division(hierarchy.cut(on="faces"), truth)
    assert same_division(hierarchy.cut(2, "faces"), truth > 0)


def test_one_part_more_splits_one_and_renumbers_no_other(bead_patches):
    hierarchy = Hierarchy(bead_patches)
    before = hierarchy.cut(1)
    for count in range(2, hierarchy.most + 1):
        after = hierarchy.cut(count)
        assert set(after[after != before]) == {count - 1}
        assert len(set(before[after != before])) == 1 and len(set(after)) == count
        before = after


def test_further_parts_are_no_slivers(bead_patches):
    area = bead_patches.dual.area
    assert np.bincount(Hierarchy(bead_patches).cut(8), area).min() > 0.003


def test_a_collar_along_a_border_is_no_part():
    def with_collar(points):
        return np.c_[bead_descriptors(points[:, 2]), 1.2 * (np.abs(points[:, 2] - 1) < 0.06)]

    assert Hierarchy(patches_of(beads(), with_collar)).default == 3


def test_pose_size_and_numbering_change_nothing(bead_patches):
    rng = np.random.default_rng(0)
    other, place = renumber(as_mesh(beads()), rng)
    turn = random_rotation(rng)
    moved = 7 * other.vertices @ turn.T + 3, other.corners.reshape(-1, 3)
    patches = patches_of(moved, lambda points: bead_descriptors(((points - 3) @ turn)[:, 2] / 7))
    for count in (3, 7, 20):
        before, after = (Hierarchy(x).cut(count, "vertices") for x in (bead_patches, patches))
        assert np.mean(after[place] == before) > 0.995


def test_separately_modelled_pieces_are_parts(table_patches):
    hierarchy = Hierarchy(table_patches)
    assert same_division(hierarchy.cut(on="faces"), np.arange(60) // 12)
    assert same_division(hierarchy.cut(on="vertices"), np.arange(40) // 8)
    assert not hierarchy.cut(1, "faces").any()


def test_separate_objects_stay_apart_until_the_smallest_must_join_the_nearest():
    vertices, faces = sphere(1)
    scene = (
        np.r_[vertices, 0.7 * vertices + [9, 0, 0], 0.5 * vertices + [6, 0, 0]],
        np.r_[faces, faces + 42, faces + 84],
    )
    hierarchy = Hierarchy(patches_of(scene, featureless))
    assert hierarchy.cut(on="vertices")[::42].tolist() == [0, 1, 2]
    assert hierarchy.cut(2, "vertices")[::42].tolist() == [0, 1, 1]


def test_a_single_triangle_is_one_part():
    patches = patches_of((np.eye(3), [[0, 1, 2]]), featureless)
    assert Hierarchy(patches).cut(on="vertices").tolist() == [0, 0, 0]
    assert Walker(patches).spread(np.array([-1, 4, -1])).tolist() == [4, 4, 4]


@pytest.mark.parametrize("count", [0, 10_000, 2.5])
def test_an_impossible_number_of_parts_is_refused(bead_patches, count):
    with pytest.raises(InputError, match="number of parts must be from 1 to"):
        Hierarchy(bead_patches).cut(count)


def test_the_rand_error_is_the_share_of_pairs_that_disagree():
    rng = np.random.default_rng(0)
    first, second, area = rng.integers(3, size=40), rng.integers(-1, 4, size=40), rng.random(40)
    disagree = (first[:, None] == first) != (second[:, None] == second)
    assert rand_error(first, second, area) == pytest.approx(
        area @ disagree @ area / area.sum() ** 2
    )


def test_the_package_needs_no_torch():
    code = "import sys, get_core.parts, get_core.parts.export; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
