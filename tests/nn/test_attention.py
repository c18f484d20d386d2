"""Overriding and hooking the layer, its stored names, and the steps of message passing."""

import pytest
import torch
from numpy.testing import assert_allclose
from torch.testing import assert_close

from get_core import InputError, ModelConfig, assert_equivariant, build_model, debug, record
from get_core.nn import EquivariantLinear, Segmenter, SelfAttention, normalise, sum_at_centres
from tests.cuda.cases import random_level
from tests.nn.own_layers import Fading, Softmax

LEVEL = random_level((3, 1, 4, 2))
SMALL = {"class_names": ("a", "b"), "order": 3, "fields": 4, "fine_blocks": 1}
LAYER = "encoder.0.second"


def layer_of(kind=SelfAttention):
    torch.manual_seed(0)
    return kind(12, 12, 9, heads=2), torch.randn(len(LEVEL), 9, 12)


def model_of(kind):
    torch.manual_seed(0)
    return build_model(ModelConfig(**SMALL), attention=kind).double()


@pytest.mark.parametrize(
    ("step", "shape"),
    [
        ("key", (4, 9, 2)),
        ("query", (10, 9, 2)),
        ("scores", (10, 2)),
        ("weights", (10, 2)),
        ("values", (10, 9, 12)),
        ("head_outputs", (4, 2, 9, 6)),
    ],
)
def test_a_hook_sees_each_step_once_and_may_replace_it(step, shape):
    (layer, features), seen = layer_of(), []
    before, point = layer(features, LEVEL), layer.get_submodule(step)
    with point.register_forward_hook(lambda _, __, x: seen.append(x)):
        assert_close(layer(features, LEVEL), before)
    assert [(x.shape, x.requires_grad) for x in seen] == [(shape, True)]
    with point.register_forward_hook(lambda _, __, x: x.square()):
        assert not torch.allclose(layer(features, LEVEL), before, atol=1e-3)
    assert layer.is_fused() and torch.equal(layer(features, LEVEL), before)


def test_every_way_to_change_a_step_counts():
    class Doubled(EquivariantLinear):
        def forward(self, features):
            return 2 * super().forward(features)

    (expected, features), changed = layer_of(), [layer_of()[0] for _ in range(3)]
    changed[0].query.register_forward_pre_hook(lambda _, args: 2 * args[0])
    changed[1].score = lambda key, query, level: expected.score(key, 2 * query, level)
    changed[2].query = Doubled(12, 2, 9, bias=False)
    changed[2].query.load_state_dict(expected.query.state_dict())
    expected.query.weight.data *= 2
    for layer in changed:
        assert_close(layer(features, LEVEL), expected(features, LEVEL))


@pytest.mark.parametrize(
    ("score", "words"),
    [
        (lambda key, query, level: (key * query).mean(1), "must not be negative"),
        (lambda key, query, level: level.log_map.norm(dim=1), r"\(10, 2\), not \(10,\)"),
    ],
)
def test_a_score_that_cannot_be_a_weight_is_refused(score, words):
    layer, features = layer_of()
    layer.score = score
    with pytest.raises(InputError, match=words):
        layer(features, LEVEL)


def test_weights_sum_to_one_or_to_zero():
    scores = (LEVEL.centre != 2).float()
    assert_close(sum_at_centres(normalise(scores, LEVEL), LEVEL), torch.tensor([1.0, 1, 0, 1]))
    assert_close(normalise(scores, LEVEL, area_weights=False)[:3], torch.full((3,), 1 / 3))
    area = LEVEL.area[LEVEL.neighbour[:3]]
    assert_close(normalise(scores, LEVEL)[:3], area / area.sum())


def test_the_tools_leave_stock_layers_fused(small_graph, monkeypatch):
    def refuse(*_):
        raise AssertionError("the slow path ran")

    monkeypatch.setattr("get_core.nn.attention.transport", refuse)
    model = model_of(SelfAttention)
    change = debug.Intervention(muted_heads=[(LAYER, 0)], uniform_heads=[(LAYER, 1)])
    with debug.intervene(model, change):
        assert len(record(model, small_graph).layers) == 12
        assert debug.rollout(model, small_graph).sum() == pytest.approx(1)


@pytest.mark.parametrize("kind", [SelfAttention, Softmax, Fading])
def test_the_tools_give_a_subclass_its_own_numbers(kind, small_graph):
    model = model_of(kind)
    change = debug.Intervention(uniform_heads=[(LAYER, 1)], transport="interpolation")
    with debug.intervene(model, change):
        trace = record(model, small_graph)
    call, module = trace.layers[1], model.get_submodule(LAYER)
    assert_close(call.weights[:, 1], call.uniform)
    for head in (1, 0):
        worked = debug.explain_head(model, trace, LAYER, head, 7)
        assert_allclose(worked.weight, call.weights[call.level.edges_of(7), head])
        assert_allclose(worked.weight, worked.score * worked.area / (worked.score @ worked.area))
        assert_allclose(worked.output, trace.features[f"{LAYER}.head_outputs"][7, head])
    assert_allclose(worked.query, module.query(call.inputs)[worked.neighbour, :, 0].detach())
    assert (worked.terms is None) == (kind is Softmax)
    if kind is Softmax:
        product = torch.from_numpy(worked.key * worked.transported_query)
        assert_allclose(worked.score, product.mean(1).tanh().exp())
    if kind is Fading:
        with pytest.raises(InputError, match="no kernel to show"):
            debug.value_kernel(model, LAYER, 0, 0, [[0, 0]])


def test_a_subclass_is_tested_as_it_is_written():
    class OneSided(SelfAttention):
        def score(self, key, query, level):
            return query[:, 0].exp()

    for kind in (Softmax, Fading):
        assert_equivariant(kind(2, 2, 3), fields=2)
    with pytest.raises(AssertionError, match="not equivariant"):
        assert_equivariant(OneSided(2, 2, 3), fields=2)


@pytest.mark.parametrize("nested", [False, True])
def test_a_state_dict_with_the_earlier_name_loads(nested):
    old, new = (SelfAttention(2, 2, 3) for _ in range(2))
    if nested:
        old, new = torch.nn.Sequential(old), torch.nn.Sequential(new)
    stored = {name.replace("value_weight", "value"): x for name, x in old.state_dict().items()}
    names = list(stored)
    new.load_state_dict(stored)
    assert_close(new.state_dict(), old.state_dict())
    assert list(stored) == names


@pytest.mark.parametrize("option", ["space", "detail"])
def test_the_papers_segmenter_refuses_the_extras(option):
    config = ModelConfig(**SMALL, **{option: True})
    assert any(name.startswith(option) for name in build_model(config).state_dict())
    with pytest.raises(InputError, match="use build_model"):
        Segmenter(config)
