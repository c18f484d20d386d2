"""A lesson's question on a page, where an answer is one of those that were tried beforehand."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from viewer.results import Scene
from viewer.scene import Dots, Picture
from viewer.state import State
from viewer.web.pack import Json
from viewer.web.studio import Studio
from viewer.widgets import Ui
from viewer.workspaces.course import workspace
from viewer.workspaces.course.lessons import Step, within

LETTERS = "ABCD"
_MOST_TRIED = 160
_APART = 0.09
"""The least distance between two places to choose from, over the radius of what is in view."""


def aim(ui: Ui, state: State, step: Step, right: float) -> None:
    """In place of a drag round the selected point. The answer is handed in at once."""
    assert step.aims is not None
    angle, stride = getattr(state.lesson, step.aims), max(step.snap, 20)
    if step.aims == "turn":
        label, shown, low = "Turn the frame", f"{angle:.0f}°", 0.0
    else:
        # Its angle counts from e₁, which tells a reader nothing, so it may start anywhere.
        label, shown = "Turn your answer", ""
        low = stride * (round(right / stride) - 4 - len(step.task) % 10)
    value = low if angle is None else low + (angle - low) % 360
    moved = ui.slider("aim", label, shown, value, (low, low + 360 - stride), stride, step.task)
    if moved is not None:
        setattr(state.lesson, step.aims, float(moved % 360))
        state.lesson.hand_in()


@dataclass(frozen=True)
class Places:
    """In place of a click anywhere: the right place, and one for each kind of mistake."""

    vertices: list[int]
    pins: list[Json]
    right: int

    def choose(self, ui: Ui, state: State) -> None:
        options: dict[int | None, tuple[str, str]] = {
            vertex: (letter, f"The place marked {letter}.")
            for vertex, letter in zip(self.vertices, LETTERS, strict=False)
        }
        chosen = ui.choice("place", options, next(iter(state.lesson.clicks), None))
        state.lesson.clicks = [] if chosen is None else [chosen]


def places(studio: Studio, step: Step, start: State, solution: int) -> Places:
    """`solution` is a vertex that is right. One that is in view goes before it."""
    studio.session.state = deepcopy(start)
    picture, scene = studio.settle(), studio.focus.scene
    points, normals, answer = scene.positions, scene.frames[:, 2], int(scene.sample_of[solution])
    dotted = [x for x in _dotted(scene, picture) if x != studio.focus.sample]
    seen = _in_view(scene, start)
    among_dots = answer in dotted and len(dotted) > 2
    kinds: dict[int | None, list[int]] = {}
    for sample in dotted if among_dots else seen[:_MOST_TRIED]:
        studio.session.state.lesson.clicks = [scene.vertex_of(sample)]
        studio.settle(lambda: workspace.numbers(studio.context))
        numbers = workspace.numbers(studio.context) or {}
        hints = (n for n, hint in enumerate(step.hints) if within(hint.when, numbers))
        kinds.setdefault(None if within(step.goal, numbers) else next(hints), []).append(sample)
    others = kinds.pop(None, [])
    if others and answer not in seen + dotted:
        answer, solution = others[0], scene.vertex_of(others[0])
    chosen, apart = [answer], _APART * scene.radius / start.camera.zoom
    for samples in [*kinds.values()] * len(LETTERS):
        gaps = np.linalg.norm(points[chosen][:, None] - points[samples], axis=2).min(axis=0)
        if len(chosen) < len(LETTERS) and (gaps > apart).any():
            chosen.append(samples[int((gaps > apart).argmax())])
    # From left to right, so that a letter gives nothing away.
    chosen.sort(key=lambda x: points[x] @ start.to_screen[0])
    pins = [
        {"letter": letter, "point": points[x].tolist(), "normal": normals[x].tolist()}
        for letter, x in zip(LETTERS, chosen, strict=False)
    ]
    return Places([solution if x == answer else scene.vertex_of(x) for x in chosen], pins, solution)


def _dotted(scene: Scene, picture: Picture) -> list[int]:
    """The samples that the picture singles out."""
    dots = (x for x in picture.marks.values() if isinstance(x, Dots))
    points = (point for x in dots if len(x.points) <= len(LETTERS) for point in x.points)
    nearest = (int(np.linalg.norm(scene.positions - x, axis=1).argmin()) for x in points)
    return list(dict.fromkeys(nearest))


def _in_view(scene: Scene, state: State) -> list[int]:
    """The samples near the middle of the picture that face the camera."""
    camera, axes = state.camera, state.to_screen
    across = (scene.positions - scene.middle) @ axes[:2].T - camera.basis[:2] @ camera.target
    near = np.linalg.norm(across, axis=1) < 0.9 * scene.radius / camera.zoom
    return np.flatnonzero(near & (scene.frames[:, 2] @ axes[2] > 0.35)).tolist()
