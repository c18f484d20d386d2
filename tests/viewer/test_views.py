"""Each view, through real clicks, against what is drawn."""

import numpy as np
import pytest

import get_core
from get_core._support.palette import class_colours
from get_core.debug import head_directions
from viewer.state import Camera


def pixels_near(image, colour, rect):
    """How many pixels of a rectangle have this colour."""
    part = image[int(rect.top) : int(rect.bottom), int(rect.left) : int(rect.right)]
    return int((np.abs(part / 255 - colour).max(axis=2) < 0.04).sum())


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def facing_neighbour(driver):
    """A sample of the selected disc that is in plain sight, and not the default neighbour."""
    focus = driver.app.shell.focus
    disc = focus.disc()
    reach = np.abs(disc.log_map) / disc.radius
    forward = driver.scene.frames[disc.samples, 2] @ driver.app.lens.basis[2]
    return int(disc.samples[np.argmax(forward * ((reach > 0.3) & (reach < 0.6)))])


@pytest.fixture(scope="module")
def reference():
    model = get_core.load_model("human")
    prediction = get_core.predict(model, "body")
    return prediction, get_core.record(model, prediction.geometry.graph)


def test_the_first_screen_is_the_segmented_body(driver, reference):
    prediction, _ = reference
    names = prediction.config.class_names
    assert [name for name, _ in driver.picture.key] == list(names)
    assert all(name in driver.text for name in names) and "trained on" in driver.text
    colours = class_colours(len(names)) / 255
    drawn = np.linalg.norm(driver.picture.colours[:, None] - colours, axis=2).argmin(1)
    assert np.mean(drawn == prediction.vertex_logits.argmax(1)[driver.scene.file_vertex]) > 0.9
    vertex = driver.scene.vertex_of(driver.app.shell.focus.sample)
    assert f"{prediction.vertex_probabilities[vertex].max():.1%}" in driver.text
    label = prediction.vertex_labels[vertex]
    assert f"Label number\n{label} ({names[label - 1]})" in driver.text
    # Shading changes a colour's brightness, and hardly its hue.
    scene = driver.scene
    sample = facing_neighbour(driver)
    x, y = np.round(driver.on_screen(scene.positions[sample])).astype(int)
    seen = np.median(driver.screenshot()[y - 3 : y + 4, x - 3 : x + 4], axis=(0, 1))
    wanted = driver.picture.colours[scene.samples[sample]]
    assert seen @ wanted / np.linalg.norm(seen) / np.linalg.norm(wanted) > 0.93


def test_errors_and_confidence(driver, reference):
    prediction, _ = reference
    driver.click("segmentation:errors")
    driver.tick()
    wrong = (driver.picture.colours == driver.app.shell.theme.bad).all(axis=1)
    assert 1 - wrong.mean() == pytest.approx(driver.scene.truth.accuracy, abs=0.03)
    driver.click("segmentation:confidence")
    driver.tick()
    confidence = prediction.vertex_probabilities.max(axis=1)[driver.scene.file_vertex]
    assert np.allclose(driver.picture.colours, driver.picture.scale(100 * confidence), atol=0.01)


@pytest.mark.parametrize("smooth", [False, True])
def test_a_click_selects_the_sample_under_it_and_a_drag_orbits(driver, smooth):
    if smooth:
        driver.click("display")
        driver.click("smooth_edges")
    sample = facing_neighbour(driver)
    driver.pick(sample)
    driver.tick()
    assert driver.app.shell.focus.sample == sample
    assert f"Vertex {driver.scene.vertex_of(sample)}" in driver.text
    x, y = driver.on_screen(driver.scene.positions[sample])
    driver.drag((x, y), (x + 80, y))
    driver.click_at(*driver.app.ui.places["viewport"].at(0.95, 0.3))
    driver.tick()
    assert driver.state.camera.yaw != Camera().yaw and driver.app.shell.focus.sample == sample


def test_a_vertex_by_number_snaps_says_so_and_is_flown_to(driver):
    scene = driver.scene
    vertex = int(np.setdiff1d(np.arange(200), scene.file_vertex[scene.samples])[0])
    driver.type("vertex", str(vertex))
    driver.wait()
    assert f"Snapped from vertex {vertex}" in driver.text
    where = driver.on_screen(scene.positions[scene.sample_of[vertex]])
    room = driver.app.ui.places["viewport"]
    assert where == pytest.approx(room.centre, abs=1)
    driver.type("vertex", "99999999")
    assert "There is no vertex 99999999" in driver.text and driver.state.vertex == vertex


def test_turning_the_frame_changes_the_coordinates_and_not_the_vector(driver):
    driver.click("view:gauges")
    driver.press("F")
    driver.wait()
    before, coordinates = driver.picture.marks, driver.app.shell.focus.vector
    assert len(before["e1"].points) == len(driver.scene.samples)
    viewport = driver.app.ui.places["viewport"]
    assert pixels_near(driver.screenshot(), driver.app.shell.theme.first_axis, viewport) > 1000
    driver.click("frame", 0.3)
    driver.wait()
    after, angle = driver.picture.marks, np.radians(driver.state.pose.sample_angle)
    assert angle > 1 and np.allclose(after["vector"].vectors, before["vector"].vectors)
    assert driver.app.shell.focus.vector == pytest.approx(coordinates * np.exp(-1j * angle))
    assert f"({driver.app.shell.focus.vector.real:.2f}, " in driver.text
    moved = ~np.isclose(after["e1"].vectors, before["e1"].vectors).all(axis=1)
    assert np.flatnonzero(moved).tolist() == [driver.app.shell.focus.sample]


def test_transport_to_a_chosen_neighbour(driver):
    driver.press("3")
    driver.wait()
    sample, scene = facing_neighbour(driver), driver.scene
    driver.pick(sample, shift=True)
    driver.wait()
    marks = driver.picture.marks
    ends = scene.positions[[driver.app.shell.focus.sample, sample]]
    assert np.allclose(marks["geodesic"].points[[0, -1]], ends)
    network, path = marks["arrived"].vectors[0], marks["along"].vectors[-1]
    assert network @ path / np.linalg.norm(network) / np.linalg.norm(path) > 0.97
    assert "Network's angle θ" in driver.text and "Drawn path's angle" in driver.text
    driver.press("A")
    driver.wait()
    for name in ("near", "far", "along"):
        assert np.allclose(driver.picture.marks[name].vectors, marks[name].vectors)
    driver.click("vector", 0.6)
    driver.tick()
    assert not np.allclose(driver.picture.marks["near"].vectors, marks["near"].vectors)


def test_the_log_map_follows_its_radius_and_is_linked_to_its_plot(driver):
    driver.press("4")
    driver.wait()
    small, centre = driver.picture.marks, driver.scene.positions[driver.app.shell.focus.sample]
    assert len(small["members"].points) == len(driver.app.shell.focus.disc().samples)
    reach = np.linalg.norm(small["rim"].points - centre, axis=1).max()
    assert 0.85 < reach / driver.scene.fine.radius < 1.01 and len(small["grid"].points)
    driver.click("disc", 0.6, 0.4)
    driver.wait()
    assert driver.session.hovered == driver.scene.sample_of[driver.state.neighbour]
    disc = driver.app.shell.focus.disc()
    chosen = disc.log_map[driver.app.shell.focus.neighbour(disc)]
    chosen *= np.exp(1j * driver.app.shell.focus.turn_on_screen(disc.centre))
    assert chosen.real > 0 and chosen.imag > 0
    sample = facing_neighbour(driver)
    driver.move(*driver.on_screen(driver.scene.positions[sample]))
    driver.tick()
    assert driver.session.hovered == sample
    driver.click("radius", 0.7)
    driver.wait()
    assert len(driver.picture.marks["members"].points) > 1.5 * len(small["members"].points)


@pytest.mark.parametrize("view", ["logmap", "attention"])
def test_the_polar_grid_box_is_offered_only_where_it_acts(driver, view):
    assert "Polar grid" not in driver.text
    driver.click(f"view:{view}")
    driver.wait()
    assert "grid" in driver.picture.marks
    driver.click("show_grid")
    driver.wait()
    assert "grid" not in driver.picture.marks and "rim" in driver.picture.marks
    driver.click("view:attention")
    driver.wait()
    driver.click("attention:entropy")
    driver.wait()
    assert "Polar grid" not in driver.text


def test_the_hint_names_the_axis_that_is_up(driver):
    for axis in "YZXY":
        assert f"{axis} up (U)" in driver.text and driver.state.camera.up == axis.lower()
        driver.press("U")
        driver.wait()


@pytest.mark.parametrize("number", [1, 8])
def test_attention_is_the_networks_within_two_frames_and_with_no_new_pass(
    driver, reference, number
):
    prediction, trace = reference
    driver.press("5")
    driver.wait()
    driver.click("relative")
    driver.click(f"head:{number}:0")
    driver.press("H")
    driver.pick(sample := facing_neighbour(driver))
    driver.tick()
    layer = trace.layers[driver.state.layer]
    assert layer.coarse == (number == 8) and driver.state.head == 1
    point = prediction.geometry.graph.parent[sample] if layer.coarse else sample
    weights = layer.weights[layer.level.edges_of(point), 1].numpy()
    drawn = driver.picture.marks["members"].colour
    assert np.allclose(drawn, driver.picture.scale(weights), atol=0.01)
    assert ("its parent" in driver.text) == (layer.coarse and point != sample)
    assert "symmetry test" not in driver.session.worker.channels
    for name, values in (("received", layer.received()), ("entropy", layer.entropy())):
        driver.click(f"attention:{name}")
        driver.tick()
        owner = driver.scene.parent if layer.coarse else slice(None)
        expected = driver.picture.scale(driver.scene.lift @ values.numpy()[owner, 1])
        assert np.allclose(driver.picture.colours, expected, atol=0.01)


def test_attention_opens_on_the_most_telling_head_with_references_and_steady_arrows(
    driver, reference
):
    (_, trace), state = reference, driver.state
    driver.press("5")
    driver.wait()
    means = [x.level.area @ x.distance_from_uniform() for x in trace.layers]
    layer, sample = trace.layers[state.layer], driver.app.shell.focus.sample
    assert means[state.layer][state.head] == max(x.max() for x in means) and not layer.coarse
    departure = layer.distance_from_uniform()[sample, state.head]
    assert state.vertex is None and "Making every head uniform relabels" in driver.text
    assert "(uniform:" not in driver.text
    driver.click("statistics")
    assert driver.scene.frames[sample, 2] @ driver.app.lens.basis[2] > 0.5
    uniform = layer.uniform[layer.level.edges_of(sample)]
    entropy = layer.entropy()[sample, state.head], -(uniform * uniform.log()).sum()
    assert "{:.2f}  (uniform: {:.2f})".format(*entropy) in driver.text
    assert f"{departure:.0%}  (uniform: 0%)" in driver.text
    driver.click("statistics")

    driver.click("attention:direction")
    driver.tick()
    before, own = driver.picture.marks["directions"], head_directions(trace, layer.name, state.head)
    drawn = np.linalg.norm(before.points[:, None] - driver.scene.positions, axis=2).argmin(1)
    assert np.allclose(unit(before.vectors), unit(own[drawn]), atol=1e-3)
    driver.press("G")
    driver.wait()
    assert driver.app.shell.focus.layers is not driver.scene.layers
    assert np.allclose(driver.picture.marks["directions"].vectors, before.vectors, atol=1e-5)


@pytest.mark.parametrize(
    "given",
    [
        {"layer": 0, "head": 0, "vertex": 7},
        {"layer": 3},
        {"layer": 0, "head": 0, "vertex": None},
    ],
)
def test_attention_keeps_what_was_chosen(shared_driver, given):
    shared_driver.reset(view="attention", **given)
    assert {name: getattr(shared_driver.state, name) for name in given} == given
    assert shared_driver.state.head is not None


def test_a_classifier_shows_its_top_classes_and_their_evidence(driver, ball, classifier):
    driver.reset(mesh=str(ball), model=str(classifier))
    prediction = get_core.predict(get_core.load_model(classifier), ball)
    for name, chance in zip(("100%s##a", "%n", "cat"), prediction.mesh_probabilities, strict=True):
        assert name in driver.app.ui.texts and f"{chance:.1%}" in driver.text
    assert "Classification" in driver.text and "Segmentation" not in driver.text
    driver.click("class:1")
    driver.tick()
    votes = prediction.vertex_logits[driver.scene.file_vertex]
    assert driver.picture.scale.title == "Evidence for %n"
    expected = driver.picture.scale(votes[:, 1] - votes.mean(axis=1))
    assert np.allclose(driver.picture.colours, expected, atol=0.01)
    driver.press("G")
    driver.wait()
    assert "only rounding" in driver.text and "Nothing changed: the class stayed" in driver.text
