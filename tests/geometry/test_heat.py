"""The batched heat methods against closed forms, and against potpourri3d."""

import numpy as np
import potpourri3d as pp3d
import pytest

from get_core import GraphSettings, prepare
from get_core.geometry.heat import HeatSolver
from get_core.geometry.intrinsic import frames_and_triangulation
from get_core.geometry.single_source import SingleSource
from tests.shapes import blob, sphere, square


def wrapped(angle):
    return np.angle(np.exp(1j * angle))


def edges(graph):
    level, frames = graph.fine, graph.frames.numpy()
    p, q, x = level.centre.numpy(), level.neighbour.numpy(), graph.positions.numpy()
    return x[p], x[q], frames[p], frames[q], level.log_map.numpy(), level.transport_angle.numpy()


def angle_in(frames, vectors):
    return np.angle(np.einsum("eij,ej->ei", frames[:, :2], vectors) @ [1, 1j])


@pytest.fixture(scope="module")
def ball():
    return prepare(sphere(4), GraphSettings(samples=400)).graph


def test_log_map_on_a_sphere(ball):
    p, q, at_p, _, log_map, _ = edges(ball)
    radius = np.linalg.norm(p[0])
    arc = radius * np.arccos(np.clip((p * q).sum(1) / radius**2, -1, 1))
    error = abs(log_map @ [1, 1j] - arc * np.exp(1j * angle_in(at_p, q - p))) / ball.fine.radius
    assert error.mean() < 0.02 and error.max() < 0.05


def test_transport_on_a_sphere_keeps_the_angle_with_the_great_circle(ball):
    p, q, at_p, at_q, _, angle = edges(ball)
    expected = angle_in(at_p, p - q) - angle_in(at_q, p - q)
    assert abs(wrapped(angle - expected))[(p != q).any(1)].max() < 0.02


def test_holonomy_on_a_sphere_is_the_enclosed_solid_angle(ball):
    level, x = ball.fine, ball.positions.numpy() / float(ball.positions[0].norm())
    angle = np.full((len(x), len(x)), np.nan)
    angle[level.centre, level.neighbour] = level.transport_angle
    a, b, c = np.random.default_rng(0).integers(len(x), size=(3, 100_000))
    gained = wrapped(angle[b, a] + angle[c, b] + angle[a, c])
    dots = 1 + (x[a] * x[b] + x[b] * x[c] + x[c] * x[a]).sum(1)
    enclosed = 2 * np.arctan2((x[a] * np.cross(x[b], x[c])).sum(1), dots)
    loops = np.isfinite(gained)
    assert abs(enclosed[loops]).max() > 0.15
    assert abs(gained - enclosed)[loops].max() < 0.02


def test_on_a_plane_the_log_map_is_the_difference_and_transport_is_parallel():
    graph = prepare(square(41), GraphSettings(samples=400)).graph
    p, q, at_p, at_q, log_map, angle = edges(graph)
    inner = abs(p).max(1) < 0.2
    error = np.linalg.norm(log_map - np.einsum("eij,ej->ei", at_p[:, :2], q - p), axis=1)
    assert error[inner].mean() < 0.004 and error[inner].max() < 0.015
    assert abs(wrapped(angle - angle_in(at_p, at_q[:, 0])))[inner].max() < 0.005


def test_agrees_with_potpourri3d():
    geometry = prepare(blob(3))
    surface, count = geometry.surface, len(geometry.surface.vertices)
    frames, triangulation = frames_and_triangulation(surface.vertices, surface.faces)
    assert (triangulation.faces != surface.faces).any()
    sources = np.arange(0, count, 17)
    ours = HeatSolver(triangulation, count).between(sources, np.arange(count))
    theirs = SingleSource(surface, frames)
    distances = pp3d.MeshHeatMethodDistanceSolver(surface.vertices, surface.faces)
    for row, source in enumerate(sources):
        distance = distances.compute_distance(source)
        near = (distance < 0.4) & (np.arange(count) != source)
        assert abs(ours.distance[row] - distance)[near].max() < 1e-3
        assert abs(np.angle(ours.parallel[row] / theirs.transport(source)))[near].max() < 1e-8
        direction = ours.radial[row, near] / ours.parallel[row, near]
        assert abs(np.angle(direction / theirs.log_map(source)[near])).max() < 1e-8
