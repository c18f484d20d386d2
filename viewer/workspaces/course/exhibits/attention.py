"""One head of the trained model on one neighbourhood, a stage at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from get_core.groups import representation
from viewer.scene import Dots, Focus, Lines, Picture, marks
from viewer.shell.views.base import link_to_surface
from viewer.state import Pose
from viewer.theme import Colour, Theme
from viewer.widgets import Scale, Ui
from viewer.widgets.colours import blend
from viewer.workspaces.course import remote
from viewer.workspaces.course.exhibits import network, transport
from viewer.workspaces.course.exhibits.base import (
    Exhibit,
    bars,
    choose_nearest,
    click_on,
    clicked,
    disc_plot,
    relative,
    row_height,
    span_of,
    spokes,
    tilt,
    vertex_normals,
)
from viewer.workspaces.course.formulas import Numbers
from viewer.workspaces.course.results import Head


@dataclass(frozen=True, eq=False)
class Edge:
    """The head as loaded and as on screen, and the chosen neighbour's row in both."""

    before: Head
    now: Head
    place: int
    added: np.ndarray
    """The rows that have been summed so far."""

    @property
    def partial_sum(self) -> np.ndarray:
        return self.now.weight[self.added] @ self.now.value[self.added]


def _edge(focus: Focus) -> Edge | None:
    layer, disc = focus.scene.layers[focus.layer], focus.disc()
    if layer.coarse:
        return None
    arguments = layer.name, focus.head, focus.sample, focus.state.pose
    job = remote.network.head
    both = focus.ask("head", "Running the network", job, *arguments)
    if both is None or (place := focus.neighbour(disc)) is None:
        return None
    count = round(focus.state.lesson.share * len(disc.samples))
    return Edge(both[0], both[1], place, np.argsort(np.abs(disc.log_map))[:count])


def _scale(edge: Edge) -> Scale:
    top = float(f"{edge.before.score.max():.2g}")
    return Scale("Score s", "inferno", 0, top, tip="How well each query fits the centre's key.")


def _turn_back(focus: Focus, field: np.ndarray) -> np.ndarray:
    """What a field of the centre, as loaded, must become in the gauge that the network ran in."""
    turn = focus.state.pose.angles(len(focus.angles), len(field))[focus.sample]
    return representation("regular", len(field), -turn) @ field


def numbers(focus: Focus) -> Numbers | None:
    if (edge := _edge(focus)) is None:
        return None
    head, place, disc, pose = edge.now, edge.place, focus.disc(), focus.state.pose
    active = (head.key + head.transported_query[place]).clip(0)
    return {
        **{"x": disc.log_map[place].real, "y": disc.log_map[place].imag},
        "theta": np.degrees(np.angle(np.exp(1j * head.transport_angle[place]))),
        **{"count": len(head.score), "chosen": focus.state.neighbour is not None},
        **{"share": focus.state.lesson.share, "added": len(edge.added)},
        "query_norm": float(np.linalg.norm(head.query[place])),
        "carried_norm": float(np.linalg.norm(head.transported_query[place])),
        "terms": "+".join(f"{x:.1f}" if x else "0" for x in active),
        "mean": active.mean(),
        "floor": head.score[place] - active.mean(),
        **{"score": head.score[place], "area": head.area[place], "weight": head.weight[place]},
        "rank": float((head.score < head.score[place]).mean()),
        **{"total": head.score @ head.area, "weights": head.weight.sum()},
        "weight_added": head.weight[edge.added].sum(),
        "output": r",\ ".join(f"{x:.2f}" for x in edge.partial_sum.round(2) + 0.0),
        "turn": np.degrees(pose.angles(len(focus.angles), len(head.key))[focus.sample]) % 360,
        "shuffled": pose.regauges,
        "weight_change": relative(head.weight, edge.before.weight),
        "output_error": relative(head.output, _turn_back(focus, edge.before.output)),
    }


def _add_output(result: Picture, focus: Focus, edge: Edge) -> None:
    """As loaded and as on screen, each in the frame that the network ran in."""
    theme, before, at = focus.theme, edge.before.output, focus.sample
    turn = focus.state.pose.angles(len(focus.angles), len(before))[at]
    for name, field, angle, colour, width, height in (
        ("output o, before", before, 0.0, theme.marker, 0.0042, 0.02),
        ("output o, now", edge.now.output, turn, theme.loaded_model, 0.0026, 0.024),
    ):
        reach = 0.05 + 0.07 * (field - before.min()) / max(np.ptp(before), 1e-9)
        tips = reach * spokes(len(field)) * np.exp(1j * angle)
        points = focus.above(at, height) + np.c_[tips.real, tips.imag] @ focus.scene.frames[at, :2]
        result.marks[name] = Lines.through(np.vstack([points, points[:1]]), colour, width)
        result.key.append((name, colour))


def picture(stage: str, focus: Focus) -> Picture:
    scene, theme, disc, result = focus.scene, focus.theme, focus.disc(), marks.blank(focus)
    result.caption = f"Layer {focus.layer}, head {focus.head} of the trained model."
    colours, members, edge = np.array(theme.disc), disc.samples, _edge(focus)
    dots = np.tile(theme.neighbour, (len(members), 1))
    if edge is not None and stage not in ("neighbours", "query", "question"):
        result.scale, lift = _scale(edge), scene.lift[:, members]
        colours = result.scale(lift @ edge.now.score / lift.sum(axis=1).clip(min=1e-30))
        dots = result.scale(edge.now.score)
        if stage == "sum":
            summed = lift[:, edge.added].sum(axis=1) / lift.sum(axis=1).clip(min=1e-30)
            colours = blend(np.tile(theme.floor, (len(colours), 1)), colours, 4 * summed - 1.5)
            members, dots = members[edge.added], dots[edge.added]
            result.key += [("not added yet", theme.floor)] * (len(members) < len(disc.samples))
    marks.paint_disc(result, focus, disc.centre, disc.radius, disc.samples, colours)
    marks.add_grid(result, focus, disc.centre, disc.radius, inner=False)
    marks.add_axes(result, focus, disc.centre)
    result.marks["members"] = Dots(scene.positions[members], dots, 0.005)
    if stage == "gauge":
        result.occupied = np.empty(0, int)
        marks.add_frames(result, focus, 2 * marks.OVERLAY_FRAMES)
        if edge is not None:
            _add_output(result, focus, edge)
    elif edge is not None and stage not in ("sum", "question", "answer"):
        q = disc.samples[[edge.place]]
        result.marks["q"] = Dots(focus.above(q, 0.008), theme.path, 0.009)
        result.marks["q e1"] = marks.arrows(focus, q, 1, theme.first_axis, 0.05, 0.008)
        result.marks["q e2"] = marks.arrows(focus, q, 1j, theme.second_axis, 0.05, 0.0082)
        result.key.append(("the neighbour q", theme.path))
    return result


Chart = tuple[str, np.ndarray, Colour, np.ndarray | None]
"""A title, a field, its colour, and another field to show as ticks."""


def _charts(ui: Ui, charts: list[Chart], span: tuple[float, float] | None = None) -> None:
    span = span or span_of(*(x for chart in charts for x in chart[1::2] if x is not None))
    height = row_height(ui, len(charts))
    for title, values, colour, ghost in charts:
        ui.heading(title)
        tip = (
            f"{', '.join(f'{x:.2f}' for x in values)}\nThe scale is {span[0]:.2g} to {span[1]:.2g}."
        )
        bars(ui, ui.reserve(ui.width, height, tip), values, colour, span, ghost)


def _score_disc(ui: Ui, focus: Focus, edge: Edge, below: float, summing: bool = False) -> None:
    disc, head, scale = focus.disc(), edge.now, _scale(edge)
    ui.heading("Colour: score.  Size: weight.", "Each neighbour at its address.")
    plot = disc_plot(ui, disc.radius, below, focus.angles[focus.sample] + tilt(focus))
    colours = scale(head.score)
    if summing:
        colours[np.setdiff1d(np.arange(len(colours)), edge.added)] = ui.theme.control
    plot.dots(disc.log_map, colours, 2.6 + 5 * np.sqrt(head.weight / head.weight.max()))
    plot.axes()
    said = "s = {:.2f}, α = {:.4f}".format
    link_to_surface(
        plot, focus, disc.samples, disc.log_map, lambda x: said(head.score[x], head.weight[x])
    )
    choose_nearest(plot, focus, disc)
    if not summing:
        plot.circle(disc.log_map[edge.place], ui.theme.path)


def _query(ui: Ui, focus: Focus, edge: Edge) -> None:
    theme, head = ui.theme, edge.now
    query, angle = head.query[edge.place], np.angle(np.exp(1j * head.transport_angle[edge.place]))
    moving = representation("regular", len(query), focus.state.lesson.share * angle) @ query
    arrived = head.transported_query[edge.place]
    charts: list[Chart] = [
        ("Key K, in the frame at p", head.key, theme.loaded_model, None),
        ("The query, in the frame at q", query, theme.muted, None),
        ("On its way to p (ticks: Q)", moving, theme.path, arrived),
    ]
    _charts(ui, charts, span_of(head.key, query, arrived))


def _score(ui: Ui, focus: Focus, edge: Edge) -> None:
    _score_disc(ui, focus, edge, 150)
    every = edge.now.key + edge.now.transported_query
    summed = every[edge.place]
    title = "ReLU(K + Q)  (ticks: before the ReLU)"
    _charts(ui, [(title, summed.clip(0), ui.theme.vector, summed)], span_of(every))


def _weight(ui: Ui, focus: Focus, edge: Edge) -> None:
    _score_disc(ui, focus, edge, 90)
    head, place = edge.now, edge.place
    ui.fact("Score s", f"{head.score[place]:.3f}", "Of the ringed neighbour.", ui.theme.vector)
    ui.fact("Area A", f"{head.area[place]:.5f}", "The share of the surface that it stands for.")
    ui.fact("Weight α", f"{head.weight[place]:.4f}", "Its share of the sum.", ui.theme.neighbour)


def _sum(ui: Ui, focus: Focus, edge: Edge) -> None:
    _score_disc(ui, focus, edge, 150, summing=True)
    title = "The output o so far (ticks: in full)"
    _charts(ui, [(title, edge.partial_sum, ui.theme.loaded_model, edge.now.output)])


def _gauge(ui: Ui, focus: Focus, edge: Edge) -> None:
    theme, before = ui.theme, edge.before.output
    charts: list[Chart] = [
        ("Output o, before", before, theme.muted, None),
        (
            "Now (ticks: the above, shifted)",
            edge.now.output,
            theme.loaded_model,
            _turn_back(focus, before),
        ),
    ]
    _charts(ui, charts)


def _candidates(focus: Focus, edge: Edge) -> np.ndarray:
    """Three rows in plain sight, with a high, a middling and a low score, from left to right."""
    scene, disc = focus.scene, focus.disc()
    facing = scene.frames[disc.samples, 2] @ scene.frames[disc.centre, 2]
    seen = np.flatnonzero((facing > 0.6) & (np.abs(disc.log_map) > 0.25 * disc.radius))
    ranked = seen[np.argsort(edge.now.score[seen])]
    rows = ranked[[0, len(ranked) // 2, -1]]
    return rows[np.argsort(scene.positions[disc.samples[rows], 0])]


def _inks(theme: Theme) -> dict[str, Colour]:
    return {"green": theme.path, "magenta": theme.flipped, "orange": theme.vector}


def contest_numbers(focus: Focus) -> Numbers | None:
    if (edge := _edge(focus)) is None:
        return None
    rows, scene = _candidates(focus, edge), focus.scene
    scores = edge.now.score[rows]
    found = dict(zip(_inks(focus.theme), scores, strict=True))
    if clicks := clicked(focus):
        places = scene.positions[focus.disc().samples[rows]]
        gaps = np.linalg.norm(places - scene.vertices[clicks[-1]], axis=1)
        score = scores[gaps.argmin()]
        found |= {"gap": gaps.min(), "score": score, "better": (scores > score).sum()}
    return found


def contest_picture(focus: Focus) -> Picture:
    theme, disc, scene = focus.theme, focus.disc(), focus.scene
    result = picture("answer" if focus.state.lesson.solved else "question", focus)
    if (edge := _edge(focus)) is not None:
        points = focus.above(disc.samples[_candidates(focus, edge)], 0.006)
        result.marks["candidates"] = Dots(points, np.array([*_inks(theme).values()]), 0.013)
    if clicks := clicked(focus):
        lifted = scene.vertices[clicks] + 0.022 * vertex_normals(scene)[clicks]
        result.marks["answer"] = Dots(lifted, theme.ink, 0.007)
        result.key.append(("your answer", theme.ink))
    return result


def _contest(ui: Ui, focus: Focus, edge: Edge) -> None:
    charts: list[Chart] = [("Key K", edge.now.key, ui.theme.loaded_model, None)]
    for (name, colour), row in zip(_inks(ui.theme).items(), _candidates(focus, edge), strict=True):
        query = edge.now.transported_query[row]
        charts.append((f"Q of the {name} neighbour", query, colour, None))
    _charts(ui, charts)


def find_winner(focus: Focus) -> bool:
    if (edge := _edge(focus)) is not None:
        rows = _candidates(focus, edge)
        best = focus.disc().samples[rows[edge.now.score[rows].argmax()]]
        click_on(focus, focus.scene.samples[best])
    return edge is not None


def _figure(draw: Callable[[Ui, Focus, Edge], None], ui: Ui, focus: Focus) -> None:
    if (edge := _edge(focus)) is None:
        pooled = focus.scene.layers[focus.layer].coarse
        ui.note("This lesson needs a fine layer: press [ or ]." if pooled else "Running…")
    else:
        draw(ui, focus, edge)


def _turned_output(focus: Focus) -> list[Head] | None:
    """As loaded and, from a real pass, with the turn that has been handed in."""
    own, layer = focus.state.lesson, focus.scene.layers[focus.layer]
    pose = Pose(sample=focus.sample, sample_angle=own.turn * own.handed_in)
    arguments = layer.name, focus.head, focus.sample, pose
    return (
        None
        if layer.coarse
        else focus.ask("turned", "Running the network", remote.network.head, *arguments)
    )


def shift_numbers(focus: Focus) -> Numbers | None:
    own = focus.state.lesson
    if not own.handed_in:
        return {"turn": own.turn}
    if (both := _turned_output(focus)) is None:
        return None
    before, now = (int(x.output.argmax()) for x in both)
    return {"turn": own.turn, "places": (before - now) % len(both[0].output)}


def _shift(ui: Ui, focus: Focus) -> None:
    if (both := _turned_output(focus)) is None:
        ui.note("Running…")
        return
    charts: list[Chart] = [("Output o, before", both[0].output, ui.theme.muted, None)]
    if focus.state.lesson.handed_in:
        charts.append(("After your turn", both[1].output, ui.theme.loaded_model, None))
    _charts(ui, charts)


_STAGES = {"query": _query, "score": _score, "weight": _weight, "sum": _sum, "gauge": _gauge}
EXHIBITS = {
    "neighbours": Exhibit(numbers, partial(picture, "neighbours"), transport.edge_figure),
    "shift": Exhibit(shift_numbers, network.turn_picture, _shift),
    "contest": Exhibit(
        contest_numbers, contest_picture, partial(_figure, _contest), solve=find_winner
    ),
    **{
        stage: Exhibit(numbers, partial(picture, stage), partial(_figure, draw))
        for stage, draw in _STAGES.items()
    },
}
