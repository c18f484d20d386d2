import json
import pickle
from dataclasses import replace
from itertools import product

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from get_core import InputError, load_model, record, save_model
from get_core.nn import ModelConfig, build_model
from get_core.nn.models.wrapping import as_model
from tests.shapes import untrained


@pytest.fixture
def saved(tmp_path):
    model = untrained(order=5, exact=True, norm="batch", class_labels=(4, 7, 9)).float()
    model.card = {"trained_on": "100% ##nothing"}
    save_model(model, tmp_path / "model.safetensors")
    return model, tmp_path / "model.safetensors"


def refusal(path):
    with pytest.raises(InputError) as caught:
        load_model(path)
    assert str(path) in str(caught.value) and "\n" not in str(caught.value)
    return str(caught.value)


class Own(torch.nn.Linear):
    def forward(self, graph):
        return super().forward(graph.local_coordinates)


@pytest.mark.parametrize("wrap", [lambda module: module, as_model])
def test_a_users_module_needs_its_code_and_comes_back_with_it(tmp_path, small_graph, wrap):
    own, graph = Own(3, 2), small_graph.to(dtype=torch.float32)
    save_model(wrap(own), path := tmp_path / "own.safetensors")
    assert "your own Own, and needs its code" in refusal(path)
    assert torch.equal(load_model(path, into=wrap(Own(3, 2)))(graph), own(graph))
    with pytest.raises(InputError, match="do not fit this Own"):
        load_model(path, into=Own(3, 5))
    save_file(own.state_dict(), path)
    assert torch.equal(load_model(path, into=Own(3, 2))(graph), own(graph))


def subclassed(model):
    model.__class__ = type("Changed", (type(model),), {})


@pytest.mark.parametrize(
    "edit",
    [
        subclassed,
        lambda model: setattr(model.encoder[0], "activation", torch.nn.Tanh()),
        lambda model: setattr(model.encoder[0].first, "transport", "none"),
        lambda model: setattr(model.middle[1], "forward", lambda features, level: features),
        lambda model: setattr(model.middle[1].first, "mix", model.middle[0].first.mix),
        lambda model: model.join.register_forward_hook(lambda _, __, out: 2 * out),
        lambda model: model.middle.pop(3),
    ],
)
def test_an_edited_model_never_opens_as_the_stock_one(saved, tmp_path, small_graph, edit):
    edited, fresh, graph = load_model(saved[1]), build_model(saved[0].config), small_graph
    edit(edited)
    save_model(edited, path := tmp_path / "edited")
    assert "needs its code" in refusal(path)
    edit(fresh)
    assert torch.equal(load_model(path, into=fresh).double()(graph), edited.double()(graph))


@pytest.mark.slow
def test_a_model_that_was_only_used_is_still_stock(saved, tmp_path, small_graph):
    model = load_model(saved[1]).requires_grad_(False)
    record(model, small_graph)
    torch.compile(model, backend="eager")(small_graph.to(dtype=torch.float32))
    model.config = replace(model.config, skin=False)
    save_model(model, tmp_path / "used")
    assert not load_model(tmp_path / "used").config.skin


def test_stock_weights_in_other_layers_leave_the_config_true(saved, caplog):
    other = build_model(replace(saved[0].config, transport="none", class_labels=(0, 1, 2)))
    config = load_model(saved[1], into=other).config
    assert (config.transport, config.class_labels) == ("none", (4, 7, 9))
    assert "the option transport was 'extension', not 'none'" in caplog.text


def test_a_compiled_model_is_saved_as_the_model_inside(saved, tmp_path):
    save_model(torch.compile(saved[0], backend="eager"), tmp_path / "compiled")
    assert (tmp_path / "compiled").read_bytes() == saved[1].read_bytes()


def test_a_model_describes_itself(saved, small_graph):
    model, loaded = saved[0], load_model(saved[1])
    assert (loaded.config, loaded.card) == (model.config, model.card)
    assert torch.equal(loaded.double()(small_graph), model.double()(small_graph))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda header: header.update(format=4), "newer format 4"),
        (lambda header: header.pop("format"), "no format number"),
        (lambda header: header.pop("config"), "incomplete"),
        (lambda header: header["config"].update(fields=6), "does not fit"),
        (lambda header: header["config"].update(fields=10**9), "from 1 to 256"),
        (lambda header: header["config"].update(order="9"), "whole number"),
        (lambda header: header["config"].update(colour=1), "unknown setting"),
    ],
)
def test_a_wrong_description_is_refused(saved, tmp_path, edit, cause):
    with safe_open(saved[1], "pt") as file:
        header = json.loads(file.metadata()["get_core"])
    edit(header)
    save_file(load_file(saved[1]), tmp_path / "edited", {"get_core": json.dumps(header)})
    assert cause in refusal(tmp_path / "edited")


@pytest.mark.parametrize(
    "change",
    [{"order": 31}, {"degree": 4}, {"fields": 256}, {"task": "classification", "hidden": 4096}],
)
def test_sizes_are_checked_before_the_model_is_built(saved, monkeypatch, change):
    saved[0].config = replace(saved[0].config, **change)
    monkeypatch.setattr("get_core.nn.models.checkpoint.is_stock", lambda model: True)
    save_model(*saved)
    monkeypatch.delattr("get_core.nn.models.checkpoint.build_model")
    assert "does not fit" in refusal(saved[1])


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("layer", ["attention", "convolution", "graph_attention"])
def test_a_model_of_any_size_fits_its_own_description(tmp_path, exact, layer):
    for order, degree in product((1, 3, 7), (0, 1, 4)):
        options = {"order": order, "degree": degree, "exact": exact, "layer": layer, "hidden": 5}
        config = ModelConfig(class_names=("a", "a"), task="classification", **options)
        save_model(build_model(config), tmp_path / "model")
        assert load_model(tmp_path / "model").config == config


@pytest.mark.parametrize("depth", [40, 5000])
def test_a_deeply_nested_description_is_refused(saved, tmp_path, depth):
    header = '{"format": 1, "card": {"a": ' + "[" * depth + "]" * depth + "}}"
    save_file(load_file(saved[1]), tmp_path / "deep", {"get_core": header})
    assert "nested more than 32 levels" in refusal(tmp_path / "deep")


def test_foreign_and_damaged_files_are_refused(saved, tmp_path):
    path = tmp_path / "bad.safetensors"
    assert "no such file" in refusal(path)
    for data, cause in [
        (b"", "empty"),
        (saved[1].read_bytes()[:-10], "damaged"),
        (pickle.dumps({"weights": 1}), "not a safetensors"),
    ]:
        path.write_bytes(data)
        assert cause in refusal(path)
    save_file({"weight": torch.ones(1)}, path)
    assert "not one of get-core's" in refusal(path)
