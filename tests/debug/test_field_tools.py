"""The tools on models of fields and of parts."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from get_core import InputError, debug, geometry_for, predict, record
from get_core.data.moments import Moments
from get_core.tasks.parts.scores import PartScore
from get_core.tasks.regression.scores import FieldScore
from tests.debug.subjects import WIND, Windy, declared, describer, regressor


@pytest.fixture(scope="module")
def flow():
    return regressor()


@pytest.fixture(scope="module")
def fields(flow, geometry):
    return predict(flow, geometry, signals=WIND)


@pytest.fixture(scope="module")
def halves(geometry):
    """Descriptors that part the surface in two exactly, and its labels."""
    labels = (geometry.mesh.vertices[:, 1] > 0).astype(int)
    found = predict(describer(), geometry)
    return replace(found, decoded=np.outer(labels, np.ones(16))), labels


def test_gradients_explain_a_linear_module_exactly(geometry):
    model = declared(Windy("local"), on=geometry)
    model.network.near.register_forward_hook(lambda *given: 0 * given[-1])
    found = predict(model, geometry, signals=WIND)
    graph, velocity = found.geometry.graph, found.values("samples")["velocity"][5]
    speed = debug.integrated_gradients(model, graph, 5, "velocity", steps=1)
    assert speed.values[5] == pytest.approx(np.linalg.norm(velocity)) == speed.values.sum()
    upward = debug.integrated_gradients(model, graph, 5, direction=[0, 0, 9], steps=1)
    assert upward.change == pytest.approx(velocity[2])


def test_gradients_add_up_for_a_target_and_a_descriptor(flow, fields, geometry):
    found = debug.integrated_gradients(flow, fields.geometry.graph, 5, "pressure", steps=16)
    assert (found.target, found.explains) == (1, "pressure") and found.completeness_error < 0.1
    graph = geometry_for(model := describer(), geometry).graph
    found = debug.integrated_gradients(model, graph, 5, steps=16)
    assert found.change > 0 and found.completeness_error < 0.1


def test_the_baseline_has_no_signals(flow, fields):
    seen = []
    with flow.register_forward_pre_hook(lambda _, args: seen.append(args[0])):
        debug.integrated_gradients(flow, fields.geometry.graph, 5, steps=1)
    own, _, baseline, _ = seen
    for place, real in ((baseline, own), (baseline.points, own.points)):
        assert real.signals["wind"].any() and real.relief["shape"].any()
        assert not place.signals["wind"].any() and not place.relief["shape"].any()


def test_rollout_crosses_space_and_ignores_the_form_of_a_vector(flow, fields):
    graph = fields.geometry.graph
    shares = debug.rollout(flow, graph, 5)
    assert shares.sum() == pytest.approx(1) and shares.min() > 0 and shares.argmax() == 5
    local, space = (debug.rollout(declared(Windy(x)), graph, 5) for x in ("local", "vector"))
    assert_allclose(local, space)
    assert 0.5 < local[5] < 0.9


def test_the_worst_vertex_of_a_field(fields):
    truth = {name: x.copy() for name, x in fields.vertex_values.items()}
    assert debug.most_wrong_vertex(fields, truth) is None
    truth["velocity"][7] *= -1
    truth["pressure"][9] = truth["velocity"][9] = np.nan
    assert debug.most_wrong_vertex(fields, truth) == 7
    assert np.flatnonzero(np.isnan(debug.vertex_errors(fields, truth))).tolist() == [9]
    doubled = {"velocity": 2 * fields.face_values["velocity"]}
    assert debug.relative_error(fields, doubled) == pytest.approx(0.5)


def test_the_truth_comes_from_the_mesh(fields):
    arrays = {"pressure": 4 * fields.vertex_values["pressure"]}
    mesh = replace(fields.geometry.mesh, vertex_arrays=arrays)
    found = replace(fields, geometry=replace(fields.geometry, mesh=mesh))
    assert debug.relative_error(found, debug.true_values(found)) == pytest.approx(0.75)


def test_heads_are_ranked_by_error_or_by_change(geometry):
    model = declared(Windy(), on=geometry)
    with torch.no_grad():
        model.network.near.value_weight[:2] = 0
    truth = predict(model, geometry, signals=WIND).vertex_values
    for labels in (None, truth):
        live, dead = debug.rank_heads(model, geometry, labels, signals=WIND)
        assert (live.layer, live.head, dead.harm) == ("near", 1, 0) and live.harm > 0
    with debug.intervene(model, debug.Intervention(muted_heads=[(live.layer, live.head)])):
        muted = predict(model, geometry, signals=WIND)
    assert debug.relative_error(muted, truth) == pytest.approx(live.harm)


def test_fields_disagree_where_their_decoded_rows_do(fields):
    rows = fields.decoded.copy()
    rows[7, :3] += 10
    found = debug.disagreement(fields, replace(fields, decoded=rows))
    assert np.flatnonzero(found.differs).tolist() == [7] and found.matched == {0: 0, 1: 1}


def test_parts_are_judged_by_pairs(halves):
    found, labels = halves
    assert debug.accuracy(found, 5 - labels) == 1 and debug.most_wrong_vertex(found, labels) is None
    other = replace(found, decoded=3 - found.decoded)
    assert not debug.disagreement(found, other).distance.any()
    other.decoded[7] += 9
    assert debug.most_wrong_vertex(other, labels) == 7 and debug.accuracy(other, labels) < 1
    assert debug.disagreement(found, other).distance[7] > 0.9


def test_heads_of_a_model_of_parts_are_ranked(halves):
    found, labels = halves
    model = describer()
    del model.middle[:]
    by_change, by_pairs = (debug.rank_heads(model, found.geometry, x) for x in (None, labels))
    assert by_change[0].harm > by_change[-1].harm > 0
    assert all(abs(x.loss_rise) > 0 for x in by_pairs)


def test_meshes_rank_by_their_error():
    truth = {"t": Moments(np.ones(1), np.zeros(1))}
    ranked = debug.rank_meshes(FieldScore(None, {"t": x}, truth) for x in (0.01, 0.25, 0.04))
    assert [x.score.relative_error for x in ranked] == pytest.approx([0.5, 0.2, 0.1])
    worst, _ = debug.rank_meshes(PartScore(None, x, 2, 2) for x in (0.1, 0.3))
    assert repr(worst) == "RankedMesh(None, rand_error=0.3, swapped=None)"


def test_vectors_are_not_listed_as_regular_fields(flow, fields):
    trace = record(flow, fields.geometry.graph)
    names = debug.field_counts(trace)
    assert "space.0" in names and not names.keys() & {"arrows", "space.0.emit", "detail.mix"}
    worked = debug.explain_head(flow, trace, "decoder.0.first", 1, 7)
    assert_allclose(worked.output, trace.features["decoder.0.first.head_outputs"][7, 1], atol=1e-10)


def test_reprs_are_short(flow, fields):
    graph = fields.geometry.graph
    trace = record(flow, graph)
    things = [
        trace,
        trace.layers[0],
        debug.explain_head(flow, trace, "encoder.0.first", 0, 0),
        debug.regular_field(trace, "stem", 0),
        debug.integrated_gradients(flow, graph, 0, steps=1),
        debug.equivariance_errors(flow, graph)[0],
        debug.disagreement(fields, fields),
    ]
    assert all(len(repr(x)) < 260 and "\n" not in repr(x) for x in things)


def test_what_does_not_apply_is_refused(flow, fields, halves):
    parts, labels = halves
    graph = fields.geometry.graph
    for call, words in [
        (lambda: debug.confused_vertices(fields, labels, 0, 0), "has no classes"),
        (lambda: debug.confused_vertices(parts, labels, 0, 0), "has no classes"),
        (lambda: debug.accuracy(fields, labels), "see relative_error"),
        (lambda: debug.most_wrong_vertex(fields, labels), "must be a dict"),
        (lambda: debug.relative_error(fields, {"speed": labels}), "no known value of velocity"),
        (lambda: debug.true_values(fields), "has no signal 'velocity'"),
        (lambda: debug.true_values(parts), "has no targets"),
        (lambda: debug.disagreement(fields, parts), "cannot be compared"),
        (lambda: debug.integrated_gradients(flow, graph, 0, "speed"), "no target 'speed'"),
        (lambda: debug.integrated_gradients(flow, graph, 0, direction=[1, 0]), "3 finite numbers"),
    ]:
        with pytest.raises(InputError, match=words):
            call()
