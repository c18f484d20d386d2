"""Two cards over the mesh: why not to trust the result, and what was done to the mesh."""

from viewer.results import Scene
from viewer.session import BODY_MODEL, SHAPE_MODEL
from viewer.shell.context import Context
from viewer.shell.overrides import describe_overrides, overrides_button
from viewer.theme import Colour
from viewer.widgets import Rect, Ui

_WIDTH, _MARGIN = 256, 10
_COLUMN_HEIGHT = 660
"""The least room in which the cards stand one above the other."""
_NOTE_LINES = 5
"""A longer list is cut short, and has the rest in its tip."""


def notices(ui: Ui, context: Context, scene: Scene, area: Rect, top: float) -> None:
    """In a column on the right of `area`, or in its two upper corners if it is too low."""
    state, theme, px = context.state, ui.theme, ui.px
    right, stacked = area.right - px(_MARGIN), _stacked(ui, context, area)
    first = notes = Rect(right - px(_WIDTH), top, right, area.bottom)
    if not stacked:
        left = area.left + px(_MARGIN)
        first = first._replace(left=left, right=min(left + px(_WIDTH), notes.left - px(theme.gap)))
    switched = _switched(context)
    if scene.warnings or switched:
        title = "Warning" if len(scene.warnings) == 1 else "Warnings"
        title, colour = ("Not a body", theme.text) if switched else (title, theme.caution)
        with ui.panel("warnings", first, floating=True, behind=True, slim=True):
            state.show_warnings = _fold(ui, "show_warnings", title, colour, state.show_warnings)
            if switched and state.show_warnings:
                _switch(ui, context)
            for sentence in scene.warnings if state.show_warnings else ():
                ui.text(sentence, theme.caution if switched else None, theme.small)
        if stacked:
            notes = notes._replace(top=ui.places["warnings"].bottom + px(theme.gap))
    if _has_notes(scene):
        with ui.panel("mesh notes", notes, floating=True, behind=True, slim=True):
            state.show_notes = _fold(ui, "show_notes", "This mesh", theme.text, state.show_notes)
            if state.show_notes:
                for part in (_skin, _floor, _repairs, _choices):
                    part(ui, context, scene)


def clear_of_cards(ui: Ui, context: Context, scene: Scene, area: Rect) -> Rect:
    """The mesh's room: beside the cards, while one is unfolded."""
    state, width = context.state, ui.px(_WIDTH + _MARGIN)
    if context.stage.twin:
        return area
    warned = state.show_warnings and bool(scene.warnings or _switched(context))
    noted = state.show_notes and _has_notes(scene)
    left, right = (False, warned or noted) if _stacked(ui, context, area) else (warned, noted)
    beside = area.inset(width * left, 0, width * right, 0)
    return beside if beside.width > 0.4 * area.height else area


def _stacked(ui: Ui, context: Context, area: Rect) -> bool:
    return area.height >= ui.px(_COLUMN_HEIGHT) and not context.stage.twin


def _switched(context: Context) -> bool:
    state = context.state
    return context.session.switched and state.choose_model and state.workspace == "explore"


def _switch(ui: Ui, context: Context) -> None:
    text = f"So the viewer has switched to the model {SHAPE_MODEL}, which divides any shape."
    ui.text(text, size=ui.theme.small)
    tip = "Go back to the model of bodies, and keep it for every mesh."
    if ui.button("keep model", f"Use {BODY_MODEL} anyway", tip, quiet=True):
        context.session.open("model", BODY_MODEL)


def _has_notes(scene: Scene) -> bool:
    changed = scene.skin or scene.floor_aside or scene.repairs or scene.coarsened
    chosen = scene.source.flip or scene.source.overrides
    return bool(changed or chosen or scene.notes or scene.components > 1 or scene.outside_guessed)


def _fold(ui: Ui, name: str, title: str, colour: Colour, unfolded: bool) -> bool:
    """A card's title, and the button that folds it."""
    place = ui.reserve(ui.width - ui.px(66), ui.px(ui.theme.row))
    ui.write(place.at(0, 0.5), title, colour)
    ui.same_line()
    label, tip = "Hide" if unfolded else "Show", "Fold or unfold this card."
    return unfolded != ui.button(name, label, tip, quiet=True)


def _skin(ui: Ui, context: Context, scene: Scene) -> None:
    state, picture = context.state, context.stage.picture
    if scene.coarsened and not scene.skin:
        tip = "Vertex numbers and exports are still those of the file."
        ui.note(f"Drawn as a working mesh of {len(scene.vertices):,} vertices.", tip)
    if scene.components > 1:
        ui.note(f"The network sees {scene.components:,} separate surfaces.")
    if not scene.skin:
        return
    tip = "The network runs on the skin. Vertex numbers and exports are still those of the file."
    ui.text(f"{scene.skin.capitalize()}.", size=ui.theme.small, tip=tip)
    if scene.own is None:
        ui.note("The skin is drawn, as the file is too large.", tip)
    elif picture is None or picture.canvas is None:
        ui.note("This view draws on the skin.", tip)
    else:
        tip = "Draw the surface that the network runs on, in place of your own mesh."
        state.show_skin = ui.checkbox("show_skin", "Show the skin", state.show_skin, tip)


def _floor(ui: Ui, context: Context, scene: Scene) -> None:
    if scene.floor_aside:
        tip = "The network does not see it. In an export it has no labels or values."
        ui.text("A floor or plinth was set aside.", size=ui.theme.small, tip=tip)
    if scene.floor is not None:
        tip, state = "Draw what was set aside, in grey.", context.state
        state.show_floor = ui.checkbox("show_floor", "Show the floor", state.show_floor, tip)


def _repairs(ui: Ui, context: Context, scene: Scene) -> None:
    state, height = context.state, _NOTE_LINES * ui.measure("A", ui.theme.small)[1]
    if scene.notes:
        ui.short_note(f"On reading: {'; '.join(scene.notes)}.", height)
    if scene.repairs:
        ui.short_note(f"Repaired: {scene.repairs}.", height)
    if len(scene.repaired):
        tip = "Mark the places that were repaired. The file itself is never changed."
        state.show_repairs = ui.checkbox("show_repairs", "Show where", state.show_repairs, tip)


def _choices(ui: Ui, context: Context, scene: Scene) -> None:
    state = context.state
    if scene.outside_guessed or scene.source.flip:
        ui.note("The surface is open, so its outside is a guess.")
        tip = "Take the other side as the outside, and run the network again."
        state.flip = ui.checkbox("flip", "Flip the outside", state.flip, tip)
    if scene.source.overrides:
        ui.note(f"Your choice: {describe_overrides(scene.source.overrides)}.")
    overrides_button(ui, context)
