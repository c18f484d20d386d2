"""The kinds of a segmenter's errors, which several tools show."""

from viewer.scene import Lines, Picture
from viewer.scene.contours import zero_set
from viewer.tasks import display
from viewer.widgets import Rect, Ui, imgui
from viewer.workspaces.debug import remote, surface
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Kinds

MEANINGS = {
    "shifted borders": "The parts are right, but meet in another place.",
    "stray islands": "Small spots of a class that does not belong there.",
    "wrong parts": "Most of a part, or a large region, has another class.",
}


def of_mesh(focus: DebugFocus) -> Kinds | None:
    """None until they are in, and for all but a segmenter on a labelled mesh."""
    scene = focus.scene
    if not display(focus).has_error_kinds or scene.truth is None:
        return None
    return focus.ask("kinds", "Sorting the errors", remote.verdicts.kinds, scene.truth.path)


def chosen(focus: DebugFocus, shares: dict[str, float]) -> str:
    """The person's, or else the commonest."""
    kind = focus.state.debug.kind
    return kind if kind in shares else max(shares, key=shares.__getitem__)


def picture(focus: DebugFocus) -> Picture:
    """The errors as everywhere, with a line round those of the chosen kind."""
    result = surface.answer(focus)
    if focus.state.debug.surface == "errors" and (found := of_mesh(focus)) is not None:
        canvas, kind, ink = focus.canvas, chosen(focus, found.shares), focus.theme.accent
        inside = found.vertices[canvas.file_vertex] == 1 + list(MEANINGS).index(kind)
        rim = zero_set((2.0 * inside - 1)[canvas.faces], canvas.vertices[canvas.faces])
        result.marks["kind"] = Lines.of_segments(rim, ink, 0.002)
        result.key.append((f"round {kind}", ink))
    return result


def percent(share: float) -> str:
    return "none" if share == 0 else "under 0.1%" if share < 0.001 else f"{share:.1%}"


def share_row(ui: Ui, name: str, kind: str, shares: dict[str, float], chosen: bool = False) -> bool:
    """A kind's share of the area, over a bar of its share of all errors. Returns a click."""
    theme, px, colour = ui.theme, ui.px, ui.theme.bad
    tip = f"{MEANINGS[kind]} The number is a share of the labelled area, and the bar of the errors."
    rect, clicked = ui.area(f"{name}:{kind}", tip=tip)
    ui.box(rect, theme.chosen if chosen else theme.control if imgui.IsItemHovered() else theme.well)
    if shares[kind]:
        end = shares[kind] / sum(shares.values())
        ui.box(Rect(*rect.at(0, 0.88), *rect.at(end, 1)), colour, square=True)
    inner = rect.inset(px(8), 0, px(8), px(2))
    ui.write(inner.at(0, 0.5), kind.capitalize())
    ui.write(inner.at(1, 0.5), percent(shares[kind]), anchor=(1, 0.5))
    return clicked
