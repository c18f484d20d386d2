"""From a wrong label to its cause: the kinds of errors, and similar places."""

from types import SimpleNamespace

import numpy as np
import trimesh

from get_core import load_model, predict, save_model
from get_core.debug import error_kinds
from get_core.tasks.segmentation.kinds import PART
from tests.debug import mislabelled
from tests.debug.mislabelled import PLANTED, TIP, TRUTH
from tests.viewer.debugging import click, listed, painted, start, value_of
from viewer.results import Canvas
from viewer.workspaces.debug.jobs.landing import landing


def test_a_wrong_part_is_traced_to_a_training_mesh_and_back(shared_driver, tmp_path):
    driver, data = shared_driver, mislabelled.write(tmp_path / "blobs")
    model = mislabelled.model()
    model.head.bias.data[0], model.card = 1e3, {"trained_on": "blobs"}
    save_model(model.float(), path := tmp_path / "model.safetensors")
    start(driver, "errors", mesh := data / "test/d.ply", path)
    found = error_kinds(predict(load_model(path), mesh), TRUTH)
    assert value_of(driver, "Wrong parts") == f"{found.shares['wrong parts']:.1%}" != "0.0%"
    marked = painted(driver.picture, driver.picture.key, "wrong")
    assert marked[found.kinds == PART].all() and len(driver.picture.marks["kind"].points)
    assert "round wrong parts" in driver.text and "get-core train DATA" in driver.text
    assert "--tension" not in driver.text and "Label tab" in driver.text

    click(driver, "similar:wrong parts")
    assert driver.state.vertex in found.patches["wrong parts"] and len(listed(driver, "place")) == 6
    assert value_of(driver, "True class") != value_of(driver, "Predicted").partition(",")[0]
    driver.app.shell.select(TIP)
    driver.wait()
    click(driver, "label:foot", "place:0")
    assert driver.scene.name == "b.ply" and PLANTED[driver.state.vertex]
    assert painted(driver.picture, driver.picture.key, "foot")[driver.state.vertex]
    click(driver, "back")
    state = driver.state
    assert (driver.scene.name, state.vertex, state.debug.surface) == ("d.ply", TIP, "errors")
    assert "back" not in driver.app.ui.places

    state.debug.tool, state.debug.data_path, state.debug.split = "find", str(data), "train"
    driver.wait()
    before = value_of(driver, "Accuracy")
    assert "score again" not in driver.app.ui.places
    np.savetxt(data / "train/b.txt", np.zeros_like(TRUTH), "%d")
    driver.until(lambda: "score again" in driver.app.ui.places)
    click(driver, "score again")
    assert "blobs, train" in driver.text and value_of(driver, "Accuracy") != before
    assert "score again" not in driver.app.ui.places


def test_a_mistake_in_sight_is_preferred_to_a_hidden_one_and_a_sample_to_others():
    ball = trimesh.creation.icosphere(1)
    count = len(ball.vertices)
    vertices, faces = np.r_[ball.vertices / 2, ball.vertices], np.r_[ball.faces, ball.faces + count]
    canvas = Canvas(vertices, faces, every := np.arange(2 * count), None)
    mesh, samples = SimpleNamespace(vertex_count=2 * count), [0, count + 1, count + 9]
    geometry = SimpleNamespace(
        surface=SimpleNamespace(left_out=np.zeros(2 * count, bool)),
        mesh=mesh,
        sample_vertices=samples,
    )
    loaded = SimpleNamespace(own=None, working=canvas, geometry=geometry)
    assert landing(loaded, np.array([0, count + 5, count])).vertex == count + 5
    found = landing(loaded, every, wrong=every != count + 1)
    assert found.vertex == count + 9 and len(found.eyes) > 30
    # A sphere's vertex is seen only from the side that it faces.
    assert (found.eyes @ vertices[found.vertex] > -1.5).all()
    assert not len(landing(loaded, every[:count]).eyes)
