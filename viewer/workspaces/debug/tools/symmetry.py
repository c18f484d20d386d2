"""Symmetry: each module's own equivariance error, and where on the surface it lies."""

import numpy as np

from get_core._support.symmetries import Symmetry
from viewer.experiment import ROUNDING
from viewer.scene import Picture, marks
from viewer.shell.context import Context
from viewer.shell.network_map import Spot, network_map, stages_of
from viewer.theme import Colour
from viewer.widgets import Scale, Ui, as_colour
from viewer.widgets.colours import blend
from viewer.workspaces.debug import remote
from viewer.workspaces.debug.base import Tool, edits, module_name, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Breaks

_TIP = (
    "How far the module's output is from its first output, transformed, relative to its size. "
    "Each module gets a corrected input, so a fault is not passed on to later ones."
)
ERROR = Scale("Own equivariance error", "inferno", ROUNDING, 1, tip=_TIP, logarithmic=True)
LISTED = 12


def _symmetries(focus: DebugFocus) -> dict[Symmetry, tuple[str, str]]:
    order = focus.scene.model.order
    return {
        "cyclic_gauge": ("Shuffle", f"Each frame turns by a random multiple of 360°/{order}."),
        "any_gauge": ("Any angle", "Each frame turns freely. Only an exact model passes this."),
        "rotation": ("Rotation", "The mesh turns in space, and its frames with it."),
    }


def _breaks(focus: DebugFocus) -> Breaks | None:
    test = edits(focus), focus.state.debug.symmetry, focus.state.debug.seed
    return focus.ask("breaks", "Measuring every module", remote.inside.breaks, *test)


def _suspect(focus: DebugFocus, found: Breaks) -> int:
    name = focus.state.debug.suspect
    return found.modules.index(name) if name in found.modules else int(found.errors.argmax())


def _written(error: float) -> str:
    return f"{error:.1e}" if error > ROUNDING else f"rounding, {error:.0e}" if error else "none"


def picture(focus: DebugFocus) -> Picture:
    result = marks.blank(focus)
    if (found := _breaks(focus)) is not None:
        place = _suspect(focus, found)
        errors = focus.scene.lift @ found.samples[place].clip(max=ERROR.high)
        name = module_name(found.modules[place])
        result.key = [(f"only rounding, below {ROUNDING:.0e}", focus.theme.surface)]
        result.caption = f"The error that {name} adds is only rounding, at every vertex."
        if errors.max() > ROUNDING:
            result.colours = blend(result.colours, ERROR(errors), errors / ROUNDING - 1)
            result.scale, result.caption = ERROR, f"The error that {name} adds at each vertex."
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    debug, options = focus.state.debug, _symmetries(focus)
    ui.heading("Symmetry to test")
    if (chosen := ui.choice("symmetry", options, debug.symmetry)) != debug.symmetry:
        debug.symmetry, debug.suspect = chosen, None
    if ui.button("reseed", "Test again", "The same test, with other random angles."):
        debug.seed += 1


def by_module(ui: Ui, context: Context, focus: DebugFocus) -> None:
    if (found := _breaks(focus)) is None:
        waiting(ui, focus, "breaks")
        return
    errors, stages = dict(zip(found.modules, found.errors.tolist(), strict=True)), stages_of(focus)

    def worst(path: str) -> str:
        """A stage answers for the modules inside it, and a block only for itself."""
        stage = next((x for x in stages or () if x.path == path), None)
        inside = [x for x in errors if stage and stage.holds(x)]
        return max(inside, key=errors.__getitem__, default=path)

    def paint(spot: Spot) -> tuple[Colour, str]:
        error = errors.get(worst(spot.path), 0.0)
        colour = as_colour(ERROR(np.array(error))) if error > ROUNDING else ui.theme.hovered
        return colour, f"Own error: {_written(error)}"

    suspect = found.modules[_suspect(focus, found)]
    chosen = [Spot(suspect), *(Spot(x.path) for x in stages or () if x.holds(suspect))]
    title = "Grey is only rounding"
    if spot := network_map(
        ui, focus, title, chosen=chosen, every_module=True, paint=paint, scale=ERROR
    ):
        focus.state.debug.suspect = worst(spot.path)


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    theme = ui.theme
    if (found := _breaks(focus)) is None:
        waiting(ui, focus, "breaks")
        return
    broken, place = int((found.errors > found.limit).sum()), _suspect(focus, found)
    verb = "breaks" if broken == 1 else "break"
    title = (
        f"{broken} of {len(found.modules)} modules {verb} it" if broken else "No module breaks it"
    )
    tip = f"A module counts as broken above {found.limit:g}. Rounding gives about 1e-6."
    ui.text(title, theme.bad if broken else theme.good, theme.title, tip=tip)
    ui.text(f"The test: {_symmetries(focus)[focus.state.debug.symmetry][1]}", size=theme.small)
    if found.errors.max() <= ROUNDING:
        ui.text("All that is left is the rounding of 32-bit numbers.", size=theme.small)
    if found.meant:
        ui.text("That is expected: this model is a control, built without this symmetry.")
    elif broken and focus.state.debug.symmetry == "any_gauge" and focus.scene.model.drifts:
        ui.text("That is expected: this model is built to be exact for cyclic turns only.")
    ui.heading(ui.shorten(module_name(found.modules[place]), ui.width))
    ui.fact("Over the surface", _written(found.errors[place]), _TIP)
    vertex, errors = focus.scene.vertex_of(focus.sample), found.samples[place]
    ui.fact(f"At vertex {vertex}", _written(errors[focus.sample]), "The same, at the selection.")
    tip = "Where this module's error peaks."
    if errors.max() > ROUNDING and ui.button("worst vertex", "Jump to its worst vertex", tip):
        focus.select(int(errors.argmax()))
        context.fly_to_selection()
    ui.heading("Modules, worst first")
    for other in np.argsort(-found.errors, kind="stable")[:LISTED].tolist():
        name = found.modules[other]
        label, error = ui.shorten(module_name(name), ui.width - ui.px(150)), found.errors[other]
        if ui.entry(f"module:{name}", label, _written(error), _TIP, other == place):
            focus.state.debug.suspect = name


TOOL = Tool(
    "Symmetry",
    "The equivariance error of every layer and vertex, so that a bad layer stands out.",
    picture,
    controls,
    inspect,
    map=by_module,
    edited=True,
    needs_frames=True,
)
