"""Separate objects that the working mesh lacks are marked, and details of a kept one are not."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from get_core.mesh import as_mesh, make_surface


def ball(radius, at=(0, 0, 0), subdivisions=1):
    return trimesh.creation.icosphere(subdivisions, radius).apply_translation(at)


def left_out(pieces, **settings):
    """For each piece, the share of its vertices that is left out, in a turned and moved scene."""
    scene = trimesh.util.concatenate(pieces)
    vertices = Rotation.random(random_state=1).apply(scene.vertices) * 7 + 100
    marks = make_surface(as_mesh((vertices, scene.faces)), **settings).left_out
    return [x.mean() for x in np.split(marks, np.cumsum([len(x.vertices) for x in pieces])[:-1])]


@pytest.mark.parametrize("skin", [False, True])
def test_only_the_speck_that_lies_apart_is_left_out(skin):
    body, button, hidden = ball(1, subdivisions=3), ball(0.05, (1.02, 0, 0)), ball(0.05)
    beads = [ball(0.05, (0, 1.1 + 0.15 * step, 0)) for step in range(4)]
    pieces = [body, button, hidden, *beads, ball(0.05, (0, 0, 2))]
    assert left_out(pieces, skin=skin) == [0] * 7 + [1]


def test_a_button_in_the_middle_of_a_large_face_is_kept():
    pieces = [trimesh.creation.box().subdivide(), ball(0.02, (0.25, 0.2, 0.52), 0)]
    assert left_out(pieces, skin=False) == [0, 0]


def test_pieces_under_a_skin_are_kept_and_a_far_speck_is_not():
    pieces = [ball(1, subdivisions=2), ball(0.6, (1, 0, 0)), ball(0.05), ball(0.05, (0, 3, 0))]
    assert left_out(pieces, skin=True) == [0, 0, 0, 1]


def test_surplus_components_are_left_out():
    pieces = [ball(1 - index / 1000, (4 * index, 0, 0), 0) for index in range(259)]
    assert left_out(pieces, skin=False) == [0] * 256 + [1] * 3


def test_a_floor_is_left_out_only_if_it_is_set_aside():
    pieces = [ball(1, (0, 0, 1), 2), trimesh.creation.box((6, 6, 0.01))]
    assert left_out(pieces, skin=False, drop_floor=True) == [0, 1]
    assert left_out(pieces, skin=False, drop_floor=False) == [0, 0]
