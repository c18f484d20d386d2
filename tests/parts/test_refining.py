from itertools import product

import numpy as np
import pytest

from get_core import InputError, prepare
from get_core.mesh import as_mesh, make_surface
from get_core.nn import ModelConfig
from get_core.parts.borders import _minimum_cut, refine_classes
from get_core.parts.dual import file_dual
from get_core.tasks import prediction_of
from tests.parts.beads import bead_of, beads, table

CONFIG = ModelConfig(class_names=("a", "b"), class_labels=(4, 9))


def wavy(points):
    """Logits whose border wanders round the first crease, with an island on the last bead."""
    side = 12 * (points[:, 2] - 1) + 0.6 * np.sin(5 * np.arctan2(points[:, 1], points[:, 0]))
    side = np.where(np.linalg.norm(points - [0.75, 0, 2.5], axis=1) < 0.15, -4, side.clip(-4, 4))
    return np.c_[-side, side] / 2


def refined(source, logits):
    mesh = as_mesh(source)
    return refine_classes(file_dual(mesh, make_surface(mesh)), logits)


def test_borders_snap_to_creases_and_islands_go():
    vertices, faces = beads()
    logits, truth = wavy(vertices[faces].mean(1)), bead_of(vertices, faces) > 0
    wrong = logits.argmax(1) != truth
    assert set(bead_of(vertices, faces)[wrong]) == {0, 1, 2}
    assert np.array_equal(refined((vertices, faces), logits), truth)


def test_a_soup_wound_any_way_gets_the_same_borders():
    vertices, faces = beads()
    flipped = np.where(
        np.random.default_rng(0).random((len(faces), 1)) < 0.5, faces, faces[:, ::-1]
    )
    soup = vertices[flipped].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3)
    found = refined(soup, wavy(vertices[faces].mean(1)))
    assert np.array_equal(found, bead_of(vertices, faces) > 0)


def test_valleys_are_concave_and_ridges_are_not():
    vertices, faces = beads()
    mesh, bead = as_mesh((vertices, faces)), bead_of(vertices, faces)
    for flip, sign in ((False, 1), (True, -1)):
        dual = file_dual(mesh, make_surface(mesh, flip=flip))
        crease = np.not_equal(*bead[dual.links])
        assert (sign * dual.concavity[crease] > 50).all()
        assert np.median(sign * dual.concavity[~crease]) < 0


def test_a_small_class_and_a_loose_piece_are_no_islands():
    vertices, faces = beads()
    spot = np.linalg.norm(vertices[faces].mean(1) - [0.75, 0, 2.5], axis=1) < 0.2
    assert refined((vertices, faces), 9 * np.eye(2)[spot.astype(int)]).sum() > 0.8 * spot.sum()
    pieces = np.arange(60) // 12 % 2
    assert np.array_equal(refined(table(), np.eye(2)[pieces]), pieces)


def test_the_cut_is_the_best_of_all():
    rng = np.random.default_rng(0)
    first, second = np.triu_indices(8, 1)
    tail, head, weight = np.r_[first, second], np.r_[second, first], np.tile(rng.random(28) ** 4, 2)
    for gain in 2 * rng.normal(size=(5, 8)):
        sets = np.array(list(product([False, True], repeat=8)))
        worth = sets @ gain - (sets[:, tail] & ~sets[:, head]) @ weight
        assert np.array_equal(_minimum_cut(gain, tail, head, weight), sets[worth.argmax()])


@pytest.fixture(scope="module")
def prediction():
    geometry = prepare(beads(), cache=False)
    return prediction_of(geometry, CONFIG, wavy(geometry.mesh.vertices[geometry.sample_vertices]))


def test_a_refined_prediction_is_consistent_and_leaves_the_first_alone(prediction):
    vertices, faces = beads()
    truth, better = np.where(bead_of(vertices, faces) > 0, 9, 4), prediction.refined()
    assert np.array_equal(better.face_labels, truth)
    assert not np.array_equal(prediction.face_labels, truth)
    clear = np.abs(vertices[:, 2] - 1) > 1e-6
    assert np.array_equal(better.vertex_labels[clear] == 9, vertices[clear, 2] > 1)
    assert np.array_equal(better.face_probabilities.argmax(1), truth == 9)
    assert np.array_equal(np.sort(better.logits("faces")), np.sort(prediction.logits("faces")))


@pytest.mark.parametrize("file", [False, True])
def test_crisp_scores_tie_on_the_border_and_are_sure_elsewhere(prediction, file):
    z, scores = beads()[0][:, 2], prediction.refined().crisp_scores(file=file)
    border = np.abs(z - 1) < 1e-6
    assert scores[border] == pytest.approx(0.5, abs=0.05)
    assert np.allclose(scores[~border, 1], z[~border] > 1, atol=1e-6)


def test_uncertainty_falls_as_the_logits_grow(prediction):
    def uncertainty(factor):
        return prediction_of(
            prediction.geometry, CONFIG, factor * prediction.sample_logits
        ).uncertainty

    assert uncertainty(0) == pytest.approx(0.5) and 0.5 > uncertainty(1) > uncertainty(3) > 0


def test_what_a_model_cannot_give_is_refused(prediction):
    with pytest.raises(InputError, match="for segmentation has no cut"):
        prediction.cut(3)
    config = ModelConfig(class_names=("a", "b"), task="classification")
    with pytest.raises(InputError, match="for classification has no refined"):
        prediction_of(prediction.geometry, config, prediction.sample_logits).refined()
