import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from get_core import InputError, debug, load_model, prepare, record
from tests.debug.subjects import Own
from tests.shapes import untrained


def dense(layer):
    matrix = np.zeros((len(layer.level),) * 2)
    matrix[layer.level.centre, layer.level.neighbour] = layer.weights.mean(1)
    return matrix


def test_rollout_is_the_product_of_attention_skips_and_pooling(graph):
    own = Own().requires_grad_(False)
    near, far = map(dense, record(own, graph).layers)
    unpool, same = np.eye(len(far))[graph.parent], np.eye(len(near))
    pool = unpool.T * graph.fine.area.numpy()
    pool /= pool.sum(1, keepdims=True)
    product = (same + unpool @ far @ pool) @ (same + near) / 4
    with torch.inference_mode():
        assert_allclose(debug.rollout(own, graph, 11), product[11], atol=1e-12)
    assert_allclose(debug.rollout(Own(True), graph), graph.fine.area.numpy() @ product, atol=1e-12)


def test_rollout_follows_interventions(graph):
    model, alone = untrained(order=5, task="classification"), np.eye(len(graph.fine))[4]
    shares = debug.rollout(model, graph, 4)
    assert shares.sum() == pytest.approx(1) and 0.5 < shares[4] < 0.9
    silent = [("encoder.0.second", 0), ("encoder.0.second", 1)]
    for change in ({"muted_blocks": ["encoder.0"]}, {"muted_heads": silent}):
        with debug.intervene(model, debug.Intervention(**change)):
            assert_allclose(debug.rollout(model, graph, 4), alone)


@pytest.mark.parametrize(
    ("options", "sample", "steps"), [({}, 9, 16), ({"profile": True, "norm": "batch"}, None, 64)]
)
def test_integrated_gradients_add_up(options, sample, steps, graph):
    model, seen = untrained(order=5, task="classification", exact=True, **options), []
    with torch.inference_mode():
        rough = debug.integrated_gradients(model, graph, sample, steps=1)
    fine = debug.integrated_gradients(
        model, graph, sample, steps=steps, progress=lambda _, done: seen.append(done)
    )
    assert fine.completeness_error < min(0.02, rough.completeness_error)
    assert len(seen) == steps and all(x.grad is None for x in model.parameters())
    if sample is not None:
        beyond = debug.rollout(model, graph, sample) == 0
        assert beyond.any() and not fine.values[beyond].any()


def test_the_path_ends_at_the_models_own_output(model, graph):
    outputs = []
    model.register_forward_hook(lambda module, args, logits: outputs.append(logits.detach()))
    result = debug.integrated_gradients(model, graph, 80, steps=1)
    own, end, baseline, halfway = outputs
    assert_allclose(end, own, atol=1e-9)
    assert result.target == own[80].argmax()
    # With each mesh's own statistics, half the input would give all of the output.
    assert (halfway - end).norm() > 0.1 * (baseline - end).norm()


@pytest.mark.parametrize("method", [debug.rollout, debug.integrated_gradients])
def test_bad_input(method, model, graph):
    with pytest.raises(InputError, match="the sample must be"):
        method(model, graph, -1)
    with torch.no_grad():
        model.encoder[0].first.value_weight[0] = torch.nan
    with pytest.raises(InputError, match="not finite"):
        method(model, graph, 0)


def test_rollout_stays_at_a_sample_that_has_no_neighbours():
    tetrahedron = np.r_[np.zeros((1, 3)), np.eye(3)], [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]
    shares = debug.rollout(load_model("human"), prepare(tetrahedron).graph, 1)
    assert shares.sum() == pytest.approx(1) and shares.argmax() == 1
