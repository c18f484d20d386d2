import subprocess
import sys

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from get_core._support.errors import InputError
from get_core._support.shipped import ASSETS
from get_core.mesh import as_mesh, describe_repairs, load_mesh, make_surface
from tests.mesh import damage
from tests.mesh.checks import as_trimesh, assert_sound, misplacement

BODY = load_mesh(ASSETS / "meshes/bodies/train/train-00.ply")
VERTICES, FACES = BODY.vertices, BODY.corners.reshape(-1, 3)
CLEAN = make_surface(BODY)
seeded = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def mended(vertices, faces, **options):
    """By the repairs alone."""
    mesh = as_mesh((vertices, faces))
    surface = make_surface(mesh, skin=False, drop_floor=False, **options)
    assert_sound(mesh, surface)
    return surface


def kinds(surface):
    return [repair.kind for repair in surface.repairs]


def joined(*parts):
    whole = trimesh.util.concatenate(parts)
    return whole.vertices, whole.faces


def band(twisted, count=24):
    angle = 2 * np.pi * np.arange(count) / count
    radial = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    lean = angle[:, None] / 2 * twisted
    across = 0.3 * (np.sin(lean) * radial + np.cos(lean) * [0, 0, 1])
    rungs = [*np.arange(2 * count).reshape(-1, 2), [1, 0] if twisted else [0, 1]]
    quads = [[*rungs[i][::-1], *rungs[i + 1]] for i in range(count)]
    return np.stack([radial - across, radial + across], axis=1).reshape(-1, 3), quads


def test_a_clean_mesh_keeps_its_order():
    assert_sound(BODY, CLEAN)
    assert describe_repairs(CLEAN) == ""
    assert not CLEAN.outside_guessed and not CLEAN.coarsened
    np.testing.assert_array_equal(CLEAN.faces, FACES)
    np.testing.assert_array_equal(CLEAN.to_file.toarray(), np.eye(len(VERTICES)))
    np.testing.assert_allclose(CLEAN.vertices, (VERTICES - CLEAN.centre) * CLEAN.scale, atol=1e-14)


@pytest.mark.parametrize("harm", damage.EXACTLY_MENDED)
def test_damage_is_undone(harm):
    surface = mended(*harm(VERTICES, FACES, np.random.default_rng(0)))
    np.testing.assert_allclose(
        (surface.to_file @ surface.vertices)[:752], CLEAN.vertices, atol=1e-4
    )
    assert surface.faces.shape == FACES.shape
    assert as_trimesh(surface).volume == pytest.approx(as_trimesh(CLEAN).volume, rel=1e-3)
    assert bool(surface.repairs) != (harm in (damage.tiny_unit, damage.far_away))


@pytest.mark.parametrize("harm", damage.CLOSED_AGAIN)
def test_the_surface_is_closed_again(harm):
    surface = as_trimesh(mended(*harm(VERTICES, FACES, np.random.default_rng(1))))
    assert surface.is_watertight and surface.euler_number == 2
    assert surface.volume == pytest.approx(as_trimesh(CLEAN).volume, rel=0.02)


@pytest.mark.parametrize(
    ("harm", "kind"),
    [
        (damage.seam, "repeated vertices"),
        (damage.unreferenced, "unreferenced vertices"),
        (damage.caps, "zero-area faces"),
        (damage.doubled, "doubled faces"),
        (damage.second_copy, "doubled faces"),
        (damage.fins, "non-manifold edges"),
        (damage.twist, "not orientable"),
        (damage.inside_out, "winding"),
        (damage.missing_faces, "holes"),
        (damage.debris, "debris"),
    ],
)
def test_each_fault_is_named(harm, kind):
    assert kind in kinds(mended(*harm(VERTICES, FACES, np.random.default_rng(2))))


def test_a_repair_says_how_much_and_where():
    faces = FACES.copy()
    faces[[5, 900]] = faces[[5, 900], ::-1]
    surface = mended(np.vstack([VERTICES, [9, 9, 9]]), faces)
    assert describe_repairs(surface) == "left out 1 unreferenced vertex; turned 2 faces outward"
    np.testing.assert_array_equal(surface.repairs[0].vertices, [752])
    np.testing.assert_array_equal(surface.repairs[1].vertices, np.unique(FACES[[5, 900]]))


def test_a_vertex_on_no_surface_takes_the_nearest_value():
    top = VERTICES[:, 1].argmax()
    surface = mended(np.vstack([VERTICES[top] + [0, 0.5, 0], VERTICES]), FACES + 1)
    assert (surface.to_file @ np.arange(752))[0] == top


def test_a_pinched_vertex_is_split_and_takes_the_mean():
    tips = [[0, 0, 0], [1, 0, 1], [0, 1, 1], [-1, -1, 1]]
    solid = np.array([[0, 2, 1], [0, 3, 2], [0, 1, 3], [1, 2, 3]])
    vertices = np.vstack([tips, -np.array(tips[1:])])
    surface = mended(vertices, np.vstack([solid, np.where(solid, solid + 3, 0)[:, ::-1]]))
    assert kinds(surface) == ["non-manifold vertices"]
    assert (surface.to_file @ surface.component)[0] == 0.5


@pytest.mark.parametrize("shift", [(1, 0, 0), (1, 1, 0), (1, 1, 1)])
def test_closed_parts_that_touch_stay_separate(shift):
    surface = mended(
        *joined(trimesh.creation.box(), trimesh.creation.box().apply_translation(shift))
    )
    assert (len(surface.vertices), surface.component.max(), surface.repairs) == (16, 1, ())


def test_open_parts_that_meet_at_a_point_stay_separate():
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    surface = mended(np.vstack([square, -square]), [[0, 1, 2, 3], [4, 5, 6, 7]])
    assert (len(surface.vertices), surface.repairs) == (8, ())


def test_solids_that_share_an_edge_both_stay_closed():
    pair = joined(trimesh.creation.box(), trimesh.creation.box().apply_translation((1, 1, 0)))
    surface = mended(*damage.soup(*pair, None))
    assert len(surface.faces) == 24 and surface.component.max() == 1
    assert as_trimesh(surface).is_watertight


def test_an_inner_wall_is_left_out():
    corners = np.vstack([np.eye(3), -np.eye(3)])
    octahedron = trimesh.convex.convex_hull(corners * [1, 1, 3])
    equator = np.flatnonzero(octahedron.vertices[:, 2] == 0)
    equator = equator[np.argsort(np.arctan2(*octahedron.vertices[equator, :2].T))]
    surface = mended(octahedron.vertices, [equator.tolist(), *octahedron.faces.tolist()])
    assert len(surface.faces) == 8 and as_trimesh(surface).is_watertight


def test_a_moebius_band_is_cut_once():
    assert kinds(mended(*band(twisted=False))) == []
    surface = mended(*band(twisted=True))
    assert kinds(surface) == ["not orientable"]
    assert (len(surface.vertices), len(surface.faces), surface.component.max()) == (50, 48, 0)


def test_two_sided_polygons_count_once():
    vertices, quads = band(twisted=False)
    surface = mended(vertices, [*quads, *(quad[::-1] for quad in quads)])
    assert (kinds(surface), len(surface.faces)) == (["doubled faces"], 48)


def test_a_solid_pressed_flat_has_frames():
    square = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    assert len(mended(square, [[0, 1, 2], [0, 2, 3], [1, 0, 3], [1, 3, 2]]).faces) == 4


def test_each_component_faces_outward():
    other = trimesh.creation.icosphere(1).apply_translation((5, 0, 0))
    other.invert()
    surface = mended(*joined(trimesh.creation.icosphere(1), other))
    assert as_trimesh(surface).volume > 0.05


def test_an_open_surface_keeps_its_side_and_can_be_flipped():
    saddle = load_mesh("saddle")
    for step in (1, -1):
        faces = saddle.corners.reshape(-1, 3)[:, ::step]
        for flip in (False, True):
            surface = make_surface(as_mesh((saddle.vertices, faces)), flip=flip)
            assert surface.outside_guessed and not surface.repairs
            assert (as_trimesh(surface).face_normals[:, 1] * step * (-1) ** flip > 0).all()


def test_only_the_largest_components_are_kept():
    boxes = [trimesh.creation.box([1 + i / 300] * 3) for i in range(300)]
    surface = mended(
        *joined(*(box.apply_translation((3 * i, 0, 0)) for i, box in enumerate(boxes)))
    )
    assert describe_repairs(surface) == "left out the 44 smallest components"
    assert surface.file_vertex.min() == 44 * 8


def test_an_object_on_a_vast_floor_is_no_speck():
    floor = 100 * np.array([[-1, 0, -1], [1, 0, -1], [0, 0, 1]])
    assert len(mended(np.vstack([VERTICES, floor]), [*FACES, [752, 753, 754]]).vertices) == 755


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_any_unit(unit):
    np.testing.assert_allclose(mended(VERTICES * unit, FACES).vertices, CLEAN.vertices, atol=1e-12)


@pytest.mark.parametrize(
    "vertices", [np.zeros((3, 3)), np.outer([0, 0.1, 0.7], [1, 2, 3]), np.eye(3)[[0, 0, 1]]]
)
def test_a_mesh_without_area_is_refused(vertices):
    with pytest.raises(InputError, match=r"^mesh: has no surface"):
        make_surface(as_mesh((vertices, [[0, 1, 2]])))


@seeded
@given(st.lists(st.sampled_from(damage.ALL), min_size=2, max_size=4), st.integers(0, 2**32))
def test_any_mix_of_damage_gives_results_in_the_files_order(harms, seed):
    random = np.random.default_rng(seed)
    ball = trimesh.creation.icosphere(2)
    vertices, faces = np.array(ball.vertices), np.array(ball.faces)
    for harm in dict.fromkeys(harms):
        vertices, faces = harm(vertices, faces, random)
    order = random.permutation(len(vertices))
    mesh = as_mesh((vertices[order], np.argsort(order)[random.permutation(faces)]))
    surface = make_surface(mesh)
    assert_sound(mesh, surface)
    original = np.argsort(order)[: len(ball.vertices)]
    assert np.quantile(misplacement(mesh, surface)[original], 0.8) < 1e-3


@settings(seeded, max_examples=150)
@given(st.integers(3, 14), st.integers(1, 60), st.integers(0, 2**32))
def test_random_polygons_on_a_small_grid_give_a_surface(vertex_count, face_count, seed):
    random = np.random.default_rng(seed)
    vertices = np.vstack([np.eye(3), random.integers(0, 3, (vertex_count, 3))])
    faces = [random.integers(0, len(vertices), random.integers(3, 7)) for _ in range(face_count)]
    mended(vertices, [[0, 1, 2], *faces])


def test_a_small_mesh_needs_no_heavy_import():
    code = (
        "import sys; from get_core.mesh import *; make_surface(load_mesh('sphere'));"
        "print({'torch', 'numba', 'trimesh'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
