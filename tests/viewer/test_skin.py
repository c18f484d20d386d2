"""Meshes in pieces and on floors: what is drawn and picked, the overrides, and the notices."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh

import get_core
from get_core._support.outputs import forget
from get_core._support.palette import class_colours
from get_core.mesh import as_mesh, write_ply
from tests.viewer.test_layout import assert_whole
from viewer.state import Pose, State

HEAD, HEART = slice(162, 324), slice(324, 336)


def join(path, *pieces):
    write_ply(path, as_mesh(trimesh.util.concatenate(pieces)))
    return str(path)


def snowman_pieces():
    """A trunk, a head that overlaps it, and a heart that is hidden inside."""
    trunk = trimesh.creation.icosphere(2).apply_scale([1, 1.3, 0.8])
    head = trimesh.creation.icosphere(2, 0.6).apply_translation([0.2, 1.6, 0])
    return trunk, head, trimesh.creation.icosphere(0, 0.3)


@pytest.fixture(scope="module")
def snowman(tmp_path_factory):
    path = tmp_path_factory.mktemp("pieces") / "snowman.ply"
    labels = np.ones(336, int)
    labels[HEAD], labels[HEART] = 2, 3
    np.savetxt(path.with_suffix(".txt"), labels, "%d")
    return join(path, *snowman_pieces())


@pytest.fixture(scope="module")
def blocks(tmp_path_factory):
    """Sixteen vertices, under a skin with far more samples."""
    trunk = trimesh.creation.box([1, 1.6, 0.6])
    head = trimesh.creation.box([0.5, 0.7, 0.4]).apply_translation([0.1, 1, 0])
    return join(tmp_path_factory.mktemp("pieces") / "blocks.ply", trunk, head)


def choose(driver, *controls):
    driver.press("K")
    for control in controls:
        driver.click(control)
        driver.wait()
    driver.click("close")
    driver.wait()


def drawn_classes(picture, count):
    return np.linalg.norm(picture.colours[:, None] - class_colours(count) / 255, axis=2).argmin(1)


def test_results_are_drawn_on_the_files_own_mesh_hidden_pieces_too(driver, snowman):
    driver.reset(mesh=snowman, show_notes=True)
    prediction = get_core.predict(get_core.load_model("human"), snowman)
    assert "Made one skin over 3 pieces." in driver.text and len(driver.picture.colours) == 336
    assert np.mean(drawn_classes(driver.picture, 8) == prediction.vertex_logits.argmax(1)) > 0.9
    driver.click("segmentation:confidence")
    driver.tick()
    confidence = 100 * prediction.vertex_probabilities.max(axis=1)
    assert np.allclose(driver.picture.colours, driver.picture.scale(confidence), atol=0.01)
    labels = np.loadtxt(snowman.replace(".ply", ".txt"))
    driver.click("segmentation:truth")
    driver.tick()
    assert np.array_equal(drawn_classes(driver.picture, 8) + 1, labels)
    driver.click("segmentation:errors")
    driver.tick()
    wrong = (driver.picture.colours == driver.app.shell.theme.bad).all(axis=1)
    assert np.array_equal(wrong, prediction.vertex_labels != labels)


def test_the_skin_is_shown_on_request_and_in_the_geometry_views(driver, snowman):
    driver.reset(mesh=snowman, show_notes=True)
    on_skin, own = len(driver.scene.vertices), driver.screenshot()
    driver.click("show_skin")
    driver.tick()
    assert len(driver.picture.colours) == on_skin > 336
    left, top, right, bottom = map(int, driver.app.ui.places["viewport"].inset(260, 50, 260, 50))
    assert (driver.screenshot() != own)[top:bottom, left:right].mean() > 0.1
    driver.click("show_skin")
    for key in "2345":
        driver.press(key)
        driver.wait()
        assert len(driver.picture.colours) == on_skin and "draws on the skin" in driver.text
    driver.press("1")
    assert len(driver.picture.colours) == 336


def test_flipped_labels_are_counted_and_painted_on_the_files_own_mesh(driver, snowman):
    driver.reset(mesh=snowman, model="human-xyz", pose=Pose(rotation=(0, 0, 170)))
    measurement = driver.session.experiment.trial.readings[0]
    painted = (driver.picture.colours == driver.app.shell.theme.flipped).all(axis=1)
    assert measurement.total == len(painted) == 336 and measurement.flipped == painted.sum() > 0


@pytest.mark.parametrize("show_skin", [False, True])
def test_a_click_reaches_samples_that_share_their_vertex(driver, blocks, show_skin):
    driver.reset(mesh=blocks, show_skin=show_skin)
    scene = driver.scene
    front = np.flatnonzero(scene.frames[:, 2, 2] > 0.99)
    near = front[np.argsort(np.linalg.norm(scene.positions[front] - [0.05, -0.1, 0.1], axis=1))]
    first, second = [x for x in near if scene.vertex_of(x) == scene.vertex_of(near[0])][:2]
    driver.pick(first)
    driver.tick()
    assert (
        driver.app.shell.focus.sample == first and f"Vertex {scene.vertex_of(first)}" in driver.text
    )
    driver.pick(second, shift=True)
    driver.tick()
    focus = driver.app.shell.focus
    assert focus.sample == first and focus.disc().samples[focus.neighbour(focus.disc())] == second
    driver.type("vertex", str(vertex := scene.vertex_of(first)))
    gaps = np.linalg.norm(scene.positions - scene.own.vertices[vertex], axis=1)
    assert driver.app.shell.focus.sample == gaps.argmin()


def test_the_debugging_tools_paint_the_files_own_mesh(driver, snowman):
    driver.reset(mesh=snowman, workspace="debug", show_notes=True)
    driver.click("surface:truth")
    driver.wait()
    assert set(drawn_classes(driver.picture, 8)[HEART]) == {2}
    driver.tool("compare")
    driver.wait()
    driver.click("compare:human")
    driver.wait()
    assert len(driver.picture.colours) == 336 and "0.0% of vertices" in driver.text
    assert np.allclose(driver.picture.twin.colours, driver.picture.colours)
    driver.click("show_skin")
    driver.wait()
    assert len(driver.picture.twin.colours) == len(driver.scene.vertices)


def test_a_file_too_large_to_draw_has_only_its_skin(snowman, monkeypatch):
    from viewer.jobs import own_mesh

    geometry = get_core.predict(get_core.load_model("human"), snowman).geometry
    assert len(own_mesh.under_skin(geometry).faces) == 660
    monkeypatch.setattr(own_mesh, "MOST_VERTICES", 335)
    assert own_mesh.under_skin(geometry) is None


def test_a_floor_is_told_left_unpainted_and_out_of_the_framing(driver, snowman, tmp_path):
    driver.reset(mesh=snowman)
    framed = [driver.scene.radius, *driver.scene.middle]
    floor = trimesh.creation.box([60, 0.2, 60]).apply_translation([0, -1.4, 0])
    driver.reset(mesh=join(tmp_path / "standing.ply", *snowman_pieces(), floor))
    assert [driver.scene.radius, *driver.scene.middle] == pytest.approx(framed, abs=0.005)
    driver.click("show_notes")
    driver.tick(3)
    assert "A floor or plinth was set aside." in driver.text and len(driver.picture.colours) == 336
    x, y = map(int, driver.app.ui.places["viewport"].at(0.72, 0.8))
    empty = driver.screenshot()[y, x].astype(int)
    driver.click("show_floor")
    driver.click_at(x, y)
    seen = driver.screenshot()[y, x].astype(int)
    assert np.abs(seen - empty).max() > 20 and np.ptp(seen) < 30 and driver.state.vertex is None
    choose(driver, "drop_floor:False")
    assert "Set aside" not in driver.text and "Your choice: keep the floor." in driver.text


def test_holes_can_be_kept_open(driver, tmp_path):
    shape = trimesh.creation.icosphere(3).apply_scale([1, 1.3, 0.8])
    path = join(tmp_path / "holed.ply", trimesh.Trimesh(shape.vertices, shape.faces[1:]))
    driver.reset(mesh=path, show_notes=True)
    assert len(driver.scene.faces) >= 1280
    driver.click("open surface")
    driver.tick(2)
    assert "Default: fill holes" in driver.text
    driver.click("fill_holes:False")
    driver.wait()
    assert len(driver.scene.faces) == 1279 and "Default: fill holes" in driver.text
    driver.click("fill_holes:None")
    driver.wait()
    assert len(driver.scene.faces) >= 1280 and "Your choice:" not in driver.text


def test_exports_and_scores_follow_an_override(driver, snowman, tmp_path):
    driver.reset(mesh=snowman, show_notes=True)
    choose(driver, "skin:False")
    model = get_core.load_model("human")
    expected = get_core.predict(model, snowman, skin=False).vertex_labels
    assert not np.array_equal(expected, get_core.predict(model, snowman).vertex_labels)
    driver.press("E")
    driver.type("path", str(tmp_path / "snowman.txt"))
    driver.wait()
    assert np.array_equal(np.loadtxt(tmp_path / "snowman.txt"), expected)
    forget(tmp_path / "snowman.txt")  # Or it would be a prediction, and no truth to score by.
    join(tmp_path / "snowman.ply", *snowman_pieces())
    driver.app.shell.drop([str(tmp_path)])
    driver.wait()
    assert driver.app.shell.workspace.data.survey.rows[0].error == 0
    choose(driver, "skin:None")
    assert driver.app.shell.workspace.data.survey.rows[0].error > 0


def test_each_model_brings_its_own_settings(driver, snowman, tmp_path):
    model = get_core.load_model("human")
    model.config = replace(model.config, skin=False)
    get_core.save_model(model, path := tmp_path / "bare.safetensors")
    driver.reset(mesh=snowman, show_notes=True)
    driver.app.shell.drop([str(path)])
    driver.wait()
    assert len(driver.scene.vertices) == 336 and "Made one skin" not in driver.text
    driver.state.workspace, driver.state.debug.tool = "debug", "compare"
    driver.state.debug.compare_path = "human"
    driver.wait()
    assert "They disagree on" in driver.text and "on\n0.0% of vertices" not in driver.text
    choose(driver, "skin:True")
    assert "Made one skin" in driver.text and "on\n0.0% of vertices" in driver.text


def test_flags_set_the_overrides_and_saved_views_keep_them(tmp_path, opengl):
    from viewer.cli import parser
    from viewer.opening import first_state
    from viewer.shell.saving import save_view

    def state(*arguments):
        return first_state(parser().parse_args([*arguments, "--model", "human"]))[0]

    assert state().overrides == ()
    chosen = state("--no-skin", "--keep-holes", "--drop-floor")
    assert chosen == State(skin=False, fill_holes=False, drop_floor=True, choose_camera=True)
    save_view(chosen, path := tmp_path / "a.json")
    assert json.loads(path.read_text())["version"] == 4
    assert state(str(path)) == replace(chosen, choose_camera=False)
    assert state(str(path), "--skin", "--keep-floor") == State(
        skin=True, fill_holes=False, drop_floor=False
    )


@pytest.mark.parametrize("present", [False, True])
def test_warnings_are_shown_whole_and_can_be_folded(driver, blocks, present):
    driver.reset(mesh=blocks, skin=False, present=present)
    (warning,) = get_core.predict(get_core.load_model("human"), blocks, skin=False).warnings
    assert warning in driver.app.ui.texts
    assert_whole(driver)
    places = driver.app.ui.places
    assert places["warnings"].bottom < places["mesh notes"].top
    assert (
        np.array(driver.on_screen(driver.scene.vertices))[:, 1].min() > places["mesh notes"].bottom
    )
    driver.click("show_warnings")
    driver.tick(2)
    driver.click("show_notes")
    driver.tick(2)
    assert driver.app.ui.places["warnings"].height < 50 and "Your choice: no skin." in driver.text
    driver.app.shell.drop([blocks])
    driver.wait()
    assert warning in driver.text and "your own settings" in driver.text
    assert "Your choice" not in driver.text


def test_the_readers_notes_are_shown(driver, tmp_path):
    text = trimesh.creation.icosphere(2).export(file_type="obj")
    (path := tmp_path / "padded.obj").write_text(f"{text}\nf 1 2\n")
    driver.reset(mesh=str(path))
    (note,) = get_core.load_mesh(path).notes
    assert note in driver.text
