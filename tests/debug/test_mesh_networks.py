"""The debugger on networks without our layers: what applies works, and the rest says so."""

import numpy as np
import pytest
import torch

from get_core import InputError, as_model, check, debug, export, geometry_for, predict, record
from get_core.analysis.verdict import verdict
from get_core.geometry import GraphSettings
from get_core.nn import EquivariantLinear, GroupPool, SelfAttention
from tests.nn.mesh_networks import PointNet
from tests.shapes import blob

VERTICES, FACES = MESH = blob(2)
FEW = GraphSettings(samples=256)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


class Radial(torch.nn.Module):
    """It reads a graph, and has neither attention nor an activation."""

    def __init__(self):
        super().__init__()
        self.last = torch.nn.Linear(1, 2)

    def forward(self, graph):
        return self.last(graph.positions.norm(dim=1, keepdim=True))


def hidden_of(net):
    points = torch.tensor(VERTICES - VERTICES.mean(0)).float()
    return net.first(points / points.norm(dim=1).mean()).detach().numpy()


def outcomes(diagnosis):
    return {x.name: x.outcome for x in diagnosis.checks}


@pytest.mark.parametrize("on", ["vertices", "faces", "mesh"])
@pytest.mark.parametrize("wrapped", [False, True])
def test_a_submodules_channels_are_given_at_the_files_vertices(on, wrapped):
    net = PointNet(3, on)
    net.activation.inplace = True
    model, within = (as_model(net), "model.") if wrapped else (net, "")
    geometry = geometry_for(model, MESH)
    trace = record(model, geometry.graph)
    counts = debug.channel_counts(trace)
    assert counts[f"{within}first"] == 16
    assert counts.get(f"{within}last") == (None if on == "mesh" else 3)
    found = debug.vertex_channel(trace, geometry, f"{within}first", 5)
    np.testing.assert_allclose(found, hidden_of(net)[:, 5], atol=1e-5)
    with pytest.raises(InputError, match="no layer with channels 'firts'"):
        debug.vertex_channel(trace, geometry, "firts", 0)


def test_a_graph_networks_plain_channels_are_given_too():
    net = Radial()
    geometry = geometry_for(net, MESH)
    trace = record(net, geometry.graph)
    assert debug.channel_counts(trace) == {"last": 2}
    found = debug.vertex_channel(trace, geometry, "last", 1)
    np.testing.assert_allclose(found, predict(net, geometry).vertex_logits[:, 1], atol=1e-5)


@pytest.mark.parametrize("on", ["vertices", "faces"])
def test_the_export_has_the_features_of_each_element(on, tmp_path):
    net = PointNet()
    export(net, predict(net, MESH), tmp_path / "out.npz", on=on)
    hidden = hidden_of(net).clip(0)
    expected = hidden if on == "vertices" else hidden[FACES].mean(1)
    np.testing.assert_allclose(np.load(tmp_path / "out.npz")["features"], expected, atol=1e-5)


@pytest.mark.parametrize("on", ["vertices", "faces", "mesh"])
@pytest.mark.parametrize("invariant", [False, True])
def test_diagnose_skips_what_it_cannot_look_at_and_tests_rotations(on, invariant):
    net = PointNet(3, on, invariant)
    net.first.bias.data[4] = -1e3
    found = debug.diagnose(net, MESH)
    skipped = [name for name, outcome in outcomes(found).items() if outcome == "skipped"]
    assert skipped == ["neighbourhoods", "heads"]
    assert outcomes(found)["symmetry"] == ("passed" if invariant else "warning")
    assert any(x.layer == "activation" and x.field is not None for x in found.findings)


def test_remeshing_keeps_the_files_units():
    class Height(torch.nn.Module):
        def forward(self, vertices, faces):
            return torch.stack([vertices[:, 2] - 500, 500 - vertices[:, 2]], 1)

    found = debug.diagnose(Height(), (100 * VERTICES + 500, FACES))
    assert outcomes(found)["remeshing"] == "passed"


def test_a_graph_module_without_attention_passes_only_what_was_checked():
    found = debug.diagnose(as_model(Radial(), settings=FEW), MESH)
    skipped = {x.name: x.about for x in found.checks if x.outcome == "skipped"}
    assert list(skipped) == ["heads", "fields"]
    assert "no attention layer" in skipped["heads"]
    assert debug.Diagnosis((), found.checks).verdict == "5 checks passed, 2 skipped"


def entered(model, **change):
    with debug.intervene(model, debug.Intervention(**change)):
        pass


ON_ATTENTION = {
    "rollout": lambda model, graph: debug.rollout(model, graph),
    "rank": lambda model, _: debug.rank_heads(model, MESH),
    "survey": lambda model, _: debug.survey_heads(model, MESH),
    "transport": lambda model, _: entered(model, transport="none"),
    "mute": lambda model, _: entered(model, muted_heads=[("first", 0)]),
    "explain": lambda model, graph: debug.explain_head(model, record(model, graph), "first", 0, 0),
}
ON_LAYERS = {
    "gradients": lambda model, graph: debug.integrated_gradients(model, graph),
    "errors": lambda model, _: debug.equivariance_errors(model),
    "assert": lambda model, _: debug.assert_equivariant(model),
}


@pytest.mark.parametrize("name", [*ON_ATTENTION, *ON_LAYERS])
def test_a_tool_that_needs_our_layers_says_so(name):
    tool = (ON_ATTENTION | ON_LAYERS)[name]
    for model in (PointNet(), as_model(PointNet())):
        with pytest.raises(InputError, match="layers, and PointNet reads vertices and faces"):
            tool(model, geometry_for(model, MESH).graph)
    if name in ON_ATTENTION:
        with pytest.raises(InputError, match="Radial has no attention layer"):
            tool(Radial(), geometry_for(Radial(), MESH).graph)


def test_the_verdict_on_a_users_module_rests_on_that_module():
    class Five(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lift = EquivariantLinear(1, 2, order=5, source="local")
            self.attention, self.pool = SelfAttention(2, 2, order=5, heads=1), GroupPool()

        def forward(self, graph):
            fields = self.lift(graph.local_coordinates[..., None])
            return self.pool(self.attention(fields, graph.fine))

    class Framed(torch.nn.Module):
        def forward(self, graph):
            return graph.local_coordinates

    def said(module):
        model = as_model(module, settings=FEW)
        geometry = geometry_for(model, MESH)
        return " ".join(verdict(model, geometry.surface, check(model, geometry)))

    five, framed = said(Five()), said(Framed())
    assert "360°/5" in five and "Nothing in the model's design" not in five
    assert "360°" not in framed and "Nothing in the model's design" in framed
