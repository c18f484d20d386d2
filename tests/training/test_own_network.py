"""What the user hands to `train` is what gets trained, with their loss and their weights."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from get_core import InputError, as_model, load_model, predict, teach
from get_core.training import Recipe, Schedule, evaluate, open_dataset, train
from get_core.training.recipe import Augmentation
from get_core.training.run import Run
from tests.cli.conftest import run  # noqa: F401
from tests.fields.cases import write_set
from tests.shapes import untrained

pytestmark = pytest.mark.slow

RECIPE = Recipe(train=Schedule(epochs=2, rate=0.1, keep="last"), augment=Augmentation(copies=0))
CODE = """
import torch

class Net(torch.nn.Module):
    def __init__(self, outputs=2):
        super().__init__()
        hidden = torch.nn.Linear(3, 16), torch.nn.ReLU(), torch.nn.Dropout(0.1)
        self.layers = torch.nn.Sequential(*hidden, torch.nn.Linear(16, outputs))

    def forward(self, graph):
        return self.layers(4 * graph.positions)

def build():
    return Net()
"""
exec(CODE, own := {})
Net = own["Net"]


class Killed(Exception):
    pass


def kill(model, metrics):
    raise Killed


def flat(module):
    return torch.cat([p.flatten() for p in module.parameters()])


def seeded(make):
    torch.manual_seed(0)
    return make()


@pytest.mark.parametrize("wrap", [lambda module: module, as_model])
def test_a_users_network_is_trained_in_place_and_resumes_from_its_own_state(folder, tmp_path, wrap):
    net, seen = seeded(Net), []
    before = flat(net)
    path = train(
        folder, tmp_path / "a", RECIPE, init=wrap(net), after_epoch=lambda *x: seen.append(x)
    )
    assert [(model.network, line["epoch"]) for model, line in seen] == [(net, 1), (net, 2)]
    model = load_model(path, into=Net())
    assert torch.equal(flat(model), flat(net)) and not torch.equal(flat(net), before)
    assert model.config.class_labels == (1, 2)
    assert evaluate(model, open_dataset(folder)).accuracy > 0.7

    with pytest.raises(Killed):
        train(folder, tmp_path / "b", RECIPE, init=wrap(seeded(Net)), after_epoch=kill)
    train(folder, tmp_path / "b", RECIPE, init=wrap(other := Net()))
    assert torch.equal(flat(other), flat(net))
    with pytest.raises(InputError, match="init was your Net, not None"):
        train(folder, tmp_path / "b", RECIPE)


def test_an_edit_is_trained_with_a_new_last_layer_and_frozen_weights_stay(folder, tmp_path):
    def edited():
        model = seeded(lambda: untrained(fields=2, heads=1).float())
        model.middle = model.middle[:1]
        return model

    model = edited()
    model.stem.requires_grad_(False)
    path = train(folder, tmp_path / "run", RECIPE, init=model)
    again = load_model(path, into=edited())
    assert len(again.middle) == 1 and again.head.out_features == 2
    assert torch.equal(flat(again), flat(model)) and torch.equal(
        flat(again.stem), flat(edited().stem)
    )
    assert not torch.equal(flat(again.middle), flat(edited().middle))


def test_other_code_neither_resumes_a_run_nor_takes_its_weights_unnoticed(folder, tmp_path, caplog):
    def square(outputs, truth):
        return outputs.square().mean()

    path, other = train(folder, tmp_path / "run", RECIPE, init=Net(), loss=square), Net()
    load_model(path, into=other)
    assert not caplog.text
    other.layers[1] = torch.nn.Tanh()
    load_model(path, into=other)
    assert "layers.1 was ReLU, not Tanh" in caplog.text
    with pytest.raises(InputError, match=r"layers\.1 was ReLU, not Tanh"):
        train(folder, tmp_path / "run", RECIPE, init=other, loss=square)

    def square(outputs, truth):
        return outputs.square().sum()

    with pytest.raises(InputError, match="loss was square"):
        train(folder, tmp_path / "run", RECIPE, init=Net(), loss=square)
    with pytest.raises(InputError, match="weight above zero"):
        train(folder, tmp_path / "none", RECIPE, init=Net(), class_weights=[0, 0])


def test_a_stock_model_is_copied_and_its_frozen_weights_stay(folder, tmp_path):
    model = untrained(fields=2, heads=1).float()
    model.stem.requires_grad_(False)
    before = flat(model)
    tuned = load_model(train(folder, tmp_path / "run", RECIPE, init=model))
    assert torch.equal(flat(model), before) and torch.equal(flat(tuned.stem), flat(model.stem))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"init": Net(5)}, "gives 5 classes, but data has 2"),
        ({"init": Net(), "recipe": replace(RECIPE, model={"fields": 4})}, "cannot set fields"),
        ({"init": "human"}, "must be a model or a module"),
        ({"class_weights": [1, 2, 3]}, "must have 2 numbers"),
        ({"class_weights": {"tail": 2}}, "has 'tail'"),
    ],
)
def test_what_does_not_fit_is_refused_and_leaves_no_folder(folder, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        train(folder, tmp_path / "run", **{"recipe": RECIPE} | options)
    assert not (tmp_path / "run").exists()


def test_a_users_network_learns_a_field_with_their_loss(tmp_path):
    def arrays(mesh, _):
        return {"level": np.where(np.arange(len(mesh.vertices)) % 9, 3.0, np.nan)}

    write_set(tmp_path / "data", arrays)
    data, loss = open_dataset(tmp_path / "data", targets=["level"]), torch.nn.functional.l1_loss
    recipe = replace(RECIPE, train=replace(RECIPE.train, epochs=10))
    path = train(data, tmp_path / "run", recipe, init=seeded(lambda: Net(1)), loss=loss)
    found = predict(load_model(path, into=Net(1)), data.splits["train"][0].path)
    assert np.median(found.vertex_values["level"]) == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize("label", [1, 2])
@pytest.mark.parametrize("by", ["class", "element", "loss"])
def test_what_has_all_the_weight_takes_the_whole_mesh(folder, tmp_path, label, by):
    def wanted(mesh):
        return np.loadtxt(next(x for x in examples if x.path == mesh.path).label_file) == label

    data = open_dataset(folder)
    examples = data.splits["train"]
    options = {
        "class": {"class_weights": np.eye(2)[label - 1]},
        "element": {"element_weights": wanted},
        "loss": {"loss": lambda outputs, truth: -outputs.log_softmax(1)[:, label - 1]},
    }[by]
    recipe = replace(RECIPE, train=replace(RECIPE.train, epochs=5))
    path = train(data, tmp_path / "run", recipe, init=seeded(Net), **options)
    assert set(predict(load_model(path, into=Net()), examples[0].path).vertex_labels) == {label}
    with pytest.raises(InputError, match="holds another run"):
        train(data, tmp_path / "run", recipe, init=Net())


def test_teach_reads_the_folders_settings(folder, tmp_path):
    (folder / "train.toml").write_text("[train]\nepochs = 1\n[augment]\ncopies = 0\n")
    assert len(Run(teach(folder, tmp_path / "run").parent).metrics()) == 1


def test_the_commands_take_code_and_weights(run, folder, tmp_path):  # noqa: F811
    (tmp_path / "own.py").write_text(CODE)
    assert run("train", folder, "--init", "own.py:build", "--epochs", 2, "--out", "r")[0] == 0
    model, mesh = ("--model", "own.py:build", "--weights", "r/model.safetensors"), "torus"
    expected = evaluate(load_model(model[3], into=Net()), open_dataset(folder)).accuracy
    assert json.loads(run("eval", folder, *model, "--json")[1])["accuracy"] == expected
    assert run("predict", mesh, *model, "--out", "a.txt")[0] == 0
    assert run("diagnose", mesh, *model)[0] == 0
    assert "needs its code" in run("eval", folder, "--model", model[3])[2]
    assert "FILE.py:FUNCTION" in run("eval", folder, *model[2:])[2]
