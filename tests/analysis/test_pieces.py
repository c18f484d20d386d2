"""Meshes in pieces get the labels of the whole, and overrides reach the surface."""

from dataclasses import replace

import numpy as np
import pytest

from get_core import GraphSettings, ModelConfig, check, load_model, predict, prepare
from get_core._support.shipped import shipped
from get_core._support.symmetries import random_rotation
from get_core.mesh.remesh import renumber
from get_core.mesh.skin import wrap as wrapping
from tests.mesh import scenes
from tests.shapes import untrained

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def whole(exact_model):
    return predict(exact_model, "body").vertex_labels


@pytest.mark.parametrize("make", [scenes.cut_body, scenes.loose_body])
def test_a_broken_body_gets_the_labels_of_the_whole(exact_model, whole, make):
    arrays, origin = make()
    prediction = predict(exact_model, arrays)
    assert np.mean(prediction.vertex_labels == whole[origin]) > 0.93
    assert len(prediction.face_labels) == len(arrays[1]) and not prediction.warnings


def test_a_body_on_a_floor_gets_its_own_labels(exact_model, whole):
    vertices, faces = scenes.body()
    floor = scenes.box([20, 0.1, 20], [0, vertices[:, 1].min() - 0.05, 0])
    labels = predict(exact_model, scenes.together((vertices, faces), floor)).vertex_labels
    np.testing.assert_array_equal(labels[: len(whole)], whole)


def test_a_moved_and_renumbered_file_keeps_its_labels_under_a_skin(exact_model):
    before, rng = predict(exact_model, scenes.cut_body()[0]), np.random.default_rng(1)
    other, place = renumber(before.geometry.mesh, rng)
    moved = (37 * other.vertices @ random_rotation(rng).T + [100, -20, 3]).round(5)
    after = predict(exact_model, replace(other, vertices=moved))
    assert np.mean(after.vertex_labels[place] == before.vertex_labels) >= 0.97


def test_check_makes_the_skin_anew_in_each_trial(monkeypatch):
    calls, wrap = [], wrapping.wrap
    monkeypatch.setattr(wrapping, "wrap", lambda *a, **k: calls.append(1) or wrap(*a, **k))
    model = untrained(skin=True, samples=256)
    scene = scenes.together(scenes.ball(1, [0, 0, 0]), scenes.box([1, 0.7, 0.5], [1, 0.3, 0.1]))
    check(model, prepare(scene, model.config.graph_settings, cache=False))
    assert len(calls) == 5


def test_the_shipped_models_make_a_skin_and_so_do_the_defaults():
    assert all(load_model(name).config.skin for name in shipped("model"))
    assert ModelConfig(class_names=("a", "b")).graph_settings == GraphSettings()
    assert GraphSettings().skin and GraphSettings().drop_floor


def test_an_override_or_a_prepared_geometry_wins_over_the_models_setting(exact_model):
    arrays, _ = scenes.cut_body()
    bare = predict(exact_model, arrays, skin=False)
    assert not bare.geometry.surface.skinned and "turn the skin on" in bare.warnings[0]
    assert predict(exact_model, bare.geometry).geometry is bare.geometry
    assert predict(exact_model, bare.geometry, skin=True).geometry.surface.skinned
