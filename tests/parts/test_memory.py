"""Memory grows with the mesh, and not with its area in units of the largest object."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from get_core.mesh import as_mesh, make_surface
from get_core.parts import Mapping
from tests.shapes import sphere


def test_mapping_a_crowd_under_skins_takes_little_memory_and_keeps_pieces_apart():
    vertices, faces = sphere(0)
    many = np.arange(100)[:, None, None]
    mesh = as_mesh(((vertices + 4.0 * many).reshape(-1, 3), (faces + 12 * many).reshape(-1, 3)))
    surface = replace(make_surface(mesh, skin=False), skinned=True)
    tracemalloc.start()
    try:
        mapping = Mapping(mesh, surface)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 300e6
    labels = surface.component[surface.faces[:, 0]]
    assert mapping.to_file(labels, "faces") == pytest.approx(np.repeat(np.arange(100), 20))
