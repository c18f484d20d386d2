"""Polynomial kernels as pictures: those that obey the constraint, and one that does not.

A kernel is its Taylor coefficients, monomials × output directions × input directions.
"""

from functools import cache, partial

import numpy as np

from get_core.groups import FieldType, monomial_powers, representation, taylor_basis
from viewer.scene import Focus, Picture, marks
from viewer.widgets import Rect, Scale, Ui
from viewer.widgets.equation import texture
from viewer.workspaces.course.exhibits.base import Exhibit, relative, rose, spokes, tilt
from viewer.workspaces.course.formulas import Numbers

ORDER, DEGREE = 9, 2
SCALE = Scale("One filter, over its peak", "diverging", -1, 1, tip="Output direction 0's.")
_TILE = 72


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


def _response(focus: Focus, kernel: np.ndarray, turn: float) -> np.ndarray:
    """To the height above the selected sample, in its frame as loaded turned by `turn`."""
    scene, disc = focus.scene, focus.disc()
    points = scene.fine.log_map[disc.edges] * np.exp(-1j * turn) / disc.radius
    height = (scene.positions[disc.samples, 1] - scene.positions[disc.centre, 1]) / disc.radius
    return height @ evaluate(kernel, points)[..., 0] / len(points)


def _tiles(kernels: np.ndarray) -> np.ndarray:
    """Monomials × rows × columns as a sheet of discs, on one colour scale."""
    side = np.linspace(-1.08, 1.08, _TILE)
    points = side - 1j * side[:, None]
    values = evaluate(kernels, points)
    values /= np.quantile(np.abs(values[np.abs(points) < 1]), 0.97)
    cover = np.clip((1 - np.abs(points)) * _TILE / 2 + 0.5, 0, 1)[..., None, None, None]
    sheet = np.concatenate([SCALE(values), np.broadcast_to(cover, (*values.shape, 1))], axis=-1)
    return sheet.transpose(2, 0, 3, 1, 4).reshape(kernels.shape[1] * _TILE, -1, 4)


def _sheet(ui: Ui, slot: str, kernels: np.ndarray, rect: Rect) -> None:
    image = texture(slot, kernels.tobytes(), partial(_tiles, kernels))
    ui.list.AddImage(image, rect[:2], rect[2:])


def _paint(focus: Focus, kernel: np.ndarray) -> Picture:
    result, disc = marks.blank(focus), focus.disc()
    if (patch := focus.patch(disc.centre)) is not None:
        points = patch.log_map * np.exp(-1j * focus.angles[disc.centre]) / disc.radius
        values = evaluate(kernel, points)[:, 0, 0]
        peak = np.abs(evaluate(kernel, np.outer([0, 0.5, 1], spokes(36)))).max()
        result.scale = SCALE
        marks.paint_disc(
            result, focus, disc.centre, disc.radius, disc.samples, SCALE(values / peak)
        )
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
    tip = "Each filter sits in its own direction. In the middle: how each responds to height."
    ui.heading("Nine filters, and their responses (grey: before the turn)", tip)
    width, directions = ui.columns(2), spokes(ORDER) * np.exp(1j * (turn + tilt(focus)))
    side = min(width, ui.height - ui.px(70))
    titles = {"allowed": "Turned copies of one", "free": "Unconstrained"}
    for (name, title), kernel in zip(titles.items(), _pair(focus), strict=True):
        if name == "free":
            ui.same_line()
        rect = ui.reserve(width, side + ui.px(66), tip)
        centre, error = complex(*rect.centre), float(found[f"{name}_error"])
        colour = theme.good if name == "allowed" else theme.bad
        ui.write(rect.at(0.5, 0), title, colour, anchor=(0.5, 0))
        ui.write(rect.at(0.5, 1), f"response moved by {error:.0%}", anchor=(0.5, 1))
        row = kernel.transpose(0, 2, 1)
        image = texture(f"ring {name}", row.tobytes(), partial(_tiles, row))
        square = 0.128 * side * directions[0] * np.array([-1 + 1j, 1 + 1j, 1 - 1j, -1 - 1j])
        for place, direction in enumerate(directions):
            corners = centre + np.conj(0.37 * side * direction + square)
            low, high = place / ORDER, (place + 1) / ORDER
            within = (low, 0), (high, 0), (high, 1), (low, 1)
            ui.list.AddImageQuad(image, *((z.real, z.imag) for z in corners), *within)
        before, now = _response(focus, kernel, 0), _response(focus, kernel, turn)
        scale = 0.09 * side / max(np.abs(before).max(), np.abs(now).max(), 1e-9)
        unturned = directions * np.exp(-1j * turn)
        rose(ui, centre, (0.13 * side + scale * before) * unturned, theme.muted, filled=False)
        rose(ui, centre, (0.13 * side + scale * now) * directions, colour)
        tip_of_axis = centre + np.conj(0.25 * side * directions[0])
        ui.arrow(rect.centre, (tip_of_axis.real, tip_of_axis.imag), theme.first_axis, 1.8)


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
    ui.heading("One basis kernel in each row; its nine filters across")
    rows = [*basis, np.add(*_parts("scalar"))]
    side = min((ui.width - ui.px(96)) / ORDER, ui.height / len(rows) - ui.px(theme.gap + 1))
    for number, kernel in enumerate(rows):
        allowed = number < len(basis)
        tip = "Click to lay it on the surface." if allowed else "No sum of the rows above."
        rect, picked = ui.area(f"kernel:{number}", height=side, tip=tip)
        if picked and allowed:
            own.basis = number
        if number == own.basis:
            ui.box(rect, theme.chosen)
        degree = _degree(kernel)
        label, colour = (f"degree {degree}", theme.text) if allowed else ("forbidden", theme.bad)
        ui.write((rect.left + ui.px(8), rect.centre[1]), label, colour)
        strip = rect._replace(left=rect.right - ORDER * side)
        _sheet(ui, f"kernel {number}", kernel.transpose(0, 2, 1), strip)


def matrix_figure(ui: Ui, focus: Focus) -> None:
    theme, width = ui.theme, ui.columns(2)
    ui.heading("A filter from each input direction (across) to each output (down)")
    side = min(width - ui.px(10), ui.height - ui.px(34))
    sheets = (
        (f"Basis kernel {focus.state.lesson.basis}", _chosen("regular", focus), theme.good),
        ("Unconstrained", np.add(*_parts("regular")), theme.bad),
    )
    for column, (title, kernel, colour) in enumerate(sheets):
        if column:
            ui.same_line()
        rect = ui.reserve(width, side + ui.px(30), "Red is positive and blue is negative.")
        ui.write(rect.at(0.5, 0), title, colour, anchor=(0.5, 0))
        margin = (width - side) / 2
        _sheet(ui, f"matrix {column}", kernel, rect.inset(margin, ui.px(30), margin, 0))


def _basis_exhibit(source: str) -> Exhibit:
    figure = gallery_figure if source == "scalar" else matrix_figure
    numbers = partial(basis_numbers, source)
    return Exhibit(numbers, lambda focus: _paint(focus, _chosen(source, focus)), figure, wide=True)


EXHIBITS = {
    "filters": Exhibit(ring_numbers, lambda x: _paint(x, _pair(x)[0]), ring_figure, wide=True),
    "scalar basis": _basis_exhibit("scalar"),
    "regular basis": _basis_exhibit("regular"),
}
