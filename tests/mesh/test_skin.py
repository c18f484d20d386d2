import numpy as np
import pytest

from get_core.mesh import as_mesh, describe_repairs, make_surface
from tests.mesh import scenes
from tests.mesh.checks import as_trimesh, assert_sound, misplacement


def surface_of(arrays, **options):
    mesh = as_mesh(arrays)
    surface = make_surface(mesh, **options)
    assert_sound(mesh, surface)
    return surface


def in_file(surface):
    return surface.vertices / surface.scale + surface.centre


def openings(surface):
    return len(as_trimesh(surface).outline().entities)


def test_overlapping_pieces_get_one_tight_outer_skin():
    hidden = scenes.ball(0.2, [0, 0, 0])
    scene = scenes.together(scenes.ball(1, [0, 0, 0]), scenes.ball(0.6, [1.1, 0, 0]), hidden)
    surface = surface_of(scene, skin=True)
    skin, points = as_trimesh(surface), in_file(surface)
    assert surface.skinned and skin.is_volume and skin.euler_number == 2
    outside = np.minimum(
        np.linalg.norm(points, axis=1) - 1, np.linalg.norm(points - [1.1, 0, 0], axis=1) - 0.6
    )
    assert np.abs(outside).mean() < 0.01 and np.abs(outside).max() < 0.05
    assert describe_repairs(surface) == "made one skin over 3 pieces"


def test_there_is_a_skin_unless_it_is_turned_off():
    scene = scenes.together(scenes.ball(1, [0, 0, 0]), scenes.ball(0.6, [1.1, 0, 0]))
    assert surface_of(scene).skinned
    surface = surface_of(scene, skin=False)
    assert not surface.skinned and surface.component.max() == 1


def test_one_surface_is_left_alone():
    plain, asked = surface_of(scenes.body()), surface_of(scenes.body(), skin=True, drop_floor=True)
    assert not asked.skinned and not asked.repairs
    np.testing.assert_array_equal(asked.vertices, plain.vertices)
    np.testing.assert_array_equal(asked.faces, plain.faces)


@pytest.mark.parametrize("make", [scenes.cut_body, scenes.loose_body])
def test_a_broken_body_becomes_whole_and_its_vertices_find_their_places(make):
    arrays, _ = make()
    surface = surface_of(arrays, skin=True)
    assert surface.component.max() == 0 and as_trimesh(surface).is_volume
    assert np.quantile(misplacement(as_mesh(arrays), surface), 0.9) < 0.005


def test_the_thighs_stay_apart():
    surface = surface_of(scenes.cut_body()[0], skin=True)
    height = in_file(surface)[:, 1]
    legs = (height < 0.62)[surface.faces].all(axis=1)
    assert as_trimesh(surface).submesh([legs], append=True).body_count == 2


def test_two_people_whose_hands_touch_stay_two():
    (vertices, faces), _ = scenes.cut_body()
    beside = np.add(vertices, [np.ptp(vertices[:, 0]) - 0.01, 0, 0])
    surface = surface_of(scenes.together((vertices, faces), (beside, faces)), skin=True)
    assert len(np.unique(surface.object_centre, axis=0)) == 2
    person = surface.to_file @ surface.component.astype(float)
    assert np.ptp(person[: len(vertices)]) < 1e-9 and np.ptp(person[len(vertices) :]) < 1e-9


@pytest.mark.parametrize("pieces", [1, 2])
def test_an_inlet_stays_open_if_asked(pieces):
    halves = scenes.tube(0.1, 0, 3.02), scenes.tube(0.102, 2.98, 6)
    artery = scenes.tube(0.1, 0, 6) if pieces == 1 else scenes.together(*halves)
    assert openings(surface_of(artery, skin=True)) == 0
    surface = surface_of(artery, skin=True, fill_holes=False)
    assert openings(surface) == 2 and surface.component.max() == 0
    assert np.abs(np.linalg.norm(in_file(surface)[:, :2], axis=1) - 0.1).max() < 0.02


FLOORS = {
    "plinth": [scenes.box([0.8, 0.3, 0.6], [0, -0.15, 0])],
    "sunk in": [scenes.box([0.8, 0.3, 0.6], [0, -0.14, 0])],
    "sheet": [
        (
            50 * np.array([[1, 0, 1], [1, 0, -1], [-1, 0, -1], [-1, 0, 1.0]]),
            np.array([[0, 1, 2], [0, 2, 3]]),
        )
    ],
    "steps": [scenes.box([0.8, 0.3, 0.6], [0, -0.15, 0]), scenes.box([9, 0.1, 9], [0, -0.35, 0])],
}


@pytest.mark.parametrize("name", FLOORS)
def test_a_floor_is_set_aside_however_the_file_is_turned(name):
    vertices, faces = scenes.body()
    vertices = vertices - [0, vertices[:, 1].min(), 0]
    points, all_faces = scenes.together((vertices, faces), *FLOORS[name])
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    surface = surface_of((points @ turn, all_faces), skin=True, drop_floor=True)
    assert len(surface.vertices) == len(vertices) and surface.repairs[0].kind == "floor"
    np.testing.assert_array_equal(surface.repairs[0].vertices, range(len(vertices), len(points)))


def test_a_tables_top_is_no_floor():
    legs = [scenes.box([0.1, 0.7, 0.1], [x, 0.35, z]) for x in (-0.5, 0.5) for z in (-0.3, 0.3)]
    table = scenes.together(scenes.box([1.2, 0.06, 0.8], [0, 0.73, 0]), *legs)
    surface = surface_of(table, skin=True, drop_floor=True)
    assert describe_repairs(surface) == "made one skin over 5 pieces"
