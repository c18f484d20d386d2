"""The overview of all heads, through real clicks."""

import shutil

import numpy as np
import pytest

import get_core
from get_core.debug import survey_heads
from tests.debug.subjects import Own
from tests.nn.own_layers import Softmax
from tests.viewer.debugging import start, supply, value_of
from viewer.shell.views.heads.surveys import surveys_of
from viewer.state.heads import HeadsState


def listed(driver):
    """The layer and head of each row, from the top."""
    driver.tick()
    names = (name.split(":") for name in driver.app.ui.places if name.startswith("row:"))
    return [(int(layer), int(head)) for _, layer, head in names]


@pytest.fixture
def overview(shared_driver, ball, classifier):
    heads = HeadsState(overview=True, over="mesh")
    shared_driver.reset(mesh=str(ball), model=str(classifier), view="attention", heads=heads)
    return shared_driver


def test_it_shows_the_librarys_survey_sorts_it_and_opens_a_head(overview, ball, classifier):
    survey = survey_heads(get_core.load_model(classifier), ball)
    layers = [layer.name for layer in overview.scene.layers]
    heads = {(layers.index(x.layer), x.head): x for x in survey.heads}
    assert listed(overview) == sorted(heads, key=lambda key: -heads[key].departure)
    assert all(x.sentence in overview.app.ui.texts for x in (survey, *survey.heads))
    # A classifier has no parts, and this mesh no truth.
    assert not {"sort:crossing", "sort:harm"} & overview.app.ui.places.keys()
    assert {x.layer for x in survey.heads} <= set(overview.app.ui.texts)
    assert overview.app.ui.overflowing == overview.app.ui.clipped == []
    overview.click("sort:reach")
    overview.click("sort:reach")
    rows = listed(overview)
    assert rows == sorted(heads, key=lambda key: heads[key].reach)
    overview.state.vertex = 5
    overview.click("row:{}:{}".format(*rows[1]))
    state = overview.state
    assert (state.layer, state.head, state.vertex) == (*rows[1], 5) and listed(overview) == []


def test_another_model_gets_its_own_most_telling_head(overview):
    state = overview.state
    state.heads.overview, chosen = False, (state.layer, state.head)
    state.layer, state.head, state.heads.chosen_head = 99, 0, ("the last model", 99, 0)
    overview.tick(2)
    assert (state.layer, state.head) == chosen


def test_a_browsed_folder_is_surveyed_also_from_another_view(overview, ball, tmp_path):
    for name in ("a", "b"):
        shutil.copy(ball, tmp_path / f"{name}.ply")
    overview.click("over:data")
    overview.choose("heads data", tmp_path)
    overview.tick(2)
    overview.state.view = "segmentation"
    overview.wait()
    assert surveys_of(overview.session).data.done == 2


def test_a_stopped_survey_says_what_it_lacks(overview):
    state = overview.state
    state.heads.surveying = False
    overview.tick(2)
    assert "not measured" in overview.text and "sort:change" in overview.app.ui.places


def test_a_folder_is_surveyed_stopped_and_resumed(overview, ball, tmp_path):
    for name in ("a", "b"):
        shutil.copy(ball, tmp_path / f"{name}.ply")
    (tmp_path / "50% ##c.obj").write_text("v 0 0")
    overview.click("over:data")
    overview.choose("heads data", str(tmp_path))
    overview.state.heads.surveying = False
    overview.wait()
    assert listed(overview) == [] and not overview.session.worker.pending
    overview.click("stop survey")
    overview.wait()
    assert "3 of 3 meshes" in overview.text and "over 2 meshes" in overview.text
    assert "50% ##c.obj" in overview.text and listed(overview)
    overview.state.heads.data_path = str(tmp_path / "gone")
    overview.wait()
    assert "no such folder" in overview.text and overview.state.heads.data_path is None


def test_drilling_into_a_score_of_ones_own_shows_its_numbers(shared_driver, ball):
    driver, model = shared_driver, Own()
    model.near.__class__ = model.far.__class__ = Softmax
    start(driver, "drill", ball, supply(driver, model))
    texts, order = driver.app.ui.texts, model.near.order
    key, carried = (
        np.array(texts[texts.index(name) + 1 :][:order], float) for name in ("key", "carried")
    )
    score = np.exp(np.tanh(np.mean(key * carried)))
    assert float(value_of(driver, "Score")) == pytest.approx(score, abs=5e-3)
    assert "ReLU" not in texts
