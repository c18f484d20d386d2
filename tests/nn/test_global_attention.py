"""Attention across the whole shape. Each symmetry has a control that must fail."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from get_core import InputError, geometry_for, load_model, prepare, save_model
from get_core.geometry import Graph, GraphSettings
from get_core.nn import GlobalAttention
from get_core.training.augment import scale_and_mirror
from get_core.training.packing import packed
from tests.nn.global_models import PAIRED, global_model, paired_graph, two_objects
from tests.shapes import blob, relative, sphere

pytestmark = pytest.mark.usefixtures("no_grad")


@pytest.fixture
def no_grad():
    with torch.no_grad():
        yield


def drift(model, graph):
    angles = 7 * torch.rand(len(graph.fine), generator=torch.Generator().manual_seed(0))
    return relative(model(graph.regauge(angles)), model(graph))


@pytest.mark.parametrize(
    "options", [{}, {"order": 3, "global_scores": "distance"}, {"detail": True, "relief": True}]
)
def test_any_gauge_changes_nothing(options):
    model = global_model(**options)
    graph = geometry_for(model, blob(2)).graph
    assert drift(model, graph) < 1e-10
    model.middle.blocks[0].attention.transport = "none"
    assert drift(model, graph) > 1e-3


def test_a_renumbered_and_rotated_file_gives_the_same_answer():
    (vertices, faces), rng, model = blob(2), np.random.default_rng(0), global_model()
    order, turn = rng.permutation(len(vertices)), np.linalg.qr(rng.normal(size=(3, 3)))[0]
    turned = vertices[order] @ (turn * np.linalg.det(turn))
    other = prepare((turned, rng.permutation(np.argsort(order)[faces])), PAIRED).graph
    assert relative(model(other), model(paired_graph())) < 1e-9
    stale = replace(other, pairs=paired_graph().pairs)
    assert relative(model(stale), model(paired_graph())) > 1e-3


def test_pairs_on_a_sphere_follow_great_circles_and_fade_at_the_antipode():
    graph = prepare(sphere(3), PAIRED).graph
    pairs, frames = graph.pairs, graph.frames[graph.coarse_sample, :2]
    points = torch.nn.functional.normalize(graph.positions[graph.coarse_sample])
    cosine = (points @ points.T).clamp(-1, 1)
    clear, opposite = cosine.abs() < 0.7, cosine < -0.99999
    assert (pairs.distance[0] - cosine.acos() / np.sqrt(4 * np.pi))[clear].abs().max() < 0.03
    toward = torch.nn.functional.normalize(frames @ points.T)
    assert (pairs.direction[0] - toward).norm(dim=1)[clear].max() < 0.1
    # A geodesic keeps its own direction, so the way from q to p arrives as the way from q at p.
    carried = pairs.direction_angle[0].T + pairs.transport_angle[0]
    assert (carried - pairs.direction_angle[0]).cos()[clear].max() < -0.99
    assert opposite.any()
    for strength in (pairs.transport_strength[0], pairs.direction_strength[0]):
        assert strength[opposite].median() < 0.1 < 0.99 < strength[clear].min()


def test_a_batch_of_unequal_meshes_gives_each_its_own_answer():
    model, graphs = global_model(), [prepare(blob(1), PAIRED).graph, paired_graph()]
    alone = [model(x) for x in graphs]
    batch = Graph.batch([Graph.batch([graphs[0], graphs[0]]), graphs[1], graphs[0]])
    assert relative(model(batch), torch.cat([alone[0], alone[0], alone[1], alone[0]])) < 1e-10
    assert drift(model, batch) < 1e-10


def test_no_attention_passes_between_objects():
    graph, layer = two_objects().graph, GlobalAttention(2, 4, 5).double()
    first = graph.pairs.joined[0, 0]
    features = torch.randn(len(first), 5, 2, dtype=torch.float64)
    change = layer(features + first[:, None, None], graph) - layer(features, graph)
    assert change[~first].abs().max() == 0 < change[first].abs().min()


def test_mirroring_the_graph_is_measuring_the_mirrored_mesh():
    (vertices, faces), model = blob(2), global_model()
    geometry, one = prepare((vertices, faces), PAIRED), torch.ones(1, dtype=torch.float64)
    mirrored = scale_and_mirror(geometry.graph, one, -one)
    other = prepare((vertices * [-1, 1, 1], faces[:, ::-1]), PAIRED)
    # The two choose other coarse samples, so compare the way between those that both have.
    count = len(mirrored.coarse)
    _, a, b = np.intersect1d(*(x.sample_vertices[:count] for x in (geometry, other)), True, True)

    def in_space(graph, rows):
        return (graph.frames[:count, :2].mT @ graph.pairs.direction[0])[rows][:, :, rows]

    assert relative(in_space(mirrored, a), in_space(other.graph, b)) < 1e-6
    assert relative(in_space(geometry.graph, a), in_space(other.graph, b)) > 0.1
    level, pairs = mirrored.coarse, mirrored.pairs
    turn = pairs.transport_angle[0, level.centre, level.neighbour] - level.transport_angle
    assert turn.cos().min() > 1 - 1e-10
    assert drift(model, mirrored) < 1e-10
    doubled = scale_and_mirror(geometry.graph, 2 * one, one)
    assert relative(doubled.pairs.distance, 2 * pairs.distance) < 1e-12


def test_more_samples_make_no_more_pairs():
    graph = prepare(blob(4), GraphSettings(samples=1200, radius=0.05, pairs=True)).graph
    assert (len(graph.fine), graph.pairs.distance.shape) == (1200, (1, 256, 256))
    assert graph.coarse.area.sum() == pytest.approx(1)


def test_a_packed_graph_is_small_and_gives_the_same_answer():
    model, graph = global_model().float(), paired_graph().to(torch.float32)
    small = packed(graph)
    assert small.fine.centre.element_size() == small.pairs.distance.element_size() == 2
    assert packed(graph.to()).fine.centre is small.fine.centre
    assert relative(model(small.to(torch.float32)), model(graph)) < 1e-3


def test_a_stored_model_and_a_cached_graph_give_the_same_answer(tmp_path):
    model = global_model().float()
    save_model(model, tmp_path / "model.safetensors")
    again = load_model(tmp_path / "model.safetensors")
    fresh, cached = (geometry_for(again, blob(2, seed=7)).graph.to(torch.float32) for _ in "ab")
    assert torch.equal(again(cached), model(fresh))


def test_a_geometry_without_pairs_gets_them_and_a_graph_without_is_refused():
    model, geometry = global_model(), prepare(blob(2))
    assert geometry_for(model, geometry).graph.pairs is not None
    with pytest.raises(InputError, match="lacks the pairs"):
        model(geometry.graph)


@pytest.mark.parametrize(
    "options",
    [
        {"layer": "graph_attention"},
        {"global_heads": 3},
        {"task": "classification", "fine_blocks": 2},
    ],
)
def test_options_that_cannot_work_are_refused(options):
    with pytest.raises(InputError, match="global_"):
        global_model(**options)
