"""Each planted fault is found and placed, and healthy models raise no alarm."""

import json
import sys

import pytest
import torch
import trimesh

from get_core import InputError, diagnose, load_model, save_model
from get_core._support.shipped import ASSETS
from get_core.cli import main
from get_core.kernels import use_backend
from tests.debug.subjects import Own, bias_by_direction
from tests.shapes import blob, untrained

BODY = ASSETS / "meshes" / "bodies" / "test" / "test-00.ply"


def found(diagnosis, words):
    return [(x.severity, x.layer) for x in diagnosis.findings if words in x.message]


@pytest.mark.parametrize("name", ["human", "human-exact"])
def test_shipped_models_have_no_errors(name):
    diagnosis = diagnose(load_model(name), BODY)
    assert diagnosis.verdict == "7 checks passed"
    assert not found(diagnosis, "collapsed") + found(diagnosis, "breaks")
    assert len(found(diagnosis, "exact only")) == (name == "human")
    assert len(found(diagnosis, "remeshing: when")) == 1
    # Its label file is found, and a sound network is not said to be right everywhere.
    assert 0.5 < diagnosis.score.value < 1 and sum(diagnosis.score.kinds.values()) > 0
    assert f"accuracy is {diagnosis.score.value:.1%}" in diagnosis.lines()[-1]
    assert "no error" not in "".join(diagnosis.lines()).lower()


@pytest.mark.parametrize(
    ("options", "layer"),
    [
        ({"layer": "graph_attention"}, "stem"),
        ({"layer": "unconstrained"}, None),
        ({"inputs": "xyz"}, "stem"),
        ({"transport": "none"}, None),
    ],
)
def test_controls_are_broken_by_design(options, layer, geometry):
    diagnosis = diagnose(
        untrained(samples=256, order=5, task="classification", **options), geometry
    )
    assert not diagnosis.errors
    assert found(diagnosis, "by design") == [("warning", layer)]


@pytest.mark.parametrize("classifies", [False, True])
def test_a_model_without_a_config(classifies, geometry):
    own = Own(classifies).train()
    assert not diagnose(own, geometry).errors
    assert all(x.training and not x._forward_hooks for x in own.modules())
    bias_by_direction(own.far)
    assert [x.layer for x in diagnose(own, geometry).errors] == ["far"]


def test_a_bias_that_differs_by_direction(model, geometry):
    bias_by_direction(model.encoder[1].second)
    assert [x.layer for x in diagnose(model, geometry).errors] == ["encoder.1.second"]


def test_a_flipped_transport_sign(model, geometry, flipped_rule):
    model.middle[2].first.transport = model.unpool.transport = flipped_rule
    assert [x.layer for x in diagnose(model, geometry).errors] == ["middle.2.first", "unpool"]


def test_an_exact_model_with_a_relu(geometry):
    model = untrained(samples=256, order=5, task="classification", exact=True)
    model.encoder[0].activation.exact = False
    assert [x.layer for x in diagnose(model, geometry).errors] == ["encoder.0.activation"]


def test_dead_heads_uniform_heads_and_dead_fields(model, geometry):
    healthy = diagnose(model, geometry)
    assert not found(healthy, "dead") + found(healthy, "uniform") + list(healthy.errors)
    with torch.no_grad():
        model.encoder[0].second.value_weight[2:] = 0
        model.middle[0].first.mix.weight[:, :2] = 0
        model.middle[1].second.key.bias[1] = -1e3
        model.decoder[0].first_norm.bias[3] = -1e3
        model.decoder[1].first_norm.bias[1:] = -1e3
    diagnosis = diagnose(model, geometry)
    assert found(diagnosis, "head 1 is dead") == [("warning", "encoder.0.second")]
    assert found(diagnosis, "head 0 is dead") == [("warning", "middle.0.first")]
    assert found(diagnosis, "head 1 is uniform") == [("note", "middle.1.second")]
    assert found(diagnosis, "everywhere: 3. That is only") == [("note", "decoder.0.activation")]
    assert found(diagnosis, "train again") == [("warning", "decoder.1.activation")]


def test_labels_that_do_not_fit_are_refused_only_if_they_were_asked_for(tmp_path):
    model = untrained(samples=256, order=3, fine_blocks=1)
    trimesh.Trimesh(*blob(0)).export(path := tmp_path / "blob.ply")
    (labels := tmp_path / "blob.txt").write_text("0\n1\n")
    diagnosis = diagnose(model, path)
    assert diagnosis.score is None and "blob.txt" in diagnosis.summary
    with pytest.raises(InputError, match=r"blob\.txt"):
        diagnose(model, path, truth=labels)


def test_an_overflow_is_placed(model, geometry):
    with torch.no_grad():
        model.middle[1].first.value_weight.fill_(1e308)
    assert [x.layer for x in diagnose(model, geometry).errors] == ["middle.1.first"]


def test_a_collapsed_prediction_on_a_starved_mesh(model):
    with torch.no_grad():
        model.head.bias[1] = 1e3
    diagnosis = diagnose(model, blob(0))
    assert found(diagnosis, "labelled 'b'") == found(diagnosis, "starved") == [("warning", None)]


def test_a_model_that_counts_samples_is_sensitive_to_remeshing(geometry):
    class Counting(Own):
        def forward(self, graph):
            return super().forward(graph) + 10 * (len(graph.fine) - 200) * torch.arange(3)

    assert found(diagnose(Counting(), geometry), "sensitive to") == [("warning", None)]


def test_a_fine_mesh_is_coarsened():
    model = untrained(samples=256, order=3, task="classification")
    assert len(found(diagnose(model, blob(3)), "coarsened to")) == 1


def test_the_command_names_the_layer_of_a_nan_weight(model, tmp_path, monkeypatch, capsys):
    with torch.no_grad():
        model.middle[3].second.value_weight[1, 2, 3] = torch.nan
    save_model(model.float(), path := tmp_path / "broken.safetensors")

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["get-core", "diagnose", *map(str, words)])
        with pytest.raises(SystemExit) as stopped, use_backend("plain"):
            main()
        return stopped.value.code, *capsys.readouterr()

    status, output, _ = run(BODY, "--model", path, "--json")
    report = json.loads(output)
    assert status == 0 and report["score"] is None
    assert [x["outcome"] for x in report["checks"]] == ["passed", "error", *["skipped"] * 5]
    assert all(list(x) == ["severity", "layer", "message"] for x in report["findings"])
    assert [x["layer"] for x in report["findings"] if x["severity"] == "error"] == [
        "middle.3.second"
    ]
    assert run(BODY, "--model", path)[1].startswith("error    middle.3.second: ")
    status, _, complaint = run(tmp_path / "missing.ply", "--model", path)
    assert status == 1 and complaint.startswith("error: ")
