"""An open surface keeps the side that its file gives it, and a closed one faces outward."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from get_core.mesh import as_mesh, make_surface
from tests.mesh import scenes
from tests.mesh.checks import as_trimesh, assert_sound


def tile(height, side=21):
    """A square that faces +z, with a hill in it, or a pit."""
    x, y = (a.ravel() for a in np.meshgrid(*[np.linspace(-1, 1, side)] * 2, indexing="ij"))
    a = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    faces = np.r_[np.c_[a, a + side, a + side + 1], np.c_[a, a + side + 1, a + 1]]
    return np.c_[x, y, height * np.exp(-3 * (x * x + y * y))], faces


def halves(vertices, faces, gap=0.004):
    left = vertices[faces].mean(axis=1)[:, 0] < 0
    return (vertices - [gap, 0, 0], faces[left]), (vertices, faces[~left])


def upward(vertices, faces, seed=0, **settings):
    """The z of the working mesh's mean normal, if the file is turned, moved and renumbered."""
    rng, turn = np.random.default_rng(seed), Rotation.random(random_state=seed)
    order = rng.permutation(len(vertices))
    mesh = as_mesh((turn.apply(vertices[order]) + 30, rng.permutation(np.argsort(order)[faces])))
    surface = make_surface(mesh, **settings)
    assert_sound(mesh, surface)
    shape = as_trimesh(surface)
    return turn.inv().apply(shape.area_faces @ shape.face_normals)[2]


@pytest.mark.parametrize("height", [-1.2, 1.2])
@pytest.mark.parametrize("step", [1, -1])
def test_pits_stay_pits_and_hills_stay_hills(height, step):
    vertices, faces = tile(height)
    assert step * upward(vertices, faces[:, ::step]) > 0.5
    assert not make_surface(as_mesh((vertices, faces[:, ::step]))).repairs


def test_a_few_turned_or_repeated_faces_change_nothing():
    vertices, faces = tile(-1.2)
    assert upward(vertices, np.r_[faces, faces]) > 0.5
    faces[::10] = faces[::10, ::-1]
    assert upward(vertices, faces) > 0.5


def test_a_file_that_names_no_side_faces_away_from_the_hollow():
    vertices, faces = tile(-1.2)
    for both in (np.r_[faces, faces[:, ::-1]], np.r_[faces[:, ::-1], faces]):
        shape = as_trimesh(make_surface(as_mesh((vertices, both))))
        assert (shape.face_normals[:, 2] < 0).all()
    faces[::2] = faces[::2, ::-1]
    assert upward(vertices, faces) < -0.5


@pytest.mark.parametrize("fill_holes", [True, False])
def test_many_small_holes_leave_a_surface_closed(fill_holes):
    vertices, faces = scenes.ball(1, [0, 0, 0])
    holed = faces[~(faces < 12).any(axis=1)][:, ::-1]
    surface = make_surface(as_mesh((vertices, holed)), fill_holes=fill_holes)
    assert as_trimesh(surface).volume > 0.08 and not surface.outside_guessed


@pytest.mark.parametrize(("height", "step"), [(-1.2, 1), (1.2, 1), (-1.2, -1)])
def test_a_sheet_in_pieces_keeps_its_side_under_a_skin(height, step):
    vertices, faces = scenes.together(*halves(*tile(height)))
    whole = upward(*tile(height))
    assert upward(vertices, faces[:, ::step], skin=True) == pytest.approx(step * whole, abs=0.03)


def test_a_sheet_that_only_its_back_holds_together_gets_a_closed_skin():
    vertices, faces = tile(0)
    wall = (vertices[:, [2, 1, 0]] * [1, 1.2, 0.2], faces)
    surface = make_surface(as_mesh(scenes.together((vertices, faces), wall)), skin=True)
    assert surface.skinned and as_trimesh(surface).is_volume and not surface.component.any()


def test_a_solid_with_one_half_inside_out_gets_the_same_skin():
    left, (vertices, faces) = halves(*scenes.ball(1, [0, 0, 0]))
    surface = make_surface(as_mesh(scenes.together(left, (vertices, faces[:, ::-1]))), skin=True)
    skin = as_trimesh(surface)
    assert skin.is_volume and skin.volume == pytest.approx((36 * np.pi) ** -0.5, rel=0.02)
