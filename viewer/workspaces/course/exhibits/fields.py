"""Regular fields: shifting them, turning them between shifts, and why N is odd."""

from functools import partial

import numpy as np

from get_core.groups import fourier_matrix, representation
from viewer.scene import Arrows, Dots, Focus, Picture, marks
from viewer.state.lesson import LessonState
from viewer.theme import Colour, Theme
from viewer.widgets import Rect, Ui
from viewer.workspaces.course import remote
from viewer.workspaces.course.exhibits.base import (
    WIDE,
    Exhibit,
    bars,
    disc_plot,
    relative,
    rose,
    row_height,
    spokes,
    tilt,
)
from viewer.workspaces.course.formulas import Numbers

FIRST = np.array(LessonState().values)
ORDER = len(FIRST)
RULES = {
    "truncation": ("Truncation", "Round the angle to the nearest whole shift."),
    "interpolation": ("Interpolation", "Blend the two nearest shifts."),
    "extension": ("Extension (paper)", "Turn each wave by its frequency times the angle."),
}
WANTED_SHIFT = 2
"""The places by which the question wants the stored numbers to move."""


def _field(focus: Focus) -> np.ndarray:
    values = focus.state.lesson.values
    return np.array(values) if len(values) == ORDER else FIRST


def _turned(focus: Focus, times: int = 1) -> np.ndarray:
    angle = times * np.radians(focus.state.lesson.angle)
    return representation("regular", ORDER, angle) @ _field(focus)


def _colour(theme: Theme, rule: str) -> Colour:
    return {"truncation": theme.bad, "interpolation": theme.loaded_model}.get(rule, theme.vector)


def _listed(values: np.ndarray) -> str:
    return r",\ ".join(f"{x:.2f}" for x in values.round(2) + 0.0)


def _on_surface(focus: Focus, values: np.ndarray) -> Picture:
    theme, result, at = focus.theme, marks.blank(focus), np.full(len(values), focus.sample)
    vectors = 0.15 * focus.in_space(at, values.clip(0.02) * spokes(len(values)))
    points, normals = focus.above(at, 0.004), focus.scene.frames[at, 2]
    result.marks["field"] = Arrows(points, vectors, normals, theme.vector, 0.003, theme.outline)
    marks.add_axes(result, focus, focus.sample)
    result.arrow_key.append(("a value for each direction", theme.vector))
    return result


def picture(times: int, focus: Focus) -> Picture:
    return _on_surface(focus, _turned(focus, times))


def field_numbers(focus: Focus) -> Numbers:
    field, turned, angle = _field(focus), _turned(focus), focus.state.lesson.angle
    shift = round(angle * ORDER / 360)
    return {
        **{"field": _listed(field), "turned": _listed(turned), "angle": angle, "shift": shift},
        "edited": float(np.abs(field - FIRST).max()),
        "from_shift": relative(turned, np.roll(field, shift)),
    }


def field_figure(ui: Ui, focus: Focus) -> None:
    theme, own, field, turned = ui.theme, focus.state.lesson, _field(focus), _turned(focus)
    ui.heading("The field f, by direction", "Drag a spoke to change its value.")
    plot = disc_plot(ui, 1.1, 160, tilt(focus))
    if plot.held:
        place = round((np.angle(plot.pointer) - np.radians(own.angle)) * ORDER / (2 * np.pi))
        edited = field.copy()
        edited[place % ORDER] = np.clip(abs(plot.pointer), 0.05, 1).round(2)
        own.values = edited.tolist()
    for number, spoke in enumerate(spokes(ORDER)):
        ui.write(plot.at(1.2 * spoke), str(number), theme.muted, theme.small, anchor=(0.5, 0.5))
    centre = complex(*plot.centre)
    tips = plot.pixels / 1.1 * spokes(ORDER) * np.exp(1j * tilt(focus))
    rose(ui, centre, field * tips, theme.muted, filled=False)
    rose(ui, centre, turned * tips, theme.vector)
    ui.heading("The same nine numbers" + " (ticks: before)" * bool(own.angle))
    rect = ui.reserve(ui.width, min(ui.height - 2, ui.px(150)), "What the network stores.")
    bars(ui, rect, turned, theme.vector, (0, 1.1), field if own.angle else None)


def _by_rule(focus: Focus, times: int) -> dict[str, np.ndarray] | None:
    job = remote.network.turn_matrices
    if (rules := focus.ask("rules", "Building the rules", job, ORDER)) is None:
        return None
    degree, field = round(focus.state.lesson.angle) % 360, _field(focus)
    return {x: np.linalg.matrix_power(rules[x][degree], times) @ field for x in RULES}


def rule_numbers(times: int, focus: Focus) -> Numbers | None:
    if (results := _by_rule(focus, times)) is None:
        return None
    field, angle, step = _field(focus), focus.state.lesson.angle, 360 / ORDER
    found = {
        "angle": angle,
        "total": times * angle,
        "off": abs((angle + step / 2) % step - step / 2),
    }
    for rule, values in results.items():
        found[f"{rule}_norm"] = float(np.linalg.norm(values) / np.linalg.norm(field))
        found[f"{rule}_error"] = relative(values, _turned(focus, times))
    return found


def rule_figure(times: int, ui: Ui, focus: Focus) -> None:
    theme, px = ui.theme, ui.px
    ui.heading("Three rules (grey: the field's curve, turned rigidly)")
    results, found = _by_rule(focus, times), rule_numbers(times, focus)
    if results is None or found is None:
        return
    curve = fourier_matrix(ORDER, 120).T @ fourier_matrix(ORDER) @ _field(focus)
    curve = curve * spokes(120) * np.exp(1j * times * np.radians(focus.state.lesson.angle))
    width, upright = ui.columns(3), np.exp(1j * tilt(focus))
    side = min(width, ui.height - px(190))
    height = min(ui.height - 2, side + px(260))
    for column, (rule, (name, tip)) in enumerate(RULES.items()):
        if column:
            ui.same_line()
        rect, colour = ui.reserve(width, height, tip), _colour(theme, rule)
        x, y = rect.centre[0], rect.top + px(30) + side / 2
        ui.write((x, rect.top + px(12)), name, colour, anchor=(0.5, 0.5))
        ui.dot((x, y), side / 2, theme.well)
        rose(ui, complex(x, y), 0.44 * side * upright * curve, theme.muted, filled=False)
        rose(ui, complex(x, y), 0.44 * side * upright * results[rule] * spokes(ORDER), colour)
        chart = Rect(rect.left, y + side / 2 + px(10), rect.right, rect.bottom - px(52))
        bars(ui, chart, results[rule], colour, (0, 1.1), _turned(focus, times))
        for row, (label, key) in enumerate((("length kept", "norm"), ("off the curve", "error"))):
            text = f"{label}: {found[f'{rule}_{key}']:.0%}"
            ui.write((x, rect.bottom - px(34 - 22 * row)), text, anchor=(0.5, 0.5))


def _order(focus: Focus) -> int:
    return int(np.clip(focus.state.lesson.order, 3, 12))


def _fastest_wave(order: int, steps: float) -> np.ndarray:
    """Turned by a share of one step, and read at the N directions. For an even N, a zigzag."""
    return np.cos(order // 2 * 2 * np.pi * (np.arange(order) - steps) / order)


def _kept(order: int, steps: float) -> float:
    return float(
        np.linalg.norm(_fastest_wave(order, steps)) / np.linalg.norm(_fastest_wave(order, 0))
    )


def parity_numbers(focus: Focus) -> Numbers:
    order, share = _order(focus), focus.state.lesson.share
    determinant = round(np.linalg.det(np.roll(np.eye(order), 1, axis=0)))
    return {"order": order, "determinant": determinant, "share": share, "half": _kept(order, 0.5)}


def _signs(theme: Theme) -> tuple[tuple[int, str, Colour], ...]:
    return (1, "positive", theme.vector), (-1, "negative", theme.flipped)


def parity_picture(focus: Focus) -> Picture:
    theme, order, result = focus.theme, _order(focus), marks.blank(focus)
    values, at = _fastest_wave(order, focus.state.lesson.share), np.full(order, focus.sample)
    vectors = 0.17 * focus.in_space(at, np.abs(values) * spokes(order))
    points, normals = focus.above(at, 0.004), focus.scene.frames[at, 2]
    for sign, name, colour in _signs(theme):
        own = sign * values > 0.02
        arrows = Arrows(points[own], vectors[own], normals[own], colour, 0.006, theme.outline)
        result.marks[name] = arrows
        result.arrow_key.append((f"a {name} value", colour))
    result.marks["centre"] = Dots(points[:1], theme.ink, 0.008)
    return result


def parity_figure(ui: Ui, focus: Focus) -> None:
    """The wave at three moments of its turn, with the N numbers that are stored of it."""
    theme, order = ui.theme, _order(focus)
    height, along = row_height(ui, 3), np.linspace(-0.5, order - 0.5, 30 * order)
    for steps, title in ((0, "The fastest wave"), (0.5, "Half a step on"), (1, "A whole step on")):
        ui.heading(f"{title}: length {_kept(order, steps):.0%}")
        rect = ui.reserve(ui.width, height, "The bars are the stored numbers.")
        values = _fastest_wave(order, steps)
        colours = [theme.vector if value > 0 else theme.flipped for value in values]
        plot = bars(ui, rect, values, colours, (-1.15, 1.15))
        wave = np.cos(order // 2 * 2 * np.pi * (along - steps) / order)
        curve = [
            plot.at((x + 0.5) / order, 0.5 - y / 2.3) for x, y in zip(along, wave, strict=True)
        ]
        ui.polyline(np.array(curve), theme.muted, 1.2)


def _stored(focus: Focus) -> np.ndarray:
    """The field stays on the surface while its frame turns."""
    return representation("regular", ORDER, -focus.angles[focus.sample]) @ FIRST


def storing_numbers(focus: Focus) -> Numbers:
    stored, wanted = _stored(focus), np.roll(FIRST, WANTED_SHIFT)
    return {
        **{"wanted": _listed(wanted), "stored": _listed(stored), "off": relative(stored, wanted)},
        **{"peak": int(stored.argmax()), "turn": focus.state.lesson.turn},
    }


def storing_picture(focus: Focus) -> Picture:
    return _on_surface(focus, _stored(focus))


def storing_figure(ui: Ui, focus: Focus) -> None:
    height, span = row_height(ui, 2), (0, 1.1)
    for title, values in (("As stored at first", FIRST), ("Wanted", np.roll(FIRST, WANTED_SHIFT))):
        ui.heading(title)
        bars(ui, ui.reserve(ui.width, height), values, ui.theme.vector, span)


def _rules(times: int) -> Exhibit:
    drawn = partial(rule_figure, times)
    return Exhibit(partial(rule_numbers, times), partial(picture, times), drawn, width=WIDE)


EXHIBITS = {
    "field": Exhibit(field_numbers, partial(picture, 1), field_figure),
    "rules": _rules(1),
    "rules repeated": _rules(ORDER),
    "storing": Exhibit(storing_numbers, storing_picture, storing_figure),
    "parity": Exhibit(parity_numbers, parity_picture, parity_figure),
}
