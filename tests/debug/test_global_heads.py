"""Every tool on a model with global blocks."""

from functools import cache

import numpy as np
import pytest
import torch
import trimesh

import get_core
from get_core import InputError, debug, prepare, record
from get_core.debug import Intervention, intervene
from get_core.geometry import Graph
from get_core.nn import GlobalAttention, GlobalBlock
from tests.debug.subjects import regressor
from tests.nn.global_models import GLOBAL, PAIRED, global_model, paired_graph, two_objects
from tests.shapes import blob, relative

LAYER = "middle.blocks.0.attention"


def recorded(model, graph):
    trace = record(model, graph)
    return trace, next(x for x in trace.layers if x.name == LAYER)


def test_a_trace_has_a_level_of_all_pairs_within_each_object():
    model, parts = global_model(), [two_objects().graph, paired_graph()]
    trace, call = recorded(model, Graph.batch(parts))
    assert [x.is_global for x in trace.layers] == [False, False, True, True, False, False]
    level, first = call.level, int(parts[0].pairs.joined[0, 0].sum())
    sizes = first, len(parts[0].coarse) - first, len(parts[1].coarse)
    assert len(call.weights) == len(level.centre) == sum(x**2 for x in sizes)
    assert torch.equal(
        level.centre, torch.arange(len(level)).repeat_interleave(level.offsets.diff())
    )
    assert get_core.nn.sum_at_centres(call.weights, level).numpy() == pytest.approx(1)
    alone = recorded(model, parts[1])[1]
    assert relative(call.weights[-len(alone.weights) :], alone.weights) < 1e-10
    assert relative(call.received()[-sizes[2] :], alone.received()) < 1e-10


def test_the_global_level_agrees_with_the_coarse_one():
    coarse, level = paired_graph().coarse, paired_graph().global_level()
    edges = coarse.centre * len(coarse) + coarse.neighbour
    assert relative(level.log_map[edges], coarse.log_map) < 0.05
    assert (level.transport_angle[edges] - coarse.transport_angle).cos().min() > 1 - 1e-10


@pytest.mark.parametrize("scores", ["content", "distance"])
def test_the_arithmetic_gives_the_layers_own_numbers(scores):
    model, graph = global_model(global_scores=scores), Graph.batch([two_objects().graph] * 2)
    with intervene(model, Intervention(transport="truncation")):
        trace, call = recorded(model, graph)
    sample = len(graph.coarse) - 3
    sums = debug.explain_head(model, trace, LAYER, 1, sample)
    assert sum(sums.terms.values()) == pytest.approx(sums.score)
    assert sums.terms["content"].any() == sums.terms["direction"].any() == (scores == "content")
    product = np.exp(sums.score) * sums.area
    weights = call.weights[call.level.edges_of(sample), 1].numpy()
    assert product / product.sum() == pytest.approx(weights)
    assert sums.output == pytest.approx(trace.features[f"{LAYER}.head_outputs"][sample, 1].numpy())


class Nearest(GlobalAttention):
    def score(self, query, key, look, pairs):
        return -1e4 * pairs.distance[:, :, None].expand(-1, -1, self.heads, -1)


class EastFirst(GlobalAttention):
    def score(self, query, key, look, pairs):
        return super().score(query, key, look, pairs) + pairs.direction[:, :, :1]


def test_a_score_of_ones_own_is_used_and_checked():
    model = global_model()
    model.middle.blocks[0] = GlobalBlock(8, 5, attention=Nearest, heads=2).double()
    trace, call = recorded(model, paired_graph())
    assert call.weights[call.level.centre == call.level.neighbour].min() > 0.999
    assert debug.explain_head(model, trace, LAYER, 0, 0).terms is None
    debug.assert_equivariant(GlobalBlock(4, 3), fields=4, coarse=True, symmetry="any_gauge")
    with pytest.raises(AssertionError, match="not equivariant"):
        debug.assert_equivariant(EastFirst(4, 4, 3), fields=4, coarse=True)


@pytest.mark.parametrize("step", ["query", "key", "look", "value", "scores", "weights"])
def test_a_hook_replaces_its_step(step):
    model, graph = global_model(), paired_graph()
    before = model(graph)
    with model.get_submodule(f"{LAYER}.{step}").register_forward_hook(lambda _, __, x: 0 * x):
        assert relative(model(graph), before) > 1e-4


def test_interventions():
    model, graph = global_model(), paired_graph()
    plain = recorded(model, graph)[1]
    with intervene(model, Intervention(uniform_heads=[(LAYER, 1)], muted_heads=[(LAYER, 0)])):
        trace, call = recorded(model, graph)
    assert relative(call.weights[:, 1], call.uniform) < 1e-12
    assert relative(plain.weights[:, 1], call.uniform) > 0.1
    assert torch.equal(call.weights[:, 0], plain.weights[:, 0])
    assert trace.features[f"{LAYER}.head_outputs"].any(3).any(2).any(0).tolist() == [False, True]
    assert not debug.explain_head(model, trace, LAYER, 1, 0).score.any()
    with intervene(model, Intervention(muted_blocks=["middle.blocks.0"])):
        muted = model(graph)
    del model.middle.blocks[0]
    assert torch.equal(muted, model(graph))


def test_a_broken_symmetry_is_charged_to_the_global_layer():
    model = global_model(order=3)
    assert max(x.error for x in debug.equivariance_errors(model, symmetry="any_gauge")) < 1e-9
    with intervene(model, Intervention(transport="none")):
        assert LAYER in [x.layer for x in debug.equivariance_errors(model) if x.error > 1e-3]
    model.middle.blocks[0].attention.transport = "none"
    assert [x.layer for x in debug.equivariance_errors(model) if x.error > 1e-9] == [LAYER]


def test_rollout_reaches_the_whole_object_and_no_other():
    model, geometry = global_model(), two_objects()
    own = geometry.surface.component[geometry.sampled.samples]
    sample = int(np.flatnonzero(geometry.sample_vertices < 162)[0])
    local = [(f"{x}.0.{y}", 0) for x in ("encoder", "decoder") for y in ("first", "second")]
    with intervene(model, Intervention(muted_heads=local)):
        shares = debug.rollout(model, geometry.graph, sample)
        with intervene(model, Intervention(muted_blocks=["middle.blocks.0", "middle.blocks.1"])):
            assert np.count_nonzero(debug.rollout(model, geometry.graph, sample)) < 12
    assert shares.sum() == pytest.approx(1)
    assert np.array_equal(shares > 0, own == own[sample])


def test_integrated_gradients_add_up():
    model, graph = global_model(global_blocks=1), prepare(blob(1), PAIRED).graph
    assert debug.integrated_gradients(model, graph, 3, steps=64).completeness_error < 0.02


def test_a_model_of_fields_is_exact():
    model = regressor(fields=4, **GLOBAL)
    for symmetry in ("any_gauge", "rotation"):
        assert max(x.error for x in debug.equivariance_errors(model, symmetry=symmetry)) < 1e-9
    model.middle.blocks[1].attention.transport = "none"
    assert max(x.error for x in debug.equivariance_errors(model)) > 1e-3


def test_diagnose_and_the_ranking_find_a_dead_head():
    model = global_model()
    model.middle.blocks[0].attention.mix.weight.data[:, 7:] = 0  # Four values and three places.
    found = [x for x in debug.diagnose(model, blob(1)).findings if "is dead" in x.message]
    assert [(x.layer, x.head) for x in found] == [(LAYER, 1)]
    rises = {(x.layer, x.head): x.loss_rise for x in debug.rank_heads(model, blob(1))}
    assert rises[LAYER, 1] == 0 != rises[LAYER, 0]
    with pytest.raises(InputError, match="global layer"):
        debug.value_kernel(model, LAYER, 0, 0, [[0, 0]])


@cache
def rod():
    mesh = trimesh.creation.icosphere(3).apply_scale([8, 1, 1.1])
    return prepare((mesh.vertices, mesh.faces), PAIRED)


@pytest.mark.parametrize(
    ("wanted", "place"),
    [
        (lambda p, q: q * p.sign(), "the tip of its own limb"),
        (lambda p, q: -q * p.sign(), "the tips of other limbs"),
        (lambda p, q: -q.abs() + 0 * p, "the middle of the shape"),
        (lambda p, q: -(p + q).abs(), "its counterparts on other limbs"),
        (lambda p, q: -(p - q).abs(), "its own surroundings"),
        (lambda p, q: 0 * p * q, None),
    ],
)
def test_the_survey_says_what_a_head_finds(wanted, place):
    model, graph = global_model(global_blocks=1, global_scores="distance"), rod().graph
    along = graph.positions[graph.coarse_sample, 0]
    planted = 60 * wanted(along[:, None], along)[None, :, None].expand(-1, -1, 2, -1)
    model.get_submodule(f"{LAYER}.scores").register_forward_hook(lambda *_: planted)
    local, _, head, *_ = debug.survey_heads(model, rod(), one_by_one=False).heads
    assert (head.is_global, head.scored, local.is_global, local.finds) == (True, True, False, None)
    assert head.sentence.startswith(f"Finds {place} (" if place else "Almost uniform")


def test_the_export_has_a_row_for_each_pair(tmp_path):
    model = global_model()
    prediction = get_core.predict(model, blob(1))
    get_core.export(model, prediction, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as arrays:
        assert arrays["layer_levels"].tolist() == ["fine"] * 2 + ["global"] * 2 + ["fine"] * 2
        edges, vertices = arrays["global_edges"], arrays["global_vertices"]
        assert edges.tolist() == [[p, q] for p in vertices for q in vertices]
        assert np.bincount(edges[:, 0], arrays["attention_2"][:, 0])[vertices] == pytest.approx(1)
