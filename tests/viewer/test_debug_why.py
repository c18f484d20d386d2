"""From a wrong label to its cause: the kinds of errors, and similar places."""

import numpy as np

from get_core import load_model, predict, save_model
from get_core.debug.kinds import PART, error_kinds
from tests.debug import mislabelled
from tests.debug.mislabelled import PLANTED, TIP, TRUTH
from tests.viewer.debugging import beside, click, listed, painted, start


def test_a_wrong_part_is_traced_to_a_training_mesh_and_back(shared_driver, tmp_path):
    driver, data = shared_driver, mislabelled.write(tmp_path / "blobs")
    model = mislabelled.model()
    model.head.bias.data[0], model.card = 1e3, {"trained_on": "blobs"}
    save_model(model.float(), path := tmp_path / "model.safetensors")
    start(driver, "errors", mesh := data / "test/d.ply", path)
    found = error_kinds(predict(load_model(path), mesh), TRUTH)
    assert beside(driver, "Wrong parts") == f"{found.shares['wrong parts']:.1%}" != "0.0%"
    marked = painted(driver.picture, driver.picture.key, "wrong parts")
    assert np.array_equal(marked, found.kinds == PART) and "--init" in driver.text

    click(driver, "similar:wrong parts")
    assert driver.state.vertex == found.largest["wrong parts"] and len(listed(driver, "place")) == 6
    driver.app.shell.select(TIP)
    driver.wait()
    click(driver, "label:foot", "place:0")
    assert driver.scene.name == "b.ply" and PLANTED[driver.state.vertex]
    assert painted(driver.picture, driver.picture.key, "foot")[driver.state.vertex]
    click(driver, "back")
    state = driver.state
    assert (driver.scene.name, state.vertex, state.debug.surface) == ("d.ply", TIP, "errors")
    assert "back" not in driver.app.ui.places
