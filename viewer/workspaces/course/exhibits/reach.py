"""A local and a global head of one model, painted on one scale."""

from functools import partial

import numpy as np

from viewer.results import Layer
from viewer.scene import Disc, Focus, Picture, marks
from viewer.scene.camera import facing
from viewer.shell.network_map.pictures import RATIO
from viewer.shell.views import distance_plot, global_head
from viewer.shell.views.base import link_to_surface
from viewer.widgets import Ui
from viewer.workspaces.course.exhibits.base import Exhibit, add_click, click_on, clicked, relative
from viewer.workspaces.course.formulas import Numbers

_EXTENT = 1.4
"""Of the plot's distances, so that it is the same for both kinds of head."""


def _head(focus: Focus) -> tuple[Layer, Disc, np.ndarray]:
    """The chosen head's layer, what it sees from the selection, and its weights over uniform."""
    layer = (focus.layers or focus.scene.layers)[focus.layer]
    disc = focus.disc(layer)
    return layer, disc, layer.weights[disc.edges, focus.head] / layer.uniform[disc.edges]


def numbers(focus: Focus) -> Numbers | None:
    test, state = focus.symmetry_test, focus.state
    if focus.layers is None or (state.pose.regauges and (test is None or test.pose != state.pose)):
        return None
    layer, disc, _ = _head(focus)
    weights, distance = layer.weights[:, focus.head], np.abs(disc.log_map)
    own, radius = weights[disc.edges], focus.scene.fine.radius
    return {
        "count": len(disc.samples),
        "radius": radius,
        "beyond": 100 * float(own[distance > radius].sum()),
        "moved": state.vertex != state.lesson.anchor,
        "regauged": state.pose.regauges,
        "change": relative(weights, focus.scene.layers[focus.layer].weights[:, focus.head]),
    }


def picture(focus: Focus) -> Picture:
    result, (layer, disc, ratios) = marks.blank(focus), _head(focus)
    result.scale = RATIO
    result.caption = f"One {'global' if layer.is_global else 'local'} head of the exact model."
    marks.paint_weights(result, focus, layer, disc, ratios, 0 if layer.is_global else 1)
    if layer.is_global:
        global_head.add_places(result, focus, layer, disc)
    else:
        marks.add_grid(result, focus, disc.centre, disc.radius, False)
    if focus.state.pose.regauges:
        marks.add_first_axes(result, focus, focus.scene.positions, focus.scene.frames)
    return result


def figure(ui: Ui, focus: Focus, *, linked: bool = True) -> None:
    _, disc, ratios = _head(focus)
    ui.heading("Weight ÷ uniform, against distance", distance_plot.TIP)
    plot = distance_plot.DistancePlot(ui, _EXTENT, ui.height / ui.px(1) - 10)
    points = distance_plot.plotted(np.abs(disc.log_map).clip(max=_EXTENT), ratios, _EXTENT)
    plot.dots(points, RATIO(ratios))
    if linked:
        link_to_surface(plot, focus, disc.samples, points, lambda x: f"{ratios[x]:.2f}× uniform")
    elif (row := _answer(focus, disc)) is not None:
        plot.circle(points[row], focus.theme.flipped)


def _answer(focus: Focus, disc: Disc) -> int | None:
    """The row of the pooled sample that is nearest to the click."""
    if not (vertices := clicked(focus)):
        return None
    gaps = focus.scene.positions[disc.samples] - focus.scene.vertices[vertices[-1]]
    return int(np.linalg.norm(gaps, axis=1).argmin())


def question_numbers(focus: Focus) -> Numbers | None:
    (_, disc, ratios), radius = _head(focus), focus.scene.fine.radius
    if (row := _answer(focus, disc)) is None:
        return {"radius": radius}
    distance = abs(disc.log_map[row])
    return {
        "radius": radius,
        "distance": distance,
        "radii": distance / radius,
        "ratio": ratios[row],
    }


def question_picture(focus: Focus) -> Picture:
    result, (layer, disc, ratios) = marks.blank(focus), _head(focus)
    result.scale, result.caption = RATIO, "One global head of the exact model."
    marks.paint_weights(result, focus, layer, disc, ratios, 0)
    global_head.mark_centre(result, focus, disc.centre)
    add_click(result, focus)
    return result


def solve(focus: Focus) -> bool:
    _, disc, ratios = _head(focus)
    far = np.abs(disc.log_map) > focus.scene.fine.radius
    sample, camera = disc.samples[(ratios * far).argmax()], focus.state.camera
    click_on(focus, int(focus.scene.samples[sample]))
    focus.state.camera = facing(camera, np.zeros(3), focus.scene.frames[sample, 2], camera.zoom)
    return True


EXHIBITS = {
    "reach": Exhibit(numbers, picture, figure),
    "reach under a gauge": Exhibit(numbers, picture, figure, runs_tests=True),
    "far and bright": Exhibit(
        question_numbers, question_picture, partial(figure, linked=False), solve=solve
    ),
}
