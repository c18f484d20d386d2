"""A head that looks across the whole shape: where from, the places it favours, and the paths."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from viewer.results import Layer
from viewer.scene import Disc, Dots, Focus, Lines, Picture, marks
from viewer.session import Session
from viewer.shell.views.distance_plot import DistancePlot, plotted
from viewer.theme import THEMES
from viewer.widgets import Ui, imgui

CAPTION = "It looks across the whole shape."
MARKS = THEMES["dark"]
"""Most of the surface is painted dark, in the light theme too."""
MOST_PLACES = 3
PLACE_RADIUS = 0.15
"""On a surface of unit area: a place is a peak of the weights, and the samples this near to it."""
_SMALLEST_SHARE, _SMALLEST_RATIO = 0.05, 1.25
_ARROW, _ARROW_GAP = 0.045, 0.11
_SLACK = 24
"""How far the pointer may move between samples, in pixels at zoom 1, and still be on the last."""

_last_hovered: WeakKeyDictionary[Session, complex] = WeakKeyDictionary()


@dataclass(frozen=True)
class Place:
    peak: int
    """Its row in the disc."""
    share: float
    uniform_share: float


def follow_pointer(ui: Ui, focus: Focus) -> None:
    """Call it in each frame. The window has all the weights, so following needs no job."""
    state, session, pointer = focus.state, focus.session, complex(*imgui.GetMousePos())
    slack = ui.px(_SLACK) * state.camera.zoom
    if not _follows(focus) or imgui.GetIO().WantCaptureMouse:
        state.heads.pointed = None
    elif session.hovered is not None:
        state.heads.pointed = int(focus.scene.coarse.sample[focus.scene.parent[session.hovered]])
        # That was found in the last frame.
        _last_hovered[session] = pointer - complex(*imgui.GetIO().MouseDelta)
    elif abs(pointer - _last_hovered.get(session, np.inf)) > slack:
        state.heads.pointed = None


def pointed(focus: Focus) -> int | None:
    """The sample that the head looks from in place of the selected one."""
    sample = focus.state.heads.pointed
    return sample if _follows(focus) and sample in range(len(focus.scene.samples)) else None


def _follows(focus: Focus) -> bool:
    wanted = focus.state.heads.follow and focus.state.attention_map == "weights"
    return wanted and focus.scene.layers[focus.layer].is_global


def places(focus: Focus, layer: Layer, disc: Disc) -> list[Place]:
    """Those with most weight, from the heaviest. A uniform head has none."""
    pairs = focus.scene.level_of(layer)
    weights, uniform = layer.weights[disc.edges, focus.head], layer.uniform[disc.edges]
    ratios, points = weights / uniform, pairs.neighbour[disc.edges]
    found, left = [], np.ones(len(points), bool)
    for peak in np.argsort(-ratios)[: np.count_nonzero(ratios > _SMALLEST_RATIO)].tolist():
        if left[peak]:
            # All points of one object have the same neighbours, in the same order.
            distance = np.abs(pairs.log_map[slice(*pairs.offsets[points[peak] :][:2])])
            near = left & (distance < PLACE_RADIUS)
            found.append(Place(peak, float(weights[near].sum()), float(uniform[near].sum())))
            left &= ~near
    clear = (x for x in found if x.share > max(_SMALLEST_SHARE, _SMALLEST_RATIO * x.uniform_share))
    return sorted(clear, key=lambda x: -x.share)[:MOST_PLACES]


def chosen(focus: Focus, disc: Disc) -> int | None:
    """The row of the neighbour that the user has chosen, if the disc has it."""
    sample = focus.scene.sample_at(focus.state.neighbour, focus.state.neighbour_sample)
    return next(iter(np.flatnonzero(disc.samples == sample).tolist()), None)


def add_places(picture: Picture, focus: Focus, layer: Layer, disc: Disc) -> None:
    add_paths(picture, focus, disc, mark_places(picture, focus, layer, disc))


def mark_places(picture: Picture, focus: Focus, layer: Layer, disc: Disc) -> list[int]:
    """Returns their rows in the disc, with that of the chosen neighbour."""
    theme, rows = MARKS, [place.peak for place in places(focus, layer, disc)]
    if (row := chosen(focus, disc)) is not None and row not in rows:
        rows.append(row)
    picture.marks["places"] = Dots(focus.above(disc.samples[rows]), theme.path, 0.007)
    picture.key.append(("its heaviest places", theme.path))
    return rows


def mark_centre(picture: Picture, focus: Focus, sample: int) -> None:
    picture.marks["centre"] = Dots(focus.above(sample)[None], MARKS.wind, 0.011)
    picture.key.insert(0, ("where the head looks from", MARKS.wind))


def add_paths(picture: Picture, focus: Focus, disc: Disc, rows: list[int]) -> None:
    """The geodesic to these neighbours, with a vector carried along each and by the network.

    The legend is the same while the paths are being traced, so that it does not flicker.
    """
    theme, pairs = MARKS, focus.scene.pairs
    assert pairs is not None
    mark_centre(picture, focus, disc.centre)
    picture.arrow_key.append(("v along the geodesic", theme.path))
    picture.arrow_key.append(("v, as the network carries it", theme.vector))
    if not (rows := [row for row in rows if disc.samples[row] != disc.centre]):
        return
    ends, turn = disc.samples[rows], focus.angles[disc.centre] + disc.transport_angle[rows]
    arrived = np.exp(1j * (np.radians(focus.state.vector_angle) - turn))
    arrived *= pairs.transport_strength[disc.edges][rows]
    arrows = marks.arrows(focus, ends, arrived, theme.vector, 1.5 * _ARROW, 0.008)
    picture.marks["arrived"] = replace(arrows, radius=0.0024, outline=None)
    for number, path in enumerate(focus.geodesics(disc.centre, tuple(ends.tolist())) or ()):
        shares = np.linspace(0, 1, max(round(path.length / _ARROW_GAP), 1) + 1)
        line = Lines.through(path.points, theme.path, 0.0024)
        picture.marks[f"geodesic {number}"] = replace(line, shows_through=True)
        # Seen from behind, an outline would hide its arrow.
        along = marks.carried_along(focus, path, shares, _ARROW)
        picture.marks[f"along {number}"] = replace(along, colour=theme.path, outline=None)


def plot(
    ui: Ui, disc: Disc, ratios: np.ndarray, colours: np.ndarray, height: float
) -> tuple[DistancePlot, np.ndarray]:
    """The weights against distance, and the point of each neighbour in that plot."""
    drawn = DistancePlot(ui, disc.radius, height)
    drawn.dots(points := plotted(np.abs(disc.log_map), ratios, disc.radius), colours)
    return drawn, points


def list_places(ui: Ui, focus: Focus, layer: Layer, disc: Disc) -> None:
    """Always of one height, so that the panel holds still while it follows the pointer."""
    tip = f"The share of the weight within {PLACE_RADIUS} of each peak, on a surface of unit area."
    ui.heading("The places that it weighs most", tip)
    found = places(focus, layer, disc)
    for place in found:
        sample, shares = int(disc.samples[place.peak]), (place.share, place.uniform_share)
        name = "Itself" if sample == disc.centre else f"Vertex {focus.scene.vertex_of(sample)}"
        away = f" This one is {abs(disc.log_map[place.peak]):.2f} away."
        ui.fact(name, "{:.0%}  (uniform: {:.0%})".format(*shares), tip + away)
        if ui.hovered:
            focus.session.hovered = sample
    for row in range(len(found), MOST_PLACES):
        ui.fact("" if row else "No place stands out", "", "")
