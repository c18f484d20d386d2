"""Declared types: correct vectors raise no alarm, and each planted fault is placed."""

import json
import sys

import pytest
import torch
import trimesh
from torch import nn

from get_core import (
    GraphSettings,
    InputError,
    as_model,
    assert_equivariant,
    debug,
    diagnose,
    load_model,
    prepare,
    save_model,
)
from get_core.cli import main
from get_core.nn import EquivariantLinear
from tests.debug.subjects import (
    WIND,
    Tied,
    Windy,
    declared,
    describer,
    reading_segmenter,
    regressor,
)
from tests.shapes import blob

pytestmark = pytest.mark.slow


def broken(model, geometry, signals=WIND):
    findings = diagnose(model, geometry, signals=signals).findings
    return {(x.severity, x.layer, x.symmetry) for x in findings if x.symmetry}


class Arrows(nn.Module):
    """A user's own layer that gives vectors in space, unless it forgets the frames."""

    def __init__(self, inner, forgets):
        super().__init__()
        self.inner, self.forgets = inner, forgets

    def forward(self, features, graph):
        local = self.inner(features)
        return (local if self.forgets else graph.frames.mT @ local)[..., 0]


class Nested(Windy):
    def __init__(self, forgets=False):
        super().__init__("vector")
        self.arrow = Arrows(self.arrow, forgets)

    def forward(self, graph):
        x = self.read(graph)
        return {"velocity": self.arrow(x, graph), "pressure": self.level(x)}


class Misreading(nn.Module):
    """Takes the three coordinates of the wind for scalars."""

    def __init__(self, in_frame):
        super().__init__()
        self.in_frame, self.linear = in_frame, EquivariantLinear(3, 4, 5, source="scalar").double()

    def forward(self, graph):
        return self.linear(
            (graph.local("wind") if self.in_frame else graph.signals["wind"])[:, None]
        )


@pytest.mark.parametrize(
    "build",
    [
        regressor,
        lambda: regressor(order=3),
        lambda: declared(Windy("tangent")),
        lambda: declared(Windy("local", named=True)),
        lambda: declared(nn.Sequential(Windy("vector")), "vector"),
        lambda: declared(Nested()),
    ],
)
def test_correct_vectors_raise_no_alarm(build, geometry):
    assert not broken(build(), geometry)


def test_descriptors_and_segmenters_with_signals_raise_no_alarm(geometry):
    assert not broken(describer(), geometry, None)
    heat = {"heat": geometry.mesh.vertices[:, 0]}
    assert not broken(reading_segmenter(), geometry, WIND | heat)


def test_the_shipped_flow_has_no_errors():
    diagnosis = diagnose(load_model("flow"), blob(2), signals=WIND)
    assert not diagnosis.errors and not any(x.symmetry for x in diagnosis.findings)
    assert sum("remeshing: when" in x.message for x in diagnosis.findings) == 1


@pytest.mark.parametrize(("in_frame", "symmetry"), [(True, "cyclic_gauge"), (False, "rotation")])
def test_a_vector_read_as_three_scalars(in_frame, symmetry, geometry):
    class Careless(Windy):
        def read(self, graph):
            return self.reader(graph)

    module = Careless()
    module.reader = Misreading(in_frame)
    assert broken(declared(module), geometry) == {("error", "reader", symmetry)}


def test_an_output_that_does_not_turn_with_the_mesh(geometry):
    for module, layer in ((Windy("local"), None), (Nested(forgets=True), "arrow")):
        wanted = {("error", layer, "cyclic_gauge"), ("error", layer, "rotation")}
        assert broken(declared(module, "vector"), geometry) == wanted


def test_a_decoder_with_a_bias_in_space(geometry):
    model = regressor()
    model.detail.combine.bias = nn.Parameter(torch.ones(8).double())
    assert broken(model, geometry) == {("error", "detail", "rotation")}


def test_transport_switched_off(geometry):
    model = regressor()
    model.middle[1].first.transport = "none"
    assert broken(model, geometry) == {("error", "middle.1.first", "cyclic_gauge")}
    findings = diagnose(regressor(transport="none", space=False), geometry, signals=WIND).findings
    (control,) = (x for x in findings if x.symmetry)
    assert control.severity == "warning" and "by design: the output moves" in control.message


@pytest.mark.parametrize(("level", "on"), [(2, "vertices"), (3, "faces")])
def test_remeshing_carries_signals_along(level, on):
    class Echo(nn.Module):
        def forward(self, graph):
            return graph.signals["heat"] * graph.signals["size"]

    vertices, faces = blob(level)
    geometry = prepare((7 * vertices, faces), GraphSettings(samples=256), cache=False)
    heat = vertices[:, 0] if on == "vertices" else vertices[faces, 0].mean(1)
    signals = {"heat": "scalar", "size": "scalar"}
    model = as_model(Echo(), signals=signals, targets={"t": "scalar"}, on=geometry)
    (*_, note) = diagnose(model, geometry, signals={"heat": heat}).findings
    assert note.message.startswith("stable under remeshing") and "values" in note.message


def test_a_module_that_holds_data_of_one_mesh(geometry):
    diagnosis = diagnose(Tied(geometry), geometry)
    assert not diagnosis.errors and "fails on a remeshed copy" in diagnosis.findings[-1].message


def test_the_command_takes_a_signal(tmp_path, monkeypatch, capsys):
    save_model(regressor().float(), path := tmp_path / "model.safetensors")
    trimesh.Trimesh(*blob(2)).export(mesh := tmp_path / "blob.obj")
    words = ["diagnose", str(mesh), "--model", str(path), "--signal", "wind=1,0,0", "--json"]
    monkeypatch.setattr(sys, "argv", ["get-core", *words])
    with pytest.raises(SystemExit) as stopped:
        main()
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert stopped.value.code == 0 and findings
    assert all(x["severity"] != "error" for x in findings)


@pytest.mark.parametrize("symmetry", ["any_gauge", "rotation"])
@pytest.mark.parametrize("build", [regressor, describer, reading_segmenter])
def test_a_library_model_needs_no_graph(build, symmetry):
    assert_equivariant(model := build(), symmetry=symmetry, tolerance=1e-9)
    assert max(x.error for x in debug.equivariance_errors(model, symmetry=symmetry)) < 1e-9


def test_assert_equivariant_holds_an_output_to_its_declared_type():
    def run(given, kind, symmetry):
        types = {"velocity": kind, "pressure": "scalar"}
        signals = {"wind": "vector"}
        assert_equivariant(Windy(given), signals=signals, output_type=types, symmetry=symmetry)

    for symmetry in ("cyclic_gauge", "rotation"):
        for form in ("tangent", "local", "vector"):
            run(form, form, symmetry)
        with pytest.raises(AssertionError, match=r"Windy\.forward"):
            run("vector", "local", symmetry)


def test_a_layer_takes_the_declared_input():
    lift = EquivariantLinear(2, 4, 3, source="local")
    assert_equivariant(lift, fields=2, input_type="local", output_type="regular")
    with pytest.raises(AssertionError):
        assert_equivariant(lift, fields=2, input_type="vector", output_type="regular")
    with pytest.raises(AssertionError):
        assert_equivariant(nn.ReLU(), input_type="tangent", output_type="tangent")
    assert_equivariant(nn.Identity(), input_type="tangent", output_type="tangent")
    with pytest.raises(InputError, match="cannot have the type 'tangent'"):
        assert_equivariant(nn.Identity(), input_type="local", output_type="tangent")
    with pytest.raises(InputError, match="input_type must be one of"):
        assert_equivariant(lift, input_type="arrow")
