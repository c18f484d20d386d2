import numpy as np
import pytest
import trimesh

from get_core._support.errors import InputError
from get_core.geometry.intrinsic import frames_and_triangulation
from get_core.geometry.single_source import SingleSource
from get_core.mesh import as_mesh, make_surface

SOURCE = 17


def solver_for(mesh):
    """With frames turned at random, so that nothing works by sharing potpourri3d's."""
    surface = make_surface(as_mesh(mesh))
    frames, _ = frames_and_triangulation(surface.vertices, surface.faces)
    turn = np.exp(2j * np.pi * np.random.default_rng(0).random(len(frames)))
    axes = (frames[:, 0] + 1j * frames[:, 1]) * turn[:, None]
    return SingleSource(surface, np.stack([axes.real, axes.imag, frames[:, 2]], axis=1))


@pytest.fixture(scope="module")
def sphere():
    return solver_for(trimesh.creation.icosphere(4))


def closed_form(solver):
    """The vertices within a radian of the source, their log map, and its e₁ carried to them."""
    points, frames = solver.surface.vertices, solver.frames
    radius = np.linalg.norm(points[SOURCE])
    here, first = points[SOURCE] / radius, frames[SOURCE, 0]
    arc = np.arccos((points @ here / radius).clip(-1, 1))
    near = np.flatnonzero((arc > 0.2) & (arc < 1))
    there = points[near] / radius
    direction = np.angle(there @ frames[SOURCE, :2].T @ [1, 1j])
    carried = first - (there @ first / (1 + there @ here))[:, None] * (here + there)
    in_frames = np.einsum("vij,vj->vi", frames[near, :2], carried) @ [1, 1j]
    return near, radius * arc[near] * np.exp(1j * direction), in_frames


def test_log_map_and_transport_match_the_sphere(sphere):
    near, log_map, carried = closed_form(sphere)
    assert np.abs(sphere.log_map(SOURCE)[near] - log_map).max() < 0.012
    assert np.abs(sphere.transport(SOURCE)[near] - carried).max() < 0.04


def test_a_walk_along_the_log_map_arrives(sphere):
    near, log_map, _ = closed_form(sphere)
    for vertex, vector in zip(near[::40], log_map[::40], strict=True):
        end = sphere.walk(SOURCE, vector)[-1]
        assert np.linalg.norm(end - sphere.surface.vertices[vertex]) < 0.008


def test_a_geodesic_carries_the_frame_as_the_sphere_does(sphere):
    near, log_map, carried = closed_form(sphere)
    for vertex, flat, expected in zip(near[::40], log_map[::40], carried[::40], strict=True):
        path = sphere.geodesic(SOURCE, int(vertex))
        assert path.length == pytest.approx(abs(flat), rel=0.01)
        assert abs(np.exp(1j * path.turn) - expected) < 0.05
        assert np.allclose(path.carried[0], sphere.frames[SOURCE, :2], atol=0.01)
        assert abs(sphere.frames[vertex, :2] @ path.carried[-1, 0] @ [1, 1j] - expected) < 0.05


def test_holonomy_round_an_octant_is_a_quarter_turn(sphere):
    a, b, c = sphere.surface.vertices.argmax(axis=0).tolist()
    turn = sum(sphere.geodesic(*ends).turn for ends in ((a, b), (b, c), (c, a)))
    assert np.angle(np.exp(1j * turn)) == pytest.approx(np.pi / 2, abs=0.08)


def test_other_components_are_out_of_reach():
    ball = trimesh.creation.icosphere(2)
    solver = solver_for(ball + ball.copy().apply_translation([5, 0, 0]))
    component = solver.surface.component
    last = len(component) - 1
    for field in (solver.log_map(last), solver.transport(last)):
        assert np.array_equal(np.isfinite(field), component == component[last])
    with pytest.raises(InputError, match="no path"):
        solver.geodesic(int(np.flatnonzero(component != component[last])[0]), last)


@pytest.mark.parametrize("vertex", [-1, 10**6])
def test_a_vertex_out_of_range_is_refused(sphere, vertex):
    with pytest.raises(InputError, match="is not from 0"):
        sphere.log_map(vertex)
