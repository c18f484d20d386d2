from dataclasses import replace

import numpy as np
import pytest
import torch
import trimesh
from scipy.spatial.transform import Rotation

from get_core import (
    Graph,
    InputError,
    check,
    diagnose,
    geometry_for,
    load_model,
    predict,
    prepare,
    save_model,
)
from get_core.analysis import prediction as running
from get_core.analysis.ideal_flow import flow_over, solve_flow
from get_core.geometry.inputs import InputSpec
from get_core.mesh.polygons import element_areas
from get_core.nn import interpolate, interpolate_tangents
from tests.fields.cases import SIGNALS, regressor, signals_on
from tests.shapes import blob, relative, sphere

MESH = blob(3)
GIVEN = signals_on(*MESH)


@pytest.mark.parametrize(
    "options",
    [
        {"space": True},
        {"task": "segmentation", "targets": (), "class_names": ("a", "b"), "detail": True},
        {"task": "classification", "targets": (), "class_names": ("a", "b"), "fine_blocks": 2},
    ],
    ids=["regression", "segmentation", "classification"],
)
def test_an_exact_model_with_every_kind_of_signal_stays_exact(options):
    changes = check(regressor(**options), MESH, signals=GIVEN)
    assert max(x.error for x in changes.values()) < 1e-5


def test_without_transport_the_fields_break():
    assert check(regressor(transport="none"), MESH, signals=GIVEN)["any_gauge"].error > 1e-3


def test_vectors_come_back_in_the_files_coordinates():
    model, turn = regressor(), Rotation.random(random_state=0).as_matrix()
    turned = GIVEN | {name: GIVEN[name] @ turn.T for name in ("stress", "wind")}
    before = predict(model, MESH, signals=GIVEN)
    after = predict(model, (MESH[0] @ turn.T + 5, MESH[1]), signals=turned)
    old, new = (x.vertex_values | x.mesh_values for x in (before, after))
    for name in ("flux", "shift", "force"):
        assert np.allclose(new[name], old[name] @ turn.T, atol=1e-4)
        assert not np.allclose(new[name], old[name], atol=1e-3)
    assert np.allclose(new["depth"], old["depth"], atol=1e-4)
    assert (old["depth"].shape, old["mass"].shape, old["force"].shape) == ((642,), (), (3,))
    normals = trimesh.Trimesh(*MESH, process=False).vertex_normals
    assert np.abs((old["flux"] * normals).sum(1)).max() < 1e-5
    assert np.abs((old["shift"] * normals).sum(1)).max() > 1e-2


@pytest.mark.parametrize("name", [x.name for x in SIGNALS])
def test_every_signal_reaches_the_output(name):
    model, given = regressor(), GIVEN | {"size": 1.0}
    before = predict(model, MESH, signals=given)
    after = predict(model, MESH, signals=given | {name: 0.9 * np.asarray(given[name])})
    assert np.abs(after.vertex_logits - before.vertex_logits).max() > 1e-4


def test_chunks_and_batches_change_nothing(monkeypatch):
    model, other = regressor(space=True), blob(2, seed=1)
    whole = predict(model, MESH, signals=GIVEN)
    monkeypatch.setattr(running, "_CHUNK", 100)
    assert np.allclose(predict(model, whole.geometry).decoded, whole.decoded, atol=1e-5)
    assert np.allclose(
        whole.decoded[whole.geometry.sample_vertices], whole.sample_logits, atol=1e-5
    )
    second = geometry_for(model, other, signals=signals_on(*other))
    graphs = [x.graph.to(dtype=torch.float32) for x in (whole.geometry, second)]
    assert relative(model(Graph.batch(graphs)), torch.cat([model(x) for x in graphs])) < 1e-5


def test_interpolation_matches_the_fixed_one_and_transport_keeps_lengths():
    geometry = prepare(sphere(4), regressor().config.graph_settings).with_inputs(
        InputSpec(detail=True)
    )
    graph, points = geometry.graph, geometry.inputs.points(np.arange(2562))
    values = torch.randn(256, 2, dtype=torch.float64, requires_grad=True)
    lifted = interpolate(values, points)
    assert np.allclose(lifted.detach(), geometry.to_vertices(values.detach().numpy()))
    assert lifted.requires_grad

    # One sample's vector, carried to points round it, is that of the least rotation.
    near = points.point[points.sample == 0]
    alone = replace(points, weight=(points.sample == 0).double())
    carried = interpolate_tangents(graph.frames[:, 0, :, None], graph, alone)[near, :, 0]
    for point, vector in zip(near, carried, strict=True):
        turn, _ = Rotation.align_vectors(points.normals[point].numpy(), graph.frames[0, 2].numpy())
        assert np.allclose(vector, turn.apply(graph.frames[0, 0].numpy()))


def test_a_checkpoint_keeps_the_types_scales_and_units(tmp_path):
    save_model(model := regressor(), tmp_path / "m.safetensors")
    assert load_model(tmp_path / "m.safetensors").config == model.config


def test_a_bare_graph_is_refused_with_the_remedy():
    with pytest.raises(InputError, match="geometry_for"):
        regressor()(prepare(MESH).graph.to(dtype=torch.float32))


@pytest.mark.parametrize("shape", ["sphere", "torus", "body"])
def test_flow_is_near_the_exact_answer_in_any_units(shape):
    wind = [0, 6, 8]
    prediction = predict(load_model("flow"), shape, signals={"wind": wind})
    exact, found = flow_over(prediction.geometry.surface), prediction.vertex_values
    area, velocity = element_areas(prediction.geometry.mesh, "vertices"), exact.velocity(wind)
    error, size = (area @ np.square(x).sum(1) for x in (found["velocity"] - velocity, velocity))
    assert error < 0.1**2 * size
    assert np.average(np.abs(found["pressure"] - exact.pressure(wind)), weights=area) < 0.12
    assert not prediction.warnings


def test_flow_tells_of_an_open_mesh_and_of_no_wind():
    model = load_model("flow")
    assert "open" in predict(model, "saddle", signals={"wind": [1, 0, 0]}).warnings[0]
    with pytest.raises(InputError, match="wind must not be zero"):
        predict(model, "saddle", signals={"wind": [0, 0, 0]})
    with pytest.raises(InputError, match="has no input 'wnd'; it reads wind"):
        predict(model, "saddle", signals={"wnd": [1, 0, 0]})


def test_flow_on_a_low_poly_mesh_is_that_on_a_fine_one_of_the_same_shape():
    rod = trimesh.creation.cylinder(0.2, 2, sections=7).apply_transform(np.diag([1, 0.7, 1, 1]))
    prediction = predict(load_model("flow"), rod, signals={"wind": [0.6, 0, 0.8]})
    surface = prediction.geometry.surface
    finer = trimesh.Trimesh(surface.vertices / surface.scale, surface.faces, process=False)
    assert surface.split and finer.is_watertight and finer.volume == pytest.approx(rod.volume)
    assert np.linalg.norm(prediction.vertex_values["velocity"], axis=1).max() < 4
    exact = solve_flow(surface.vertices, surface.faces).velocity([0.6, 0, 0.8])
    exact = exact[prediction.geometry.sampled.samples]
    error = np.linalg.norm(prediction.values("samples")["velocity"] - exact)
    assert error < 0.15 * np.linalg.norm(exact) and not prediction.warnings


def test_an_input_in_other_units_gets_a_warning():
    def warnings(heat):
        return predict(regressor(), MESH, signals=GIVEN | {"heat": heat}).warnings

    assert not warnings(305.0)
    assert "heat lies far outside" in warnings(27.0)[0]


def test_a_compiled_model_can_be_diagnosed():
    assert not diagnose(torch.compile(regressor(), backend="eager"), MESH, signals=GIVEN).errors
