import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from get_core.mesh import as_mesh, load_mesh, make_surface
from get_core.mesh import surface as surface_module
from tests.mesh import damage
from tests.mesh.checks import as_trimesh, assert_sound, misplacement


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(surface_module, "COARSEN_ABOVE", 1500)
    monkeypatch.setattr(surface_module, "COARSE_VERTICES", 1000)


def arrays(name):
    mesh = load_mesh(name)
    return mesh.vertices, mesh.corners.reshape(-1, 3)


def test_a_scan_gets_an_even_working_mesh():
    ball = trimesh.creation.icosphere(6)
    mesh, calls = as_mesh((ball.vertices * [1, 2, 3], ball.faces)), []
    surface = make_surface(mesh, progress=lambda *call: calls.append(call))
    assert_sound(mesh, surface)
    assert surface.coarsened and len(surface.vertices) == 12_000 and not surface.repairs
    assert misplacement(mesh, surface).max() < 2e-3
    working = as_trimesh(surface)
    assert working.is_watertight and working.euler_number == 2 and working.volume > 0
    assert working.edges_unique_length.std() < 0.4 * working.edges_unique_length.mean()
    for stage in ("Mending", "Coarsening"):
        done = [share for name, share in calls if name == stage]
        assert len(done) > 3 and done == sorted(done) and done[-1] == 1


@pytest.mark.parametrize(("name", "euler"), [("body", 2), ("torus", 0), ("saddle", 1)])
def test_topology_and_shape_are_kept(small_limits, name, euler):
    mesh = load_mesh(name)
    surface = make_surface(mesh)
    assert_sound(mesh, surface)
    assert (len(surface.vertices), as_trimesh(surface).euler_number) == (1000, euler)
    assert np.quantile(misplacement(mesh, surface), 0.95) < 0.01
    assert misplacement(mesh, surface)[surface.file_vertex].max() < 1e-9


def test_pose_and_numbering_do_not_change_the_working_mesh(small_limits):
    random = np.random.default_rng(0)
    half = load_mesh("body").vertices[::20]
    symmetric = trimesh.convex.convex_hull(np.vstack([half, half * [-1, 1, 1]]))
    symmetric = symmetric.subdivide().subdivide().subdivide()
    for vertices, faces in (arrays("body"), (symmetric.vertices, symmetric.faces)):
        order = random.permutation(len(vertices))
        moved = 37 * Rotation.from_rotvec(random.normal(size=3)).apply(vertices[order]) + 100
        renumbered = np.roll(np.argsort(order)[random.permutation(faces)], 1, axis=1)
        before = make_surface(as_mesh((vertices, faces)))
        after = make_surface(as_mesh((moved, renumbered)))
        assert before.coarsened
        np.testing.assert_array_equal(order[after.file_vertex], before.file_vertex)
        np.testing.assert_array_equal(after.faces, before.faces)


def test_values_do_not_jump_across_a_narrow_gap(small_limits):
    """Two turns of a rolled strip are far nearer to each other than the working vertices are."""
    angle, height = np.meshgrid(np.linspace(0, 4 * np.pi, 300), np.linspace(0, 2, 30))
    radius = 1 + 0.0003 * angle
    vertices = np.stack([radius * np.cos(angle), radius * np.sin(angle), height], axis=-1)
    corner = np.arange(9000).reshape(30, 300)[:-1, :-1].reshape(-1, 1)
    mesh = as_mesh((vertices.reshape(-1, 3), corner + np.array([0, 1, 301, 300])))
    surface = make_surface(mesh)
    carried = surface.to_file @ angle.ravel()[surface.file_vertex]
    assert np.quantile(np.abs(carried - angle.ravel()), 0.95) < 0.005
    np.testing.assert_allclose(carried, angle.ravel(), atol=0.3)


@pytest.mark.parametrize("harm", [damage.soup, damage.missing_faces, damage.debris, damage.twist])
def test_a_damaged_scan_is_mended_first(small_limits, harm):
    mesh = as_mesh(harm(*arrays("torus"), np.random.default_rng(0)))
    surface = make_surface(mesh)
    assert_sound(mesh, surface)
    assert surface.repairs and len(surface.vertices) == 1000
    assert misplacement(mesh, surface)[:3122].max() < 0.02


def test_progress_can_cancel(small_limits):
    def cancel(stage, done):
        if stage == "Coarsening" and done > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        make_surface(load_mesh("torus"), progress=cancel)
