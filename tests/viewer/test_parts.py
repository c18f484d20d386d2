"""Automatic parts, crisp and refined borders, their export, and the choice of the model."""

import shutil

import numpy as np
import pytest
import trimesh

import get_core
from get_core._support.palette import class_colours
from get_core._support.shipped import ASSETS
from get_core.nn import ModelConfig, build_model, save_model
from tests.viewer.debugging import click, painted, value_of
from tests.viewer.test_layout import VIEWS, assert_whole
from viewer.scene import Picture
from viewer.scene.crisp import tiles
from viewer.state import Camera


@pytest.fixture(scope="module")
def snowman(tmp_path_factory):
    """Three pieces, so it gets a skin."""
    balls = [
        trimesh.creation.icosphere(2, radius).apply_translation([0.1 * y, y, 0])
        for radius, y in ((1, 0), (0.7, 1.4), (0.45, 2.3))
    ]
    path = tmp_path_factory.mktemp("parts") / "snowman.ply"
    trimesh.util.concatenate(balls).export(path)
    return path


def drawn(colours):
    return np.linalg.norm(colours[:, None] - class_colours(128) / 255, axis=2).argmin(1)


def drop(driver, *paths):
    driver.app.shell.drop([str(path) for path in paths])
    driver.wait()


def export(driver, path, *choices):
    driver.press("E")
    click(driver, *choices)
    driver.type("path", str(path))
    driver.wait()


@pytest.mark.parametrize("labels", [(0, 0, 1), (0, 1, 0), (1, 0, 0), (0, 1, 2), (2, 2, 2)])
def test_a_border_divides_each_edge_in_the_ratio_of_the_margins(labels):
    faces, margins = np.array([[0, 1, 2]] * 5), np.array([1.0, 3.0, 0.4])
    colours = np.eye(3)[list(labels)]
    corners, texture = tiles(faces, colours, margins, None)
    for first, second in ((0, 1), (1, 2), (2, 0)):
        start, end = corners[-3:][[first, second]]
        border = margins[first] / (margins[first] + margins[second])
        for share, owner in ((border - 0.01, first), (border + 0.01, second)):
            x, y = ((start + share * (end - start)) * len(texture)).astype(int)
            assert np.array_equal(texture[y, x], colours[owner])


def test_no_pixel_of_a_border_is_a_blend(driver, ball):
    driver.reset(mesh=str(ball), camera=Camera(zoom=2), show_warnings=False)
    scene, shell = driver.scene, driver.app.shell
    colours = np.where(scene.vertices[:, [1]] > 0.01, [1.0, 0, 0], [0, 0, 1.0])

    def shares(margins):
        shell.stage.show(scene, Picture(colours, margins=margins), shell.theme)
        x, y = map(int, driver.app.ui.places["viewport"].centre)
        pixels = driver.screenshot()[y - 80 : y + 80, x - 40 : x + 40]
        red, blue = pixels[..., 0] > 90, pixels[..., 2] > 90
        return red[:20].mean(), blue[-20:].mean(), (red & blue).mean()

    assert shares(None)[2] > 0.05
    assert shares(np.ones(len(colours))) == (1, 1, 0)
    shell.stale = True


def test_the_slider_splits_one_part_at_a_time_without_the_worker(driver):
    driver.reset(model="parts")
    assert_whole(driver)
    assert value_of(driver, "Number").startswith("part ")
    assert len(driver.picture.key) <= driver.scene.hierarchy.default
    revision = driver.session.revision
    driver.click("parts", across=0.01)
    driver.tick()
    assert [name for name, _ in driver.picture.key] == ["part 0"]
    for number in range(1, 5):
        before = drawn(driver.picture.colours)
        driver.click("more parts")
        driver.tick()
        after = drawn(driver.picture.colours)
        # A vertex where three parts meet may go to another of them.
        assert (after == number).any() and np.mean((after == before) | (after == number)) > 0.995
    driver.click("parts", across=0.99)
    assert driver.state.part_count == driver.scene.hierarchy.most
    assert driver.session.revision == revision and not driver.session.busy
    click(driver, "automatic parts", "segmentation:errors")
    assert 0 < painted(driver.picture, driver.picture.key, "wrong").mean() < 1
    assert 0 < float(value_of(driver, f"Rand error of {driver.scene.hierarchy.default} parts")) < 1


def test_every_view_works_and_a_new_gauge_changes_no_part(driver, snowman):
    driver.reset(mesh=str(snowman), model="parts", part_count=3)
    before = driver.picture.colours
    click(driver, "any")
    assert "Nothing changed: 0 of 486 labels" in driver.text
    assert np.array_equal(driver.picture.colours, before)
    for view in VIEWS:
        click(driver, f"view:{view}")
        assert driver.session.message is None


def test_a_model_that_is_not_invariant_has_its_changed_parts_marked(driver, ball, tmp_path):
    config = ModelConfig(task="parts", samples=256, fields=2, heads=1, inputs="xyz")
    save_model(build_model(config), path := tmp_path / "xyz.safetensors")
    driver.reset(mesh=str(ball), model=str(path), part_count=6)
    click(driver, "rotation")
    marked = painted(driver.picture, driver.picture.key, "changed its part").sum()
    assert marked > 0 and f"{marked} of 162 labels" in driver.text


def test_exports_follow_the_slider_and_the_borders(driver, snowman, tmp_path):
    driver.reset(mesh=str(snowman), model="parts", part_count=3)
    click(driver, "more parts", "refine")
    wanted = get_core.predict(get_core.load_model("parts"), snowman).cut(4).refined().face_labels
    assert np.array_equal(drawn(driver.picture.face_colours), wanted)
    export(driver, tmp_path / "faces.txt", "on:faces")
    assert np.array_equal(np.loadtxt(tmp_path / "faces.txt"), wanted)
    export(driver, tmp_path / "all.glb", "layout:groups")
    sizes = {name: len(x.faces) for name, x in trimesh.load(tmp_path / "all.glb").geometry.items()}
    assert sizes == {f"part {x}": np.sum(wanted == x) for x in np.unique(wanted)}
    export(driver, tmp_path / "each.stl", "layout:split")
    assert len(list(tmp_path.glob("each-part_*.stl"))) == len(sizes)
    assert f"and {len(sizes) - 1} more" in driver.text


def test_a_segmenter_is_refined_and_exported_by_name(driver, tmp_path):
    refined = get_core.predict(get_core.load_model("human"), "body").refined()
    before = drawn(driver.picture.colours)
    click(driver, "refine")
    after = drawn(driver.picture.colours)
    assert np.array_equal(after, refined.crisp_scores().argmax(1)) and (after != before).any()
    truth = np.loadtxt(ASSETS / "meshes" / "body.labels.txt")
    assert value_of(driver, "Refined").startswith(f"{np.mean(refined.vertex_labels == truth):.1%}")
    export(driver, path := tmp_path / "body.obj", "layout:groups")
    assert "g upper_arm\n" in path.read_text()
    (mine := tmp_path / "mine.obj").write_text("v 0 0 0\n")
    export(driver, mine)
    assert "That file exists" in driver.text and mine.read_text() == "v 0 0 0\n"
    click(driver, "confirm")
    assert "g upper_arm\n" in mine.read_text()


def test_the_model_suits_the_mesh_until_the_person_picks_one(driver, snowman, tmp_path):
    body = shutil.copy(ASSETS / "meshes" / "body.ply", tmp_path)
    driver.reset(choose_model=True)
    drop(driver, snowman)
    assert driver.state.model == driver.scene.model.name == "parts" and "Not a body" in driver.text
    assert_whole(driver)
    drop(driver, body)
    assert driver.scene.model.name == "human" and "looks like a body" in driver.text
    assert "Not a body" not in driver.text
    drop(driver, snowman)
    click(driver, "keep model")
    assert driver.scene.model.name == "human" and "Not a body" not in driver.text
    drop(driver, snowman)
    assert driver.scene.model.name == "human"


def test_labelled_meshes_and_scripts_never_switch(driver, ball, tmp_path):
    driver.reset(mesh=str(ball))
    assert driver.scene.model.name == "human"
    mesh = shutil.copy(ball, tmp_path)
    np.savetxt(labels := tmp_path / "other.txt", np.arange(162) % 2 + 1, "%d")
    driver.reset(choose_model=True)
    drop(driver, mesh, labels)
    assert driver.scene.model.name == "human" and driver.scene.truth
    labels.rename(tmp_path / "ball.txt")
    drop(driver, mesh)
    assert driver.scene.model.name == "human" and driver.scene.truth
    drop(driver, ball)
    assert driver.scene.model.name == "parts"


def test_nothing_is_clipped_in_presenter_mode(driver):
    driver.reset(model="parts", present=True)
    assert_whole(driver)
    click(driver, "menu", "open export")
    for layout in ("labels", "groups", "split"):
        click(driver, f"layout:{layout}")
        assert_whole(driver)
