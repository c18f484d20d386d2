"""Labels finer than the samples are named as the cause of the errors that they explain."""

import numpy as np
import pytest

from get_core import GraphSettings, ModelConfig, prepare
from get_core.debug import Diagnosis, error_kinds
from get_core.debug.diagnosis import _score
from get_core.tasks import prediction_of
from tests.shapes import sphere

CONFIG = ModelConfig(class_names=("even", "odd"), samples=256)


@pytest.fixture(scope="module")
def globe():
    return prepare(sphere(4), GraphSettings(samples=256))


def stripes(globe, count):
    return (np.arccos(globe.mesh.vertices[:, 2].clip(-1, 1)) / np.pi * count).astype(int) % 2


def right_at_the_samples(globe, labels):
    return prediction_of(globe, CONFIG, np.eye(2)[labels[globe.sample_vertices]])


def test_the_samples_are_blamed_and_not_the_labels(globe):
    prediction = right_at_the_samples(globe, truth := stripes(globe, 19))
    text = " ".join(" ".join(Diagnosis((), score=_score(prediction, truth)).lines()).split())
    assert "256 samples are too few" in text and "detail = true" in text
    assert "label file" not in text and "training meshes" not in text
    assert all("too few" in x for x in error_kinds(prediction, truth).remedies.values())


def test_they_are_not_blamed_for_coarse_labels_or_where_the_decoder_is_right(globe):
    coarse, fine = stripes(globe, 3), stripes(globe, 19)
    assert not error_kinds(right_at_the_samples(globe, 1 - coarse), coarse).cause
    logits = np.eye(2)[fine]
    decoded = prediction_of(globe, CONFIG, logits[globe.sample_vertices], decoded=logits)
    assert not error_kinds(decoded, fine).cause
