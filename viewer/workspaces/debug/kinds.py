"""The kinds of a segmenter's errors, which several tools show."""

import numpy as np

from viewer.results import Division
from viewer.scene import Picture
from viewer.tasks import display, regions
from viewer.theme import Colour, Theme, rgb
from viewer.widgets import Rect, Ui, imgui
from viewer.workspaces.debug import remote, surface
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Kinds

MEANINGS = {
    "shifted borders": "The parts are right, but meet in another place.",
    "stray islands": "Small spots of a class that does not belong there.",
    "wrong parts": "Most of a part, or a large region, has another class.",
}
_AMBER, _VIOLET = rgb("ffb000"), rgb("8a63ff")


def colours(theme: Theme) -> dict[str, Colour]:
    return dict(zip(MEANINGS, (_AMBER, _VIOLET, theme.bad), strict=True))


def of_mesh(focus: DebugFocus) -> Kinds | None:
    """None until they are in, and for all but a segmenter on a labelled mesh."""
    scene = focus.scene
    if not display(focus).has_error_kinds or scene.truth is None:
        return None
    return focus.ask("kinds", "Sorting the errors", remote.verdicts.kinds, scene.truth.path)


def answer(focus: DebugFocus) -> Picture:
    """As `surface.answer`, with each kind of error in a colour of its own."""
    if focus.state.debug.surface != "errors" or (found := of_mesh(focus)) is None:
        return surface.answer(focus)
    canvas, theme, triangles = focus.canvas, focus.theme, found.working_triangles
    if found.faces is not None and canvas.file_face is not None:
        triangles = found.faces[canvas.file_face]
    # The last is the colour of −1.
    key = [("right", theme.surface), *colours(theme).items(), ("unlabelled", theme.far_vector)]
    # With equal margins a vertex is drawn as large as it is counted.
    division = Division(
        found.vertices[canvas.file_vertex], np.ones(len(canvas.vertices)), triangles
    )
    result = regions.painted(canvas, division, np.array([colour for _, colour in key]))
    result.key = key if (found.vertices < 0).any() else key[:-1]
    result.caption = "Where the prediction differs from the labels, by the kind of error."
    return result


def percent(share: float) -> str:
    return "none" if share == 0 else "under 0.1%" if share < 0.001 else f"{share:.1%}"


def share_row(ui: Ui, name: str, kind: str, shares: dict[str, float], chosen: bool = False) -> bool:
    """A kind's share of the area, over a bar of its share of all errors. Returns a click."""
    theme, px, colour = ui.theme, ui.px, colours(ui.theme)[kind]
    tip = f"{MEANINGS[kind]} The number is a share of the labelled area, and the bar of the errors."
    rect, clicked = ui.area(f"{name}:{kind}", tip=tip)
    ui.box(rect, theme.chosen if chosen else theme.control if imgui.IsItemHovered() else theme.well)
    if shares[kind]:
        end = shares[kind] / sum(shares.values())
        ui.box(Rect(*rect.at(0, 0.88), *rect.at(end, 1)), colour, square=True)
    inner = rect.inset(px(8), 0, px(8), px(2))
    ui.dot((inner.left + px(6), inner.centre[1]), px(6), colour)
    ui.write((inner.left + px(20), inner.centre[1]), kind.capitalize())
    ui.write(inner.at(1, 0.5), percent(shares[kind]), anchor=(1, 0.5))
    return clicked
