"""The course in a lecturer's hands: their own mesh, their own choice of lessons, and a film."""

import json

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.viewer.debugging import click
from viewer.cli import parser
from viewer.export.render import _save_gif, render
from viewer.opening import first_state
from viewer.registry import WORKSPACES
from viewer.shell.order import Order
from viewer.shell.saving import load_view
from viewer.workspaces.course import navigation
from viewer.workspaces.course.lessons import lessons
from viewer.workspaces.course.workspace import numbers


def test_the_command_takes_a_mesh_and_a_talk():
    state, _ = first_state(parser().parse_args(["torus", "--lesson", "values,gauges"]))
    assert (state.mesh, state.lesson.name) == ("torus", "values")
    for _ in lessons()["values"].steps:
        navigation.move(state, 1)
    assert (state.mesh, state.lesson.name, state.lesson.step) == ("torus", "gauges", 0)


def test_ticked_lessons_are_one_talk(driver):
    driver.reset(workspace="lesson")
    click(driver, "talk:logmap", "talk:gauges", "next")
    assert driver.state.lesson.name == "gauges"
    click(driver, "back", "next")
    assert driver.state.lesson.talk == ["gauges", "logmap"] and driver.state.lesson.name == "gauges"


@pytest.mark.parametrize("name", lessons())
def test_each_step_can_be_done_on_an_opened_mesh_or_says_why_not(driver, ball, name):
    driver.reset(workspace="lesson", mesh=str(ball))
    click(driver, f"lesson:{name}")
    driver.app.shell.drop([str(ball)])
    driver.wait()
    for number, step in enumerate(lessons()[name].steps):
        if step.exhibit in ("sweep", "orders") or (step.only and number > 1):
            continue  # They take long, or are as on any other day.
        navigation.enter(driver.state, name, number)
        driver.wait()
        assert driver.scene.source.mesh == (step.mesh if step.only else str(ball))
        assert ("This step keeps to" in driver.text) == bool(step.only)
        click(driver, "solve")
        assert f"{name}:{number}" in driver.state.lesson.done and driver.session.message is None
        assert driver.app.ui.overflowing == driver.app.ui.clipped == []


def test_a_rehearsed_step_sets_its_task_again(driver):
    step = lessons()["gauges"].steps[0]
    driver.reset(workspace="lesson", present=True)
    click(driver, "lesson:gauges", "solve")
    assert step.result in driver.text
    click(driver, "next", "back")
    assert "gauges:0" in driver.state.lesson.done
    assert step.task in driver.text and step.result not in driver.text
    assert step.why not in driver.text
    driver.move(100, driver.app.ui.px(1.5 * driver.app.ui.theme.switcher))
    driver.tick(2)
    assert step.why in driver.text


def test_the_open_mesh_is_offered_and_its_walk_arrives(driver, ball):
    driver.reset(workspace="lesson", mesh=str(ball))
    click(driver, "own mesh", "lesson:logmap", "next", "solve")
    found = numbers(driver.app.shell)
    assert driver.scene.source.mesh == str(ball) and found["miss"] < 0.15 * found["length"]


def test_each_frame_of_a_film_keeps_its_colours(tmp_path):
    colours = np.random.default_rng(0).integers(0, 256, (20, 3), np.uint8)
    frames = [np.tile(colour, (6, 6, 1)) for colour in colours]
    _save_gif(frames, [0.1] * 20, Order(path := tmp_path / "a.gif", (6, 6), True, "lesson"))
    saved = [x.convert("RGB").getpixel((0, 0)) for x in ImageSequence.Iterator(Image.open(path))]
    assert np.array_equal(saved, colours)


def test_a_symbol_explains_itself_under_the_pointer(driver):
    navigation.enter(driver.state, "gauges", 0)
    driver.wait()
    symbols = lessons()["gauges"].steps[0].symbols
    assert not any(x.meaning in driver.text for x in symbols)
    driver.move(*driver.app.ui.places["symbol:v"].centre)
    driver.tick(2)
    assert [x.latex for x in symbols if x.meaning in driver.text] == ["v"]
    driver.move(*driver.app.ui.places["equation:0"].centre)
    driver.tick(2)
    assert all(x.meaning in driver.text for x in symbols)


def test_a_lessons_film_goes_through_that_lesson(driver, tmp_path):
    navigation.enter(driver.state, "gauges", 3)
    render(driver.app, Order(path := tmp_path / "lesson.gif", (640, 360), True, "lesson"))
    assert lessons()["gauges"].steps[-1].result in driver.text
    assert Image.open(path).n_frames == 4 and driver.state.lesson.step == 3


@pytest.mark.parametrize(
    ("step", "exhibit"), [(3, "weight"), (4, "sum"), (5, "gauge"), (6, "contest")]
)
def test_a_view_of_the_long_lesson_on_attention_opens_at_the_same_step(tmp_path, step, exhibit):
    lesson = {"name": "attention", "step": step, "done": [f"attention:{step}"]}
    content = {"format": "get-viewer view", "version": 3, "state": {"lesson": lesson}}
    (path := tmp_path / "old.json").write_text(json.dumps(content))
    state, _ = load_view(path, WORKSPACES)
    assert navigation.current(state).exhibit == exhibit
    assert state.lesson.done == [f"{state.lesson.name}:{state.lesson.step}"]
