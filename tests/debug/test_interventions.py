import json
from dataclasses import asdict

import pytest
import torch
from torch.testing import assert_close

from get_core import InputError, record
from get_core.debug import Intervention, intervene, rank_heads
from tests.debug.subjects import Own
from tests.shapes import untrained


def output(model, graph, **change):
    with intervene(model, Intervention(**change)):
        return record(model, graph).output


def test_a_muted_head_equals_one_without_values(model, graph):
    muted = output(model, graph, muted_heads=[("middle.1.first", 1)])
    assert not torch.allclose(muted, output(model, graph))
    with torch.no_grad():
        model.middle[1].first.value_weight[2:] = 0
    assert_close(muted, output(model, graph))


def test_a_muted_block_equals_a_missing_one(model, graph):
    muted = output(model, graph, muted_blocks=["middle.2"])
    del model.middle[2]
    assert_close(muted, output(model, graph))


def test_only_the_chosen_head_becomes_uniform(model, graph):
    before = record(model, graph).layers[0]
    with intervene(model, Intervention(uniform_heads=[(before.name, 0)])):
        after = record(model, graph).layers[0]
    assert_close(after.weights, torch.stack([before.uniform, before.weights[:, 1]], 1))


def test_another_rule_equals_a_model_built_with_it(model, graph):
    built = untrained(order=5, transport="truncation")
    assert_close(output(model, graph, transport="truncation"), output(built, graph))


@pytest.mark.parametrize(
    "change",
    [
        {"muted_heads": [("encoder.0.first", 0), ("nowhere", 0)]},
        {"uniform_heads": [("encoder.0.first", 2)]},
        {"muted_heads": ["encoder.0.first"]},
        {"muted_blocks": ["join"], "transport": "none"},
        {"transport": "teleport"},
    ],
)
def test_a_refused_intervention_leaves_the_model_as_it_was(change, model, graph):
    before = output(model, graph)
    with pytest.raises(InputError):
        output(model, graph, **change)
    assert torch.equal(output(model, graph), before)


def test_an_intervention_survives_json():
    change = Intervention(muted_heads=(("a", 1),), muted_blocks=("b",), transport="none")
    assert {Intervention(**json.loads(json.dumps(asdict(change))))} == {change}


def test_a_dead_head_does_no_harm(geometry):
    own = Own()
    with torch.no_grad():
        own.far.value_weight[:2] = 0
    harms = rank_heads(own, geometry)
    assert [(x.layer, x.head) for x in harms if x.loss_rise == 0] == [("far", 0)]
    drops = [x.harm for x in harms]
    assert len(drops) == 4 and drops == sorted(drops, reverse=True) and drops[0] > 0
