import json
from dataclasses import replace

import pytest
import torch

from get_core import InputError, load_model, predict
from get_core.training import Recipe, epoch, evaluate, open_dataset, train
from get_core.training.recipe import Augmentation, Schedule
from get_core.training.run import Run
from get_core.training.setup import describe_start, initial_model
from tests.training.rank import two_processes

pytestmark = pytest.mark.slow

RECIPE = Recipe(train=Schedule(epochs=3), augment=Augmentation(copies=1, bend=20, mirror=True))


class Killed(Exception):
    pass


def weights(path):
    return torch.cat([p.flatten() for p in load_model(path).parameters()])


def test_learns_what_carries_over_to_unseen_meshes(folder, tmp_path):
    dataset, recipe = open_dataset(folder), Recipe(train=Schedule(epochs=20, keep="last"))
    model = load_model(train(dataset, tmp_path / "run", recipe, device="cpu"))
    assert evaluate(model, dataset).accuracy > 0.7, "half of the vertices are in each class"


def kill_past_halfway(stage, done):
    if stage == "Training" and done > 0.5:
        raise Killed


def test_resumes_to_the_same_result(folder, tmp_path, monkeypatch):
    dataset, whole, broken = open_dataset(folder), Run(tmp_path / "a"), Run(tmp_path / "b")
    train(dataset, whole.folder, RECIPE, device="cpu")
    log = whole.metrics()
    assert log[-1]["loss"] < log[0]["loss"] and list(whole.checkpoints()) == [1, 2, 3]
    best = max(log[::-1], key=lambda line: line["val_accuracy"] + line["finer_val_accuracy"])
    assert torch.equal(weights(whole.model), weights(whole.checkpoint(best["epoch"])))

    def kill(*args):
        raise Killed

    with pytest.raises(Killed):
        train(dataset, broken.folder, RECIPE, device="cpu", progress=kill_past_halfway)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr("get_core.training.run.write_tensors", kill)  # Between an epoch's files.
        train(dataset, broken.folder, RECIPE, device="cpu")
    train(dataset, broken.folder, RECIPE, device="cpu")
    assert torch.equal(weights(whole.checkpoint(3)), weights(broken.checkpoint(3)))
    assert [line["loss"] for line in broken.metrics()] == [line["loss"] for line in log]

    before = whole.model.read_bytes()
    with pytest.raises(InputError, match=r"another run \(train.epochs was 3, not 4\)"):
        train(dataset, whole.folder, replace(RECIPE, train=Schedule(epochs=4)))
    with pytest.raises(InputError, match="copies was 1, not 2"):
        train(dataset, whole.folder, replace(RECIPE, augment=replace(RECIPE.augment, copies=2)))
    with pytest.raises(InputError, match="not empty"):
        train(dataset, folder, RECIPE)
    assert train(dataset, whole.folder, RECIPE).read_bytes() == before


def test_soap_resumes_with_its_turned_bases(folder, tmp_path):
    dataset = open_dataset(folder)
    recipe = replace(RECIPE, train=Schedule(epochs=5, keep="last", optimiser="soap"))
    whole = train(dataset, tmp_path / "a", recipe, device="cpu")
    with pytest.raises(Killed):
        train(dataset, tmp_path / "b", recipe, device="cpu", progress=kill_past_halfway)
    resumed = train(dataset, tmp_path / "b", recipe, device="cpu")
    assert torch.equal(weights(whole), weights(resumed))


def test_a_run_that_leaves_settings_out_goes_on_with_their_defaults_only(folder, tmp_path):
    dataset, run = open_dataset(folder), Run(tmp_path / "run")
    as_then = replace(RECIPE, train=Schedule(epochs=3, optimiser="adamw"))
    with pytest.raises(Killed):
        train(dataset, run.folder, as_then, device="cpu", progress=kill_past_halfway)
    description = run.description()
    del description["train"]["optimiser"], description["model"]["hidden"]
    del description["train"]["sources"], description["augment"]["subdivisions"]
    del description["model"]["tension"], description["unset"]
    (run.folder / "run.json").write_text(json.dumps(description | {"format": 1}))
    with pytest.raises(InputError, match=r"tension was 0\.0, not 9"):
        train(dataset, run.folder, replace(RECIPE, model=RECIPE.model | {"tension": 9}))
    with pytest.raises(InputError, match="optimiser was adamw, not soap"):
        train(dataset, run.folder, replace(RECIPE, train=Schedule(epochs=3, optimiser="soap")))
    with pytest.raises(InputError, match="subdivisions was 1, not 2"):
        finer = replace(RECIPE.augment, subdivisions=2)
        train(dataset, run.folder, replace(RECIPE, augment=finer))
    train(dataset, run.folder, RECIPE, device="cpu")
    assert len(run.metrics()) == 3


@pytest.mark.parametrize("says_what_was_unset", [True, False])
def test_a_run_keeps_the_defaults_that_it_began_with(folder, tmp_path, says_what_was_unset):
    def stop(model, line):
        raise Killed

    run, silent = Run(tmp_path / "run"), Recipe(model={"fields": 2, "order": 3})
    with pytest.raises(Killed):
        train(folder, run.folder, silent, device="cpu", after_epoch=stop)
    # As if a release with other defaults had begun it.
    stored = run.description()
    stored["train"] |= {"epochs": 3, "rate": 0.001, "label_smoothing": 0.3}
    stored["augment"] |= {"copies": 0, "bend": 5.0}
    if not says_what_was_unset:
        del stored["unset"]
    (run.folder / "run.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="copies was 0, not 1"):
        train(folder, run.folder, replace(silent, augment=Augmentation(copies=1)))
    with pytest.raises(Killed):
        train(folder, run.folder, silent, device="cpu", after_epoch=stop)
    train(folder, run.folder, silent, device="cpu")
    card = load_model(run.checkpoint(3)).card
    assert (card["train"], card["augment"]) == (stored["train"], stored["augment"])


def test_a_run_goes_on_when_its_shipped_model_has_become_another_network(folder, tmp_path):
    dataset, run, init = open_dataset(folder), Run(tmp_path / "run"), load_model("shrec11")
    with pytest.raises(Killed):
        train(dataset, run.folder, RECIPE, init=init, device="cpu", progress=kill_past_halfway)
    other = load_model("shrec11-exact")
    with pytest.raises(InputError, match="init was shrec11, not shrec11-exact"):
        train(dataset, run.folder, RECIPE, init=other)
    other.shipped_name = "shrec11"
    path = train(dataset, run.folder, RECIPE, init=other, device="cpu")
    assert len(run.metrics()) == 3 and not load_model(path).config.exact


def test_a_second_run_in_a_running_folder_is_refused(folder, tmp_path):
    def second(model, metrics):
        with pytest.raises(InputError, match="is being trained in right now"):
            train(folder, tmp_path / "run", RECIPE)
        raise Killed

    with pytest.raises(Killed):
        train(folder, tmp_path / "run", RECIPE, device="cpu", after_epoch=second)
    assert Run(tmp_path / "run").description()["data_path"] == str(folder)


def test_fine_tuning_says_when_other_names_alone_lose_the_last_layer(exact_model):
    config = exact_model.config
    renamed = replace(config, class_names=("头部", *config.class_names[1:]))
    assert "'头部' where the model has 'head'" in describe_start(renamed, config)[0]
    assert describe_start(config, config) == []


def test_a_non_finite_loss_names_the_mesh_and_keeps_the_checkpoint(folder, tmp_path, monkeypatch):
    real, seen, run = epoch.augment, [], Run(tmp_path / "run")

    def poisoned(item, *args):
        seen.append(item.names[0])
        item = real(item, *args)
        graph = replace(item.graph, positions=item.graph.positions * torch.nan)
        return replace(item, graph=graph) if len(seen) == 6 else item

    monkeypatch.setattr(epoch, "augment", poisoned)
    with pytest.raises(InputError, match="not finite") as caught:
        train(open_dataset(folder), run.folder, RECIPE, device="cpu")
    assert seen[5] in str(caught.value)
    assert list(run.checkpoints()) == [1] and weights(run.model).isfinite().all()


def test_fine_tuning_keeps_the_body_and_replaces_the_head(folder, exact_model):
    model = initial_model(open_dataset(folder), Recipe(), exact_model)
    assert model.config.exact and model.config.class_labels == (1, 2)
    assert torch.equal(
        model.encoder[0].first.value_weight, exact_model.encoder[0].first.value_weight
    )
    assert model.head.out_features == 2
    with pytest.raises(InputError, match="changes fields from 14 to 8, so"):
        initial_model(open_dataset(folder), Recipe(model={"fields": 8, "heads": 1}), exact_model)
    with pytest.raises(InputError, match=r"\[model\].*hidden is for classification"):
        initial_model(open_dataset(folder), Recipe(model={"hidden": 8}), None)


def test_a_fine_tuned_model_keeps_its_parents_terms(folder, tmp_path, exact_model):
    recipe = Recipe(train=Schedule(epochs=1), augment=Augmentation(copies=0))
    path = train(open_dataset(folder), tmp_path / "run", recipe, init=exact_model, device="cpu")
    card = load_model(path).card
    assert (card["trained_on"], card["pretrained_on"]) == ("data", exact_model.card["trained_on"])
    assert "research use" in card["terms"] and "limits" not in card


def test_a_classifier_with_a_hidden_layer_can_start_a_segmenter(folder):
    classifier = load_model("shrec11-exact")
    model = initial_model(open_dataset(folder), Recipe(), classifier)
    assert model.config.task == "segmentation"
    assert torch.equal(
        model.encoder[0].first.value_weight, classifier.encoder[0].first.value_weight
    )


def test_a_segmenter_with_tension_can_start_a_classifier(folder):
    dataset = open_dataset(folder)
    segmenter = initial_model(dataset, Recipe(model={"tension": 9}), None)
    assert initial_model(dataset, Recipe(), segmenter).config.tension == 9
    model = initial_model(replace(dataset, task="classification"), Recipe(), segmenter)
    assert model.config.task == "classification" and model.config.tension == 0


@pytest.mark.parametrize("settings", ["", '[train]\noptimiser = "adamw"\nkeep = "last"\n'])
def test_two_processes_train_one_model(folder, tmp_path, settings):
    (folder / "train.toml").write_text(settings)
    (first, second), log = two_processes(folder, "--epochs", "4", out=tmp_path / "run")
    run = Run(tmp_path / "run")
    assert torch.equal(first["weights"], second["weights"])
    assert torch.equal(first["weights"], weights(run.checkpoint(4)))
    assert first["drawn"] != second["drawn"]
    assert run.description()["processes"] == 2 and log.count("Epoch 4/4") == 1
    assert not torch.equal(weights(run.checkpoint(1)), weights(run.checkpoint(3)))
    assert run.metrics()[-1]["loss"] < run.metrics()[0]["loss"]


@pytest.mark.parametrize(
    ("meshes", "asked", "batch", "epochs"),
    [
        (1000, {}, 12, 10),
        (227, {}, 12, 43),
        (24, {}, 3, 100),
        (100, {"epochs": 16}, 2, 16),
        (24, {"batch": 3}, 3, 60),
    ],
)
def test_a_gpu_takes_several_meshes_a_step_but_never_few_steps(meshes, asked, batch, epochs):
    found = Schedule(**asked).resolved("segmentation", meshes, gpu=True)
    assert (found.batch, found.epochs) == (batch, epochs)
    assert Schedule().resolved("segmentation", meshes).batch == 1


@pytest.mark.parametrize("gone", ["model.safetensors", "**/[me]*.safetensors"])
def test_a_finished_run_restores_its_model(folder, tmp_path, gone):
    dataset, recipe = open_dataset(folder), replace(RECIPE, train=Schedule(epochs=2, keep="last"))
    path = train(dataset, tmp_path / "run", recipe, device="cpu")
    before, lines = weights(path), []
    for file in list(path.parent.glob(gone)):
        file.unlink()
    assert torch.equal(weights(train(dataset, path.parent, recipe, say=lines.append)), before)
    assert lines[0] == f"Restored {path} from epoch 2" and load_model(path).card["epoch"] == 2


def test_a_new_model_makes_a_skin_and_knows_its_own_kind_of_shape(tmp_path):
    dataset = open_dataset("bodies")
    dataset.splits["train"][8:] = []
    recipe = Recipe(
        model={"fields": 4, "samples": 256},
        train=Schedule(epochs=4),
        augment=Augmentation(copies=0),
    )
    model = load_model(train(dataset, tmp_path / "run", recipe, device="cpu"))
    assert model.config.skin and model.config.drop_floor
    assert not any(predict(model, x.path).warnings for x in dataset.splits["test"])
    assert all("unlike" in predict(model, x).warnings[0] for x in ("sphere", "torus", "cone"))
