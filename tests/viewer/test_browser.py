"""The window's own browser of files, and what it remembers."""

import os
import shutil

from polyscope import imgui

from viewer.shell.memory import Memory


def rows(driver):
    driver.tick(2)
    return [x for x in driver.app.ui.places if x.startswith(("file:", "recent:"))]


def write(driver, text):
    imgui.GetIO().AddInputCharactersUTF8(text)
    driver.tick(2)


def test_it_lists_completes_opens_and_offers_again(driver, ball, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for name in ("50% ##a.PLY", "bird-1.ply", "bird-2.ply", ".hidden.ply", "notes.doc"):
        shutil.copy(ball, folder / name)
    driver.press("O")
    assert rows(driver) == []
    write(driver, f"{tmp_path}{os.sep}sc")
    driver.press("Tab")
    assert rows(driver) == ["file:..", "file:50% ##a.PLY", "file:bird-1.ply", "file:bird-2.ply"]
    write(driver, "b")
    driver.press("Tab")
    driver.tick(2)
    assert driver.app.shell.drafts["mesh"] == str(folder / "bird-")
    driver.click("file:..")
    driver.click(f"file:scans{os.sep}")
    driver.click("file:50% ##a.PLY")
    driver.wait()
    assert driver.scene.name == "50% ##a.PLY" and driver.state.dialog is None
    driver.press("O")
    driver.click("browse")
    assert rows(driver)[0] == f"recent:{folder / '50% ##a.PLY'}"


def test_a_typo_can_be_mended_and_a_folder_is_looked_into(driver, tmp_path):
    driver.choose("mesh", tmp_path / "nope.obj")
    assert driver.state.dialog == "mesh" and "nope.obj: no such file" in driver.text
    driver.type("path", str(tmp_path))
    assert driver.state.dialog == "mesh" and rows(driver) == ["file:.."]


def test_browsing_for_a_file_to_write_keeps_its_name(driver, tmp_path, monkeypatch):
    (tmp_path / "views").mkdir()
    monkeypatch.chdir(tmp_path)
    driver.press("S")
    driver.click("browse")
    driver.click(f"file:views{os.sep}")
    driver.click("confirm")
    assert (tmp_path / "views" / "body-segmentation.json").is_file()


def test_memory_is_written_at_once_shared_by_windows_and_spares_a_newer_file(tmp_path):
    first, second = Memory(path := tmp_path / "state" / "memory.json"), Memory(path)
    first.set("course", ["comb:0"])
    second.add_recent("label folder", "animals")
    assert (Memory(path).get("course"), Memory(path).get("label folder")) == (
        ["comb:0"],
        ["animals"],
    )
    path.write_text("{damaged")
    assert Memory(path).get("course") == []
    path.write_text(newer := '{"version": 2}')
    Memory(path).set("course", ["comb:1"])
    assert path.read_text() == newer


def test_the_course_and_label_go_on_where_they_were(driver, ball, tmp_path):
    shutil.copy(ball, tmp_path)
    driver.app.shell.memory.set("course", ["comb:0", "comb:1"])
    driver.app.shell.memory.add_recent("label folder", str(tmp_path))
    driver.session.restore(type(driver.state)(workspace="lesson"))
    driver.wait()
    assert "2 of 5 done" in driver.text
    driver.click("workspace:label")
    driver.wait()
    assert driver.state.dialog is None and driver.scene.name == "ball.ply"
