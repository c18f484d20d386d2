"""`torch.compile` takes the layers and the models as one graph, with the same numbers."""

import pytest
import torch
from torch import nn
from torch._dynamo.testing import CompileCounterWithBackend

from get_core import geometry_for, load_model, prepare
from get_core.kernels import use_backend
from get_core.nn import (
    Activation,
    EquivariantLinear,
    GlobalPool,
    GroupPool,
    Pool,
    ResidualBlock,
    SelfAttention,
)
from tests.nn.global_models import PAIRED, global_model, paired_graph
from tests.nn.own_layers import Softmax
from tests.shapes import blob, relative

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.manual_seed(0)
    torch.compiler.reset()


@pytest.fixture(scope="module")
def graphs(small_graph):
    return [x.to(dtype=torch.float32) for x in (small_graph, prepare(blob(1)).graph)]


def results(module, *inputs):
    output = module(*inputs)
    pull = torch.randn(output.shape, generator=torch.Generator().manual_seed(1))
    gradients = torch.autograd.grad(output, list(module.parameters()), pull, materialize_grads=True)
    return output, torch.cat([x.flatten() for x in gradients])


def assert_same(compiled, module, *inputs, slack=1):
    found, expected = results(compiled, *inputs), results(module, *inputs)
    assert relative(found[0], expected[0]) < 1e-4
    assert relative(found[1], expected[1]) < 1e-4 * slack


def test_a_block_compiles_once_for_all_sizes(graphs):
    block, counter = ResidualBlock(12, 9, heads=2), CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(block, fullgraph=True, dynamic=True, backend=counter)
    for graph in graphs:
        assert_same(compiled, block, torch.randn(len(graph.fine), 9, 12), graph.fine)
    assert counter.frame_count == 1


@pytest.mark.parametrize(("dynamic", "backend"), [(False, "aot_eager"), (True, "eager")])
def test_the_plain_path_compiles(graphs, dynamic, backend):
    block, level = ResidualBlock(2, 3, degree=1), graphs[1].fine
    compiled = torch.compile(block, fullgraph=True, dynamic=dynamic, backend=backend)
    with use_backend("plain"):
        assert_same(compiled, block, torch.randn(len(level), 3, 2), level)


def test_inductor_compiles_a_layer(graphs):
    """The one use of the default backend, which is slow to start and needs a C++ compiler."""
    layer, level = SelfAttention(12, 12, 9, heads=2), graphs[1].fine
    assert_same(torch.compile(layer, fullgraph=True), layer, torch.randn(len(level), 9, 12), level)


def test_a_layer_with_its_own_score_and_a_hook_compiles(graphs):
    layer, level = Softmax(2, 2, 3, heads=2), graphs[1].fine
    features = torch.randn(len(level), 3, 2)
    assert_same(torch.compile(layer, fullgraph=True, backend="eager"), layer, features, level)
    layer = SelfAttention(2, 2, 3, heads=2)
    layer.values.register_forward_hook(lambda _, __, values: values.tanh())
    assert_same(torch.compile(layer, fullgraph=True, backend="eager"), layer, features, level)


def test_a_compiled_layer_follows_the_choice_of_backend(graphs):
    counter, level = CompileCounterWithBackend("eager"), graphs[1].fine
    compiled = torch.compile(SelfAttention(12, 12, 9, heads=2), fullgraph=True, backend=counter)
    features = torch.randn(len(level), 9, 12)
    compiled(features, level)
    with use_backend("plain"):
        compiled(features, level)
    assert ["get_core.attend" in graph.code for graph in counter.graphs] == [True, False]


class Own(nn.Module):
    def __init__(self):
        super().__init__()
        self.lift = EquivariantLinear(1, 12, 9, source="local")
        self.activation, self.pool = Activation(exact=True), Pool()
        self.attention = SelfAttention(12, 12, 9, heads=2, exact=True)
        self.invariants, self.mean = GroupPool(exact=True), GlobalPool()

    def forward(self, graph):
        features = self.activation(self.lift(graph.local_coordinates[:, :, None]))
        features = self.attention(self.pool(features, graph), graph.coarse)
        return self.mean(self.invariants(features), graph.coarse)


def test_a_users_module_compiles_for_meshes_and_batches(graphs):
    module = Own()
    compiled = torch.compile(module, fullgraph=True, backend="eager")
    for graph in [*graphs, graphs[0].batch(graphs)]:
        assert_same(compiled, module, graph)


def test_a_model_with_global_blocks_compiles_for_a_batch():
    model, graph = global_model(global_blocks=1).float(), paired_graph()
    batch = graph.batch([prepare(blob(1), PAIRED).graph, graph]).to(torch.float32)
    assert_same(torch.compile(model, fullgraph=True, backend="eager"), model, batch)


@pytest.mark.parametrize("name", ["human", "human-exact", "shrec11", "flow"])
def test_a_shipped_model_compiles(name):
    model = load_model(name)
    signals = {"wind": [1, 0, 0]} if name == "flow" else None
    graph = geometry_for(model, blob(2), signals=signals).graph.to(dtype=torch.float32)
    # The two round differently, and one ReLU that flips moves a deep network's gradient by 1e-3.
    assert_same(torch.compile(model, fullgraph=True, backend="eager"), model, graph, slack=50)
