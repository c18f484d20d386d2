"""Trips to a mistake, and to a place in a training mesh and back. Knows nothing of the GUI."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from viewer.results import Scene, Source
from viewer.scene.camera import facing
from viewer.session import Message
from viewer.shell.context import Context
from viewer.state import UPRIGHT
from viewer.workspaces.debug.results import Landing, Likeness

STEEPEST = 15.0
"""Degrees. From further above or below, a shape is hard to recognise."""
_INTO_A_FOLD = 3.0


def turn_to_selection(context: Context) -> None:
    """With the whole mesh in sight, which shows what part the selection is on."""
    camera = context.close_up(1.0)
    pitch = min(max(camera.pitch, -STEEPEST), STEEPEST)
    context.easing.fly(context.state, replace(camera, target=(0.0, 0.0, 0.0), pitch=pitch))


def land(context: Context, landing: Landing) -> None:
    """Select the vertex, and turn the mesh so that nothing hides it."""
    state = context.state
    if landing.left_out:
        text = "This mistake is on a separate object or a floor that the model did not see."
        context.session.message = Message(text)
        return
    context.select(landing.vertex)
    if not len(landing.eyes):
        turn_to_selection(context)
        context.session.message = Message("This mistake is hidden inside the mesh.")
        return
    # A fold is looked into from close by, along the very line that is free.
    target, zoom = (np.zeros(3), 1.0) if landing.in_the_open else (landing.point, _INTO_A_FOLD)
    turn = state.pose.matrix()
    eyes = (landing.eyes - target) @ turn.T
    eyes /= np.linalg.norm(eyes, axis=1, keepdims=True)
    # An eye among many others has the clearest view, and a level one the most familiar.
    clear = np.exp(6 * (eyes @ eyes.T - 1)).sum(1)
    level = 1 - 0.7 * np.square(eyes @ UPRIGHT[state.camera.up][1])
    context.easing.fly(
        state, facing(state.camera, turn @ target, eyes[np.argmax(clear * level)], zoom)
    )


@dataclass(frozen=True)
class Question:
    """The place that others are compared with."""

    source: Source
    name: str
    sample: int
    vertex: int


class Visit:
    def __init__(self, context: Context, question: Question) -> None:
        self.context, self.question = context, question
        self.place: Likeness | None = None
        """Where the trip has led. None is on the way back."""
        self._home = deepcopy(context.state)
        self._arrived = True

    def go(self, place: Likeness) -> None:
        self.place, self._arrived = place, False
        self.context.session.open_subject(place.path, place.subject, place.labels)

    def go_back(self) -> None:
        state, home = self.context.state, self._home
        self.place, self._arrived = None, False
        self.context.session.open_subject(home.mesh, home.debug.subject_on(home.mesh), home.labels)
        state.flip = home.flip

    def update(self, scene: Scene) -> bool:
        """Select the place once its mesh is open. Returns whether the trip goes on.

        It also ends when another mesh or model is opened.
        """
        state, home, place = self.context.state, self._home, self.place
        there = place.is_of(scene.source) if place else scene.source.mesh == home.mesh
        if not there or scene.source.network != self.question.source.network:
            return False
        if place is None:
            state.vertex, state.sample, state.camera = home.vertex, home.sample, home.camera
            state.debug.surface = home.debug.surface
        elif not self._arrived:
            state.vertex, state.sample, state.debug.surface = place.vertex, place.sample, "truth"
            turn_to_selection(self.context)
        self._arrived = True
        return place is not None
