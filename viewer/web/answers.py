"""A lesson's question on a page, where an answer is one of those that were tried beforehand."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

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


def aim(ui: Ui, state: State, step: Step) -> None:
    """In place of a drag round the selected point."""
    assert step.aims is not None
    angle, stride = getattr(state.lesson, step.aims), max(step.snap, 20)
    label = "Turn the frame" if step.aims == "turn" else "Turn your answer"
    shown = "" if angle is None else f"{angle:.0f}°"
    moved = ui.slider("aim", label, shown, angle or 0, (0, 360 - stride), stride, step.task)
    if moved is not None:
        setattr(state.lesson, step.aims, float(moved))


@dataclass(frozen=True)
class Places:
    """In place of a click anywhere: the right place, and one for each kind of mistake."""

    vertices: list[int]
    pins: list[Json]

    def choose(self, ui: Ui, state: State) -> None:
        options: dict[int | None, tuple[str, str]] = {
            vertex: (letter, f"The place marked {letter}.")
            for vertex, letter in zip(self.vertices, LETTERS, strict=False)
        }
        chosen = ui.choice("place", options, next(iter(state.lesson.clicks), None))
        state.lesson.clicks = [] if chosen is None else [chosen]


def places(studio: Studio, step: Step, start: State, right: int) -> Places:
    """`right` is the vertex that solves the question."""
    studio.session.state = deepcopy(start)
    picture, scene = studio.settle(), studio.focus.scene
    points = scene.positions
    normals = scene.frames[:, 2]
    apart = _APART * scene.radius / start.camera.zoom
    answer = int(scene.sample_of[right])
    mistakes: dict[int, list[int]] = {}
    for sample in _candidates(studio, picture, start)[:_MOST_TRIED]:
        studio.session.state.lesson.clicks = [scene.vertex_of(sample)]
        studio.settle(lambda: workspace.numbers(studio.context))
        if not within(step.goal, numbers := workspace.numbers(studio.context) or {}):
            kind = next(n for n, hint in enumerate(step.hints) if within(hint.when, numbers))
            mistakes.setdefault(kind, []).append(sample)
    chosen = [answer]
    for samples in [*mistakes.values()] * len(LETTERS):
        clear = (
            x for x in samples if np.linalg.norm(points[chosen] - points[x], axis=1).min() > apart
        )
        if len(chosen) < len(LETTERS) and (sample := next(clear, -1)) >= 0:
            chosen.append(sample)
    # From left to right, so that a letter gives nothing away.
    chosen.sort(key=lambda x: points[x] @ _seen_from(start)[0])
    return Places(
        [right if x == answer else scene.vertex_of(x) for x in chosen],
        [
            {
                "letter": letter,
                "point": points[x].round(4).tolist(),
                "normal": normals[x].round(2).tolist(),
            }
            for letter, x in zip(LETTERS, chosen, strict=False)
        ],
    )


def _seen_from(state: State) -> np.ndarray:
    return state.camera.basis @ state.pose.matrix()


def _candidates(studio: Studio, picture: Picture, state: State) -> list[int]:
    """The samples that the picture singles out, and then those in view that face the camera."""
    scene, camera, axes = studio.focus.scene, state.camera, _seen_from(state)
    across = (scene.positions - scene.middle) @ axes[:2].T - camera.basis[:2] @ camera.target
    in_view = np.linalg.norm(across, axis=1) < 0.9 * scene.radius / camera.zoom
    seen = in_view & (scene.frames[:, 2] @ axes[2] > 0.35)
    dots = sorted(
        (x for x in picture.marks.values() if isinstance(x, Dots)), key=lambda x: -x.radius
    )
    places = (x for mark in dots if len(mark.points) <= len(LETTERS) for x in mark.points)
    dotted = [int(np.linalg.norm(scene.positions - x, axis=1).argmin()) for x in places]
    return list(dict.fromkeys([*dotted, *np.flatnonzero(seen).tolist()]))
