"""The Label workspace's brush, corrections and files, with no window and no network."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from skimage.color import deltaE_ciede2000, rgb2lab

from get_core._support.errors import InputError
from get_core.data.accepted import Faces
from get_core.mesh import as_mesh, load_mesh, make_surface
from get_core.parts import Hierarchy, Patches
from get_core.training import open_dataset
from tests.parts.beads import bead_descriptors, bead_of, beads
from viewer.jobs.store import Store
from viewer.theme import Theme, rgb
from viewer.workspaces.label.brush import dab
from viewer.workspaces.label.classes import COLOURS
from viewer.workspaces.label.draft import Draft
from viewer.workspaces.label.drawing import pale
from viewer.workspaces.label.jobs.folder import survey
from viewer.workspaces.label.jobs.mesh import paint_surface_of
from viewer.workspaces.label.propagation import Propagation


def surface_for(source, most=10**6, **options):
    mesh = as_mesh(source)
    surface = make_surface(mesh, **options)
    heights = (surface.vertices / surface.scale + surface.centre)[:, 2]
    patches = Patches(mesh, surface, bead_descriptors(heights))
    geometry = SimpleNamespace(mesh=mesh, surface=surface)
    found = SimpleNamespace(geometry=geometry, patches=patches, hierarchy=Hierarchy(patches))
    return paint_surface_of(found, most)


@pytest.fixture(scope="module")
def surface():
    return surface_for(beads())


@pytest.mark.parametrize("side", [1, -1])
def test_the_brush_stays_on_the_near_side_of_a_thin_disc_however_it_is_wound(side):
    ball = trimesh.creation.icosphere(3)
    faces = np.array(ball.faces)
    turned = np.random.default_rng(0).random(len(faces)) < 0.5
    faces[turned] = faces[turned, ::-1]
    disc = surface_for((ball.vertices * [1, 1, 0.02], faces))
    eye, near = np.array([0.3, 0.01, 50.0 * side]), side * disc.centres[:, 2] > 1e-6
    found = dab(disc, eye, np.array([0, 0, -side]), 0.2 / 50)
    in_ball = np.linalg.norm(disc.centres[:, :2] - eye[:2], axis=1) < 0.19
    assert (in_ball & ~near).sum() > 50 and not (side * disc.centres[found, 2] < -1e-6).any()
    assert np.isin(np.flatnonzero(in_ball & near), found).all()
    assert not len(dab(disc, eye * [9, 1, 1], np.array([0, 0, -side]), 0.2 / 50))


def test_a_click_takes_a_wrong_part_and_a_stroke_on_a_border_only_moves_it(surface):
    vertices, faces = beads()
    truth, height = bead_of(vertices, faces), vertices[faces, 2].mean(1)
    painted = np.full(surface.count, -1)
    painted[np.abs(height - 0.4).argmin()] = 0
    labels = Propagation(surface, truth.clip(1)).labels(painted)
    assert (labels == truth).mean() > 0.97 and (labels[height > 1.2] == truth[height > 1.2]).all()

    painted = np.where((height > 2) & (height < 2.05), 1, -1)
    labels = Propagation(surface, truth).labels(painted)
    away = (height < 2) | (height > 2.3)
    assert (labels[painted == 1] == 1).all() and np.array_equal(labels[away], truth[away])


def test_strokes_that_cannot_be_read_are_never_lost(surface, tmp_path):
    path = tmp_path / "a.obj.npz"
    draft = Draft(surface, path)
    draft.paint(np.zeros(surface.count, np.int32))
    good = path.read_bytes()
    assert Draft(surface, path).strokes.edited
    assert "has changed" in Draft(replace(surface, digest="other"), path).notice
    path.write_bytes(good[:200])
    assert "is damaged" in Draft(surface, path).notice
    assert [x.read_bytes() for x in sorted(tmp_path.iterdir())] == [good, good[:200]]
    np.savez(path, version=3)
    with pytest.raises(InputError, match="needs a newer get-viewer"):
        Draft(surface, path)
    assert path.exists()


def test_training_reads_the_names_whichever_classes_are_in_use(tmp_path):
    """A tetrahedron has as many vertices as faces, so its labels must say what they are on."""
    faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
    trimesh.Trimesh(np.eye(4, 3, -1), faces).export(tmp_path / "a.ply")
    (tmp_path / "classes.txt").write_text(theirs := "w\r\nx\r\ny\r\n")
    collection = survey(Store(), str(tmp_path))
    collection.add(" z\n2 ")
    signature = Faces.of(load_mesh(tmp_path / "a.ply"))
    for labels, names in (([1, 3, 3, 1], ("x", "z 2")), ([0, 2, 2, 2], ("w", "y"))):
        collection.write_labels(collection.meshes[0], signature, np.array(labels), heading=True)
        assert open_dataset(tmp_path).class_names == names
        again = survey(Store(), str(tmp_path))
        assert again.classes == collection.classes and again.meshes[0].done
    assert (tmp_path / ".get-labels/classes-old-1.txt").read_bytes() == theirs.encode()
    with pytest.raises(InputError, match="already"):
        collection.add("X")
    with pytest.raises(InputError, match=r"is used on a\.ply"):
        collection.remove(collection.classes.get(2))
    (tmp_path / ".get-labels/classes.json").write_text('{"version": 1, "members": 3}')
    with pytest.raises(InputError, match=r"classes\.json: is damaged"):
        survey(Store(), str(tmp_path))


def test_line_n_names_label_n_after_a_class_is_removed(tmp_path):
    trimesh.creation.box().export(tmp_path / "a.ply")
    collection = survey(Store(), str(tmp_path))
    _, middle, *_ = map(collection.add, "wxyz")
    collection.remove(middle)
    signature = Faces.of(load_mesh(tmp_path / "a.ply"))
    for labels, names in (([0, 2], ("w", "y")), ([2, 3], ("y", "z"))):
        collection.write_labels(
            collection.meshes[0], signature, np.repeat(labels, 6), heading=False
        )
        assert (tmp_path / "classes.txt").read_text() == "w\n(unused)\ny\nz\n"
        assert open_dataset(tmp_path).class_names == names
    (tmp_path / "classes.txt").write_text("w\n(unused)\nwhy\nz\n")
    assert [x.name for x in survey(Store(), str(tmp_path)).classes.members] == ["w", "why", "z"]


def test_a_folder_that_counts_from_one_goes_on_doing_so(tmp_path):
    trimesh.creation.box().export(tmp_path / "a.ply")
    np.savetxt(tmp_path / "a.txt", np.repeat([1, 2], 6), fmt="%d")
    (tmp_path / "classes.txt").write_text("x\ny\n")
    for _ in range(2):
        survey(Store(), str(tmp_path)).save_classes()
        assert (tmp_path / "classes.txt").read_text() == "x\ny\n"


def test_only_the_step_that_was_accepted_counts_as_accepted(surface, tmp_path):
    draft = Draft(surface, tmp_path / "a.npz")
    for label in (0, 1):
        draft.paint(np.full(surface.count, label, np.int32))
        draft.accept(draft.labels)
    draft.paint(np.full(surface.count, 2, np.int32))
    for step, edited in ((draft.undo, False), (draft.undo, True), (draft.redo, False)):
        step()
        assert draft.strokes.edited == Draft(surface, draft.path).strokes.edited == edited


def test_the_first_classes_differ_even_when_pale():
    colours = rgb2lab(pale(np.array([rgb(code) for code in COLOURS[:6]]), Theme()))
    first, second = np.triu_indices(len(colours), 1)
    assert deltaE_ciede2000(colours[first], colours[second]).min() > 15
