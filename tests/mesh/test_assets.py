import numpy as np
import pytest

from get_core._support.shipped import ASSETS, shipped
from get_core.mesh import load_mesh, make_surface
from get_core.mesh.labels import find_labels, read_labels
from tests.mesh.checks import as_trimesh

BODIES = sorted([*ASSETS.glob("meshes/body*.ply"), *ASSETS.glob("meshes/bodies/*/*.ply")])


@pytest.mark.parametrize("name", shipped("mesh"))
def test_shipped_meshes_are_clean_and_even(name):
    surface = make_surface(load_mesh(name))
    working = as_trimesh(surface)
    assert not surface.repairs
    assert working.euler_number == {"torus": 0, "saddle": 1}.get(name, 2)
    assert working.edges_unique_length.std() < 0.25 * working.edges_unique_length.mean()


def test_bodies_stand_upright_and_have_all_eight_parts():
    assert len(BODIES) == 34
    for path in BODIES:
        mesh = load_mesh(path)
        labels = read_labels(find_labels(path), mesh)
        assert labels.on == "vertices" and set(labels.values) == set(range(1, 9))
        height = [mesh.vertices[labels.values == part, 1].mean() for part in (8, 6, 5, 1)]
        assert (np.diff(height) > 0).all()
