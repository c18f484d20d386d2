"""The animations. Each changes the state, and yields once for each frame."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from get_core._support.errors import InputError
from viewer.app import App
from viewer.experiment import undone
from viewer.results import Scene
from viewer.scene.camera import vector
from viewer.scene.easing import Easing, ease
from viewer.state import Camera, Gauge, Pose, State
from viewer.workspaces.course import navigation
from viewer.workspaces.course.lessons import lessons

STOPS, STEPS = 4, 8
"""The gauges or neighbours that a film visits, and the frames from one to the next."""
TURN_FRAMES = 40
STEP_SECONDS, HOLD_SECONDS, READING_SECONDS = 0.06, 0.9, 3.5


class Frame(NamedTuple):
    seconds: float
    share: float
    """How much of the film is done."""


class Scripted(Easing):
    """Shows the frames a share of the way to another gauge, while the state keeps its own."""

    def __init__(self) -> None:
        super().__init__(0)
        self.towards, self.share = Pose(), 0.0

    @property
    def moving(self) -> bool:
        return False

    def update(self, state: State, scene: Scene) -> None:
        super().update(state, scene)
        turn = self.towards.angles(len(self.angles), scene.model.order) - self.angles
        self.angles = self.angles + self.share * np.angle(np.exp(1j * turn))
        self.turned = 1 - self.share


def shuffle(app: App) -> Iterator[Frame]:
    """From the frames as loaded. The numbers are the last gauge's until the next is reached."""
    state, easing = app.state, Scripted()
    gauge: Gauge = "any" if state.pose.gauge == "any" else "cyclic"
    poses = [Pose(gauge, state.pose.seed + stop) for stop in range(STOPS)]
    poses[0] = undone(poses[0])
    app.shell.easing, state.frames_in_tests = easing, True
    for stop, pose in enumerate(poses):
        state.pose, easing.towards = pose, poses[(stop + 1) % STOPS]
        for step in range(STEPS):
            easing.share = ease(step / STEPS)
            yield Frame(STEP_SECONDS if step else HOLD_SECONDS, (stop + step / STEPS) / STOPS)


def rotation(app: App) -> Iterator[Frame]:
    state = app.state
    axis = np.array([0.35, 1, 0.2]) @ state.camera.basis
    # The mesh turns about its middle, and would swing out of a close view.
    state.camera = replace(state.camera, target=Camera().target, zoom=1.0)
    for step in range(TURN_FRAMES):
        angle = 360 * (step + 0.5) / TURN_FRAMES
        state.pose = replace(state.pose, rotation=vector(angle * axis / np.linalg.norm(axis)))
        yield Frame(0.09, step / TURN_FRAMES)


def transport(app: App) -> Iterator[Frame]:
    """To the chosen neighbour first, and then to others about as far away, all round."""
    state, focus = app.state, app.shell.focus
    assert focus is not None
    disc = focus.disc()
    if (first := focus.neighbour(disc)) is None:
        raise InputError("the selected vertex has no neighbour to carry a vector to")
    state.view = "transport"
    if state.camera == app.shell.home:
        app.shell.fly_to_selection()
    for stop in range(STOPS):
        aim = disc.log_map[first] * np.exp(2j * np.pi * stop / STOPS)
        gaps = np.where(disc.samples == disc.centre, np.inf, np.abs(disc.log_map - aim))
        focus.choose_neighbour(int(disc.samples[gaps.argmin()]))
        for step in range(1, STEPS + 1):
            state.carried = step / STEPS
            seconds = HOLD_SECONDS if step == STEPS else 2 * STEP_SECONDS
            yield Frame(seconds, (stop + state.carried) / STOPS)


def lesson(app: App) -> Iterator[Frame]:
    """Each step as it begins, while its slider moves, and when its task is done."""
    state = app.state
    name, first = state.lesson.name or "", state.lesson.step
    steps = lessons()[name].steps[first:]
    state.lesson.done = []
    for number, step in enumerate(steps):
        navigation.enter(state, name, first + number)
        yield Frame(READING_SECONDS, number / len(steps))
        own = state.lesson
        slid = {x: getattr(own, x) for x in ("share", "angle", "turn") if x in step.solution}
        for moment in range(1, STEPS) if slid and not step.is_question else ():
            for field, start in slid.items():
                setattr(own, field, start + moment / STEPS * (step.solution[field] - start))
            yield Frame(2 * STEP_SECONDS, number / len(steps))
        own.solving = True
        yield Frame(READING_SECONDS, (number + 0.5) / len(steps))


FILMS: dict[str, Callable[[App], Iterator[Frame]]] = {
    "shuffle": shuffle,
    "rotation": rotation,
    "transport": transport,
    "lesson": lesson,
}
