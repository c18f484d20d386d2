"""Presenter mode, the scale and the themes; and that nothing is clipped at any size."""

from itertools import pairwise

import numpy as np
import pytest

from viewer.state import Pose
from viewer.theme import THEMES

VIEWS = ("segmentation", "gauges", "transport", "logmap", "attention")


def assert_whole(driver):
    ui, window = driver.app.ui, driver.app.shell.window.inset(-1, -1, -1, -1)
    assert ui.overflowing == [] and ui.clipped == []
    assert [text for text in ui.texts if "…" in text[:-1]] == []
    for name, rect in ui.places.items():
        assert window.holds(*rect[:2]) and window.holds(*rect[2:]), name


@pytest.mark.parametrize(
    ("size", "settings"),
    [
        ((1280, 720), {}),
        ((1280, 720), {"present": True}),
        ((1280, 1024), {"scale": 3.0}),
        ((1920, 1080), {}),
        ((3840, 2160), {"present": True}),
    ],
)
def test_nothing_is_clipped(driver, size, settings):
    # The longest readout and legends. The results come at the small size, where frames are cheap.
    driver.reset(pose=Pose("any", rotation=(0, 9, 0)), view="transport", **settings)
    driver.resize(*size)
    for view in VIEWS:
        driver.state.view = view
        driver.tick(2)
        assert_whole(driver)


@pytest.mark.parametrize("dialog", ["help", "menu", "mesh", "model", "surface", "export", "save"])
def test_the_dialogs_fit_with_the_largest_type(driver, dialog):
    driver.state.present, driver.state.dialog = True, dialog
    driver.tick(3)
    assert_whole(driver)
    driver.click("close")
    assert driver.state.dialog is None


def test_presenter_mode_is_large_and_light_and_the_arrows_step(driver):
    scale, dark = driver.app.ui.theme.scale, driver.screenshot()
    driver.click("present")
    driver.tick()
    assert driver.app.ui.theme.scale >= 1.25 * scale
    assert dark.mean() < 80 and driver.screenshot().mean() > 200
    for key, view in (("RightArrow", 1), ("PageDown", 2), ("LeftArrow", 1), ("PageUp", 0)):
        driver.press(key)
        assert driver.state.view == VIEWS[view] and (driver.state.camera.zoom > 1) == (view > 0)
    driver.press("P")
    assert driver.app.ui.theme.scale == scale and driver.app.ui.theme.panel < (0.2,)


def test_the_keys_scale_the_interface_as_far_as_it_fits(driver):
    scales = []
    while driver.session.message is None:
        scales.append(driver.app.ui.theme.scale)
        driver.press("Equal")
    assert len(scales) > 2 and all(a < b for a, b in pairwise(scales))
    assert "as large as this window" in driver.text
    assert_whole(driver)
    driver.press("Minus")
    assert driver.app.ui.theme.scale < scales[-1]


def test_the_same_tabs_and_keys_lead_from_every_workspace_to_the_next(driver):
    tabs = {name: rect for name, rect in driver.app.ui.places.items() if "workspace:" in name}
    for name in ("label", "debug", "lesson", "explore"):
        driver.click(f"workspace:{name}")
        driver.tick()
        assert driver.state.workspace == name and tabs.items() <= driver.app.ui.places.items()
    # Label opens a dialog, whose field has the keyboard.
    for key, name in (("2", "label"), ("4", "lesson")):
        with driver.holding_ctrl():
            driver.press(key)
        assert (driver.state.workspace, driver.state.view) == (name, "segmentation")
    assert driver.state.dialog is None


def test_a_window_at_rest_has_smooth_edges_and_a_moving_one_has_not(driver, monkeypatch):
    factors = []
    monkeypatch.setattr("viewer.app.supersample", factors.append)
    monkeypatch.setattr("viewer.app.wait_for_input", lambda seconds: True)
    for seconds in (0, np.inf):
        monkeypatch.setattr("viewer.app.STILL_SECONDS", seconds)
        driver.app.step()
    assert factors == [True, False]


def test_the_first_screen_is_filled_by_the_mesh_and_folds_the_rest(driver):
    places = driver.app.ui.places
    assert not {"plots", "open view", "show_wireframe"} & places.keys()
    rows = np.array(driver.on_screen(driver.scene.vertices))[:, 1]
    assert rows.min() > 0 and rows.max() < places["legend"].top and np.ptp(rows) > 0.88 * 720
    for fold, control in (("more files", "open view"), ("display", "show_wireframe")):
        driver.click(fold)
        driver.tick()
        assert {"open view", "show_wireframe"} & driver.app.ui.places.keys() == {control}
        assert_whole(driver)
    assert "Parameters" not in driver.text
    driver.click("model facts")
    assert "Parameters" in driver.text


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_has_the_contrast_that_wcag_asks_for(theme):
    def light(name):
        colour = np.array(getattr(theme, name))
        linear = np.where(colour > 0.04045, ((colour + 0.055) / 1.055) ** 2.4, colour / 12.92)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    grounds = ("panel", "well", "backdrop", "control", "hovered", "chosen")
    inks = "good caution bad vector path first_axis second_axis flipped wind loaded_model"
    pairs = [(ink, ground) for ink in ("text", "muted") for ground in grounds]
    for pair in [*pairs, *((ink, "panel") for ink in inks.split()), ("on_accent", "accent")]:
        darker, lighter = sorted(map(light, pair))
        assert lighter / darker >= 4.5, pair
