"""The window itself: its size, minimising, old OpenGL, exports without EGL, and fonts."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from polyscope import imgui

from viewer.session import Message
from viewer.theme import THEMES
from viewer.widgets import fonts, system_fonts
from viewer.window import suited_size
from viewer.window.native import Screen

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def display(opengl, unavailable):
    """Runs Python on a virtual screen of 1900 × 1200."""
    if sys.platform != "linux":
        pytest.skip("needs X11")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        unavailable("Xvfb and xdotool are not installed")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1900x1200x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        environment = {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}"}

        def python(*arguments, **settings):
            command, env = [sys.executable, *map(str, arguments)], environment | settings
            return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)

        yield python
        server.terminate()


@pytest.fixture(scope="module")
def seen(display, tmp_path_factory):
    picture = tmp_path_factory.mktemp("window") / "wide.png"
    result = display("-m", "tests.viewer.windows", picture)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout) | {"picture": np.asarray(Image.open(picture))}


def test_the_default_size_follows_the_displays_scaling_and_fits_the_screen(seen):
    assert seen["size"] == [1800, 1075]
    assert suited_size(Screen(3840, 2100, 2.0)) == (2880, 1720)
    width, height = suited_size(Screen(1920, 1020, 1.5))
    assert 1800 < width < 1920 and 900 < height < 1020


def test_a_minimised_window_stays_so_until_it_is_restored(seen):
    assert seen["stays minimised"] and seen["draws again"]


def test_without_egl_a_picture_larger_than_the_screen_is_whole_and_no_window_shows(seen):
    assert seen["picture"].shape == (1000, 2700, 3)
    assert seen["picture"][-2, -2] / 255 == pytest.approx(THEMES["dark"].panel, abs=0.01)
    assert not seen["export shown"] and seen["fault"] is None


def test_old_opengl_gets_one_line(display):
    result = display("run_viewer.py", MESA_GL_VERSION_OVERRIDE="2.1")
    assert result.returncode == 1 and len(result.stderr.splitlines()) == 1
    assert "no OpenGL 3.3" in result.stderr


def test_chinese_is_drawn_and_wrapped_with_a_system_font(driver, unavailable):
    if system_fonts.font_with("头") is None:
        unavailable("no Chinese font is installed, such as fonts-wqy-microhei")

    def drawn(text):
        driver.session.message = Message(text, error=True)
        driver.tick(2)
        return driver.screenshot()

    # Without the font, both would be the same two question marks.
    assert (drawn("头部.ply") != drawn("手臂.ply")).any()
    text = "Cannot open " + "很长的名字" * 20 + " or " + "x" * 150
    driver.session.message = Message(text, error=True)
    driver.tick(2)
    assert text in driver.text and not driver.app.ui.clipped
    setting = fonts.set_text(text, 16, 200.0)
    assert "".join(piece.text for piece in setting.pieces) == text
    assert 150 < setting.width <= 200 and setting.height > 10 * 16
    assert not fonts.is_mixed("ρ₀ → é")


def test_text_fields_draw_chinese_and_a_missing_font_is_explained(driver, monkeypatch):
    def drawn(text):
        driver.tick()
        with driver.holding_ctrl():
            driver.press("A")
        imgui.GetIO().AddInputCharactersUTF8(text)
        driver.tick(2)
        left, top, _, bottom = map(round, driver.app.ui.places["path"])
        return driver.screenshot()[top:bottom, left : left + 18]  # Short of the cursor.

    monkeypatch.setattr(fonts, "_undrawn", set())
    driver.press("O")
    driver.click("path")
    if system_fonts.font_with("头"):
        assert (drawn("头部") != drawn("手臂")).any() and not fonts.font_notice()
    monkeypatch.setattr(system_fonts, "_candidates", list)
    drawn("龘")
    assert "fonts-wqy-microhei" in fonts.font_notice()
    driver.press("Escape")


def test_a_damaged_or_missing_font_is_passed_over(tmp_path, monkeypatch):
    (damaged := tmp_path / "damaged.ttf").write_bytes(bytes(20) + b"glyf" + bytes(99))
    monkeypatch.setattr(system_fonts, "_candidates", lambda: [tmp_path / "none.ttf", damaged])
    assert system_fonts.font_with("头") is None
