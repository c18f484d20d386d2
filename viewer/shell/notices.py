"""Two notices above the mesh: why not to trust the result, and what was done to the mesh."""

from viewer.results import Scene
from viewer.session import BODY_MODEL, SHAPE_MODEL
from viewer.shell.context import Context
from viewer.shell.overrides import describe_overrides, overrides_button
from viewer.theme import Colour
from viewer.widgets import Rect, Ui

_NOTE_LINES = 5
"""A longer list is cut short, and has the rest in its tip."""


def notices(ui: Ui, context: Context, scene: Scene, area: Rect) -> float:
    """Along the top of `area`, each a line until it is unfolded. Returns their foot."""
    state, theme, px = context.state, ui.theme, ui.px
    room, switched = area.inset(px(6), px(2), px(6), 0), _switched(context)
    if scene.warnings or switched:
        title = "Warning" if len(scene.warnings) == 1 else "Warnings"
        title, colour = ("Not a body", theme.text) if switched else (title, theme.caution)
        with ui.panel("warnings", room, floating=True, behind=True, slim=True):
            gist = "" if state.show_warnings else " ".join(scene.warnings)
            if _fold(ui, context, "show_warnings", title, colour, gist):
                if switched:
                    _switch(ui, context)
                for sentence in scene.warnings:
                    ui.text(sentence, theme.caution if switched else None, theme.small)
        room = room._replace(top=ui.places["warnings"].bottom + px(4))
    if gist := _gist(scene):
        with ui.panel("mesh notes", room, floating=True, behind=True, slim=True):
            if _fold(ui, context, "show_notes", "This mesh", theme.text, gist):
                for part in (_skin, _floor, _repairs, _choices):
                    part(ui, context, scene)
        room = room._replace(top=ui.places["mesh notes"].bottom + px(4))
    return room.top


def _switched(context: Context) -> bool:
    state = context.state
    return context.session.switched and state.choose_model and state.workspace == "explore"


def _switch(ui: Ui, context: Context) -> None:
    text = f"So the viewer has switched to the model {SHAPE_MODEL}, which divides any shape."
    ui.text(text, size=ui.theme.small)
    tip = "Go back to the model of bodies, and keep it for every mesh."
    if ui.button("keep model", f"Use {BODY_MODEL} anyway", tip, ui.px(220), quiet=True):
        context.session.open("model", BODY_MODEL)


def _gist(scene: Scene) -> str:
    """What was done to the mesh, in a few words. Empty if nothing was."""
    facts = {
        scene.skin: scene.skin,
        "a floor is set aside": scene.floor_aside,
        "repaired": scene.repairs,
        "drawn coarser": scene.coarsened and not scene.skin,
        f"on reading, {'; '.join(scene.notes)}": scene.notes,
        f"{scene.components:,} separate surfaces": scene.components > 1,
        "its outside is a guess": scene.outside_guessed or scene.source.flip,
        "your own settings": scene.source.overrides,
    }
    return "  ·  ".join(words for words, holds in facts.items() if holds)


def _fold(ui: Ui, context: Context, name: str, title: str, colour: Colour, gist: str) -> bool:
    """A notice's line, with the button for the state's field `name`. Returns that field."""
    theme, unfolded = ui.theme, getattr(context.state, name)
    place = ui.reserve(ui.width - ui.px(66), ui.px(theme.row))
    ui.write(place.at(0, 0.5), title, colour)
    rest = place.inset(ui.measure(title)[0] + ui.px(12), 0, 0, 0)
    ui.write(rest.at(0, 0.5), ui.shorten(gist, rest.width, theme.small), theme.muted, theme.small)
    ui.same_line()
    if ui.button(name, "Hide" if unfolded else "Show", "Fold or unfold this notice.", quiet=True):
        setattr(context.state, name, not unfolded)
    return unfolded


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
