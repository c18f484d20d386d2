"""Tension shortens borders, and changes nothing else."""

import numpy as np
import pytest
import trimesh

from get_core import InputError, prepare
from get_core.mesh import Mesh
from get_core.nn import ModelConfig
from get_core.tasks import prediction_of
from tests.mesh import damage
from tests.shapes import blob


def halves(mesh, tension):
    """Two classes that meet at a plane, with noise that is a function of the position."""
    geometry = prepare(mesh, cache=False)
    points = geometry.graph.positions.numpy()
    side = 20 * points @ [0.3, 0.5, 0.8] + 0.5 * np.sin(90 * points).sum(1)
    config = ModelConfig(class_names=("a", "b"), tension=tension)
    return prediction_of(geometry, config, np.c_[side, -side])


def border_length(mesh, labels):
    mesh = trimesh.Trimesh(*mesh, process=False)
    first, second = labels[mesh.face_adjacency].T
    a, b = mesh.vertices[mesh.face_adjacency_edges[first != second].T]
    return np.linalg.norm(a - b, axis=1).sum()


def test_borders_get_shorter_and_only_unsure_faces_change():
    mesh = blob(3)
    loose, tight = halves(mesh, 0), halves(mesh, 9)
    assert border_length(mesh, tight.face_labels) < 0.9 * border_length(mesh, loose.face_labels)
    changed = loose.face_labels != tight.face_labels
    assert 0 < changed.mean() < 0.05
    assert loose.face_probabilities[changed].max() < 0.99
    assert np.array_equal(loose.vertex_labels, tight.vertex_labels)


def test_no_face_gets_surer_and_its_label_is_its_likeliest_class():
    loose, tight = halves(blob(3), 0), halves(blob(3), 9)
    assert np.array_equal(np.sort(loose.face_logits), np.sort(tight.face_logits))
    assert np.array_equal(tight.face_probabilities.argmax(1), tight.face_labels)
    assert np.array_equal(loose.face_logits, loose.geometry.to_faces(loose.sample_logits))


@pytest.mark.parametrize(
    "defect",
    [x for x in damage.EXACTLY_MENDED if x is not damage.needles],
    ids=lambda x: x.__name__,
)
def test_a_damaged_file_gets_the_clean_ones_borders(defect):
    clean = blob(3)
    vertices, faces = defect(*clean, np.random.default_rng(0))
    labels = halves((vertices, faces), 9).face_labels
    # Each defect keeps the clean faces together, at the start or at the end.
    expected = halves(clean, 9).face_labels
    assert any(np.array_equal(x, expected) for x in (labels[:1280], labels[-1280:]))


def test_a_stray_polygon_joins_the_part_round_it():
    side = 9
    vertices = np.c_[np.indices((side, side)).reshape(2, -1).T, np.zeros(side**2)].astype(float)
    first = np.arange(side**2).reshape(side, side)[:-1, :-1].ravel()
    quads = first[:, None] + [0, side, side + 1, 1]
    geometry = prepare(Mesh(vertices, quads.ravel(), 4 * np.arange(len(quads) + 1)), cache=False)
    logits = np.c_[np.full(side**2, 0.3), np.isin(geometry.sample_vertices, quads[27]) * 0.4]
    loose, tight = (
        prediction_of(geometry, ModelConfig(class_names=("a", "b"), tension=x), logits)
        for x in (0, 9)
    )
    assert np.flatnonzero(loose.face_labels).tolist() == [27]
    assert not tight.face_labels.any()


def test_tension_is_refused_where_it_means_nothing():
    with pytest.raises(InputError, match="tension is for segmentation"):
        ModelConfig(class_names=("a",), task="classification", tension=9)
    with pytest.raises(InputError, match="tension must be a number from 0 to 100"):
        ModelConfig(class_names=("a",), tension=-1)
