"""What a newcomer meets: the first camera, the first sentence, the lessons' links and the map."""

import numpy as np
import pytest
import trimesh

from tests.viewer.debugging import click, listed, start
from viewer.state import Camera, Pose

VIEWS = ("segmentation", "gauges", "transport", "logmap", "attention")


def test_the_first_screen_invites_a_shuffle_and_then_says_its_outcome_once(driver):
    assert "has named the parts of this mesh. Press G" in driver.text
    assert "samples" not in driver.picture.marks
    driver.press("G")
    driver.wait()
    assert "Press G" not in driver.text and driver.text.count("Nothing changed") == 1
    assert not {"invariant", "group", "float32"} & set(driver.text.lower().split())


def test_a_ring_opens_from_above_a_beast_from_its_heads_side_and_a_body_from_the_front(
    driver, tmp_path
):
    assert driver.app.shell.home == Camera()
    trunk = trimesh.creation.box([0.5, 0.6, 2]).subdivide().subdivide()
    trunk.vertices[:, 1] *= np.where(trunk.vertices[:, 2] < -0.4, 2, 1)
    trunk.export(beast := tmp_path / "beast.ply")
    for mesh in ("torus", beast):
        driver.session.open("mesh", str(mesh))
        driver.wait()
        right, up, back = driver.state.camera.basis @ np.eye(3)
        assert back[1] > 0.5 if mesh == "torus" else abs(right[2]) > 0.6 and back[2] < 0 < up[1]
    driver.drag((600, 300), (700, 300))
    driver.press("Home")
    assert driver.state.camera == driver.app.shell.home != Camera()


@pytest.mark.parametrize("present", [False, True])
def test_no_view_covers_the_mesh_or_moves_the_selection(driver, present):
    driver.reset(present=present)
    selected = driver.app.shell.focus.sample
    for view in VIEWS:
        driver.click(f"view:{view}")
        driver.wait()
        room, places = driver.app.ui.places["viewport"], driver.app.ui.places
        assert all(room.holds(*x) for x in driver.on_screen(driver.scene.vertices[::20]))
        assert room.bottom <= places["legend"].top and driver.app.shell.focus.sample == selected


def test_the_flat_disc_lies_as_its_frame_does_on_screen(driver):
    driver.reset(view="logmap", pose=Pose("any", rotation=(0, 0, 70)))
    driver.press("F")
    driver.wait()
    focus = driver.app.shell.focus
    ends = focus.scene.positions[focus.sample] + np.outer([0, 0.01], focus.axes[focus.sample].real)
    x, y = np.diff(driver.on_screen(ends), axis=0)[0]
    assert abs(np.angle((x - 1j * y) * np.exp(-1j * focus.turn_on_screen(focus.sample)))) < 0.1


def test_a_view_leads_to_its_lesson_and_a_head_to_its_heaviest_edge(driver):
    click(driver, "view:transport", "lesson")
    assert (driver.state.workspace, driver.state.lesson.name) == ("lesson", "transport")
    click(driver, "workspace:explore", "view:attention", "head:2:1", "one edge")
    state, focus = driver.state, driver.app.shell.focus
    assert (state.mesh, state.debug.tool, state.layer, state.head) == ("body", "drill", 2, 1)
    disc, layer = focus.disc(), driver.scene.layers[2]
    ratios = (
        layer.weights[disc.edges, 1] / layer.uniform[disc.edges] * (disc.samples != disc.centre)
    )
    assert (
        f"The edge from vertex {driver.scene.vertex_of(disc.samples[ratios.argmax()])}"
        in driver.text
    )


def test_the_map_has_the_models_levels_blocks_and_modules_in_order(driver, ball):
    start(driver, "features", ball)
    blocks = [x for x in listed(driver, "block") if "." in x]
    assert blocks == [
        f"{x}.{n}"
        for x, count in (("encoder", 2), ("middle", 4), ("decoder", 2))
        for n in range(count)
    ]
    assert len(listed(driver, "head")) == 32 and "41 pooled" in driver.text
    click(driver, "stage:middle.1.first_norm")
    assert "middle.1.first_norm, field 0" in driver.text
    start(driver, "symmetry", ball, "human-xyz", symmetry="rotation")
    click(driver, "head:4:0")
    assert driver.state.debug.suspect.startswith("middle.0.first")


def test_features_of_a_global_layer_are_no_error(driver, ball):
    start(driver, "features", ball, "human-exact")
    click(driver, "head:3:1")
    assert driver.session.message is None and "A global layer has no kernel" in driver.text
