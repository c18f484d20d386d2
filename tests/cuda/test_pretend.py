"""The library on the pretend device, for every task."""

import numpy as np
import pytest
import torch

import get_core
from get_core import debug, load_model
from get_core.kernels import use_backend
from get_core.nn import SelfAttention
from get_core.nn.models.device import on_device_of
from get_core.nn.models.familiar import describe_shape
from get_core.training import Recipe, Schedule, open_dataset, optimiser, train
from get_core.training.recipe import Augmentation
from tests.cuda.cases import relative_error
from tests.cuda.pretend import Pretend, Refused, pretending
from tests.cuda.studies import TINY


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda x: x + torch.ones(3), "mixed devices"),
        (lambda x: torch.cat([torch.ones(3), x]), "mixed devices"),
        (lambda x: torch.ones(3)[x.long()], "mixed devices"),
        (lambda x: x.index_select(0, torch.arange(2)), "mixed devices"),
        (lambda x: x.double(), "float64"),
        (lambda x: torch.from_numpy(np.ones(3)).to(x.device), "float64"),
        (lambda x: torch.tensor(np.ones(3), device=x.device), "float64"),
        (lambda x: x.numpy(), "numpy"),
        (lambda x: np.asarray(x), "numpy"),
    ],
)
def test_the_device_refuses(pretend, fault, reason):
    with pytest.raises(Refused, match=reason):
        fault(torch.ones(3, device=pretend))


def test_the_device_allows_what_a_gpu_allows(pretend):
    x = torch.arange(3.0, device=pretend)
    x[0] = 5
    assert (x[torch.tensor([2, 0])] * torch.tensor(2.0))[[1, 0]].cpu().numpy().tolist() == [10, 4]


def on_both(work):
    """What `work(device)` gives on the pretend device, and on the CPU by the same path."""
    with use_backend("plain"):
        expected = work("cpu")
    with pretending() as device:
        return work(device), expected


def test_predict_and_export(study, tmp_path):
    def work(device):
        model = load_model(study.model, device=device)
        prediction = get_core.predict(model, study.mesh)
        get_core.export(model, prediction, tmp_path / f"{device}.npz")
        return prediction.vertex_logits

    assert relative_error(*on_both(work)) < 1e-5


def test_record(study):
    def work(device):
        model = load_model(study.model, device=device)
        return get_core.record(model, get_core.geometry_for(model, study.mesh).graph).layers[-1]

    found, expected = on_both(work)
    assert isinstance(found.weights, Pretend)
    assert relative_error(found.entropy(), expected.entropy()) < 1e-5


def test_diagnose_finds_a_damaged_layer(study, pretend):
    model = load_model(study.model, device=pretend)
    model.encoder[0].first.value_weight.data[0] = torch.nan
    (error,) = debug.diagnose(model, study.mesh).errors
    assert error.layer.startswith("encoder.0.first")


@pytest.mark.parametrize("study", ["classification"], indirect=True)
def test_check(study, pretend):
    changes = get_core.check(load_model(study.model, device=pretend), study.mesh)
    assert changes["cyclic_gauge"].error < 1e-4


def test_a_layer_of_ones_own_is_checked_where_it_is(pretend):
    debug.assert_equivariant(SelfAttention(2, 2, 3, heads=1).to(pretend), fields=2)


@pytest.mark.parametrize("study", ["segmentation"], indirect=True)
def test_the_tools_that_no_job_of_the_viewer_calls(study):
    def work(device):
        model, data = load_model(study.model, device=device), open_dataset(study.data)
        geometry = get_core.geometry_for(model, study.mesh)
        trace = get_core.record(model, geometry.graph)
        return (
            debug.head_directions(trace, trace.layers[0].name, 0),
            np.array(list(debug.dataset_error_kinds(model, data).values())),
            np.array([x.similarity for x in debug.PlaceIndex(model, data).similar(geometry, 3)]),
            describe_shape(on_device_of(model, geometry.graph), trace.output.cpu().numpy()),
        )

    for found, expected in zip(*on_both(work), strict=True):
        assert relative_error(found, expected) < 1e-5


@pytest.mark.parametrize("study", ["classification"], indirect=True)
def test_a_module_of_ones_own(study):
    def work(device):
        torch.manual_seed(0)
        module = torch.nn.Sequential(load_model(study.model), torch.nn.Linear(2, 3)).to(device)
        return get_core.predict(module, study.mesh).mesh_logits

    assert relative_error(*on_both(work)) < 1e-5


def test_training(study, tmp_path, monkeypatch):
    """One step and its validation. The tasks take turns with the two optimisers."""
    monkeypatch.setattr(optimiser, "_REFRESH", 1)
    config, start = study.config, load_model(study.model)
    data = open_dataset(study.data, task=config.task, inputs=config.signals, targets=config.targets)
    kind = "adamw" if config.class_names else "soap"
    recipe = Recipe(
        train=Schedule(epochs=1, batch=2, optimiser=kind, validation=("b*",)),
        augment=Augmentation(copies=0, mirror=True, bend=30, rotate=True),
    )

    def work(device):
        path = train(data, tmp_path / str(device), recipe, init=start, device=device)
        return load_model(path).head.weight

    found, expected = on_both(work)
    assert relative_error(found, expected) < 1e-3 * relative_error(start.head.weight, expected)


@pytest.mark.filterwarnings("ignore:.*to a meta parameter")
@pytest.mark.parametrize("study", ["classification"], indirect=True)
@pytest.mark.parametrize("kind", ["adamw", "soap"])
def test_a_run_resumes(study, pretend, kind, tmp_path):
    data, said = open_dataset(study.data), []
    schedule = Schedule(epochs=2, batch=2, optimiser=kind, keep="last")
    recipe = Recipe(model=TINY, train=schedule, augment=Augmentation(copies=0))

    def interrupt(line):
        if line.startswith("Epoch 1"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(data, tmp_path, recipe, say=interrupt)
    assert load_model(train(data, tmp_path, recipe, say=said.append)).card["epoch"] == 2
    assert said[0].endswith(f"on {pretend}; resuming after epoch 1")
