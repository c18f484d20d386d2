"""Label's files stay true: with two windows, with a mesh saved again, and beside our outputs."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh

from get_core._support.errors import InputError
from get_core._support.outputs import role_of, write_output
from get_core.data.accepted import Faces, check_faces
from get_core.mesh import load_mesh
from get_core.mesh.labels import read_labels
from tests.parts.beads import bead_of, beads
from viewer.jobs.store import Store
from viewer.workspaces.label.jobs.folder import survey, teach
from viewer.workspaces.label.results import Taught
from viewer.workspaces.label.storage import read_record
from viewer.workspaces.label.strokes import Strokes, write_strokes

VERTICES, FACES = beads(rings=5, around=10)
TRUTH = bead_of(VERTICES, FACES)
ORDER = np.random.default_rng(0).permutation(len(FACES))


def save(path, vertices=VERTICES, faces=FACES):
    trimesh.Trimesh(vertices, faces, process=False).export(path)


def window(folder):
    return survey(Store(), str(folder))


def accept(collection, labels=TRUTH, at=0):
    entry = collection.meshes[at]
    collection.write_labels(entry, Faces.of(load_mesh(entry.path)), labels, heading=False)
    return entry


def numbers(collection):
    return {x.name: x.label for x in collection.classes.members}


def test_two_windows_agree_on_every_class(tmp_path):
    save(tmp_path / "a.obj")
    save(tmp_path / "b.obj")
    one, two = window(tmp_path), window(tmp_path)
    for collection, name in ((one, "head"), (two, "leg"), (one, "tail"), (two, "ear")):
        collection.add(name)
    with pytest.raises(InputError, match="already"):
        one.add("Ear")
    assert numbers(one) == numbers(two) == {"head": 0, "leg": 1, "tail": 2, "ear": 3}

    accept(two, TRUTH % 2, at=1)
    with two.editing():
        painted = np.full(3, 2, np.int32)
        write_strokes(two.strokes_path(two.meshes[0]), Strokes(painted, painted), "")
    for label, user in ((1, "b"), (2, "a")):
        with pytest.raises(InputError, match=rf"is used on {user}\.obj"):
            one.remove(one.classes.get(label))
    assert one.meshes[1].done

    one.remove(one.classes.get(3))
    one.add("wing")
    with pytest.raises(InputError, match="ear has been changed in another window"):
        two.rename(two.classes.get(3), "nose")
    assert two.reused_numbers() == {3} and numbers(two) == numbers(one) == numbers(window(tmp_path))
    assert (tmp_path / "classes.txt").read_text() == "head\nleg\ntail\nwing\n"


def test_each_replaced_label_file_is_kept(tmp_path):
    save(tmp_path / "a.obj")
    (tmp_path / "a.labels.txt").write_bytes(theirs := b"7\r\n" * len(FACES))
    collection = window(tmp_path)
    first = accept(collection).target.read_bytes()
    accept(collection)
    accept(collection, 2 - TRUTH)
    copies = sorted(tmp_path.glob(".get-labels/a.labels-old-*.txt"))
    assert [x.read_bytes() for x in copies] == [theirs, first]


@pytest.mark.parametrize("by_name", [False, True])
def test_labels_follow_reordered_faces(tmp_path, by_name):
    save(mesh := tmp_path / "a.obj")
    if by_name:
        (tmp_path / "a_labels.txt").write_text("x\n1 2\ny\n3 4\nz\n5 6\n")
    target = accept(window(tmp_path)).target
    before = target.read_bytes()
    # As another program would: with its own order of vertices and corners, and fewer digits.
    save(mesh, VERTICES[::-1].round(5), len(VERTICES) - 1 - np.roll(FACES[ORDER], 1, axis=1))
    with pytest.raises(InputError, match="faces have changed"):
        check_faces(tmp_path, mesh, target, load_mesh(mesh))
    for notice in ("carried over", ""):
        found = window(tmp_path)
        assert found.meshes[0].done and notice in found.notice
        assert np.array_equal(read_labels(target, load_mesh(mesh)).values, TRUTH[ORDER])
    check_faces(tmp_path, mesh, target, load_mesh(mesh))
    assert (tmp_path / ".get-labels/a.labels-old-1.txt").read_bytes() == before


def test_a_mesh_that_is_turned_or_bent_keeps_its_labels(tmp_path):
    ball = trimesh.creation.icosphere(1)
    save(mesh := tmp_path / "a.stl", ball.vertices, ball.faces)
    before = accept(window(tmp_path), np.arange(80) // 20).target.read_bytes()
    for vertices in (ball.vertices * [-9, -9, 9] + 4, ball.vertices + 0.2 * ball.vertices**2):
        save(mesh, vertices, ball.faces)
        entry = window(tmp_path).meshes[0]
        assert entry.done and entry.target.read_bytes() == before


@pytest.mark.parametrize("faces", [FACES[ORDER], FACES[:-2]], ids=["reordered", "fewer"])
def test_labels_that_fit_no_longer_are_not_used(tmp_path, faces):
    save(mesh := tmp_path / "a.obj")
    before = accept(window(tmp_path)).target.read_bytes()
    save(mesh, VERTICES + 0.1 * VERTICES**2, faces)
    found = window(tmp_path)
    assert not found.meshes[0].labelled and found.next_to_do() is found.meshes[0]
    assert "is not used" in found.notice and found.meshes[0].target.read_bytes() == before
    with pytest.raises(InputError, match="has changed"):
        teach(Store(), str(tmp_path), (mesh,), (), "cpu")
    save(mesh)
    assert window(tmp_path).meshes[0].done


def test_a_mesh_that_an_earlier_release_accepted_is_checked_too(tmp_path):
    released = Path(__file__).parents[1] / "released/245680c/label-folder"
    root = shutil.copytree(released, tmp_path / "beads", ignore=shutil.ignore_patterns("runs"))
    os.utime(root / "a.labels.txt", (1, 1))
    assert window(root).meshes[0].done
    old = trimesh.load(root / "a.ply", process=False)
    save(root / "a.ply", old.vertices, old.faces[::-1])
    assert not window(root).meshes[0].labelled
    (root / ".get-labels/a.ply.npz").unlink()
    assert not window(root).meshes[0].labelled


def test_a_prediction_is_no_truth_until_it_is_accepted(tmp_path):
    save(tmp_path / "a.obj")
    with write_output(target := tmp_path / "a.labels.txt", "prediction") as file:
        np.savetxt(file, TRUTH, "%d")
    predicted, collection = target.read_bytes(), window(tmp_path)
    assert not collection.meshes[0].labelled and not collection.classes.members
    accept(collection)
    assert target.read_bytes() == predicted and role_of(target) is None
    assert window(tmp_path).meshes[0].done


@pytest.mark.parametrize("opened", ["", "a.obj", "b.obj"])
def test_exports_are_not_listed(tmp_path, opened):
    save(tmp_path / "a.obj")
    save(tmp_path / "b.obj")
    for name, role in (("a.glb", "export"), ("coloured.ply", "prediction")):
        with write_output(tmp_path / name, role) as file:
            file.write(trimesh.Trimesh(VERTICES, FACES[ORDER]).export(file_type=name[-3:]))
    found = window(tmp_path / opened)
    assert [x.name for x in found.meshes] == ["a.obj", "b.obj"] and not found.notice
    with pytest.raises(InputError, match="is an export"):
        window(tmp_path / "a.glb")


def test_a_gifti_of_labels_is_not_listed(tmp_path):
    save(tmp_path / "a.obj")
    (tmp_path / "b.label.gii").touch()
    assert [x.name for x in window(tmp_path / "a.obj").meshes] == ["a.obj"]
    with pytest.raises(InputError, match="no mesh"):
        window(tmp_path / "b.label.gii")


@pytest.mark.parametrize("entry", ['"doubts": {"a.obj": NaN}', f'"meshes": {10**30}'])
def test_a_record_with_an_impossible_number_is_refused(tmp_path, entry):
    (path := tmp_path / "taught.json").write_text(f'{{"version": 1, {entry}}}')
    with pytest.raises(InputError, match="is damaged"):
        read_record(path, Taught)
