"""What a debugging tool is, and the controls that several share."""

from collections.abc import Callable
from dataclasses import dataclass

from viewer.scene import Picture
from viewer.shell.context import Context
from viewer.shell.selection import selection_controls
from viewer.widgets import Ui
from viewer.widgets.charts import progress_bar
from viewer.worker import Request
from viewer.workspaces.debug import remote
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Edits, Outcome

Panel = Callable[[Ui, Context, DebugFocus], None]


@dataclass(frozen=True)
class Tool:
    title: str
    tip: str
    picture: Callable[[DebugFocus], Picture]
    controls: Panel
    """In the sidebar."""
    inspect: Panel
    """On the right."""
    strips: tuple[Panel, ...] = ()
    """Side by side, under the mesh."""
    map: Panel | None = None
    """Under the mesh too, above the strips."""
    listing: Panel | None = None
    """A long list that scrolls by itself, under `inspect`."""
    edited: bool = False
    """Whether it shows the model as the Intervene tool has changed it."""
    needs_attention: bool = False
    needs_frames: bool = False
    needs_output: bool = True
    """Whether it is of no use for a model whose output is not finite."""
    by_vertex: bool = False
    """Whether it marks and judges the selected vertex itself, and not the nearest sample."""


def waiting(ui: Ui, focus: DebugFocus, name: str) -> None:
    """In place of a result that is not there: its progress, or why it failed."""
    if (request := focus.session.worker.channels.get(focus.channel + name)) is not None:
        progress(ui, request, request.title)


def progress(ui: Ui, request: Request, title: str) -> None:
    if request.error:
        ui.text(request.error, ui.theme.bad, ui.theme.small)
    else:
        ui.note(f"{title}…")
        progress_bar(ui, request.share)


def edits(focus: DebugFocus) -> Edits:
    return Edits.of(focus.state.debug, focus.scene)


def outcome(focus: DebugFocus) -> Outcome | None:
    answer = focus.data.answer(focus.scene)
    return focus.ask(
        "outcome", "Running the network", remote.verdicts.outcome, edits(focus), answer
    )


def after(focus: DebugFocus, found: Outcome) -> DebugFocus:
    """The same selection, on the scene as the edited model has it."""
    return focus.on(focus.scene.after(found.output) if found.output else focus.scene)


def stepper(
    ui: Ui, name: str, label: str, value: int, count: int, tip: str, shown: str = ""
) -> int:
    """A slider over 0 to `count` − 1."""
    moved = ui.slider(name, label, shown or str(value), value, (0, count - 1), 1, tip)
    return value if moved is None else int(moved)


def module_name(path: str | None) -> str:
    return path or "the model's own forward()"


def vertex_head(ui: Ui, context: Context, focus: DebugFocus, vertex: int | None = None) -> None:
    """The `vertex` or the sample's, a field to type another, and the camera's two buttons."""
    scene, asked = focus.scene, context.state.vertex
    vertex = scene.vertex_of(focus.sample) if vertex is None else vertex
    title = ui.reserve(ui.width, ui.px(ui.theme.title), "Its place in the file, counted from 0.")
    ui.write(title.at(0, 0.5), f"Vertex {vertex}", size=ui.theme.title)
    if asked not in (None, vertex):
        note = f"the sample nearest to {asked}"
        ui.write(title.at(1, 0.6), note, ui.theme.muted, ui.theme.small, anchor=(1, 0.5))
    selection_controls(ui, context, scene)
