"""A separate object that the model did not see is grey, and no tool trips over it."""

import numpy as np
import pytest
import trimesh

from get_core import load_model, predict
from tests.viewer.debugging import click, start, value_of

BALL = trimesh.creation.icosphere(2).apply_scale([1, 1.3, 0.8])
SPECK = trimesh.creation.icosphere(1, 0.08).apply_translation([1.1, 0.9, 0])


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    path = tmp_path_factory.mktemp("pair") / "pair.ply"
    (BALL + SPECK).export(path)
    return path


def shows_it_grey(driver):
    picture, scene = driver.picture, driver.scene
    assert np.isfinite(picture.colours).all() and "nan" not in driver.text.lower().split()
    x, y = driver.on_screen(scene.left_out.vertices.mean(0))
    seen = driver.screenshot()[int(y), int(x), :3].astype(int)
    return "left out: no result" in dict(picture.key) and np.ptp(seen) < 30 and seen.min() > 60


def test_fields_leave_it_grey(driver, pair):
    driver.reset(mesh=str(pair), model="flow")
    assert shows_it_grey(driver) and "42 vertices" in driver.text
    click(driver, "exact")
    assert "left out" in driver.picture.twin.marks
    assert 0 < driver.scene.values.errors["velocity"] < 0.3


def test_the_debugger_counts_its_labels_as_wrong(driver, pair):
    labels = predict(load_model("human"), pair).vertex_labels
    np.savetxt(pair.with_suffix(".txt"), labels.clip(1), "%d")
    start(driver, "find", pair, data_path=str(pair.parent))
    assert shows_it_grey(driver) and "counts as wrong" in driver.text
    assert value_of(driver, "Accuracy") == f"{162 / 204:.1%} of vertices"
    click(driver, "worst vertex")
    assert "that the model did not see" in driver.session.message.text
    click(driver, "why")
    assert "0.6% of the area is wrong" in driver.text
