"""Polynomial kernels as pictures: those that obey the constraint, and one that does not.

A kernel is its Taylor coefficients, monomials × output directions × input directions.
"""

from functools import cache, partial

import numpy as np

from get_core.groups import FieldType, monomial_powers, representation, taylor_basis
from viewer.experiment import ROUNDING
from viewer.scene import Focus, Picture, marks
from viewer.widgets import Rect, Scale, Ui
from viewer.widgets.equation import tiles
from viewer.workspaces.course.exhibits.base import (
    WIDE,
    Exhibit,
    add_guess,
    relative,
    rose,
    spokes,
    tilt,
)
from viewer.workspaces.course.formulas import Numbers

ORDER, DEGREE = 9, 2
SCALE = Scale("One filter's weights", "diverging", -1, 1, tip="Scaled so that the largest is 1.")
HEIGHT = Scale("The input: height h", "viridis", -1, 1, tip="In units of the disc's radius.")
MISSING = 6
"""The filter that the question leaves out."""
_TILE = 128


def _basis(source: str) -> np.ndarray:
    field: FieldType = "scalar" if source == "scalar" else "regular"
    return taylor_basis(field, "regular", ORDER, DEGREE)


def basis_count(source: str) -> int:
    return len(_basis(source))


def _degree(kernel: np.ndarray) -> int:
    return sum(monomial_powers(DEGREE)[np.abs(kernel).sum(axis=(1, 2)).argmax()])


def evaluate(kernel: np.ndarray, points: np.ndarray) -> np.ndarray:
    """W(u) at complex points of the unit disc."""
    terms = [points.real**i * points.imag**j for i, j in monomial_powers(DEGREE)]
    return np.tensordot(np.stack(terms, axis=-1), kernel, 1)


def violation(kernel: np.ndarray) -> float:
    """How far W(R u) is from ρ W(u) ρ⁻¹ for one step of the group."""
    angle, points = 2 * np.pi / ORDER, np.outer([0.3, 0.6, 1], spokes(7)).ravel()
    turn = representation("regular", ORDER, angle)
    wanted = turn @ evaluate(kernel, points) @ (turn.T if kernel.shape[2] > 1 else np.eye(1))
    return relative(evaluate(kernel, points * np.exp(1j * angle)), wanted)


@cache
def _parts(source: str) -> tuple[np.ndarray, np.ndarray]:
    """A kernel with random coefficients, split into its allowed part and the rest."""
    basis = _basis(source)
    kernel = np.random.default_rng(2).normal(size=basis.shape[1:])
    kernel[0] *= 0.3  # Or the constant term would wash out the pictures.
    allowed = np.tensordot(np.tensordot(basis, kernel, 3), basis, 1)
    return allowed, kernel - allowed


def _pair(focus: Focus) -> tuple[np.ndarray, np.ndarray]:
    allowed, rest = _parts("scalar")
    return allowed, allowed + (1 - focus.state.lesson.share) * rest


def _chosen(source: str, focus: Focus) -> np.ndarray:
    return _basis(source)[focus.state.lesson.basis % basis_count(source)]


def _height(focus: Focus, points: np.ndarray) -> np.ndarray:
    disc = focus.disc()
    return (points[:, 1] - focus.scene.positions[disc.centre, 1]) / disc.radius


def _response(focus: Focus, kernel: np.ndarray, turn: float) -> np.ndarray:
    """To the height above the selected sample, in its frame as loaded turned by `turn`."""
    scene, disc = focus.scene, focus.disc()
    points = scene.fine.log_map[disc.edges] * np.exp(-1j * turn) / disc.radius
    height = _height(focus, scene.positions[disc.samples])
    return height @ evaluate(kernel, points)[..., 0] / len(points)


def _turned(filters: np.ndarray, angle: float) -> np.ndarray:
    """The coefficients of the same polynomials, turned counter-clockwise."""
    points = np.outer([0.3, 0.6, 1], spokes(7)).ravel()
    terms = evaluate(np.eye(len(filters)), points)
    return np.linalg.lstsq(terms, evaluate(filters, points * np.exp(-1j * angle)))[0]


def _tiles(filters: np.ndarray, pixels: int) -> np.ndarray:
    """Monomials × filters as a strip of discs, on one colour scale."""
    side = np.linspace(-1.08, 1.08, pixels)
    points = side - 1j * side[:, None]
    values = evaluate(filters, points)
    values /= max(np.quantile(np.abs(values[np.abs(points) < 1]), 0.97), 1e-9)
    cover = np.clip((1 - np.abs(points)) * pixels / 2 + 0.5, 0, 1)[..., None, None]
    strip = np.concatenate([SCALE(values), np.broadcast_to(cover, (*values.shape, 1))], axis=-1)
    return strip.transpose(0, 2, 1, 3).reshape(pixels, -1, 4)


def _discs(
    ui: Ui, slot: str, filters: np.ndarray, cells: dict[int, Rect], turn: float, pixels: int = _TILE
) -> None:
    """Some of the filters, each in its square, with the first axis at the angle `turn`."""
    strip = partial(_tiles, filters, pixels)
    tiles(ui, slot, filters.tobytes(), strip, filters.shape[1], cells, turn)


def _grid(rect: Rect, across: int, down: int) -> list[Rect]:
    places = [(x, y) for y in range(down) for x in range(across)]
    return [
        Rect(*rect.at(x / across, y / down), *rect.at((x + 1) / across, (y + 1) / down))
        for x, y in places
    ]


def _point(ui: Ui, cell: Rect, angle: float, label: str = "") -> None:
    """The direction that a filter stands for."""
    tip = complex(*cell.centre) + 0.42 * cell.width * np.exp(-1j * angle)
    ui.arrow(cell.centre, (tip.real, tip.imag), ui.theme.outline, 2.4)
    ui.write(cell[:2], label, anchor=(0, 0))


def _nine(
    ui: Ui,
    slot: str,
    kernel: np.ndarray,
    height: float,
    turn: float,
    *,
    across: int = 3,
    without: int | None = None,
) -> list[Rect]:
    """A kernel's filters in rows, each with its direction. Returns all the places."""
    down = -(-ORDER // across)
    side = min(ui.width / across, height / down)
    margin = (ui.width - across * side) / 2
    rect = ui.reserve(ui.width, down * side, "Red adds, and blue subtracts.")
    cells = _grid(rect.inset(margin, 0, margin, 0), across, down)
    shown = {place: cells[place] for place in range(ORDER) if place != without}
    _discs(ui, slot, kernel[..., 0], shown, turn)
    for place, cell in shown.items():
        _point(ui, cell, turn + 2 * np.pi * place / ORDER, str(place))
    return cells


def _paint(focus: Focus, kernel: np.ndarray) -> Picture:
    result, disc = marks.blank(focus), focus.disc()
    if (patch := focus.patch(disc.centre)) is not None:
        points = patch.log_map * np.exp(-1j * focus.angles[disc.centre]) / disc.radius
        values = evaluate(kernel, points)[:, 0, _strongest(kernel)]
        peak = np.abs(evaluate(kernel, np.outer([0, 0.5, 1], spokes(36)))).max()
        result.scale = SCALE
        marks.paint_disc(
            result, focus, disc.centre, disc.radius, disc.samples, SCALE(values / peak)
        )
        marks.add_grid(result, focus, disc.centre, disc.radius, inner=False)
    marks.add_axes(result, focus, disc.centre)
    return result


def ring_picture(focus: Focus) -> Picture:
    result, disc = marks.blank(focus), focus.disc()
    result.scale, colours = HEIGHT, HEIGHT(_height(focus, focus.scene.vertices))
    marks.paint_disc(result, focus, disc.centre, disc.radius, disc.samples, colours)
    marks.add_grid(result, focus, disc.centre, disc.radius, inner=False)
    marks.add_axes(result, focus, disc.centre)
    return result


def ring_numbers(focus: Focus) -> Numbers:
    turn = focus.angles[focus.sample]
    found = {"turn": np.degrees(turn) % 360, "share": focus.state.lesson.share}
    for name, kernel in zip(("allowed", "free"), _pair(focus), strict=True):
        wanted = representation("regular", ORDER, -turn) @ _response(focus, kernel, 0)
        found[f"{name}_error"] = relative(_response(focus, kernel, turn), wanted)
        found[f"{name}_violation"] = violation(kernel)
    return found


def ring_figure(ui: Ui, focus: Focus) -> None:
    theme, turn, found = ui.theme, focus.angles[focus.sample], ring_numbers(focus)
    ui.note(
        "Red adds, and blue subtracts. A black arrow is the direction that its filter answers for."
    )
    height, before_turn = ui.height / 2 - ui.px(38), spokes(ORDER) * np.exp(1j * tilt(focus))
    titles = {"allowed": "Turned copies of one filter", "free": "Nine free filters"}
    for (name, title), kernel in zip(titles.items(), _pair(focus), strict=True):
        error = found[f"{name}_error"]
        colour = theme.good if float(found[f"{name}_violation"]) < ROUNDING else theme.bad
        row = ui.reserve(ui.width, ui.px(24), "In grey, the output before the turn.")
        ui.write(row.at(0, 0.5), title, colour)
        ui.write(row.at(1, 0.5), f"the picture of o moved by {error:.0%}", colour, anchor=(1, 0.5))
        cell = _nine(ui, f"nine {name}", kernel, height, turn + tilt(focus), across=5)[-1]
        before, now = _response(focus, kernel, 0), _response(focus, kernel, turn)
        scale = 0.2 * cell.width / max(np.abs(before).max(), np.abs(now).max(), 1e-9)
        centre, rest = complex(*cell.centre), 0.26 * cell.width
        ui.write(cell[:2], "o", theme.loaded_model, anchor=(0, 0))
        rose(ui, centre, (rest + scale * before) * before_turn, theme.muted, filled=False)
        tips = (rest + scale * now) * before_turn * np.exp(1j * turn)
        rose(ui, centre, tips, theme.loaded_model)


def basis_numbers(source: str, focus: Focus) -> Numbers:
    kernel = _chosen(source, focus)
    return {
        "basis": focus.state.lesson.basis,
        "degree": _degree(kernel),
        "rank": basis_count(source),
        "size": kernel.size,
        "allowed_violation": violation(kernel),
        "free_violation": violation(np.add(*_parts(source))),
    }


def gallery_figure(ui: Ui, focus: Focus) -> None:
    theme, basis, own = ui.theme, _basis("scalar"), focus.state.lesson
    ui.heading("The six basis kernels B, each by its first filter")
    width = ui.columns(len(basis))
    for number, kernel in enumerate(basis):
        if number:
            ui.same_line()
        tip = "Click to see all its filters."
        rect, picked = ui.area(f"kernel:{number}", width, width + ui.px(26), tip)
        if picked:
            own.basis = number
        ui.box(rect, theme.chosen if number == own.basis else theme.well)
        cell = rect._replace(bottom=rect.top + width)
        _discs(ui, f"kernel {number}", kernel[:, :1, 0], {0: cell}, tilt(focus))
        ui.write(rect.at(0.5, 0.97), f"degree {_degree(kernel)}", anchor=(0.5, 1))
    ui.heading("All nine filters of the chosen one")
    _nine(ui, "nine allowed", _chosen("scalar", focus), ui.height - 2, tilt(focus))


def matrix_figure(ui: Ui, focus: Focus) -> None:
    """The whole matrix, and three steps down a diagonal at a size that shows turns."""
    theme, kernel, turn = ui.theme, _chosen("regular", focus), tilt(focus)
    filters, first = kernel.reshape(len(kernel), -1), _strongest(kernel)
    diagonal = [ORDER * row + (first + row) % ORDER for row in range(3)]
    ui.heading("Across: the input's directions.  Down: the output's.")
    large = min(ui.width / 3, 0.36 * ui.height)
    side = min(ui.width, ui.height - large - ui.px(40))
    margin = (ui.width - side) / 2
    cells = _grid(ui.reserve(ui.width, side).inset(margin, 0, margin, 0), ORDER, ORDER)
    _discs(ui, "matrix", filters, dict(enumerate(cells)), turn, 56)
    for place in diagonal:
        ui.ring(cells[place].centre, 0.52 * cells[place].width, theme.good, 3)
    ui.heading("The three ringed filters")
    margin = (ui.width - 3 * large) / 2
    cells = _grid(ui.reserve(ui.width, large).inset(margin, 0, margin, 0), 3, 1)
    _discs(ui, "diagonal", filters[:, diagonal], dict(enumerate(cells)), turn)
    for row, cell in enumerate(cells):
        _point(ui, cell, turn + 2 * np.pi * row / ORDER)


def _strongest(kernel: np.ndarray) -> int:
    """Of the first few input directions, the one that output direction 0 reads most."""
    return int(np.square(kernel[:, 0, :4]).sum(axis=0).argmax())


def _mended(focus: Focus) -> np.ndarray:
    """An allowed kernel, with the student's turn of filter 0 in place of the missing one."""
    kernel = _parts("scalar")[0].copy()
    kernel[:, MISSING] = _turned(kernel[:, 0], np.radians(focus.state.lesson.guess or 0))
    return kernel


def gap_numbers(focus: Focus) -> Numbers:
    turn = focus.state.lesson.guess or 0
    return {"turn": turn, "violation": violation(_mended(focus)), "missing": MISSING}


def gap_picture(focus: Focus) -> Picture:
    result = _paint(focus, _mended(focus)[:, [MISSING]])
    add_guess(result, focus)
    return result


def gap_figure(ui: Ui, focus: Focus) -> None:
    theme, solved = ui.theme, focus.state.lesson.solved
    ui.heading("The kernel W")
    kernel, without = (_mended(focus), None) if solved else (_parts("scalar")[0], MISSING)
    gap = _nine(ui, "nine allowed", kernel, ui.height - 2, tilt(focus), without=without)[MISSING]
    ui.ring(gap.centre, 0.47 * gap.width, theme.good if solved else theme.flipped, 3)
    if not solved:
        ui.write(gap[:2], str(MISSING), anchor=(0, 0))
        ui.write(gap.centre, "?", theme.flipped, theme.figure, anchor=(0.5, 0.5))


def _basis_exhibit(source: str) -> Exhibit:
    figure = gallery_figure if source == "scalar" else matrix_figure
    numbers = partial(basis_numbers, source)
    return Exhibit(numbers, lambda focus: _paint(focus, _chosen(source, focus)), figure, WIDE)


EXHIBITS = {
    "filters": Exhibit(ring_numbers, ring_picture, ring_figure, WIDE),
    "gap": Exhibit(gap_numbers, gap_picture, gap_figure, WIDE),
    "scalar basis": _basis_exhibit("scalar"),
    "regular basis": _basis_exhibit("regular"),
}
