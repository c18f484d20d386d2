"""The Label workspace, through the real interface."""

import json

import numpy as np
import pytest
import trimesh

import get_core
from get_core._support.errors import InputError
from get_core._support.shipped import locate
from get_core.mesh.labels import read_labels
from get_core.training import open_dataset
from tests.parts.beads import table
from tests.viewer.labelling import (
    accept,
    launch,
    spot,
    state_of,
    write_beads,
)
from viewer.jobs.store import Store
from viewer.shell.saving import save_view
from viewer.state import Camera, State
from viewer.workspaces.label import editor as editors
from viewer.workspaces.label.draft import Draft
from viewer.workspaces.label.jobs.folder import survey


def test_the_tools_the_camera_and_what_is_kept(window, tmp_path):
    driver, mesh = window, tmp_path / "a.ply"
    write_beads(mesh)
    (tmp_path / "classes.txt").write_text("one\ntwo\n")
    driver.reset(mesh=str(mesh))
    for workspace, model in (("label", "parts"), ("explore", "human"), ("label", "parts")):
        driver.click(f"workspace:{workspace}")
        driver.wait()
        assert driver.scene.source.model == model
    editor = driver.app.shell.workspace.editor
    draft, camera = editor.draft, driver.state.camera
    start, end = spot(driver, 0.1), spot(driver, 0.9)

    driver.press("B")
    driver.drag(start, end)
    brushed = draft.strokes.painted
    centres = draft.surface.centres[brushed == 0] - driver.scene.middle
    assert centres[:, 2].min() > 0 and np.histogram(centres[:, 1], 6)[0].all()
    assert driver.state.camera == camera and driver.state.vertex is None
    driver.press("2")
    driver.click("tool:fill")
    driver.state.labelling.parts = 2
    driver.press("RightBracket")
    driver.click_at(*spot(driver, 0.5))
    filled, parts = draft.strokes.painted, draft.surface.hierarchy.cut(3, "faces")
    assert np.array_equal(filled == 1, parts == parts[filled == 1][0])
    driver.press("E")
    driver.drag(start, end)
    erased = draft.strokes.painted
    assert np.array_equal(erased, np.where(brushed >= 0, -1, filled))
    with driver.holding_ctrl():
        driver.press("Z")
    driver.click("undo")
    assert np.array_equal(draft.strokes.painted, brushed)
    driver.click("redo")
    assert np.array_equal(draft.strokes.painted, filled)

    driver.drag((300, 300), (340, 300))
    turned = driver.state.camera
    with driver.holding_ctrl():
        driver.drag(spot(driver, 0.5), (700, 400))
    assert camera != turned != driver.state.camera
    assert np.array_equal(draft.strokes.painted, filled)

    editor = launch(driver, tmp_path)
    assert np.array_equal(editor.draft.strokes.painted, filled) and "in progress" in driver.text
    target = tmp_path / "a.labels.txt"
    target.write_text(theirs := "1\n" * len(filled))
    driver.press("Enter")
    driver.press("Enter")
    assert "would be overwritten" in driver.text
    driver.click("close")
    assert target.read_text() == theirs
    driver.click("accept")
    driver.click("replace")
    assert np.array_equal(np.loadtxt(target), editor.draft.labels)

    few = np.full(len(trimesh.load(mesh, process=False).vertices), -1)
    few[[30, -30]] = 0, 5
    np.savetxt(tmp_path / "few.csv", few, "%d")
    driver.press("Escape")
    driver.click("start:nothing")
    assert (editor.draft.labels == -1).all()
    driver.click("start:file")
    driver.type("path", str(tmp_path / "few.csv"))
    driver.wait()
    assert set(editor.draft.labels) == {0, 5} and "class 5" in driver.text
    driver.click("start:model")
    driver.tick(2)
    driver.click("model:parts")
    driver.wait()
    assert editor.collection.classes.get(editor.draft.labels[0]).name.startswith("part ")

    driver.state.present = True
    for dialog in (None, "label help", "label model", "label folder"):
        driver.state.dialog = dialog
        driver.tick(3)
        assert driver.app.ui.clipped == [] and set(driver.app.ui.overflowing) <= {"label classes"}

    write_beads(mesh, 1.2)
    (tmp_path / "b.obj").touch()
    editor = launch(driver, mesh)
    assert "has changed since it was painted" in driver.session.message.text
    assert (editor.draft.strokes.painted == -1).all()
    assert (tmp_path / ".get-labels/a.ply-old-1.npz").is_file()
    driver.press("RightArrow")
    driver.wait()
    assert "cannot be opened" in driver.text and editor.entry.name == "a.ply" and editor.ready


def test_undo_takes_back_a_starts_classes_and_leaves_the_mesh_labelled(window, tmp_path):
    np.savetxt(tmp_path / "a.labels.txt", write_beads(tmp_path / "a.ply"), "%d")
    (listed := tmp_path / "classes.txt").write_text("x\ny\nz\n")
    window.reset(mesh=str(tmp_path / "a.ply"))
    assert window.scene.truth is None and "Press Label" in window.session.message.text
    editor = launch(window, tmp_path)
    assert "key 1" in window.text
    editor.start_from_model("parts")
    window.wait()
    for button, shown in (("undo", False), ("redo", True), ("undo", False)):
        window.click(button)
        window.tick()
        assert ("part 0" in window.text) == ("part 0" in listed.read_text()) == shown
        assert ("1 of 1 labelled" in window.text) != shown
    window.type("new class", "mine")
    assert listed.read_text() == "x\ny\nz\nmine\n" and not editor.draft.redos


@pytest.mark.parametrize(
    "most", [editors.MOST_TRIANGLES, 10], ids=["own faces", "too many to draw"]
)
def test_labels_under_a_skin_are_in_the_files_order(window, tmp_path, monkeypatch, most):
    """Beside a file of named parts they are named too, or training would refuse the folder."""
    monkeypatch.setattr(editors, "MOST_TRIANGLES", most)
    vertices, faces = table()
    order = np.random.default_rng(0).permutation(len(faces))
    for name in "ab":
        upright = trimesh.Trimesh(vertices[:, [1, 2, 0]], faces[order], process=False)
        upright.export(tmp_path / f"{name}.ply")
    (tmp_path / "b_labels.txt").write_text("slab\n1 2\nleg\n3 4\n")
    editor = launch(window, tmp_path)
    assert window.scene.skin and editor.draft.surface.on == ("faces" if most > 10 else "triangles")
    window.state.camera = Camera(yaw=20, pitch=10)
    window.wait()
    low, high = window.scene.vertices.min(0), window.scene.vertices.max(0)
    window.click_at(*window.on_screen(low + (high - low) * [0.5, 1, 0.5]))
    window.press("2")
    for x in (1 / 6, 5 / 6):
        for z in (0.1, 0.9):
            window.click_at(*window.on_screen(low + (high - low) * [x, 0.2, z]))
    accept(window)
    labels = read_labels(tmp_path / "a.labels.txt", get_core.load_mesh(tmp_path / "a.ply"))
    assert labels.names == ("slab", "leg") and np.array_equal(labels.values, order >= 12)
    assert len(open_dataset(tmp_path).splits["train"]) == 2


def test_another_window_and_another_program(window, tmp_path):
    truth = write_beads(mesh := tmp_path / "a.ply")
    editor = launch(window, tmp_path)
    other = survey(Store(), str(tmp_path))
    other.add("theirs")
    window.type("new class", "mine")
    assert [x.name for x in editor.collection.classes.members] == ["theirs", "mine"]
    other.refresh()
    other.remove(other.classes.get(1))
    other.add("new")
    with pytest.raises(InputError, match="that class has become new"):
        editor.paint(np.ones(len(truth), np.int32))
    assert not editor.draft.strokes.used

    with other.editing():
        Draft(editor.draft.surface, editor.draft.path).paint(labels := np.int32(truth > 0))
    window.until(lambda: editor.ready and editor.draft.strokes.edited)
    assert np.array_equal(editor.draft.labels, labels)
    window.press("Escape")
    accept(window)

    old = trimesh.load(mesh, process=False)
    order = np.random.default_rng(0).permutation(len(truth))
    trimesh.Trimesh(old.vertices, old.faces[order], process=False).export(mesh)
    editor = launch(window, mesh)
    assert "carried over" in window.session.message.text and "1 of 1 labelled" in window.text
    assert np.array_equal(editor.draft.labels, labels[order])


def test_the_command_refuses_what_it_cannot_label(tmp_path):
    (tmp_path / "notes.txt").touch()
    for arguments, cause in (
        ([tmp_path / "gone"], "no such file or folder"),
        ([tmp_path], "has no meshes"),
        ([tmp_path / "notes.txt"], "is no folder, and no mesh"),
        ([locate("mesh", "body")], "label a copy"),
        ([tmp_path, "--model", "human"], "takes no --model"),
        ([tmp_path, "sphere"], "goes with no MESH"),
    ):
        with pytest.raises(InputError, match=cause):
            state_of("--label", *arguments)


def test_only_a_person_who_names_no_model_has_it_chosen(tmp_path):
    save_view(State(choose_model=True), view := tmp_path / "view.json")
    content = json.loads(view.read_text())
    assert "choose_model" not in content["state"]
    content["state"]["choose_model"] = True
    view.write_text(json.dumps(content))
    assert state_of().choose_model and state_of("sphere").choose_model
    for arguments in (
        [view],
        ["--model", "human"],
        ["--lesson", "gauges"],
        ["--screenshot", "a.png"],
        ["--gif", "a.gif"],
        ["--save-view", "a.json"],
    ):
        assert not state_of(*arguments).choose_model
