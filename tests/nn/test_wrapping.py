import numpy as np
import pytest
import torch
import trimesh

import get_core
from get_core import GraphSettings, InputError, Quantity, as_model, predict, prepare
from get_core.training import open_dataset
from get_core.training.evaluation import evaluate
from tests.debug.subjects import WIND, Own, Tied, Windy, declared
from tests.shapes import blob, sphere, untrained


def test_a_model_is_its_own_and_its_features_are_what_the_head_reads(small_graph):
    model = untrained()
    assert as_model(model) is model is model.network
    assert torch.allclose(model.head(model.features(small_graph)), model.outputs(small_graph))


@pytest.mark.parametrize(
    ("classifies", "task"), [(False, "segmentation"), (True, "classification")]
)
def test_a_module_gets_a_task_and_a_row_for_each_sample(small_graph, classifies, task):
    module = Own(classifies)
    model, count = as_model(module), len(small_graph.fine)
    assert model.config.task == task and model.network is module
    assert torch.equal(model.outputs(small_graph), module(small_graph).expand(count, 3))
    assert model.features(small_graph).shape == (count, 4)


def test_a_module_that_gives_no_logits_is_refused():
    with pytest.raises(InputError, match="a row of logits per sample or per mesh, not Graph"):
        as_model(torch.nn.Identity())


def test_a_users_module_exports_its_features_and_attention(tmp_path):
    module = Own()
    model = as_model(module, class_names="xyz")
    get_core.export(model, get_core.predict(model, blob(2)), tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as arrays:
        assert arrays["layer_names"].tolist() == ["near", "far"]
        logits = module.readout[-1](torch.from_numpy(arrays["features"]).double()).detach()
        np.testing.assert_allclose(logits.softmax(1), arrays["probabilities"], atol=1e-5)


@pytest.fixture(scope="module")
def sparse():
    """Fewer samples than vertices."""
    return prepare(blob(3), GraphSettings(samples=256), cache=False)


def test_all_forms_of_a_vector_give_the_same_arrows(sparse):
    def arrows(form, named):
        model = declared(Windy(form, named), on=sparse)
        return predict(model, sparse, signals=WIND).values("samples")["velocity"]

    space, normals = arrows("vector", False), sparse.graph.frames[:, 2].numpy()
    np.testing.assert_allclose(arrows("local", True), space, atol=1e-12)
    flat = space - normals * (space * normals).sum(1, keepdims=True)
    for named in (False, True):
        np.testing.assert_allclose(arrows("tangent", named), flat, atol=1e-12)


def test_tangents_are_transported_to_the_vertices():
    class Along(torch.nn.Module):
        def forward(self, graph):
            return graph.local("wind")[:, :2]

    geometry = prepare(sphere(3), GraphSettings(samples=256), cache=False)
    model = as_model(Along(), signals={"wind": "vector"}, targets={"v": "tangent"}, on=geometry)
    found = predict(model, geometry, signals=WIND)
    normals = found.geometry.inputs.points(np.arange(642)).normals.numpy()
    assert np.abs((found.vertex_values["v"] * normals).sum(1)).max() < 1e-9
    assert np.abs((geometry.to_vertices(found.sample_logits) * normals).sum(1)).max() > 1e-3
    wanted = WIND["wind"] - normals * (normals @ WIND["wind"])[:, None]
    assert np.linalg.norm(found.vertex_values["v"] - wanted) < 0.05 * np.linalg.norm(wanted)


def test_check_passes_a_vector_only_in_its_true_form():
    right = get_core.check(declared(Windy("local")), blob(2), signals=WIND)
    assert max(x.error for x in right.values()) < 1e-5
    wrong = get_core.check(declared(Windy("local"), "vector"), blob(2), signals=WIND)
    assert min(wrong["rotation"].error, wrong["any_gauge"].error) > 0.1


def test_one_row_is_a_target_of_the_whole_mesh():
    class Drag(torch.nn.Module):
        def forward(self, graph):
            return {"force": 2 * graph.signals["wind"][:1], "height": graph.positions[:, 2]}

    targets = [Quantity(name="force", kind="vector"), Quantity(name="height")]
    model = as_model(Drag(), signals={"wind": "vector"}, targets=targets)
    found = predict(model, blob(2), signals=WIND)
    assert found.mesh_values["force"] == pytest.approx([2, 4, 1])
    assert list(found.vertex_values) == ["height"]
    with pytest.raises(InputError, match="may have one row"):
        as_model(Drag(), signals={"wind": "vector"}, targets={"force": "local"})


def test_a_module_of_fields_is_exported_and_evaluated(tmp_path):
    model, (vertices, faces) = declared(Windy(named=True)), blob(2)
    found = predict(model, (vertices, faces), signals=WIND)
    get_core.export(model, found, tmp_path / "out.npz")
    (data := tmp_path / "data" / "train").mkdir(parents=True)
    trimesh.Trimesh(vertices, faces, process=False).export(data / "a.obj")
    with np.load(tmp_path / "out.npz") as arrays:
        np.savez(data / "a.npz", velocity=2 * arrays["velocity"], **WIND)
    dataset = open_dataset(data.parent, inputs=["wind"], targets=["velocity"])
    assert evaluate(model, dataset).relative_error == pytest.approx(0.5, abs=1e-3)


def test_a_module_runs_only_on_its_own_mesh(sparse):
    tied = Tied(sparse)
    assert len(predict(tied, sparse).vertex_labels) == 642
    assert get_core.check(tied, sparse)["rotation"].error < 1e-6
    assert as_model(tied, on=sparse).config.samples == 256
    with pytest.raises(InputError, match=r"fails on a small test surface .* on= a mesh"):
        as_model(tied)


def test_a_bare_module_reads_the_signals_that_it_is_given(sparse):
    calm, windy = (predict(Windy(), sparse, signals={"wind": [x, 0, 0]}) for x in (0, 1))
    assert not np.allclose(calm.sample_logits, windy.sample_logits)


@pytest.mark.parametrize(
    ("targets", "words"),
    [
        ({"velocity": "vector", "pressure": "scalar"}, "declared width is 3; 'tangent' is 2"),
        ({"speed": "scalar"}, "no 'speed', only pressure, velocity"),
        ({"velocity": "arrow"}, "must be one of"),
        (["velocity"], "must be a dict"),
        ((), "declare them"),
    ],
)
def test_wrong_declarations(targets, words):
    with pytest.raises(InputError, match=words):
        as_model(Windy(named=True), signals={"wind": "vector"}, targets=targets)


def test_a_module_with_global_attention_gets_its_pairs_unasked():
    class Far(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lift = get_core.nn.EquivariantLinear(1, 2, 3, source="local")
            self.block, self.pool = get_core.nn.GlobalBlock(2, order=3, heads=1), get_core.nn.Pool()

        def forward(self, graph):
            fields = self.pool(self.lift(graph.local_coordinates[..., None]), graph)
            return self.block(fields, graph).mean(1)[graph.parent]

    net, mesh = Far(), blob(2)
    expected = get_core.predict(net, mesh).vertex_logits
    for given in (mesh, get_core.prepare(mesh, get_core.GraphSettings(skin=False))):
        assert np.allclose(get_core.predict(get_core.as_model(net), given).vertex_logits, expected)
