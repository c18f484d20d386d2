"""Each kind of error is planted on a globe, and must be told from the others."""

import numpy as np
import pytest
import trimesh

from get_core import GraphSettings, InputError, ModelConfig, prepare
from get_core.debug import error_kinds
from get_core.mesh import face_average
from get_core.mesh.labels import Labels, mesh_edges
from get_core.tasks import prediction_of
from get_core.tasks.segmentation.kinds import BORDER, ISLAND, PART, REMEDIES, RIGHT
from tests.shapes import sphere

CONFIG = ModelConfig(class_names=("north", "south", "cap"), samples=256)
SETTINGS = GraphSettings(samples=256)


@pytest.fixture(scope="module")
def globe():
    return prepare(sphere(4), SETTINGS, cache=False)


def zones(height):
    """By Archimedes, a zone's share of the area is half its height."""
    return np.select([height > 0.8, height > 0.001], [2, 0], 1)


def planted(height):
    """The cap is taken for the south, the equator has moved, and the south pole has a spot."""
    return np.select([height > 0.8, height > -0.1, height < -0.99], [1, 0, 2], 1)


def predicting(geometry, classes):
    logits = np.eye(3)[classes]
    return prediction_of(geometry, CONFIG, logits[geometry.sample_vertices], decoded=logits)


def shares(found):
    return list(found.shares.values())


@pytest.mark.parametrize("on", ["vertices", "faces", "edges"])
def test_each_kind_is_found_with_its_area(globe, on):
    mesh, height = globe.mesh, globe.mesh.vertices[:, 2]
    at = {
        "vertices": height,
        "faces": face_average(mesh) @ height,
        "edges": height[mesh_edges(mesh)].mean(1),
    }
    found = error_kinds(predicting(globe, planted(height)), Labels(zones(at[on]), on))
    assert shares(found) == pytest.approx([0.05, 0.005, 0.1], rel=0.3)
    border, island, part = (height[found.largest[name]] for name in REMEDIES)
    assert abs(border) < 0.15 and island < -0.99 and part > 0.9


def test_a_right_prediction_has_none(globe):
    truth = zones(globe.mesh.vertices[:, 2])
    found = error_kinds(predicting(globe, truth), truth)
    assert shares(found) == [0, 0, 0] and not found.largest and (found.kinds == RIGHT).all()


@pytest.mark.parametrize(
    ("true_cap", "found_cap", "kind"),
    [(0.8, 0.86, BORDER), (0.8, 0.3, PART), (0.99, 2, PART), (0.9995, 2, ISLAND)],
    ids=["a little smaller", "far too large", "a small part is missed", "a speck in the labels"],
)
def test_a_cap_of_the_wrong_size(globe, true_cap, found_cap, kind):
    height = globe.mesh.vertices[:, 2]
    truth, chosen = (2 * (height > x) for x in (true_cap, found_cap))
    assert set(error_kinds(predicting(globe, chosen), truth).kinds[truth != chosen]) == {kind}


@pytest.mark.parametrize("gap", ["one side", "most vertices", "beyond the border"])
def test_unlabelled_vertices_change_no_kind(globe, gap):
    (across, _, height), rng = globe.mesh.vertices.T, np.random.default_rng(0)
    unknown = {
        "one side": across > 0.02,
        "most vertices": rng.random(len(height)) < 0.7,
        "beyond the border": (height > 0.001) & (height <= 0.8),
    }[gap]
    prediction, truth = predicting(globe, planted(height)), zones(height)
    whole, found = (error_kinds(prediction, x) for x in (truth, np.where(unknown, -1, truth)))
    assert np.array_equal(found.kinds, np.where(unknown, -1, whole.kinds))
    assert sum(shares(found)) == pytest.approx((whole.kinds[~unknown] > 0).mean(), rel=0.15)


@pytest.mark.parametrize("on", ["vertices", "faces"])
@pytest.mark.parametrize(("offset", "kind"), [(2.4, BORDER), (3.2, ISLAND)])
def test_a_border_shifts_from_piece_to_piece_only_if_they_touch(offset, kind, on):
    (vertices, faces), count = sphere(3), 642
    pair = np.r_[1.5 * vertices, vertices + np.array([0, 0, offset])], np.r_[faces, faces + count]
    geometry = prepare(pair, GraphSettings(samples=256, skin=kind == BORDER))
    assert geometry.surface.skinned == (kind == BORDER)
    truth = np.repeat([0, 1], count)
    chosen = np.where(np.tile(vertices[:, 2], 2) < -0.985, 0, truth)
    labels = truth if on == "vertices" else truth[pair[1][:, 0]]
    assert set(error_kinds(predicting(geometry, chosen), labels).kinds) == {RIGHT, kind}


def test_loose_triangles_count_as_the_surface_that_they_make():
    ball = trimesh.creation.icosphere(3)
    soup = ball.triangles.reshape(-1, 3), np.arange(3 * len(ball.faces)).reshape(-1, 3)
    found = []
    for mesh in ((ball.vertices, ball.faces), soup):
        geometry, height = prepare(mesh, SETTINGS, cache=False), mesh[0][:, 2]
        found.append(shares(error_kinds(predicting(geometry, planted(height)), zones(height))))
    assert found[1] == pytest.approx(found[0]) and all(found[0])


def test_other_tasks_are_refused(globe):
    prediction = prediction_of(globe, ModelConfig(task="parts"), np.zeros((256, 16)))
    with pytest.raises(InputError, match="only a segmenter"):
        error_kinds(prediction, zones(globe.mesh.vertices[:, 2]))
