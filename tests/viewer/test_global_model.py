"""The window with a network that has fine, coarse and global attention."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

import get_core
from get_core.geometry import GraphSettings
from get_core.nn import (
    EquivariantLinear,
    GlobalAttention,
    GroupPool,
    Pool,
    SelfAttention,
    Unpool,
)
from tests.viewer.debugging import BODY, listed, supply, value_of
from viewer.scene.hidden import dot_hidden_paths
from viewer.scene.miniature import miniature
from viewer.shell.views import global_head
from viewer.shell.views.distance_plot import plotted
from viewer.state.debug import DebugState

FINE, COARSE, GLOBAL = range(3)


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.lift = EquivariantLinear(1, 4, 5, source="local")
        self.near, self.middle = (SelfAttention(4, 4, 5, heads=1, exact=True) for _ in range(2))
        self.far = GlobalAttention(4, 4, 5, heads=2)
        self.pool, self.unpool = Pool(), Unpool()
        self.readout = nn.Sequential(GroupPool(exact=True), nn.Linear(4, 3))

    def forward(self, graph):
        x = self.lift(8 * graph.local_coordinates[..., None])
        x = x + self.near(x, graph.fine)
        coarse = self.pool(x, graph)
        coarse = coarse + self.middle(coarse, graph.coarse)
        return self.readout(x + self.unpool(self.far(coarse / 2, graph), graph))


@pytest.fixture(scope="module")
def mixed(shared_driver):
    """Its name in the viewer, the model, and its record."""
    settings = GraphSettings(samples=256, pairs=True)
    model = get_core.as_model(Mixed(), class_names=("a", "b", "c"), settings=settings)
    trace = get_core.record(model, get_core.geometry_for(model, BODY).graph)
    return supply(shared_driver, model), model, trace


@pytest.fixture
def driver(shared_driver, mixed):
    shared_driver.resize(1280, 720)
    shared_driver.move(5, 5)
    shared_driver.reset(mesh=BODY, model=mixed[0], view="attention", layer=GLOBAL, head=0)
    return shared_driver


def ratios_from(trace, layer, sample, head):
    call = trace.layers[layer]
    edges = call.level.edges_of(int(trace.graph.parent[sample]) if call.coarse else sample)
    return (call.weights[edges, head] / call.uniform[edges]).numpy()


def shows(driver, ratios):
    expected = driver.picture.scale(driver.scene.pairs.lift @ ratios)
    return np.allclose(driver.picture.colours, expected, atol=0.01)


def another_sample(driver):
    """A coarse one in plain sight, other than the selected one's parent."""
    scene = driver.scene
    facing = scene.frames[scene.coarse.sample, 2] @ driver.app.lens.basis[2]
    facing[scene.parent[driver.app.shell.focus.sample]] = 0
    return int(scene.coarse.sample[facing.argmax()])


def test_a_global_head_follows_the_pointer_without_the_worker(driver, mixed):
    selected, other = driver.app.shell.focus.sample, another_sample(driver)
    here, there = (ratios_from(mixed[2], GLOBAL, x, 0) for x in (selected, other))
    assert shows(driver, here) and not shows(driver, there)
    assert driver.app.ui.clipped == driver.app.ui.overflowing == []
    before = dict(driver.session.worker.channels)
    driver.move(*driver.on_screen(driver.scene.positions[other]))
    driver.tick(2)
    assert shows(driver, there) and driver.app.shell.focus.sample == selected
    asked = {
        name for name, x in driver.session.worker.channels.items() if x is not before.get(name)
    }
    assert asked <= {"geodesics"}
    driver.move(*driver.app.ui.places["viewport"].at(0.95, 0.5))
    driver.tick(2)
    assert shows(driver, here)
    driver.click("follow")
    driver.move(*driver.on_screen(driver.scene.positions[other]))
    driver.tick(2)
    assert shows(driver, here)


def test_paths_lead_to_the_peak_and_hold_still_under_a_shuffle(driver, mixed):
    scene, focus, before = driver.scene, driver.app.shell.focus, driver.picture
    disc = focus.disc(scene.layers[GLOBAL])
    ratios = ratios_from(mixed[2], GLOBAL, focus.sample, 0)
    peaks = [x.peak for x in global_head.places(focus, scene.layers[GLOBAL], disc)]
    assert ratios.argmax() in peaks
    ends = [x for x in disc.samples[peaks] if x != disc.centre]
    assert ends
    for number, end in enumerate(ends):
        path, along = (before.marks[f"{name} {number}"] for name in ("geodesic", "along"))
        assert np.allclose(path.points[[0, -1]], scene.positions[[disc.centre, end]], atol=1e-6)
        assert np.ptp(np.linalg.norm(along.vectors, axis=1)) < 1e-6
    rings = []
    ui = SimpleNamespace(px=float, dot=lambda *_: None, ring=lambda at, *_: rings.append(at))
    dot_hidden_paths(ui, driver.app.shell.stage, driver.app.lens)
    assert np.allclose(rings, [driver.on_screen(x) for x in scene.positions[ends]], atol=0.1)

    driver.press("A")
    driver.wait()
    assert driver.app.shell.focus.layers is not scene.layers
    assert np.allclose(driver.picture.colours, before.colours, atol=1e-3)
    for name in ("along 0", "arrived"):
        assert np.allclose(
            driver.picture.marks[name].vectors, before.marks[name].vectors, atol=1e-5
        )


def test_the_network_and_the_path_carry_a_vector_alike_to_a_chosen_neighbour(driver):
    focus = driver.app.shell.focus
    disc = focus.disc(driver.scene.layers[GLOBAL])
    focus.choose_neighbour(sample := int(disc.samples[np.argsort(np.abs(disc.log_map))[1]]))
    driver.wait()
    marks, end = driver.picture.marks, driver.scene.positions[sample]
    number = np.linalg.norm(marks["arrived"].points - end, axis=1).argmin()
    assert np.allclose(marks[f"geodesic {number}"].points[-1], end, atol=1e-6)
    path, network = marks[f"along {number}"].vectors[-1], marks["arrived"].vectors[number]
    assert path @ network > 0.95 * np.linalg.norm(path) * np.linalg.norm(network)


def test_a_local_coarse_layer_and_the_other_views_keep_their_discs(driver, mixed):
    driver.state.layer, driver.state.head, graph = COARSE, 0, mixed[2].graph
    driver.wait()
    sample = driver.app.shell.focus.sample
    ratios = ratios_from(mixed[2], COARSE, sample, 0)
    assert len(ratios) < len(graph.coarse)
    assert np.allclose(
        driver.picture.marks["members"].colour, driver.picture.scale(ratios), atol=0.01
    )
    for view, mark in (("logmap", "members"), ("transport", "near")):
        driver.click(f"view:{view}")
        driver.wait()
        assert len(driver.picture.marks[mark].points) == len(ratios_from(mixed[2], FINE, sample, 0))


def test_the_overview_pictures_every_head_and_a_click_opens_one(driver, mixed):
    state = driver.state
    driver.click("all heads")
    driver.wait()
    assert listed(driver, "picture") == ["0:0", "1:0", "2:0", "2:1"]
    assert driver.app.ui.clipped == driver.app.ui.overflowing == []
    assert "Surveying…" not in driver.text and "Over the whole mesh: " in driver.text
    pixels = driver.screenshot()[..., :3].astype(int)

    def coloured(name):
        """The pixels of its picture that are neither grey nor the card's own colour."""
        left, top, right, bottom = map(int, driver.app.ui.places[f"picture:{name}"])
        card = pixels[top + 25 : bottom - 40, left + 5 : right - 5]
        return np.count_nonzero(np.ptp(card, axis=2) > 40)

    assert 0 < coloured("0:0") < coloured("1:0") < coloured("2:0")
    driver.click_at(*driver.app.ui.places["picture:0:0"].at(0.5, 0.05), shift=True)
    heights = driver.scene.positions[:, 1]
    assert heights[state.sample] > np.quantile(heights, 0.95) and state.heads.overview
    vertex = state.vertex
    driver.click("picture:2:1")
    assert (state.layer, state.head, state.vertex, state.heads.overview) == (2, 1, vertex, False)


def test_a_miniature_shows_the_nearer_triangle_and_interpolates_across_it():
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
    points, faces = np.r_[square + np.array([0, 0, 1]), square], np.array([[0, 1, 2], [0, 2, 3]])
    small = miniature(points, np.r_[faces, faces + 4], (12, 22))
    assert small.opacity.tolist() == [1] * 100
    x, y, z = (small.blend @ points).T.reshape(3, 10, 10)
    assert np.allclose(x, np.linspace(0.05, 0.95, 10)) and np.allclose(y, x.T[::-1])
    assert np.allclose(z, 1) and small.vertex_at(12, 0) == 2


def test_drill_down_adds_up_the_global_score_that_is_clicked(driver, mixed):
    (_, model, trace), state = mixed, driver.state
    state.workspace, state.debug = "debug", DebugState(tool="drill")
    driver.wait()
    focus, px = driver.app.shell.focus, driver.app.ui.px
    disc, ratios = (
        focus.disc(driver.scene.layers[GLOBAL]),
        ratios_from(trace, GLOBAL, focus.sample, 0),
    )
    row = np.abs(disc.log_map).argmax()
    point = plotted(np.abs(disc.log_map), ratios, disc.radius)[row]
    plot = driver.app.ui.places["distances"].inset(px(54), px(8), px(8), px(28))
    driver.click_at(*plot.at(point.real, 1 - point.imag))
    driver.wait()
    assert f"The edge from vertex {driver.scene.vertex_of(disc.samples[row])}" in driver.text
    assert driver.app.ui.clipped == driver.app.ui.overflowing == []
    names = "Query · key ÷ √24", "+ look · direction", "+ bias at this distance", "= score"
    *terms, score = (float(value_of(driver, name)) for name in names)
    name, centre = trace.layers[GLOBAL].name, int(trace.graph.parent[focus.sample])
    own = get_core.debug.explain_head(model, trace, name, 0, centre)
    assert [*terms, score] == pytest.approx(
        [x[row] for x in (*own.terms.values(), own.score)], abs=1e-3
    )
    names = "exp(score − highest)", "× area", "÷ sum over the shape", "= weight α"
    power, area, total, weight = (float(value_of(driver, name)) for name in names)
    assert [power * area / total, own.weight[row]] == pytest.approx(
        [weight] * 2, rel=0.01, abs=1e-5
    )

    state.debug.tool = "features"
    driver.wait()
    assert "A global layer has no kernel" in driver.text
