"""What a debugging tool is, and the controls that several share."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from viewer.colours import palette
from viewer.debug.results import Edits, Outcome
from viewer.focus import Focus
from viewer.layout import Rect
from viewer.panels.inspector import selection_controls
from viewer.picture import Picture
from viewer.widgets import Ui
from viewer.widgets.charts import share_bar
from viewer.widgets.painter import as_colour

if TYPE_CHECKING:
    from viewer.app import App

Panel = Callable[[Ui, "App", Focus], None]


@dataclass(frozen=True)
class Tool:
    title: str
    tip: str
    picture: Callable[[Focus], Picture]
    controls: Panel
    """In the sidebar."""
    inspect: Panel
    """On the right."""
    strips: tuple[Panel, ...] = ()
    """Side by side, under the mesh."""
    listing: Panel | None = None
    """A long list that scrolls by itself, under `inspect`."""
    edited: bool = False
    """Whether it shows the model as the Intervene tool has changed it."""
    needs_attention: bool = False
    needs_output: bool = True
    """Whether it is of no use for a model whose output is not finite."""


def ask(focus: Focus, name: str, title: str, job: str, *arguments: Any) -> Any:
    """A result for the current tool, or None until it is in. `job` is in `viewer.jobs`."""
    channel = f"debug/{focus.state.debug.tool}/{name}"
    return focus.session.fetch(channel, title, f"viewer.jobs.{job}", *arguments)


def waiting(ui: Ui, focus: Focus, name: str) -> None:
    """In place of a result that is not there: its progress, or why it failed."""
    theme, channel = ui.theme, f"debug/{focus.state.debug.tool}/{name}"
    if (request := focus.session.worker.channels.get(channel)) is None:
        return
    if request.error:
        ui.text(request.error, theme.bad, theme.small)
    else:
        ui.note(f"{request.title}…")
        progress_bar(ui, request.share)


def progress_bar(ui: Ui, share: float) -> None:
    bar = ui.reserve(ui.width, ui.px(6))
    ui.box(bar, ui.theme.control)
    if share > 0:
        ui.box(Rect(*bar.at(0, 0), *bar.at(share, 1)), ui.theme.accent_hovered)


def edits(focus: Focus) -> Edits:
    return Edits.of(focus.state.debug, focus.scene)


def outcome(focus: Focus) -> Outcome | None:
    answer = focus.session.desk.answer(focus.scene)
    return ask(focus, "outcome", "Running the network", "verdicts:outcome", edits(focus), answer)


def stepper(
    ui: Ui, name: str, label: str, value: int, count: int, tip: str, shown: str = ""
) -> int:
    """A slider over 0 to `count` − 1."""
    moved = ui.slider(name, label, shown or str(value), value, (0, count - 1), 1, tip)
    return value if moved is None else int(moved)


def layer_slider(ui: Ui, focus: Focus) -> None:
    layers, layer = focus.scene.layers, focus.layer
    shown = f"{layer}  ·  {ui.shorten(layers[layer].name, ui.width - ui.px(110))}"
    tip = "The attention layer. The keys [ and ] step through them."
    if (moved := stepper(ui, "layer", "Layer", layer, len(layers), tip, shown)) != layer:
        focus.state.layer, focus.state.debug.module = moved, None


def path_row(ui: Ui, app: "App", name: str, hint: str, *, folder: bool) -> str | None:
    """A path field with its buttons. Returns the path once it is confirmed."""
    entered, app.drafts[name] = ui.field(name, hint, app.drafts.get(name, ""))
    path, width = os.path.expanduser(app.drafts[name].strip().strip("\"'")), ui.columns(2)
    tip = "The system's dialog, which on Linux needs zenity or kdialog."
    if ui.button(f"browse {name}", "Browse…", tip, width) and app.picker is None:
        # Imported here, as it would add to the start-up time.
        from imgui_bundle import portable_file_dialogs as native

        app.picker = name, native.select_folder(hint) if folder else native.open_file(hint)
    ui.same_line()
    confirmed = ui.button(f"open {name}", "Open", "Or press Enter in the field.", width)
    return path if (entered or confirmed) and path else None


def class_shares(
    ui: Ui, name: str, classes: tuple[str, ...], chances: np.ndarray, count: int, tip: str
) -> int | None:
    """The largest shares, in the classes' colours. Returns a clicked class."""
    colours, clicked = palette(len(classes)), None
    for index in np.argsort(-chances, kind="stable")[:count].tolist():
        colour = as_colour(colours[index])
        if share_bar(ui, f"{name}:{index}", classes[index], chances[index], colour, tip):
            clicked = index
    return clicked


def at_selection(focus: Focus, logits: np.ndarray) -> np.ndarray:
    """Of logits at the samples: the selected one's, or a classifier's for the whole mesh."""
    scene = focus.scene
    return scene.mean_weights @ logits if scene.model.classifier else logits[focus.sample]


def module_name(path: str | None) -> str:
    return path or "the model's own forward()"


def vertex_head(ui: Ui, app: "App", focus: Focus) -> None:
    """The selected vertex, a field to type another, and the camera's two buttons."""
    scene, asked = focus.scene, app.state.vertex
    vertex = scene.vertex_of(focus.sample)
    title = ui.reserve(ui.width, ui.px(ui.theme.title), "Its place in the file, counted from 0.")
    ui.write(title.at(0, 0.5), f"Vertex {vertex}", size=ui.theme.title)
    if asked not in (None, vertex):
        note = f"the sample nearest to {asked}"
        ui.write(title.at(1, 0.6), note, ui.theme.muted, ui.theme.small, anchor=(1, 0.5))
    selection_controls(ui, app, scene)
