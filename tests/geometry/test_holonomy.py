"""Gauss-Bonnet on polyhedra: the carried vector against the enclosed angle defects."""

import numpy as np
import pytest
import trimesh

from get_core._support.errors import InputError
from get_core.geometry.holonomy import Polyhedron


def polyhedron(mesh):
    return Polyhedron(np.array(mesh.vertices), np.array(mesh.faces))


def loop(shape, *points):
    centroids = shape.vertices[shape.faces].mean(axis=1)
    stops = [int(np.linalg.norm(centroids - x, axis=1).argmin()) for x in points]
    return shape.route([*stops, stops[0]])


@pytest.mark.parametrize("sense", [1, -1])
def test_an_octant_turns_a_vector_by_a_right_angle(sense):
    sphere = polyhedron(trimesh.creation.icosphere(4))
    route = loop(sphere, *np.eye(3)[::sense])
    assert sphere.holonomy(route) == pytest.approx(sense * np.pi / 2, abs=0.1)
    assert set(sphere.winding(route)) == {0, sense}


@pytest.mark.parametrize("seed", range(8))
def test_any_loop_gains_what_it_encloses_even_if_it_crosses_itself(seed):
    shape = polyhedron(trimesh.creation.icosphere(3).apply_scale([1, 1.4, 0.7]))
    route = loop(shape, *np.random.default_rng(seed).normal(size=(5, 3)))
    enclosed = shape.winding(route) @ shape.curvature()
    assert np.exp(1j * shape.holonomy(route)) == pytest.approx(np.exp(1j * enclosed), abs=1e-9)
    frames = shape.carry(route)
    assert np.allclose(np.cross(frames[:, 0], frames[:, 1]), shape.normals[route.faces])


def test_paths_that_cannot_be_used_are_refused():
    torus = polyhedron(trimesh.creation.torus(1.0, 0.4))
    with pytest.raises(InputError, match="two different points"):
        torus.route([3, 3])
    angles = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    with pytest.raises(InputError, match="no inside"):
        torus.winding(loop(torus, *np.c_[np.cos(angles), np.sin(angles), np.full(8, 0.4)]))
