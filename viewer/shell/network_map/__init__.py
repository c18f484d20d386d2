"""The model as a diagram: its levels, blocks, layers and heads, from the input to the output."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import numpy as np

from viewer.jobs import remote
from viewer.results.front import home_camera
from viewer.results.outline import Stage
from viewer.scene import Focus
from viewer.shell.network_map import pictures
from viewer.shell.network_map.layout import Layout, Tile, lay_out
from viewer.state import Pose
from viewer.theme import Colour
from viewer.widgets import Rect, Scale, Ui, imgui
from viewer.widgets.charts import titled_scale
from viewer.widgets.equation import texture


class Spot(NamedTuple):
    """A module, or one of its heads."""

    path: str
    layer: int | None = None
    head: int | None = None


Paint = Callable[[Spot], tuple[Colour, str] | None]
"""The colour that covers a spot, if any, and the words for it."""


def stages_of(focus: Focus) -> list[Stage] | None:
    """None until they are in."""
    request = focus.session.worker.request
    return request("stages", "Mapping the network", remote.outline.stages, focus.scene.source).value


def pick_head(ui: Ui, focus: Focus, weights: list[np.ndarray] | None = None) -> None:
    """The map on which a click chooses the state's layer and head."""
    chosen = Spot(focus.scene.layers[focus.layer].name, focus.layer, focus.head)
    spot = network_map(ui, focus, "Click a head", chosen=[chosen], weights=weights)
    if spot is not None and spot.head is not None:
        focus.state.layer, focus.state.head = spot.layer, spot.head


def network_map(
    ui: Ui,
    focus: Focus,
    title: str,
    *,
    chosen: Collection[Spot] = (),
    weights: list[np.ndarray] | None = None,
    every_module: bool = False,
    paint: Paint = lambda _: None,
    scale: Scale | None = None,
) -> Spot | None:
    """It fills the rest of its panel, and returns what was clicked.

    `weights` are each layer's round the selection, if not the latest pass's. Without
    `every_module`, the small ones inside blocks are left out.
    """
    scene = focus.scene
    if scale or scene.layers:
        titled_scale(ui, title, scale or pictures.RATIO)
    else:
        ui.text(title)
    if not (stages := stages_of(focus)):
        ui.note("Mapping the network…" if stages is None else "The network has no submodules.")
        return None
    shown = tuple(x for x in stages if every_module or x.layer is not None or x.block is None)
    layout = lay_out(scene, shown, (ui.width, ui.height), ui.px(1))
    with ui.region("map", 0, 0, wide=True):
        room = ui.reserve(layout.width, layout.levels[0][1].bottom - 1)
        _ground(ui, layout, room)
        density = imgui.GetIO().DisplayFramebufferScale[1] or 1.0
        size = np.ceil(density * np.array([room.width, room.height])).astype(int)
        key = (
            layout,
            focus.sample,
            focus.theme,
            focus.state.camera.up,
            _Same(weights or focus.layers),
        )
        image = texture("map", key, partial(_pictures, focus, layout, weights, size, density))
        ui.list.AddImage(image, room[:2], tuple(room[:2] + size / density))
        clicked = [_tile(ui, focus, x, room, chosen, paint) for x in layout.tiles]
        clicked += [_block(ui, *x, room, chosen, paint) for x in layout.blocks]
    return next(filter(None, clicked), None)


class _Same:
    """Equal only for the very same object, which it keeps alive."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


def _moved(rect: Rect, room: Rect) -> Rect:
    return rect.inset(room.left, room.top, -room.left, -room.top)


def _ground(ui: Ui, layout: Layout, room: Rect) -> None:
    theme = ui.theme
    cards = [(stage, _moved(rect, room)) for stage, rect in layout.cards]
    if len(cards) > 1:
        ui.polyline(np.array([rect.centre for _, rect in cards]), theme.muted, 1.5)
    for stage, rect in cards:
        ui.box(rect, theme.control)
        if stage.layer is not None:
            ui.write(rect.at(0.5, 0), str(stage.layer), theme.muted, theme.small, anchor=(0.5, 0))
    for name, rect in layout.levels:
        rect = _moved(rect, room)
        ui.line(rect.at(0, 0.1), rect.at(1, 0.1), theme.loaded_model)
        if ui.measure(name, theme.small)[0] < rect.width:
            ui.write(rect.at(0.5, 0.55), name, theme.loaded_model, theme.small, anchor=(0.5, 0.5))


def _tile(
    ui: Ui, focus: Focus, tile: Tile, room: Rect, chosen: Collection[Spot], paint: Paint
) -> Spot | None:
    stage, rect = tile.stage, _moved(tile.rect, room)
    spot = Spot(stage.path, stage.layer, tile.head)
    if stage.layer is None:
        name, tip = f"stage:{stage.path}", f"{stage.path}, a {stage.kind}."
        tip += " The picture is the size of its output." * (not tile.is_bead)
    else:
        name, tip = f"head:{stage.layer}:{tile.head}", f"Layer {stage.layer} ({stage.path}), "
        where = (
            "over the whole shape" if focus.scene.layers[stage.layer].is_global else "in its disc"
        )
        tip += f"head {tile.head}. The picture is where the selected point looks, {where}."
    if painted := paint(spot):
        ui.box(rect.inset(*[ui.px(1)] * 4), painted[0])
        tip = f"{painted[1]}\n{tip}"
    return _take(ui, name, rect, tip, spot, spot in chosen or Spot(stage.path) in chosen)


def _block(
    ui: Ui, path: str, rect: Rect, room: Rect, chosen: Collection[Spot], paint: Paint
) -> Spot | None:
    theme, rect, spot = ui.theme, _moved(rect, room).inset(0, 0, 0, ui.px(1)), Spot(path)
    colour, words = paint(spot) or (theme.well, "")
    ui.box(rect, colour)
    ink = theme.outline if np.mean(colour) > 0.45 else theme.marker
    last = path.rpartition(".")[2]
    names = path, last, *(f"{last[:n]}." for n in (4, 3, 2))
    label = next((x for x in names if ui.measure(x, theme.small)[0] < rect.width), "")
    ui.write(rect.centre, label, ink, theme.small, anchor=(0.5, 0.5))
    return _take(ui, f"block:{path}", rect, f"{words}\n{path}".strip(), spot, spot in chosen)


def _take(ui: Ui, name: str, rect: Rect, tip: str, spot: Spot, chosen: bool) -> Spot | None:
    clicked = ui.cell(name, rect, tip)
    if chosen or imgui.IsItemHovered():
        ui.outline(rect, ui.theme.accent_hovered if chosen else ui.theme.muted)
    if not imgui.IsItemVisible():
        del ui.places[name]
    return spot if clicked else None


def _pictures(
    focus: Focus, layout: Layout, weights: list[np.ndarray] | None, size: np.ndarray, density: float
) -> np.ndarray:
    """All in one image. They show the mesh from its usual side, so that orbiting costs nothing."""
    scene, image = focus.scene, np.zeros((size[1], size[0], 4), np.float32)
    camera = home_camera(scene, focus.state.camera.up)
    for tile in (x for x in layout.tiles if not x.is_bead):
        left, top = (round(density * x) + 1 for x in tile.rect[:2])
        width, height = (max(int(density * x) - 2, 3) for x in (tile.rect.width, tile.rect.height))
        small = partial(pictures.small_mesh, scene, camera, Pose(), (width, height))
        if (number := tile.stage.layer) is None:
            assert tile.stage.sizes is not None
            picture = pictures.sizes_on_mesh(scene, small(), tile.stage.sizes)
        else:
            layer = (focus.layers or scene.layers)[number]
            disc = focus.disc(layer)
            own = layer.weights[disc.edges] if weights is None else weights[number]
            ratios = own[:, tile.head] / layer.uniform[disc.edges]
            if layer.is_global:
                picture = pictures.head_on_mesh(focus, small(), layer, disc, ratios)
            else:
                turn = focus.axes[disc.centre].conj() @ ([1, 1j] @ camera.basis[:2])
                places = disc.log_map / disc.radius * np.exp(1j * np.angle(turn))
                picture = pictures.head_in_disc(places, ratios, (width, height))
        place = image[top : top + height, left : left + width]
        place[:] = picture[: place.shape[0], : place.shape[1]]
    return image
