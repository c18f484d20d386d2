"""What the docs claim of the shipped models."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial import KDTree

from get_core import check, geometry_for, load_mesh, load_model, predict
from get_core._support.shipped import ASSETS
from get_core._support.symmetries import random_motion, random_rotation
from get_core.analysis.symmetry import moved
from get_core.geometry.combing import outward_angles
from get_core.mesh.remesh import renumber, subdivide
from get_core.training import evaluate, open_dataset
from tests.mesh import damage

pytestmark = pytest.mark.slow

COARSE = ASSETS / "meshes/bodies/test/test-00.ply"
SEGMENTERS = ["human", "human-exact"]


def arrays(source):
    mesh = load_mesh(source)
    return mesh.vertices, mesh.corners.reshape(-1, 3)


@pytest.mark.parametrize("name", SEGMENTERS)
def test_segments_a_body_finer_than_any_it_was_trained_on(name):
    truth = np.loadtxt(ASSETS / "meshes/body.labels.txt")
    assert np.mean(predict(load_model(name), "body").vertex_labels == truth) > 0.85


@pytest.mark.parametrize(("name", "least"), [("human", 0.909), ("human-exact", 0.918)])
def test_labels_the_benchmarks_faces_with_few_parameters(benchmark_data, name, least):
    model = load_model(name)
    report = evaluate(model, open_dataset(benchmark_data / "human_seg.tar.gz"))
    assert report.accuracy >= least and len(report.meshes) == 18
    assert sum(p.numel() for p in model.parameters()) <= (160_000 if name == "human" else 420_000)


@pytest.mark.parametrize("name", SEGMENTERS)
def test_labels_characters_that_are_made_of_pieces(benchmark_data, name):
    report = evaluate(load_model(name), open_dataset(benchmark_data / "characters.tar.gz"), "val")
    assert report.area_accuracy >= 0.88 and min(x.area_accuracy for x in report.meshes) >= 0.7


@pytest.mark.parametrize("name", ["shrec11", "shrec11-exact"])
def test_names_the_benchmarks_shapes_with_few_parameters(benchmark_data, name):
    model = load_model(name)
    report = evaluate(model, open_dataset(benchmark_data / "shrec_16.tar.gz"))
    assert report.confusion.trace() >= 119 and len(report.meshes) == 120
    assert sum(p.numel() for p in model.parameters()) <= 12_000


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("human-exact", set()),
        ("shrec11-exact", set()),
        ("human", {"any_gauge", "renumbering"}),
        ("human-gat", {"cyclic_gauge", "any_gauge", "renumbering"}),
        ("human-naive", {"cyclic_gauge", "any_gauge"}),
        ("human-xyz", {"rotation", "any_gauge", "renumbering"}),
    ],
)
def test_each_model_has_its_symmetries_and_no_others(name, broken):
    for symmetry, change in check(load_model(name), COARSE).items():
        assert change.error > 1e-3 if symmetry in broken else change.error < 1e-5, symmetry


def test_the_naive_control_is_right_in_its_own_frames_and_falls_apart_in_others():
    model = load_model("human-naive")
    base, truth = predict(model, "body"), np.loadtxt(ASSETS / "meshes/body.labels.txt")
    assert np.mean(base.vertex_labels == truth) > 0.88
    motion = random_motion("any_gauge", 1024, 9, np.random.default_rng(0))
    assert np.mean(moved(model, base, motion).vertex_labels != base.vertex_labels) > 0.2


def test_the_naive_controls_frames_point_to_the_tips_however_they_were_turned():
    geometry = geometry_for(load_model("human-naive"), "body")
    graph, height = geometry.graph, geometry.graph.positions[:, 1]
    shins = (height < 0.8 * height.min()) & (height > 0.85 * height.min())
    assert shins.any() and (graph.frames[shins, 0, 1] < -0.8).all()
    turned = graph.regauge(6 * torch.rand(1024))
    assert torch.allclose(turned.regauge(outward_angles(turned)).frames, graph.frames)


@pytest.mark.parametrize(("subdivisions", "share"), [(0, 0.995), (2, 0.98)])
def test_a_moved_renumbered_and_rounded_file_keeps_its_labels(exact_model, subdivisions, share):
    body, rng = arrays("body"), np.random.default_rng(0)
    for _ in range(subdivisions):
        body = subdivide(*body)
    before = predict(exact_model, body)
    assert before.geometry.surface.coarsened == bool(subdivisions)
    other, place = renumber(before.geometry.mesh, rng)
    moved = (37 * other.vertices @ random_rotation(rng).T + [100, -20, 3]).round(5)
    after = predict(exact_model, replace(other, vertices=moved))
    assert np.mean(after.vertex_labels[place] == before.vertex_labels) >= share


@pytest.mark.parametrize("defect", damage.ALL, ids=lambda defect: defect.__name__)
def test_a_damaged_body_keeps_its_labels(exact_model, defect):
    vertices, faces = arrays(COARSE)
    clean = predict(exact_model, (vertices, faces))
    damaged = predict(exact_model, defect(vertices, faces, np.random.default_rng(0)))
    places = (x.geometry.surface.to_file @ x.geometry.surface.vertices for x in (damaged, clean))
    match = KDTree(next(places)).query(next(places))[1]
    assert np.mean(damaged.vertex_labels[match] == clean.vertex_labels) >= 0.95


@pytest.mark.parametrize(("other", "size"), [("body-walking", 0.9), ("sphere", 0.15)])
def test_another_object_in_the_file_leaves_a_bodys_labels(exact_model, other, size):
    (vertices, faces), (more, their_faces) = arrays("body"), arrays(other)
    scene = np.r_[vertices, size * more + [3, 0, 1]], np.r_[faces, their_faces + len(vertices)]
    alone, together = (predict(exact_model, x).vertex_labels for x in ("body", scene))
    assert np.mean(together[: len(alone)] == alone) >= 0.95
