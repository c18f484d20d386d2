"""Teaching and proposals in Label, through the real interface."""

import numpy as np
import pytest

import get_core
from get_core.training import open_dataset
from tests.viewer.labelling import (
    NAMES,
    accept,
    click_each_bead,
    launch,
    meanwhile,
    spot,
    write_beads,
)
from tests.viewer.test_layout import assert_whole


def test_proposals_come_while_teaching_goes_on_and_outlast_its_end(window, tmp_path):
    driver, truth = window, write_beads(tmp_path / "a.ply", 1.0, taper=0.25)
    np.savetxt(tmp_path / "a.labels.txt", truth, "%d")
    for name, stretch in (("b", 1.3), ("c", 0.9)):
        write_beads(tmp_path / f"{name}.ply", stretch, taper=0.25)
    (tmp_path / "train.toml").write_text("[train]\nepochs = 300\n[augment]\ncopies = 0\n")
    driver.reset(mesh=str(tmp_path / "b.ply"), model="parts")
    driver.app.shell.drop([str(tmp_path)])
    driver.wait()
    editor, channels = driver.app.shell.workspace.editor, driver.session.worker.channels
    assert channels["label/next"].call[1][0].mesh == str(tmp_path / "c.ply")
    assert channels["label/thumbnail"].value[..., 3].any()
    driver.click("teach")
    meanwhile(driver, lambda: editor.draft.strokes.origin or editor.teaching is None)
    assert editor.teaching is not None and (editor.draft.labels == truth).mean() > 0.8
    assert "the model is unsure here" in driver.text and 0 <= editor.doubt.min() < 0.3
    driver.click("cancel teaching")
    assert (early := editor.collection.model).is_file()
    driver.tick()
    assert "was stopped before the end" in driver.text and "unlabelled" not in driver.text

    driver.click_at(*spot(driver, 0.5))
    corrected = editor.draft.labels
    editor = launch(driver, tmp_path)
    assert editor.entry.name == "b.ply" and editor.doubt is not None
    (tmp_path / "train.toml").write_text("[train]\nepochs = 1\n[augment]\ncopies = 0\n")
    driver.click("teach")
    meanwhile(driver, lambda: editor.teaching is None)
    assert (finished := editor.collection.model) != early
    for name in ("b.ply", "c.ply", "b.ply"):
        editor.go(editor.collection.mesh_at(tmp_path / name))
        driver.wait()
        kept = name == "b.ply"
        assert editor.draft.strokes.origin == ("an early proposal" if kept else "taught-2")
        assert not kept or np.array_equal(editor.draft.labels, corrected)

    (tmp_path / "train.toml").write_text("[train]\nepochs = 300\n[augment]\ncopies = 0\n")
    driver.click("teach")
    meanwhile(driver, lambda: editor.teaching.stage == "Training" and editor.teaching.share > 0.1)
    driver.click("cancel teaching")
    assert launch(driver, tmp_path).collection.model == finished


def test_the_whole_job(window, tmp_path):
    driver, stretches = window, {"a": 1.0, "b": 1.1, "c": 0.9, "d": 1.3}
    for name, stretch in stretches.items():
        truth = write_beads(tmp_path / f"{name}.ply", stretch)
    recipe = tmp_path / "train.toml"
    driver.reset(mesh=str(tmp_path / "a.ply"), model="parts")
    driver.app.shell.drop([str(tmp_path)])
    driver.wait()
    editor = driver.app.shell.workspace.editor
    assert "0 of 4 labelled" in driver.text and len(list(tmp_path.iterdir())) == 4

    driver.click_at(*spot(driver, 0.5))
    assert "Name a class first" in driver.session.message.text
    driver.press("Escape")
    for name in ("bottom", *NAMES[1:]):
        driver.type("new class", name)
    driver.click("class:0")
    driver.type("name of 0", NAMES[0])
    driver.type("colour of 0", "#FF0080")
    assert all(name in driver.app.ui.texts for name in NAMES)

    driver.click_at(*spot(driver, 1 / 6))
    driver.tick()
    painted = editor.draft.strokes.painted >= 0
    assert 0 < painted.sum() < 20 and (editor.draft.labels == 0).all()
    assert driver.picture.margins is not None and (driver.picture.colours[:, 1] == 0).any()
    driver.press("W")
    driver.tick()
    colours = driver.picture.colours
    assert np.allclose(colours[painted], (1, 0, 128 / 255)) and (colours[~painted, 1] > 0.2).all()
    click_each_bead(driver)
    labels = editor.draft.labels
    assert (labels == truth).mean() > 0.8
    accept(driver)
    assert np.array_equal(np.loadtxt(tmp_path / "a.labels.txt"), labels)
    assert editor.entry.name == "b.ply" and "1 of 4 labelled" in driver.text

    recipe.write_text("[train]\nepochs = 1000\n[augment]\ncopies = 0\n")
    driver.click("teach")
    meanwhile(driver, lambda: editor.teaching.stage == "Training")
    assert_whole(driver)
    driver.click("cancel teaching")
    recipe.write_text(recipe.read_text().replace("1000", "2"))
    driver.click("teach")
    meanwhile(driver, lambda: editor.teaching is None)
    assert [x.name for x in (tmp_path / "runs").iterdir()] == ["taught-1"]
    model = get_core.load_model(tmp_path / "runs/taught-1/model.safetensors")
    assert model.config.class_names == NAMES
    doubts = editor.collection.taught.doubts
    rows = sorted(doubts, key=lambda name: driver.app.ui.places[f"mesh:{name}"].top)
    assert len(rows) == 3 and rows == sorted(doubts, key=doubts.get, reverse=True)
    assert editor.entry.name == rows[0]
    expected = get_core.predict(model, editor.entry.path)
    assert np.array_equal(editor.draft.labels, expected.refined().face_labels)
    assert doubts[rows[0]] == pytest.approx(expected.uncertainty, abs=1e-4)
    assert_whole(driver)

    driver.press("Escape")
    click_each_bead(driver)
    painted, corrected = editor.draft.strokes.painted, editor.entry
    accept(driver)
    assert np.array_equal(np.loadtxt(corrected.target)[painted >= 0], painted[painted >= 0])
    driver.click("teach")
    meanwhile(driver, lambda: editor.teaching is None)
    assert editor.collection.taught.meshes == 2 and "started from taught-2" in driver.text
    assert (tmp_path / "runs/taught-2/run.json").is_file()

    for task in (None, "segmentation"):
        data = open_dataset(tmp_path, task=task)
        assert (data.class_names, len(data.splits["train"]), data.unread) == (NAMES, 2, ())
    editor = launch(driver, tmp_path)
    assert editor.collection.classes.get(0).code == "ff0080" and "taught-2" in driver.text
    driver.click("explore model")
    driver.wait()
    assert driver.scene.model.class_names == NAMES
