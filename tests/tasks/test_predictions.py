"""Each task's own members, objects that were left out, and masked truth."""

import copy
import pickle

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from get_core import InputError, Prediction, check, debug, export, geometry_for, predict, spread
from get_core.tasks import TASKS, judge
from get_core.training import evaluate, open_dataset
from tests.debug.subjects import WIND, describer, regressor
from tests.shapes import blob, untrained

BODY = blob(2)
SEEN, SEEN_FACES = map(len, BODY)
SPECK = trimesh.creation.icosahedron()
SCENE = np.r_[BODY[0], SPECK.vertices / 20 + [3, 0, 0]], np.r_[BODY[1], SPECK.faces + SEEN]
UNSEEN = np.arange(len(SCENE[0])) >= SEEN


@pytest.fixture(scope="module")
def models():
    return {
        "segmentation": untrained(exact=True),
        "classification": untrained(task="classification"),
        "regression": regressor(),
        "parts": describer(),
    }


@pytest.fixture(scope="module")
def found(models):
    return {
        task: predict(model, SCENE, signals=WIND if model.config.signals else None)
        for task, model in models.items()
    }


@pytest.mark.parametrize(
    ("task", "member", "hint"),
    [
        ("regression", "vertex_labels", "vertex_values"),
        ("segmentation", "vertex_values", "vertex_labels"),
        ("parts", "face_probabilities", "face_labels"),
        ("classification", "cut", "mesh_label"),
    ],
)
def test_another_tasks_member_is_refused_with_the_own_ones(found, task, member, hint):
    assert isinstance(found[task], Prediction) and not hasattr(found[task], member)
    with pytest.raises(InputError, match=f"for {task} has no {member}; it has .*{hint}"):
        getattr(found[task], member)


def test_a_prediction_can_be_copied_and_pickled(found):
    for other in (copy.copy(found["parts"]), pickle.loads(pickle.dumps(found["parts"].cut(1)))):
        assert type(other) is type(found["parts"]) and other.vertex_labels[-1] == -1


@pytest.mark.parametrize("task", ["segmentation", "parts"])
def test_an_object_that_was_left_out_has_no_labels(found, task):
    for prediction in (found[task], found[task].refined()):
        assert_array_equal(prediction.vertex_labels < 0, UNSEEN)
        assert np.flatnonzero(prediction.face_labels < 0).tolist() == [*range(SEEN_FACES, 340)]
        assert_array_equal(np.isnan(prediction.vertex_logits).any(1), UNSEEN)
        assert_array_equal(np.isnan(prediction.crisp_scores(file=True)).any(1), UNSEEN)
    assert any(x.startswith("12 vertices (0.") for x in found[task].warnings)


def test_it_has_no_values_and_changes_no_others(models, found):
    alone = predict(models["regression"], BODY, signals=WIND)
    for name, values in found["regression"].vertex_values.items():
        assert np.isnan(values[SEEN:]).all()
        assert_allclose(values[:SEEN], alone.vertex_values[name], atol=1e-6)
    assert np.isnan(found["segmentation"].face_probabilities[SEEN_FACES:]).all()
    assert np.isfinite(found["classification"].mesh_probabilities).all()


def test_exports_invent_nothing(models, found, tmp_path):
    def written(task, name):
        return export(models[task], found[task], tmp_path / name)[0]

    assert_array_equal(np.loadtxt(written("segmentation", "a.txt")) == -1, UNSEEN)
    assert_array_equal(np.isnan(np.loadtxt(written("regression", "b.txt"))).all(1), UNSEEN)
    assert "g unlabelled" in written("parts", "c.obj").read_text()
    for task in ("segmentation", "parts"):
        colours = trimesh.load(written(task, f"{task}.ply"), process=False).visual.vertex_colors
        assert_array_equal((colours[:, :3] == 128).all(1), UNSEEN)


@pytest.mark.parametrize("on", ["vertices", "faces"])
def test_its_labels_count_as_wrong(models, found, tmp_path, on):
    prediction, mesh = found["segmentation"], trimesh.Trimesh(*SCENE, process=False)
    # The truth is what the nearest labels would have guessed.
    labels = np.take(prediction.config.class_labels, prediction.filled_logits(on).argmax(1))
    right = (SEEN if on == "vertices" else SEEN_FACES) / len(labels)
    assert debug.accuracy(prediction, labels) == right
    assert debug.most_wrong_vertex(prediction, labels) >= SEEN
    area = 1 - mesh.area_faces[SEEN_FACES:].sum() / mesh.area
    shares = debug.error_kinds(prediction, labels).shares
    assert list(shares.values()) == pytest.approx([0, 0, 1 - area])

    mesh.export(tmp_path / "m.ply")
    np.savetxt(tmp_path / "m.txt", labels, "%d")
    report = evaluate(models["segmentation"], open_dataset(tmp_path, task="segmentation"))
    assert (report.accuracy, report.area_accuracy) == pytest.approx((right, area))
    assert report.mean_iou < 1 and report.as_json()["left_out"] == pytest.approx(
        {"m.ply": 1 - right}
    )
    assert "counts as wrong" in "".join(report.lines()) and "In m.ply: " in report.notes[0]


def test_its_fields_are_not_scored_and_the_report_says_so(models, found, tmp_path):
    prediction = found["regression"]
    truth = np.nan_to_num(2 * prediction.vertex_values["pressure"], nan=1e6)
    assert debug.relative_error(prediction, {"pressure": truth}) == pytest.approx(0.5)
    assert_array_equal(np.isnan(debug.vertex_errors(prediction, {"pressure": truth})), UNSEEN)
    trimesh.Trimesh(*SCENE, process=False).export(tmp_path / "m.ply")
    np.savez(tmp_path / "m.npz", pressure=truth, **WIND)
    report = evaluate(models["regression"], open_dataset(tmp_path, targets=["pressure"]))
    assert report.relative_error == pytest.approx(0.5, abs=1e-3)
    assert "is not scored" in "".join(report.lines())


@pytest.mark.parametrize("task", ["segmentation", "parts"])
def test_its_labels_teach_nothing(models, tmp_path, task):
    trimesh.Trimesh(*SCENE, process=False).export(tmp_path / "m.ply")
    np.savetxt(tmp_path / "m.txt", UNSEEN, "%d")
    (example,) = open_dataset(tmp_path).splits["train"]
    geometry = geometry_for(models[task], example.load())
    readout = TASKS[task].targets(example, geometry, models[task].config).readout
    assert readout.nnz and readout.indices.max() < SEEN


def test_symmetries_and_comparisons_pass_over_it(models, found):
    changes = check(models["segmentation"], found["segmentation"].geometry)
    assert all(x.error < 1e-3 for x in changes.values())
    for prediction in found.values():
        same = debug.disagreement(prediction, prediction)
        assert not same.differs.any() and judge(prediction).change(prediction) == 0
        assert_array_equal(np.isnan(same.distance), UNSEEN)


def test_spreading_stays_off_it_unless_it_is_labelled(models, found):
    few = np.full(len(UNSEEN), -1)
    few[0] = 4
    geometry, model = found["parts"].geometry, models["parts"]
    assert_array_equal(spread(geometry, few, model=model), np.where(UNSEEN, -1, 4))
    few[-1] = 7
    assert_array_equal(spread(geometry, few, model=model), np.where(UNSEEN, 7, 4))


def test_masked_entries_are_unknown(models, found):
    prediction, hidden = found["segmentation"], UNSEEN | (np.arange(len(UNSEEN)) % 2 == 0)
    known = np.array(prediction.config.class_labels, np.uint8)
    labels = known[
        np.where(hidden, prediction.indices("vertices") - 1, prediction.indices("vertices"))
    ]
    assert debug.accuracy(prediction, labels) < 0.5
    assert debug.accuracy(prediction, np.ma.array(labels, mask=hidden)) == 1
    assert debug.accuracy(prediction, np.where(hidden, np.nan, labels)) == 1

    pressure = np.where(hidden, 1e6, found["regression"].vertex_values["pressure"])
    truth = {"pressure": np.ma.array(pressure, mask=hidden)}
    assert debug.relative_error(found["regression"], truth) == 0

    few = np.ma.array(np.where(hidden, 9, 3), mask=hidden)
    filled = spread(found["parts"].geometry, few, model=models["parts"])
    assert type(filled) is np.ndarray and set(filled[:SEEN]) == {3}
