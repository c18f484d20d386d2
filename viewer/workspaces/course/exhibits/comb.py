"""Hair on a closed surface, and the places where it cannot lie flat."""

from functools import lru_cache

import numpy as np

from get_core.mesh.topology import lengths
from viewer.scene import Arrows, Dots, Focus, Picture, marks
from viewer.tasks.fields import in_space
from viewer.widgets import DiscPlot, Ui
from viewer.workspaces.course.exhibits.base import (
    Exhibit,
    add_click,
    click_on,
    clicked,
    disc_plot,
    tangential,
    unit,
    vertex_normals,
)
from viewer.workspaces.course.formulas import Numbers

BRUSH = 0.11
NEAR = 0.045
"""A click finds a bald spot that is at most this far away."""


def indices(faces: np.ndarray, normals: np.ndarray, hair: np.ndarray) -> np.ndarray:
    """How many times the hair turns on the way round each triangle."""
    n, v = normals[faces], hair[faces]
    next_n, next_v = np.roll(n, -1, axis=1), np.roll(v, -1, axis=1)
    cosine = (n * next_n).sum(-1)
    carried = v - ((v * next_n).sum(-1) / (1 + cosine))[..., None] * (n + next_n)
    turns = np.arctan2((np.cross(carried, next_v) * next_n).sum(-1), (carried * next_v).sum(-1))
    # Carrying a vector round turns it too, by the solid angle between the three normals.
    curvature = 2 * np.arctan2(np.linalg.det(n), 1 + cosine.sum(1))
    return np.rint((turns.sum(1) + curvature) / (2 * np.pi)).astype(int)


def _wind(focus: Focus) -> np.ndarray:
    angle = np.radians(focus.state.lesson.angle + 1)  # Never on a mirror plane, where zeros tie.
    return np.array([np.sin(angle), 0.23, np.cos(angle)])


@lru_cache(maxsize=1)
def _hair(focus: Focus, combed: bool = True) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Its direction at each drawn vertex; the triangles with a whorl, and their indices."""
    scene, own, normals = focus.scene, focus.state.lesson, vertex_normals(focus.scene)
    ring = np.cross([0, 1, 0], scene.vertices - scene.middle)
    hair = unit(tangential((1 - own.share) * _wind(focus) + own.share * unit(ring), normals))
    for vertex in clicked(focus) if combed else ():
        stroke = unit(tangential(np.array([0.9, 0.41, 0.13]), normals[vertex]))
        near = np.exp(-((lengths(scene.vertices - scene.vertices[vertex]) / BRUSH) ** 2))[:, None]
        hair = unit(tangential((1 - near) * hair + near * stroke, normals))
    index = indices(scene.faces, normals, hair)
    return hair, scene.faces[index != 0], index[index != 0]


def numbers(focus: Focus) -> Numbers:
    scene, own, index = focus.scene, focus.state.lesson, _hair(focus)[2]
    vertices, faces = len(scene.vertices), len(scene.faces)
    return {
        "whorls": len(index),
        "positive": index[index > 0].sum(),
        "negative": -index[index < 0].sum(),
        "total": index.sum(),
        "vertices": vertices,
        "edges": 3 * faces // 2,
        "faces": faces,
        "euler": vertices - faces // 2,
        "wind": own.angle,
        "strokes": len(own.clicks),
    }


def _drawn(focus: Focus, hair: np.ndarray, faces: np.ndarray, index: np.ndarray) -> Picture:
    scene, theme, result = focus.scene, focus.theme, marks.blank(focus)
    vectors, normals = 0.024 * hair[scene.samples], scene.frames[:, 2]
    tails = scene.positions + 0.003 * normals - vectors / 2
    result.marks["hair"] = Arrows(tails, vectors, normals, theme.far_vector, 0.002)
    result.arrow_key.append(("hair", theme.far_vector))
    size = 0.014 if len(index) < 10 else 0.007
    for sign, colour, name in ((1, theme.first_axis, "+1"), (-1, theme.second_axis, "−1")):
        if len(own := faces[sign * index > 0]):
            result.marks[name] = Dots(scene.vertices[own].mean(axis=1), colour, size)
            result.key.append((f"bald spot of index {name}", colour))
    return result


def picture(focus: Focus) -> Picture:
    return _drawn(focus, *_hair(focus))


def wind_picture(focus: Focus) -> Picture:
    """With the wind and the normal at the selected point."""
    theme, result, point = focus.theme, picture(focus), focus.above(focus.sample)[None]
    for name, vector, colour in (
        ("wind w", unit(_wind(focus)), theme.wind),
        ("normal n", focus.scene.frames[focus.sample, 2], theme.path),
    ):
        result.marks[name] = in_space(point, 0.1 * vector[None], colour, 0.004, None)
        result.arrow_key.append((name, colour))
    result.marks["p"] = Dots(point, theme.marker, 0.011)
    result.key.append(("the point p", theme.marker))
    return result


def _close_up(ui: Ui, focus: Focus, hair: np.ndarray, corners: np.ndarray) -> DiscPlot:
    """The hair round the middle of some vertices."""
    scene, normals = focus.scene, vertex_normals(focus.scene)
    centre, normal = scene.vertices[corners].mean(axis=0), unit(normals[corners].sum(axis=0))
    right = unit(np.cross([0.01, 1, 0], normal))
    flatten, radius = right + 1j * np.cross(normal, right), 0.22 * min(scene.radius, 0.3)
    near = np.flatnonzero((lengths(scene.vertices - centre) < radius) & (normals @ normal > 0))
    plot = disc_plot(ui, 1.12 * radius, 90)
    for vertex in near[:: len(near) // 90 + 1]:
        point, half = (scene.vertices[vertex] - centre) @ flatten, hair[vertex] @ flatten * radius
        ui.arrow(plot.at(point - 0.09 * half), plot.at(point + 0.09 * half), ui.theme.text, 1.4)
    return plot


def figure(ui: Ui, focus: Focus) -> None:
    scene, theme, (hair, faces, index) = focus.scene, focus.theme, _hair(focus)
    tip = "The index counts how often the hair turns as you walk once round the spot."
    ui.heading("The foremost bald spot, close up" if len(index) else "The hair, close up", tip)
    if len(index):
        places = scene.vertices[faces[:, 0]] - scene.middle
        foremost = (places[:, 2] - lengths(places[:, :2])).argmax()
        colour = theme.first_axis if index[foremost] > 0 else theme.second_axis
        ui.dot(_close_up(ui, focus, hair, faces[foremost]).centre, ui.px(7), colour)
    else:
        _close_up(ui, focus, hair, scene.samples[[focus.sample]])
    ui.fact("Bald spots", str(len(index)), "Triangles round which the hair turns, back ones too.")
    ui.fact("Sum of their indices", str(index.sum()), tip)


def hunt_numbers(focus: Focus) -> Numbers:
    """The index round the click."""
    vertices, (_, faces, index) = focus.scene.vertices, _hair(focus, combed=False)
    if not (clicks := clicked(focus)):
        return {}
    gaps = lengths(vertices[faces].mean(axis=1) - vertices[clicks[-1]])
    return {"index": index[gaps < NEAR].sum()}


def hunt_picture(focus: Focus) -> Picture:
    hair, faces, index = _hair(focus, combed=False)
    result = _drawn(focus, hair, faces, index * focus.state.lesson.solved)
    if not focus.state.lesson.solved:
        add_click(result, focus)
    return result


def hunt_figure(ui: Ui, focus: Focus) -> None:
    ui.heading("The hair round your click")
    if clicks := clicked(focus):
        plot = _close_up(ui, focus, _hair(focus, combed=False)[0], np.array(clicks[-1:]))
        ui.dot(plot.centre, ui.px(5), ui.theme.flipped)
    else:
        ui.note("Click on the torus to look closely.")


def find_saddle(focus: Focus) -> bool:
    """The one that faces the front."""
    _, faces, index = _hair(focus, combed=False)
    saddles = faces[index < 0, 0]
    click_on(focus, saddles[vertex_normals(focus.scene)[saddles, 2].argmax()])
    return True


EXHIBITS = {
    "wind on hair": Exhibit(numbers, wind_picture, figure),
    "comb": Exhibit(numbers, picture, figure),
    "find a saddle": Exhibit(hunt_numbers, hunt_picture, hunt_figure, solve=find_saddle),
}
