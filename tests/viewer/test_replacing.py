"""A user's file is replaced only after a question in the window, or with --overwrite."""

import json

import numpy as np
import pytest

from viewer import launch
from viewer.cli import main

MINE = b"my own work"


def replace_through_dialog(driver, path):
    """The dialog is open. It must ask, keep the file meanwhile, and close on the second answer."""
    path.write_bytes(MINE)
    driver.type("path", str(path))
    driver.wait()
    assert "That file exists" in driver.text and not driver.app.ui.clipped
    assert path.read_bytes() == MINE and driver.app.shell.exporting is None
    driver.click("confirm")
    driver.tick()
    assert driver.state.dialog is None


def test_results_replace_a_file_after_a_question(driver, tmp_path):
    driver.press("E")
    driver.click("format:.txt")
    replace_through_dialog(driver, path := tmp_path / "mine.txt")
    driver.wait()
    assert np.loadtxt(path).shape == driver.scene.sample_of.shape


def test_a_view_replaces_a_file_after_a_question(driver, tmp_path):
    driver.press("S")
    replace_through_dialog(driver, path := tmp_path / "mine.json")
    assert json.loads(path.read_text())["state"]["mesh"] == "body"


def test_the_answer_holds_for_one_file_only(driver, tmp_path):
    driver.press("S")
    for path in (tmp_path / "first.json", tmp_path / "second.json"):
        path.write_bytes(MINE)
        driver.type("path", str(path))
        assert path.read_bytes() == MINE and driver.state.dialog == "save"


class GotToTheSession(Exception):
    pass


@pytest.mark.parametrize(
    ("option", "name"), [("--screenshot", "a.png"), ("--gif", "a.gif"), ("--save-view", "a.json")]
)
def test_the_command_refuses_before_it_opens_anything(tmp_path, monkeypatch, option, name):
    def stop(*arguments):
        raise GotToTheSession

    monkeypatch.setattr(launch, "Session", stop)  # The window opens after the session is made.
    (path := tmp_path / name).write_bytes(MINE)
    with pytest.raises(SystemExit, match=f"{name}: is yours.*pass --overwrite"):
        main([option, str(path)])
    assert path.read_bytes() == MINE
    with pytest.raises(GotToTheSession):
        main([option, str(path), "--overwrite"])
