import numpy as np
import pytest
import torch
from scipy.sparse.csgraph import connected_components

from get_core import Graph, GraphSettings, load_mesh, prepare
from get_core._support.symmetries import random_rotation
from get_core.geometry.sampling import edge_lengths
from get_core.mesh import as_mesh
from get_core.mesh.remesh import renumber
from tests.shapes import blob, relative, sphere, untrained


def in_space(graph):
    """Each edge's log map, and the neighbour's position vector carried to the centre, in 3-D."""
    level = graph.fine
    carried = torch.view_as_complex(graph.local_coordinates[level.neighbour, :2].contiguous())
    carried = torch.view_as_real(carried * torch.exp(1j * level.transport_angle))
    return torch.stack([level.log_map, carried], 1) @ graph.frames[level.centre, :2]


def test_a_gauge_changes_coordinates_and_not_vectors(small_graph):
    turned = small_graph.regauge(torch.rand(len(small_graph.fine)) * 6)
    assert relative(turned.fine.log_map, small_graph.fine.log_map) > 0.5
    assert relative(in_space(turned), in_space(small_graph)) < 1e-13


def test_each_level_covers_the_surface_and_holds_its_centres(small_graph):
    for level in (small_graph.fine, small_graph.coarse):
        assert float(level.area.sum()) == pytest.approx(1)
        own = level.centre == level.neighbour
        assert own.sum() == len(level) and not level.log_map[own].any()
        assert level.log_map.norm(dim=1).max() < level.radius
    assert len(small_graph.coarse) == 41
    assert torch.equal(small_graph.parent[small_graph.coarse_sample], torch.arange(41))


@pytest.mark.parametrize("task", ["segmentation", "classification"])
def test_a_batch_of_other_sizes_gives_each_mesh_its_own_result(small_graph, task):
    graphs, model = [small_graph, prepare(blob(1, seed=1)).graph, small_graph], untrained(task=task)
    nested = Graph.batch([Graph.batch(graphs[:2]), graphs[2]])
    assert relative(model(nested), torch.cat([model(graph) for graph in graphs])) < 1e-12


def test_moving_keeps_indices_whole(small_graph):
    moved = small_graph.to("meta", torch.float32)
    assert moved.coarse.log_map.dtype == torch.float32 and moved.coarse.log_map.is_meta
    assert moved.fine.neighbour.dtype == torch.int64 and moved.parent.is_meta


def test_no_edge_joins_two_components():
    (a, faces), (b, _) = blob(2), sphere(2)
    both = np.r_[a, 0.5 * b + [1.6, 0, 0]], np.r_[faces, faces + len(a)]
    geometry = prepare(both, GraphSettings(skin=False))
    graph, side = geometry.graph, geometry.sample_vertices >= len(a)
    assert (side[graph.fine.centre] == side[graph.fine.neighbour]).all()
    assert (side == side[graph.coarse_sample[graph.parent]]).all()
    assert graph.fine.log_map.isfinite().all() and graph.profile.isfinite().all()


def test_samples_of_a_symmetric_shape_survive_motion_renumbering_and_rounding():
    vertices, faces = sphere(3)
    _, y, z = vertices.T
    mesh = as_mesh((vertices * (1 + 0.3 * np.sin(2 * y + z + 1))[:, None] * [2, 1.4, 1], faces))
    rng, settings = np.random.default_rng(0), GraphSettings(samples=256)
    other, place = renumber(mesh, rng)
    moved = (3 * other.vertices @ random_rotation(rng).T + 5).round(6)
    before = prepare(mesh, settings).sample_vertices
    after = prepare((moved, other.corners.reshape(-1, 3)), settings).sample_vertices
    assert set(place[before]) == set(after)


def test_lifted_borders_are_smooth_and_not_the_cells_of_the_samples():
    geometry = prepare(load_mesh("sphere"), GraphSettings(samples=256))
    surface, height = geometry.surface, geometry.graph.positions[:, 1].numpy()
    lifted, truth = geometry.to_vertices(height), surface.vertices[:, 1]
    cells = height[geometry.sampled.lift.argmax(axis=1)]
    assert abs(lifted - truth).mean() < 0.5 * abs(cells - truth).mean()
    upper = np.flatnonzero(lifted > 0)
    assert (
        connected_components(edge_lengths(surface.vertices, surface.faces)[upper][:, upper])[0] == 1
    )


def test_to_takes_a_dtype_or_a_device_as_torch_does(small_graph):
    for single in (small_graph.to(torch.float32), small_graph.to("cpu", torch.float32)):
        assert single.positions.dtype == single.fine.log_map.dtype == torch.float32
        assert single.fine.centre.dtype == torch.int64
    moved = small_graph.to("meta")
    assert moved.coarse.area.is_meta and moved.coarse.area.dtype == torch.float64


def test_every_component_has_a_sample_though_fewer_were_asked_for():
    vertices, faces = sphere(0)
    many = np.arange(257)[:, None, None]
    scene = (vertices + 4.0 * many).reshape(-1, 3), (faces + 12 * many).reshape(-1, 3)
    geometry = prepare(scene, GraphSettings(samples=256, skin=True), cache=False)
    np.testing.assert_allclose(geometry.to_vertices(np.ones(len(geometry.graph.fine))), 1)
    assert len(geometry.graph.fine) == 257
