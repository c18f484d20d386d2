import json
import pickle

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from get_core import InputError, load_model, save_model
from get_core.nn.device import choose_device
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


def test_a_model_describes_itself(saved, small_graph):
    model, loaded = saved[0], load_model(saved[1])
    assert (loaded.config, loaded.card) == (model.config, model.card)
    assert torch.equal(loaded.double()(small_graph), model.double()(small_graph))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda header: header.update(format=2), "newer format 2"),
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


def test_auto_takes_a_gpu_when_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert choose_device("auto").type == "cuda"
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert choose_device("auto").type == "cpu"
    for name, cause in (("cuda", "not available"), ("gpu", "unknown device")):
        with pytest.raises(InputError, match=cause):
            choose_device(name)
