"""Every head as a small picture of the mesh: where it looks from the selected vertex."""

from dataclasses import replace
from functools import partial

import numpy as np

from viewer.results import Layer
from viewer.results.heads import HeadRow, Overview
from viewer.scene import Focus
from viewer.shell.network_map.pictures import RATIO, head_on_mesh, small_mesh, turned
from viewer.shell.views import global_head
from viewer.shell.views.heads.pictures import ratio_bar
from viewer.shell.views.heads.telling import open_head
from viewer.state import Camera, Pose
from viewer.widgets import Rect, Ui, imgui
from viewer.widgets.equation import texture

_FOOT, _LEGEND, _MARGIN, _LINE = 42, 260, 5, 17
_NARROWEST, _LOWEST = 140, 84
"""The least width of a card and height of its picture. If the cards do not fit so, they scroll."""
_TEXT = 3 * _LINE + 2 * _MARGIN


def gallery(ui: Ui, focus: Focus, found: Overview | None) -> None:
    """It fills the rest of its panel. The pictures do not wait for the survey's words."""
    if (layers := focus.layers) is None:
        ui.note("Recording this pass's attention…")
        return
    rows = {(row.layer, row.head): row for row in found.rows} if found else {}
    with ui.region("cards", 0, ui.height - ui.px(_FOOT + ui.theme.gap)):
        number, head = _cards(ui, focus, layers, rows) or (focus.layer, focus.head)
    foot, scale = ui.reserve(ui.width, ui.height), RATIO
    row, wrap = rows.get((layers[number].name, head)), foot.width - ui.px(_LEGEND + 200)
    text = f"Layer {number} ({ui.shorten(layers[number].name, wrap / 3)}), head {head}. "
    text += f"Over the whole mesh: {row.sentence[0].lower()}{row.sentence[1:]}" if row else ""
    ui.write(foot.at(0, 0.5), text, size=ui.theme.small, wrap=wrap)
    bar = foot.inset(foot.width - ui.px(_LEGEND), ui.px(8), 0, 0)
    at = bar.left - ui.px(12), bar.top + ui.px(4)
    ui.write(at, scale.title, ui.theme.muted, ui.theme.small, anchor=(1, 0.5))
    ratio_bar(ui, bar, scale)


def _cards(
    ui: Ui, focus: Focus, layers: list[Layer], rows: dict[tuple[str, int], HeadRow]
) -> tuple[int, int] | None:
    """In the model's order. Returns the layer and head under the pointer."""
    theme, px, scene, state, pointed = ui.theme, ui.px, focus.scene, focus.state, None
    heads = [(number, head) for number, x in enumerate(layers) for head in range(len(x.weights.T))]
    view = scene, replace(state.camera, target=Camera.target, zoom=1.0)
    pose = Pose(rotation=state.pose.rotation)
    columns, width, height = _grid(ui, len(heads), np.ptp(turned(*view, pose)[:, :2], axis=0))
    density = imgui.GetIO().DisplayFramebufferScale[1] or 1.0
    room = np.array([width - px(2 * _MARGIN), height - px(_TEXT)])
    size = np.maximum(density * room, 8).astype(int)
    small = small_mesh(*view, pose, (int(size[0]), int(size[1])))
    discs = [focus.disc(layer) for layer in layers]
    for place, (number, head) in enumerate(heads):
        if place % columns:
            ui.same_line()
        rect, clicked = ui.area(f"picture:{number}:{head}", width, height)
        if not imgui.IsItemVisible():
            continue
        layer, disc, hovered = layers[number], discs[number], imgui.IsItemHovered()
        chosen = (number, head) == (focus.layer, focus.head)
        ui.box(rect, theme.chosen if chosen else theme.hovered if hovered else theme.control)
        corner = np.round([rect.left + px(_MARGIN), rect.top + px(_MARGIN + _LINE)])
        ratios = layer.weights[disc.edges, head] / layer.uniform[disc.edges]
        image = texture(
            f"head {place}",
            (small, layer, head, disc.centre, theme),
            partial(head_on_mesh, focus, small, layer, disc, ratios),
        )
        ui.list.AddImage(image, tuple(corner), tuple(corner + size / density))
        x, y = (corner + small.places[scene.samples[disc.centre]] / density).tolist()
        ui.dot((x, y), px(4), theme.outline)
        ui.dot((x, y), px(2.8), global_head.MARKS.wind)
        _label(ui, rect, f"Layer {number}, head {head}", rows.get((layer.name, head)))
        pointed = (number, head) if hovered else pointed
        if clicked and imgui.GetIO().KeyShift:
            vertex = small.vertex_at(*(imgui.GetMousePos() - corner) * density)
            focus.select(int(scene.nearest_sample[vertex]))
        elif clicked:
            open_head(focus, number, head)
    return pointed


def _grid(ui: Ui, count: int, extent: np.ndarray) -> tuple[int, float, float]:
    """The columns, and the width and height of a card, that show a mesh of this extent largest."""
    px, gap = ui.px, ui.px(ui.theme.gap)
    most = max(int((ui.width + gap) / (px(_NARROWEST) + gap)), 1)
    columns = np.arange(1, most + 1)
    widths = np.floor((ui.width + gap) / columns - gap)
    heights = np.floor((ui.height + gap) / np.ceil(count / columns) - gap - 1)
    rooms = np.c_[widths - px(2 * _MARGIN), heights - px(_TEXT)]
    best = int(np.argmax((rooms / extent.clip(min=1e-9)).min(1)))
    if rooms[best, 1] < px(_LOWEST):
        return most, float(widths[-1]), px(_LOWEST + _TEXT)
    return int(columns[best]), float(widths[best]), float(heights[best])


def _label(ui: Ui, card: Rect, title: str, row: HeadRow | None) -> None:
    """The title above the picture, and up to two lines below it."""
    theme, inner = ui.theme, card.inset(*[ui.px(_MARGIN - 1)] * 4)
    ui.write(inner.at(0.5, 0), title, theme.muted, theme.small, anchor=(0.5, 0))
    words, line = (row.gist if row else "Surveying…").split(" "), 1
    while line < len(words):
        if ui.measure(" ".join(words[: line + 1]), theme.small)[0] > inner.width:
            break
        line += 1
    for number, part in enumerate((words[:line], words[line:])):
        text = ui.shorten(" ".join(part), inner.width, theme.small)
        at = inner.centre[0], inner.bottom - ui.px(_LINE * (1 - number))
        ui.write(at, text, size=theme.small, anchor=(0.5, 1))
