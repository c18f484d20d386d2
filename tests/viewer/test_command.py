"""The command itself, in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from get_core._support.errors import InputError
from viewer.shell.saving.limits import check_selection
from viewer.state import State

ROOT = Path(__file__).parents[2]
NO_DISPLAY = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env=NO_DISPLAY, capture_output=True, text=True)


def refusal(*arguments):
    result = python("run_viewer.py", *arguments)
    assert result.returncode != 0 and len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_help_imports_nothing_heavy_and_the_state_no_gui():
    result = python("-X", "importtime", "run_viewer.py", "--help")
    assert "--screenshot" in result.stdout and "torch" not in result.stderr
    imports = python("-X", "importtime", "-c", "import viewer.session").stderr
    assert "viewer.state" in imports and "polyscope" not in imports and "torch" not in imports
    assert json.loads(json.dumps(asdict(State())))["view"] == "segmentation"


def test_a_screenshot_needs_no_display_and_the_window_no_torch(opengl, ball, tmp_path):
    out = tmp_path / "new" / "shot.png"
    options = "--view attention --vertex 7 --layer 3 --head 1 --size 1280x720 --device cpu"
    result = python(
        "-X", "importtime", "run_viewer.py", ball, *options.split(), "--screenshot", out
    )
    assert result.returncode == 0 and "torch" not in result.stderr
    pixels = np.asarray(Image.open(out))
    assert pixels.shape == (720, 1280, 3)
    for part in (pixels[:, :240], pixels[100:500, 300:900], pixels[:, 1000:]):
        assert len(np.unique(part.reshape(-1, 3), axis=0)) > 200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["[red]missing.obj"], "[red]missing.obj: no such file"),
        (["--model", "nobody"], "nobody: no such file"),
        (["--view", "x-ray"], "there is no view"),
        (["--screenshot", "out.jpg"], "must end in .png"),
        (["--size", "3x3"], "is not a size"),
        (["--scale", "nan"], "is not a scale"),
        (["--animate", "rotation"], "needs --gif"),
        (["gone.json"], "gone.json: no such file"),
    ],
)
def test_bad_arguments_get_one_line(opengl, arguments, cause):
    assert cause in refusal(*arguments)


def test_an_unreadable_mesh_gets_one_line_and_no_picture(opengl, tmp_path):
    (path := tmp_path / "empty.obj").touch()
    assert "empty.obj: is empty" in refusal(path, "--screenshot", tmp_path / "out.png")
    assert not (tmp_path / "out.png").exists()


@pytest.mark.parametrize("name", ["vertex", "layer", "head"])
@pytest.mark.parametrize("value", [-1, 10**7])
def test_a_selection_out_of_range_is_refused(driver, name, value):
    with pytest.raises(InputError, match=f"{name} {value} is out of range: .* 0 to "):
        check_selection(replace(State(), **{name: value}), driver.scene)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_says_what_to_do(opengl):
    assert "--screenshot" in refusal()


@pytest.mark.skipif(sys.platform != "linux", reason="needs X11")
def test_a_real_window_takes_keys_and_clicks(opengl, unavailable, ball, tmp_path):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        unavailable("Xvfb and xdotool are not installed")
    report = tmp_path / "report.json"
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x720x24"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    environment = {**NO_DISPLAY, "DISPLAY": f":{server.stdout.readline().strip()}"}
    command = [sys.executable, "-m", "tests.viewer.watched", report, ball, "--size", "1280x720"]
    viewer = subprocess.Popen(command, cwd=ROOT, env=environment)

    def until(condition):
        deadline = time.monotonic() + 240
        while not (report.exists() and condition(seen := json.loads(report.read_text()))):
            assert viewer.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        return seen

    def xdotool(*arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.check_output(command, env=environment, text=True, timeout=60).strip()

    def click(left, top, right, bottom):
        xdotool("mousemove", "--window", window, (left + right) // 2, (top + bottom) // 2)
        xdotool("click", 1)

    try:
        seen = until(lambda x: "view:gauges" in x["places"])
        assert seen["frames_before_the_scene"] > 0
        window = xdotool("search", "--sync", "--onlyvisible", "--name", "Gauge Transformer")
        xdotool("windowfocus", "--sync", window)
        click(*seen["places"]["view:gauges"])
        until(lambda x: "Tangent plane" in x["texts"])
        click(*seen["places"]["viewport"])
        until(lambda x: x["vertex"] is not None)
        xdotool("key", "g")
        assert until(lambda x: "Nothing changed" in x["texts"])["fault"] is None
        # A click wakes a sleeping window, and no key of a burst is lost.
        while (seen := until(bool)) != (time.sleep(1) or until(bool)):
            pass
        click(*seen["places"]["view:segmentation"])
        until(lambda x: x["view"] == "segmentation")
        # GLFW takes presses of one key in the same millisecond for duplicates.
        xdotool("key", "--delay", 50, "Right", "Right", "Right")
        until(lambda x: x["view"] == "logmap")
    finally:
        for process in (viewer, server):
            process.terminate()
            process.communicate()
