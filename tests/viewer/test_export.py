"""Pictures and animations, from a script and from the window."""

import time
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.viewer.test_replacing import replace_through_dialog
from viewer.experiment import is_undone
from viewer.export import films, render
from viewer.shell.order import Order


@pytest.fixture
def filmed(driver, tmp_path, monkeypatch):
    """Makes a short film, and returns each frame's state, test, picture and text."""
    for name, count in (("STOPS", 2), ("STEPS", 2), ("TURN_FRAMES", 4)):
        monkeypatch.setattr(films, name, count)
    seen, capture = [], render.capture

    def noting():
        symmetry_test = driver.session.experiment.trial
        seen.append((replace(driver.state), symmetry_test, driver.picture, driver.text))
        assert driver.app.ui.clipped == []
        return capture()

    def make(animation):
        before = replace(driver.state)
        render.render(driver.app, Order(tmp_path / "a.gif", (480, 300), False, animation))
        with Image.open(tmp_path / "a.gif") as gif:
            frames = [np.asarray(x.convert("RGB")) for x in ImageSequence.Iterator(gif)]
        assert len({frame.tobytes() for frame in frames}) == 4 and frames[0].shape == (300, 480, 3)
        assert driver.state == before and driver.app.shell.window[2:] == (1280, 720)
        return seen

    monkeypatch.setattr(render, "capture", noting)
    return make


@pytest.mark.parametrize(("animation", "passes"), [("shuffle", 2), ("rotation", 4)])
def test_every_number_in_a_film_is_from_a_pass_on_that_pose(filmed, animation, passes):
    seen = filmed(animation)
    assert len({symmetry_test.readings[-1].error for _, symmetry_test, _, _ in seen}) == passes
    for state, symmetry_test, picture, text in seen:
        own, control = symmetry_test.readings[0], symmetry_test.readings[-1]
        assert symmetry_test.pose == state.pose and own.error < 1e-4
        if not is_undone(state.pose):
            assert control.flipped > 0
            assert all(f"{x.flipped:,} of {x.total:,} labels" in text for x in (own, control))
        assert all(name in text for name, _ in picture.key)
        assert picture.colours == pytest.approx(seen[0][2].colours, abs=1e-2)


def test_a_transport_film_carries_the_vector_to_each_neighbour(driver, filmed):
    seen, scene = filmed("transport"), driver.scene
    assert len({state.neighbour for state, *_ in seen}) == 2
    for state, _, picture, text in seen:
        end = scene.positions[scene.sample_of[state.neighbour]]
        arrived = np.linalg.norm(picture.marks["along"].points[-1] - end) < 0.02
        assert arrived == (state.carried == 1) and f"to vertex {state.neighbour}" in text


def test_the_window_exports_a_picture_larger_than_itself_with_its_legend(driver, tmp_path):
    driver.press("T")
    driver.press("E")
    driver.click("kind:picture")
    driver.click("picture width:1920")
    replace_through_dialog(driver, tmp_path / "figure.png")
    assert "Exporting figure.png" in driver.text
    # Drawing frames all the while would take the processor from the export.
    while driver.app.shell.exporting.outcome() is None:
        time.sleep(0.05)
    driver.tick()
    assert "Wrote" in driver.text
    pixels = np.asarray(Image.open(tmp_path / "figure.png")) / 255
    assert pixels.shape == (1200, 1920, 3) and pixels[:200, :400].min() > 0.95
    for _, colour in driver.picture.key:
        assert (np.abs(pixels[-100:] - colour).max(axis=2) < 0.01).sum() > 100


def test_the_window_exports_a_web_page(driver, ball, classifier, tmp_path):
    driver.reset(mesh=str(ball), model=str(classifier))
    driver.press("E")
    driver.click("kind:page")
    assert not driver.app.ui.clipped
    replace_through_dialog(driver, tmp_path / "ball.html")
    while driver.app.shell.exporting.outcome() is None:
        time.sleep(0.05)
    driver.tick()
    assert "Wrote" in driver.text
    assert "<h1>ball.ply · shapes</h1>" in (tmp_path / "ball.html").read_text(encoding="utf-8")


def test_an_export_can_be_cancelled_and_a_wrong_ending_is_refused(driver, tmp_path):
    for name in ("film.gif", "film.mp4"):
        driver.press("E")
        driver.click("kind:animation")
        driver.type("path", str(tmp_path / name))
        if name == "film.gif":
            driver.click("cancel")
        assert driver.app.shell.exporting is None
    assert "must end in .gif" in driver.text and list(tmp_path.iterdir()) == []
