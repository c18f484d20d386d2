"""Models work under mixed precision and `torch.func`, and are measured in full precision."""

import pytest
import torch

from get_core import Graph, ModelConfig, geometry_for, load_model, predict
from get_core.kernels import use_backend
from get_core.kernels.precision import full_precision, uses_tf32
from get_core.nn import build_model
from get_core.nn.space import space_kernels
from tests.shapes import blob

EXTRAS = {"exact": True, "global_blocks": 1, "detail": True, "relief": True, "space": True}


@pytest.fixture(
    params=[{}, EXTRAS, {"task": "classification", "norm": "batch"}],
    ids=["paper", "extras", "classifier"],
)
def case(request):
    torch.manual_seed(0)
    model = build_model(ModelConfig(class_names=("a", "b"), order=5, fields=4, **request.param))
    graphs = [geometry_for(model, blob(x)).graph.to(torch.float32) for x in (1, 2)]
    return model, Graph.batch(graphs)


def test_a_step_under_autocast_gives_finite_gradients(case):
    model, graph = case
    with torch.autocast("cpu", torch.bfloat16):
        rows = model(graph)
    rows.float().square().sum().backward()
    gradient = torch.cat([x.grad.flatten() for x in model.parameters() if x.grad is not None])
    assert gradient.isfinite().all() and gradient.any()


def test_a_trained_model_keeps_its_labels_under_autocast():
    model = load_model("human")
    graph = geometry_for(model, "body").graph.to(torch.float32)
    with torch.no_grad():
        wanted = model(graph).argmax(1)
        with torch.autocast("cpu", torch.bfloat16):
            assert (model(graph).argmax(1) == wanted).float().mean() > 0.98


def test_func_grad_agrees_with_backward(case):
    model, graph = case[0].eval(), case[1]
    weights = dict(model.named_parameters())

    def loss(weights):
        return torch.func.functional_call(model, weights, (graph,)).square().sum()

    found = torch.func.grad(loss)(weights)
    with use_backend("plain"):
        wanted = torch.autograd.grad(loss(weights), [*weights.values()], materialize_grads=True)
    found, wanted = (torch.cat([x.flatten() for x in own]) for own in (found.values(), wanted))
    assert (found - wanted).norm() < 1e-3 * wanted.norm()


def test_space_takes_memory_in_proportion_to_the_batch():
    model = build_model(ModelConfig(class_names=("a", "b"), order=3, fields=2, space=True)).double()
    small, large = (geometry_for(model, blob(x)).graph for x in (1, 2))
    batch = Graph.batch([Graph.batch([small, large]), small])
    sizes = [sum(x.numel() for x in space_kernels(graph)) for graph in (batch, small, large)]
    assert sizes[0] == 2 * sizes[1] + sizes[2]
    assert torch.allclose(model(batch), torch.cat([model(x) for x in (small, large, small)]))


@pytest.mark.parametrize("switch", ["old", "new"])
def test_tf32_is_off_while_a_model_is_measured_and_comes_back(switch):
    model = build_model(ModelConfig(class_names=("a", "b"), order=3, fields=2))
    seen = []
    model.register_forward_hook(lambda *_: seen.append(torch.backends.cuda.matmul.allow_tf32))
    with full_precision():
        if switch == "old":
            torch.set_float32_matmul_precision("high")
        else:
            torch.backends.cuda.matmul.fp32_precision = "tf32"
        predict(model, blob(1))
        assert uses_tf32() and seen == [False]
    assert not uses_tf32()
