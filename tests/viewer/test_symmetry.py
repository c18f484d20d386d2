"""The symmetry panel: each test is a real pass, beside a control that fails."""

import numpy as np
import pytest

ROUNDING = 1e-4


def errors(driver):
    driver.wait()
    return {reading.name: reading.error for reading in driver.session.experiment.trial.readings}


def test_a_cyclic_gauge_moves_the_frames_and_only_the_control(driver):
    driver.click("show_frames")
    driver.tick()
    before = driver.picture.marks["e1"].vectors
    driver.click("cyclic")
    assert "Invariant" not in driver.text
    found = errors(driver)
    assert found.keys() == {"human", "human-exact", "human-gat"}
    assert max(found["human"], found["human-exact"]) < ROUNDING < found["human-gat"]
    assert np.isclose(driver.picture.marks["e1"].vectors, before).all(axis=1).mean() < 0.3
    assert f"{found['human']:.1e}" in driver.text and "Invariant" in driver.text
    assert "human-gat (control)" in driver.text


def test_any_gauge_makes_the_papers_model_drift_and_marks_the_flips(driver):
    driver.click("any")
    found = errors(driver)
    assert found["human-exact"] < ROUNDING < found["human"]
    assert "Drifts, as expected" in driver.text
    flipped = driver.session.experiment.trial.readings[0].flipped
    assert (driver.picture.colours == driver.app.shell.theme.flipped).all(axis=1).sum() == flipped
    driver.click("reset")
    driver.wait()
    assert "As loaded" in driver.text and "e1" not in driver.picture.marks


def test_the_frames_box_says_what_is_drawn(driver):
    driver.press("G")
    driver.wait()
    for drawn in (True, False, True):
        assert ("e1" in driver.picture.marks) == drawn == driver.state.frames_shown
        driver.click("show_frames")
        driver.tick()


def test_a_rotation_moves_the_mesh_and_only_the_control(driver):
    before = driver.screenshot()
    driver.press("R")
    found = errors(driver)
    assert found.keys() == {"human", "human-exact", "human-xyz"}
    assert found["human"] < ROUNDING < found["human-xyz"]
    assert (driver.screenshot() != before)[50:500, 300:950].any(axis=2).mean() > 0.05
    driver.click("with gauge")
    driver.click("rotation")
    found = errors(driver)
    assert found["human"] < ROUNDING < min(found["human-xyz"], found["human-gat"])


def test_a_loaded_control_is_called_not_invariant(driver, ball):
    driver.reset(mesh=str(ball), model="human-gat")
    driver.press("G")
    assert errors(driver).keys() == {"human-gat", "human-exact"}
    assert "Not invariant" in driver.text


def test_the_slider_and_the_sweep_have_zeros_at_multiples_of_the_step(driver, ball):
    driver.reset(mesh=str(ball))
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
    driver.reset(mesh=str(ball))
    experiment = driver.session.experiment
    driver.click("shuffling")
    driver.until(lambda: len(experiment.history) >= 2)
    assert experiment.trial.layers is None
    driver.press("Space")
    driver.wait()
    assert experiment.is_current(driver.state)
    assert len({readings[-1].error for readings in experiment.history}) == len(experiment.history)
    recorded, loaded = experiment.trial.layers[0].weights, driver.scene.layers[0].weights
    assert recorded == pytest.approx(loaded, abs=1e-4)
