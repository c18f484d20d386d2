"""Mending the labels of a data set that exists already."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh

from get_core._support.palette import class_colours
from get_core.mesh import as_mesh
from get_core.mesh import surface as surfaces
from get_core.mesh.labels import Labels
from tests.parts.beads import bead_of, beads, table
from tests.viewer.test_label_work import surface_for
from viewer.jobs.store import Store
from viewer.workspaces.label.draft import Draft
from viewer.workspaces.label.jobs.folder import survey
from viewer.workspaces.label.jobs.mesh import _on_faces
from viewer.workspaces.label.propagation import Propagation


@pytest.mark.parametrize("opened", ["", "train", "train/a.ply"])
def test_a_split_keeps_its_data_sets_names_and_the_usual_colours(tmp_path, opened):
    for name in ("train/a", "val/b"):
        (tmp_path / name).parent.mkdir()
        trimesh.creation.icosahedron().export(tmp_path / f"{name}.ply")
        np.savetxt(tmp_path / f"{name}.txt", np.arange(12) % 4 + 1, fmt="%d")
    (tmp_path / "classes.txt").write_text("w\nx\ny\nz\n")
    found = survey(Store(), str(tmp_path / opened))
    assert found.root == tmp_path and len(found.meshes) == 2
    classes = found.classes.members
    assert [(x.label, x.name) for x in classes] == list(enumerate("wxyz", 1))
    assert [x.code for x in classes] == [bytes(row).hex() for row in class_colours(4)]


def test_a_click_takes_a_wrong_part_that_has_others_on_both_sides():
    surface, (vertices, faces) = surface_for(beads()), beads()
    truth, height = bead_of(vertices, faces), vertices[faces, 2].mean(1)
    painted = np.full(surface.count, -1)
    painted[np.abs(height - height[truth == 1].mean()).argmin()] = 1
    labels = Propagation(surface, np.where(truth == 1, 7, truth)).labels(painted)
    assert (labels == truth).mean() > 0.97


@pytest.fixture(scope="module")
def limb():
    """A short last bead, which a few strokes' reach would span, and each face's height."""
    vertices, faces = beads()
    vertices[:, 2] = np.where(vertices[:, 2] > 2, 2 + 0.7 * (vertices[:, 2] - 2), vertices[:, 2])
    return surface_for((vertices, faces)), vertices[faces].mean(1)


@pytest.mark.parametrize(("low", "high"), [(2.0, 2.15), (2.06, 2.15)], ids=["touching", "apart"])
def test_a_stroke_along_a_border_moves_it_no_further_than_the_stroke(limb, low, high):
    surface, (x, _, z) = limb[0], limb[1].T
    start, stroke = z.astype(int), (z > low) & (z < high) & (x > 0)
    labels = Propagation(surface, start).labels(np.where(stroke, 1, -1))
    assert (labels[(z > 2) & (z < high) & (x > 0.15)] == 1).all()
    away = (z < 2) | (z > high) | (x < -0.2)
    assert np.array_equal(labels[away], start[away])


def test_only_a_click_in_the_middle_takes_the_part(limb):
    surface, (x, y, z) = limb[0], limb[1].T
    start = z.astype(int)
    for height, taken in ((2.35, True), (2.08, False)):
        painted = np.full(surface.count, -1)
        painted[np.where(x > 0, np.hypot(y, z - height), 9).argmin()] = 1
        labels = Propagation(surface, start).labels(painted)
        assert ((labels[z > 2.5] == 1) == taken).all()
        assert np.array_equal(labels[z < 2], start[z < 2])


def draft_from(surface, faces, path):
    start = faces if surface.on == "faces" else surface.walker.mapping.from_file(faces, "faces")
    draft, exact = Draft(surface, path), None if surface.on == "faces" else faces.astype(np.int32)
    draft.change(replace(draft.strokes, start=start.astype(np.int32), face_start=exact))
    return draft


def test_a_scan_keeps_its_spots_and_borders_where_it_was_not_corrected(tmp_path, monkeypatch):
    monkeypatch.setattr(surfaces, "COARSEN_ABOVE", 2000)
    monkeypatch.setattr(surfaces, "COARSE_VERTICES", 400)
    vertices, faces = beads()
    scan, z = surface_for((vertices, faces), most=10), vertices[faces, 2].mean(1)
    given = np.where(np.arange(len(z)) % 97 == 0, 5, np.digitize(z, [0.93, 2.0]))
    draft = draft_from(scan, given, tmp_path / "a.npz")
    assert scan.count < len(faces) / 4 and 5 in draft.strokes.used
    assert (scan.walker.mapping.to_file(draft.labels, "faces") != given).sum() > 40
    assert np.array_equal(draft.face_labels(), given)

    painted = draft.strokes.painted.copy()
    painted[scan.centres[:, 2].argmax()] = 1
    draft.paint(painted)
    for written in (draft.face_labels(), Draft(scan, draft.path).face_labels()):
        assert np.array_equal(written[z < 2], given[z < 2]) and 2 not in written
        assert (written[(given == 5) & (z < 2.9)] == 5).all()


@pytest.mark.parametrize("most", [10**6, 10], ids=["own faces", "too many to draw"])
@pytest.mark.parametrize("unseen", ["floor", "cavity"])
def test_what_cannot_be_seen_keeps_its_labels(tmp_path, unseen, most):
    if unseen == "floor":
        seen = trimesh.Trimesh(*beads(rings=8, around=16))
        other = trimesh.Trimesh(
            [[-9, -9, 0], [9, -9, 0], [9, 9, 0], [-9, 9, 0]], [[0, 1, 2], [0, 2, 3]]
        )
    else:
        seen = trimesh.Trimesh(*table(), process=False) + trimesh.creation.box((1, 1, 1))
        other = trimesh.creation.box((0.1, 0.1, 0.1)).apply_translation((0, 0, 0.3))
    whole = seen + other
    surface = surface_for((whole.vertices, whole.faces), most, skin=True, drop_floor=True)
    given = np.r_[np.zeros(len(seen.faces), int), np.arange(len(other.faces)) % 2 * 3]
    draft = draft_from(surface, given, tmp_path / "a.npz")
    assert np.array_equal(draft.face_labels(), given)
    painted = draft.strokes.painted.copy()
    painted[surface.element if most == 10 else slice(len(seen.faces))] = 1
    draft.paint(painted)
    written = draft.face_labels()
    assert np.array_equal(written[len(seen.faces) :], given[len(seen.faces) :])
    assert (written[: len(seen.faces)] == 1).mean() > 0.8


def test_a_spot_of_one_vertex_is_not_outvoted():
    mesh = as_mesh(beads(rings=6, around=12))
    values = np.zeros(mesh.vertex_count, int)
    values[[40, 90]] = 4
    expected = 4 * (values[mesh.corners.reshape(-1, 3)] == 4).any(1)
    assert np.array_equal(_on_faces(Labels(values, "vertices"), mesh), expected)
