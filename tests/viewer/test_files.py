"""Opening, failing, cancelling and exporting. The last good scene always stays."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh

import get_core
from get_core._support.shipped import shipped
from get_core.mesh import load_mesh, write_ply
from get_core.mesh.formats import MESH_SUFFIXES
from viewer.shell.catalogue import kind_of
from viewer.state import Camera


def test_opening_by_path_by_shipped_name_and_by_drop(driver, ball, tmp_path):
    path = shutil.copy(ball, tmp_path / "50% é ##1.ply")
    driver.click("open mesh")
    driver.type("path", f'"{path}"')
    driver.wait()
    assert "50% é ##1.ply  ·  162 vertices" in driver.text and driver.scene.truth is None
    driver.press("M")
    driver.click("shipped:human-exact")
    driver.wait()
    assert driver.scene.model.name == "human-exact" and driver.state.dialog is None
    labels = tmp_path / "parts.seg"
    predicted = get_core.predict(get_core.load_model("human-exact"), ball).face_labels
    np.savetxt(labels, predicted, fmt="%d")
    driver.app.shell.drop([str(labels), str(ball)])
    driver.wait()
    assert driver.scene.name == "ball.ply" and "100.0% of faces" in driver.text


def test_the_model_list_describes_each_model_and_leaves_out_aliases(driver):
    driver.press("M")
    for name in shipped("model"):
        assert f"{name}\n{get_core.load_model(name).card['description']}" in driver.text


def test_every_mesh_format_is_offered_and_taken_when_dropped(driver):
    driver.press("O")
    assert set(MESH_SUFFIXES) <= set(driver.text.split())
    assert {kind_of(f"a{suffix.upper()}") for suffix in MESH_SUFFIXES} == {"mesh"}
    assert kind_of("a.tar.gz") == "data"
    assert kind_of("lh.label.gii") == kind_of("LH.LABEL.GII.GZ") == "labels"


def test_labels_come_from_dropped_json_and_from_the_mesh_itself(driver, ball, tmp_path):
    (labels := tmp_path / "parts.json").write_text(json.dumps([2] * 162))
    driver.app.shell.drop([str(labels), str(ball)])
    driver.wait()
    assert "Against parts.json" in driver.text and set(driver.scene.truth.classes) == {1}
    write_ply(path := tmp_path / "own.ply", load_mesh(ball), vertex_labels=np.full(162, 3))
    driver.app.shell.drop([str(path)])
    driver.wait()
    assert "Against own.ply" in driver.text and set(driver.scene.truth.classes) == {2}


@pytest.mark.parametrize(
    ("name", "content"),
    [("no.obj", None), ("empty.obj", ""), ("bad.safetensors", "junk"), ("short.txt", "1\n2\n")],
)
def test_a_bad_file_is_a_message_and_the_scene_stays(driver, tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_text(content)
    scene = driver.scene
    driver.app.shell.drop([str(tmp_path / name)])
    driver.wait()
    assert name in driver.session.message.text and driver.session.message.text in driver.text
    assert driver.scene is scene and (driver.state.mesh, driver.state.model) == ("body", "human")
    driver.click("dismiss")
    assert driver.session.message is None


def test_cancel_keeps_the_scene(driver, ball):
    scene, worker = driver.scene, driver.session.worker
    # Holding back the worker's replies keeps the job under way for as long as the test needs.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "poll", list)
        driver.app.shell.drop([str(ball)])
        driver.tick(2)
        assert "Opening ball.ply" in driver.text
        driver.click("cancel")
    driver.wait()
    assert driver.scene is scene and driver.state.mesh == "body" and not worker.pending


def test_repairs_are_told_and_marked_and_numbers_are_the_files(driver, tmp_path):
    shape = trimesh.creation.icosphere(2)
    path = tmp_path / "spare.obj"
    rows = [f"v {x} {y} {z}" for x, y, z in [(3, 0, 0), *shape.vertices]]
    faces = [shape.faces[0, ::-1], *shape.faces[1:]]
    path.write_text("\n".join(rows + [f"f {a + 2} {b + 2} {c + 2}" for a, b, c in faces]))
    driver.reset(mesh=str(path), vertex=100)
    assert "repaired" in driver.text and "Repaired: " not in driver.text
    driver.click("show_notes")
    driver.tick(2)
    assert "Repaired: " in driver.text and "Vertex 100" in driver.text
    place = driver.scene.positions[driver.app.shell.focus.sample]
    assert place / np.linalg.norm(place) == pytest.approx(shape.vertices[99], abs=1e-3)
    driver.click("show_repairs")
    driver.tick()
    assert len(driver.picture.marks["repairs"].points) >= 1


def test_an_open_surface_can_be_flipped(driver, tmp_path):
    square = trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2], [0, 2, 3]])
    square.subdivide().subdivide().subdivide().export(path := tmp_path / "sheet.ply")
    driver.reset(mesh=str(path), view="transport", show_notes=True)
    side = driver.scene.frames[:, 2, 2].mean()
    driver.click("flip")
    driver.wait()
    assert driver.scene.frames[:, 2, 2].mean() == pytest.approx(-side) and abs(side) > 0.99


def test_export_writes_the_files_order_and_never_over_the_input(driver, ball, tmp_path):
    driver.reset(mesh=str(ball))
    expected = get_core.predict(get_core.load_model("human"), ball)
    for name in ("out.txt", "out.ply", "out.npz"):
        driver.press("E")
        driver.click("on:faces" if name == "out.npz" else "on:vertices")
        driver.type("path", str(tmp_path / name))
        driver.wait()
        assert "Wrote" in driver.text
    assert np.array_equal(np.loadtxt(tmp_path / "out.txt"), expected.vertex_labels)
    assert np.array_equal(np.load(tmp_path / "out.npz")["labels"], expected.face_labels)
    assert get_core.load_mesh(tmp_path / "out.ply").vertex_count == 162
    before = ball.read_bytes()
    driver.press("E")
    driver.type("path", str(ball))
    driver.click("confirm")
    driver.wait()
    assert "holds the mesh that you have open" in driver.text and ball.read_bytes() == before
    driver.type("path", str(tmp_path / "out.txt"))
    assert "That file exists" in driver.text
    driver.click("confirm")
    driver.wait()
    assert np.array_equal(np.loadtxt(tmp_path / "out.txt"), expected.face_labels)


def test_a_dead_worker_is_reported_and_replaced(driver):
    scene, process = driver.scene, driver.session.worker.process
    process.kill()
    driver.press("G")
    driver.wait()
    assert "The worker process died" in driver.text and "Nothing changed" in driver.text
    assert driver.scene is scene and driver.session.worker.process is not process


def test_the_first_selection_is_on_the_chest_whichever_axis_is_up(driver, tmp_path):
    chest, body = driver.scene.vertex_of(driver.app.shell.focus.sample), load_mesh("body")
    lying = replace(body, vertices=body.vertices[:, [0, 2, 1]] * [1, -1, 1])
    write_ply(path := tmp_path / "lying.ply", lying)
    driver.reset(mesh=str(path), camera=Camera(up="z"))
    chosen = driver.scene.vertex_of(driver.app.shell.focus.sample)
    assert np.linalg.norm(body.vertices[chosen] - body.vertices[chest]) < 0.1
