import shutil
from dataclasses import replace

import numpy as np
import pytest

from get_core import InputError, ModelConfig, as_model, debug, load_model, predict
from get_core._support.shipped import ASSETS
from get_core.tasks import prediction_of
from get_core.tasks.classes.scores import ClassScore
from get_core.training import open_dataset
from get_core.training.evaluation import score_meshes
from tests.debug.subjects import Own

CONFIG = ModelConfig(class_names=("a", "b", "c"), class_labels=(10, 20, 30))


@pytest.fixture
def prediction(geometry):
    logits = np.random.default_rng(0).normal(size=(len(geometry.graph.fine), 3))
    return prediction_of(geometry, CONFIG, logits)


def test_the_most_confidently_wrong_vertex(prediction):
    labels = prediction.vertex_labels
    assert debug.most_wrong_vertex(prediction, labels) is None
    least, *_, third, _, surest = prediction.vertex_probabilities.max(1).argsort()
    labels[[least, third]] = labels[[least, third]] % 30 + 10
    labels[surest] = -1
    assert debug.most_wrong_vertex(prediction, labels) == third
    assert debug.accuracy(prediction, labels) == pytest.approx(1 - 2 / (len(labels) - 1))


def test_labels_on_faces_lead_to_their_corners(prediction):
    labels = prediction.face_labels
    face = np.flatnonzero(labels == 30)[0]
    labels[face] = 10
    corners = prediction.geometry.mesh.corners.reshape(-1, 3)[face]
    assert debug.most_wrong_vertex(prediction, labels) in corners
    assert debug.confused_vertices(prediction, labels, 0, 2).tolist() == sorted(corners)


def test_a_classifiers_label_is_held_against_each_vote(prediction):
    config = replace(CONFIG, task="classification")
    prediction = prediction_of(prediction.geometry, config, prediction.sample_logits)
    votes = np.flatnonzero(prediction.vertex_labels == 20)
    assert debug.confused_vertices(prediction, 10, 0, 1).tolist() == votes.tolist()
    assert debug.accuracy(prediction, prediction.mesh_label) == 1


@pytest.mark.parametrize("labels", [[10, 20], np.zeros(162), "ten"])
def test_unusable_labels(prediction, labels):
    with pytest.raises(InputError):
        debug.most_wrong_vertex(prediction, labels)


def test_a_training_mesh_with_swapped_labels(tmp_path):
    bodies, head, torso = ASSETS / "meshes" / "bodies", 0, 4
    (tmp_path / "train").mkdir()
    for path in bodies.glob("train/train-0[0-2].*"):
        shutil.copy(path, tmp_path / "train")
    labels = np.loadtxt(path := tmp_path / "train" / "train-01.txt", dtype=int)
    model = load_model("human")
    pair = np.take(model.config.class_labels, [head, torso])
    np.savetxt(path, np.where(np.isin(labels, pair), pair.sum() - labels, labels), "%d")
    dataset = open_dataset(tmp_path)
    with pytest.raises(InputError, match="no labelled meshes in test/; choose the split train"):
        debug.rank_meshes(score_meshes(model, dataset, "test"))
    worst, *rest = debug.rank_meshes(score_meshes(model, dataset, "train"))
    example = worst.score.example
    assert (example.name, worst.swapped) == ("train/train-01.ply", (head, torso))
    assert [mesh.swapped for mesh in rest] == [None, None]

    prediction = predict(model, example.path)
    truth = debug.true_labels(model.config, dataset, example)
    assert debug.accuracy(prediction, truth) == pytest.approx(worst.score.accuracy)
    cell = debug.confused_vertices(prediction, truth, head, torso)
    assert len(cell) == worst.score.confusion[head, torso]


def test_a_swap_on_every_mesh_is_the_models():
    scores = [ClassScore(None, np.array([[right, 9], [8, 1]])) for right in (2, 0, 1)]
    ranked = debug.rank_meshes(scores)
    assert [(x.score.confusion[0, 0], x.swapped) for x in ranked] == [(i, None) for i in range(3)]


def test_classes_that_are_confused_half_the_time_are_not_swapped():
    matrices = [[[9, 0], [0, 9]]] * 3 + [[[4, 5], [5, 4]], [[1, 8], [8, 1]]]
    ranked = debug.rank_meshes([ClassScore(None, np.array(x)) for x in matrices])
    assert [x.swapped for x in ranked[:2]] == [(0, 1), None]


def test_a_model_without_a_config_predicts(geometry):
    runner = as_model(Own(), class_names="xyz", class_labels=(4, 5, 6))
    assert set(predict(runner, geometry).vertex_labels) <= {4, 5, 6}
    assert as_model(Own(classifies=True)).config.task == "classification"
    with pytest.raises(InputError, match="has 3 classes"):
        as_model(Own(), class_names="xy")


@pytest.mark.parametrize("names", [("c", "a", "b"), ("x", "y", "z")])
def test_disagreement_matches_classes_by_name_or_overlap(prediction, names):
    logits = prediction.sample_logits[:, [2, 0, 1]]
    logits[7] *= -1
    other = prediction_of(prediction.geometry, ModelConfig(class_names=names), logits)
    result, vertex = debug.disagreement(prediction, other), prediction.geometry.sample_vertices[7]
    assert result.matched == {0: 1, 1: 2, 2: 0}
    assert np.flatnonzero(result.differs).tolist() == [vertex]
    assert np.flatnonzero(result.distance > 1e-9).tolist() == [vertex]


def test_a_class_without_a_partner_always_differs(prediction):
    config = ModelConfig(class_names=("a", "b"))
    fewer = replace(prediction, config=config, sample_logits=prediction.sample_logits[:, :2])
    differs = debug.disagreement(prediction, fewer).differs
    assert np.array_equal(differs, prediction.vertex_labels == 30)
