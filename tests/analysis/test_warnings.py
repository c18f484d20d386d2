import numpy as np
import pytest

from get_core import check, load_model, predict
from get_core._support.shipped import ASSETS
from get_core._support.symmetries import Change
from get_core.analysis.verdict import verdict
from get_core.nn.models.familiar import fit_familiar
from tests.mesh import scenes
from tests.shapes import blob, square, untrained

pytestmark = pytest.mark.slow

BODIES = sorted(ASSETS.glob("meshes/bodies/test/*.ply"))


@pytest.mark.parametrize("name", ["human", "human-exact"])
def test_a_body_model_doubts_other_shapes_and_not_bodies(name):
    model = load_model(name)
    for mesh in ("body", *BODIES[:3]):
        assert predict(model, mesh).warnings == ()
    for mesh in ("sphere", "torus", blob(3)):
        (warning,) = predict(model, mesh).warnings
        assert "unlike those that the model learned from" in warning


def test_the_limit_is_set_on_meshes_that_the_fit_did_not_see():
    rng = np.random.default_rng(0)
    few = rng.normal(size=(12, 90))
    familiar = fit_familiar(few.repeat(3, axis=0), np.arange(12).repeat(3))
    assert (familiar.distance(rng.normal(size=(100, 90))) < familiar.limit).all()
    assert (familiar.distance(rng.normal(3, size=(100, 90))) > familiar.limit).all()
    assert fit_familiar(few, np.zeros(12, int)) is None


def test_a_few_like_meshes_get_a_wider_limit_than_many():
    alike = np.random.default_rng(0).normal(0, 1e-3, size=(200, 90))
    few, many = (fit_familiar(alike[:count], np.arange(count)) for count in (20, 200))
    assert (few.limit, many.limit) == (2.2, 1.0)


def test_a_box_is_too_coarse():
    (warning,) = predict(untrained(), scenes.box([1, 2, 3], 0)).warnings
    assert "too coarse" in warning and "its 8 sampled points" in warning


def test_a_scatter_of_pieces_is_too_fragmented():
    boxes = [scenes.box([1, 1, 1], [3 * x, 3 * y, 0]) for x in range(10) for y in range(10)]
    (warning,) = predict(untrained(skin=True), scenes.together(*boxes)).warnings
    assert "too fragmented" in warning


def test_two_whole_objects_are_not_fragments():
    scene = scenes.together(scenes.ball(1, [0, 0, 0]), scenes.ball(1, [5, 0, 0]))
    assert predict(untrained(), scene).warnings == ()


def words(model, mesh):
    geometry = predict(model, mesh).geometry
    return " ".join(verdict(model, geometry.surface, check(model, geometry)))


def test_the_verdict_names_a_symmetric_shape():
    x, y = np.mgrid[:20, :20].reshape(2, -1)
    plane = np.c_[y, x, 0 * x].astype(float), square(20)[1]
    assert "symmetry makes its samples ambiguous" in words(untrained(exact=True), plane)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"exact": True}, "The output holds still"),
        ({}, "exact only for turns by multiples of 360°/9"),
        ({"exact": True, "inputs": "xyz"}, "reads raw coordinates"),
    ],
)
def test_the_verdict_explains_what_a_design_allows(options, expected):
    found = words(untrained(**options), blob(2))
    assert expected in found and "ambiguous" not in found and "diagnose" not in found


def test_the_verdict_blames_the_model_for_the_rest():
    model = untrained(exact=True)
    surface = predict(model, blob(1)).geometry.surface
    found = " ".join(verdict(model, surface, {"cyclic_gauge": Change(0.2, 0.1)}))
    assert "10.0% of the labels" in found and "get-core diagnose" in found
