"""The symmetry panel: each test is a real pass, beside a control that fails."""

import numpy as np
import pytest

import get_core
from viewer.state import Pose
from viewer.workspaces.explore.wording import percent

ROUNDING = 1e-4


def errors(driver):
    driver.wait()
    return {
        measurement.name: measurement.error
        for measurement in driver.session.experiment.trial.readings
    }


def test_a_shuffle_shows_the_model_holding_still_beside_a_control_that_falls_apart(driver):
    loaded = driver.picture.colours
    driver.click("cyclic")
    assert "Nothing changed" not in driver.text
    found = errors(driver)
    assert found.keys() == {"human", "human-exact", "human-naive"}
    assert max(found["human"], found["human-exact"]) < ROUNDING < found["human-naive"]
    symmetry_test, shuffled = driver.session.experiment.trial, driver.picture
    flipped = symmetry_test.control_pass.measurement.flipped
    assert np.array_equal(shuffled.colours, loaded) and flipped > len(loaded) / 5
    assert "Nothing changed: 0 of 6,881 labels" in driver.text
    assert f"Fell apart: {flipped:,} of 6,881 labels" in driver.text
    assert f"moved by {percent(found['human'])}" in driver.text and "in steps" in driver.text

    driver.click("before")
    driver.wait()
    before = driver.picture
    assert (before.twin.colours != shuffled.twin.colours).any(axis=1).sum() == flipped
    assert (before.twin.colours == loaded).all(axis=1).mean() > 0.85
    assert "changes" in shuffled.twin.marks and "changes" not in before.twin.marks
    assert driver.session.experiment.count == 1

    # The control's arrows are the frames of the graph that it read.
    graph = get_core.predict(get_core.load_model("human-naive"), "body").geometry.graph
    for picture, pose in ((before, Pose()), (shuffled, symmetry_test.pose)):
        drawn = picture.twin.marks["e1"].vectors
        given = graph.move(pose.motion(len(graph.fine), 9)).frames[: len(drawn), 0].numpy()
        assert drawn / np.linalg.norm(drawn, axis=1)[:, None] == pytest.approx(given, abs=1e-4)


def test_any_gauge_makes_the_papers_model_drift_and_marks_the_flips(driver):
    driver.click("any")
    found = errors(driver)
    assert found["human-exact"] < ROUNDING < found["human"]
    assert "exact only for multiples of 40°" in driver.text and "Hardly changed" in driver.text
    flipped = driver.session.experiment.trial.readings[0].flipped
    assert (driver.picture.colours == driver.app.shell.theme.flipped).all(axis=1).sum() == flipped
    driver.click("show_control")
    driver.tick()
    assert (
        driver.picture.twin is None and len(driver.picture.marks["few changes"].points) == flipped
    )
    driver.click("reset")
    driver.wait()
    assert "e1" not in driver.picture.marks and "plots" not in driver.app.ui.places


def test_another_model_is_compared_with_itself_without_transport(driver, ball, classifier):
    driver.reset(mesh=str(ball), model=str(classifier), pose=Pose("cyclic"))
    own, control = driver.session.experiment.trial.readings
    assert own.error < ROUNDING < control.error and "(no transport)" in driver.text
    assert not np.array_equal(driver.picture.colours, driver.picture.twin.colours)


def test_the_frames_box_says_what_is_drawn(driver, ball):
    driver.reset(mesh=str(ball), pose=Pose("cyclic"))
    driver.click("display")
    for drawn in (True, False, True):
        assert ("e1" in driver.picture.marks) == drawn == driver.state.frames_shown
        driver.click("show_frames")
        driver.tick()


def test_a_rotation_moves_the_mesh_and_only_the_control(driver):
    driver.press("R")
    found = errors(driver)
    assert found.keys() == {"human", "human-exact", "human-xyz"}
    assert found["human"] < ROUNDING < found["human-xyz"] and "(human-xyz)" in driver.text
    assert driver.app.shell.stage.transform[:3, :3] == pytest.approx(driver.state.pose.matrix())
    driver.click("with gauge")
    driver.click("rotation")
    found = errors(driver)
    assert found["human"] < ROUNDING < min(found["human-xyz"], found["human-naive"])


def test_a_loaded_control_is_called_not_invariant(driver, ball):
    driver.reset(mesh=str(ball), model="human-naive")
    driver.press("G")
    assert errors(driver).keys() == {"human-naive", "human-exact"}
    assert "yet the answer moved" in driver.text


def test_the_slider_and_the_sweep_have_zeros_at_multiples_of_the_step(driver, ball, monkeypatch):
    monkeypatch.setattr("viewer.experiment.SWEEP_STEPS", 2)
    driver.reset(mesh=str(ball), pose=Pose(angle=40), show_control=False)
    driver.click("angle", 0.3)
    slid, angle = errors(driver)["human"], driver.state.pose.angle
    assert angle > 0 and (slid < ROUNDING) == (angle % 40 == 0)
    driver.click("plot:sweep")
    driver.wait()
    sweep = driver.session.experiment.sweep
    assert [sweep[0][0], sweep[-1][0]] == [0, 360]
    for angle, (paper, exact, control) in sweep[1:-1]:
        assert (paper.error < ROUNDING) == (angle % 40 == 0)
        assert exact.error < ROUNDING < control.error


def test_shuffling_goes_on_until_stopped_and_attention_is_recorded_after(driver, ball):
    driver.reset(mesh=str(ball), show_control=False)
    experiment = driver.session.experiment
    driver.press("Space")
    driver.until(lambda: len(experiment.history) >= 2)
    assert experiment.trial.layers is None
    driver.click("shuffling")
    driver.wait()
    assert experiment.is_current(driver.state)
    assert len({measurements[-1].error for _, measurements in experiment.history}) == len(
        experiment.history
    )
    recorded, loaded = experiment.trial.layers[0].weights, driver.scene.layers[0].weights
    assert recorded == pytest.approx(loaded, abs=1e-4)
