"""The arithmetic of a head, and pictures of fields and kernels."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from get_core import InputError, debug, record
from get_core.groups import representation
from tests.shapes import untrained


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"exact": True, "area_weights": False},
        {"layer": "convolution", "transport": "interpolation"},
        {"layer": "graph_attention"},
    ],
)
def test_the_arithmetic_reproduces_the_recording(options, graph):
    model = untrained(order=5, **options)
    trace = record(model, graph)
    for layer, head in ((trace.layers[1], 0), (trace.layers[6], 1)):
        worked = debug.explain_head(model, trace, layer.name, head, 7)
        assert_allclose(worked.weight, layer.weights[layer.level.edges_of(7), head], atol=1e-12)
        recorded = trace.features[f"{layer.name}.head_outputs"][7, head]
        assert_allclose(worked.output, recorded, atol=1e-10)


def test_the_steps_of_one_edge_are_those_of_the_paper(model, graph):
    trace = record(model, graph)
    layer, module = trace.layers[0], model.encoder[0].first
    worked = debug.explain_head(model, trace, layer.name, 1, 3)
    edge = np.flatnonzero(worked.neighbour != 3)[0]
    turn, source = (
        representation("regular", 5, worked.transport_angle[edge]),
        worked.neighbour[edge],
    )
    with torch.no_grad():
        assert_allclose(worked.key, module.key(layer.inputs)[3, :, 1])
        assert_allclose(worked.query[edge], module.query(layer.inputs)[source, :, 1])
    assert_allclose(worked.transported_query[edge], turn @ worked.query[edge])
    carried, point = turn @ layer.inputs[source].numpy(), worked.log_map[[edge]] / graph.fine.radius
    blocks = [debug.value_kernel(model, layer.name, 2, i, point)[0] for i in range(4)]
    assert_allclose(worked.value[edge, :, 0], sum(blocks[i] @ carried[:, i] for i in range(4)))


@pytest.mark.parametrize("layer", ["encoder.1", "middle.0.first"])
def test_pictures_stay_put_when_the_gauge_turns(layer, graph):
    model = untrained(order=5, exact=True)
    turned = graph.regauge(torch.linspace(1, 50, len(graph.fine)))
    before, after = (debug.regular_field(record(model, x), layer, 1) for x in (graph, turned))
    assert not np.allclose(before.values, after.values, atol=0.01)
    assert_allclose(before.norm(), after.norm(), atol=1e-9)
    assert_allclose(before.direction(), after.direction(), atol=1e-9)
    assert_allclose(before.roses()[0], after.roses()[0], atol=1e-9)


def test_a_cosine_points_at_its_peak():
    values = 3 + 2 * np.cos(2 * np.pi * np.arange(9) / 9 - np.pi / 2)
    field = debug.RegularField(values[None], np.eye(3)[None], np.arange(1))
    assert_allclose(field.direction(), [[0, 2, 0]], atol=1e-12)
    assert_allclose(field.roses(4)[0][0], [[3, 0, 0], [0, 5, 0], [-3, 0, 0], [0, -1, 0]], atol=1e-9)


def test_wrong_names_and_numbers(model, graph):
    trace = record(model, graph)
    with pytest.raises(InputError, match=r"nearest names are encoder\.0\.first"):
        debug.explain_head(model, trace, "encoder.0.frist", 0, 0)
    with pytest.raises(InputError, match="the sample must be"):
        debug.explain_head(model, trace, "middle.0.first", 0, len(graph.coarse))
    with pytest.raises(InputError, match="no layer with regular fields"):
        debug.regular_field(trace, "encoder.0.first.weights", 0)
