"""The dialog that overrides the model's way with pieces, holes and floors."""

from typing import NamedTuple

from viewer.shell.context import Context
from viewer.state import Overrides
from viewer.widgets import Ui


class _Setting(NamedTuple):
    title: str
    explanation: str
    on: str
    off: str


_SETTINGS = {
    "skin": _Setting(
        "Pieces",
        "A skin is one outer surface over pieces that overlap or nearly touch. Without it, the "
        "network sees each piece alone.",
        "make a skin",
        "no skin",
    ),
    "fill_holes": _Setting(
        "Holes",
        "Keep them if the openings mean something, as an artery's inlet does.",
        "fill holes",
        "keep holes",
    ),
    "drop_floor": _Setting(
        "Floor",
        "A floor or plinth under the object would be taken for a part of it.",
        "drop the floor",
        "keep the floor",
    ),
}


def describe_overrides(overrides: Overrides) -> str:
    """Empty if there are none."""
    return ", ".join(_word(name, value) for name, value in overrides)


def overrides_button(ui: Ui, context: Context) -> None:
    tip = "Choose whether to make a skin, fill holes and set aside a floor (K)."
    if ui.button("open surface", "Skin, holes and floor…", tip, quiet=True):
        context.state.dialog = "surface"


def overrides_dialog(ui: Ui, context: Context) -> None:
    state, scene = context.state, context.session.scene
    ui.text("Skin, holes and floor", size=ui.theme.title)
    ui.note("The defaults are the model's. Your choices stay when you open another mesh or model.")
    for name, setting in _SETTINGS.items():
        ui.heading(setting.title)
        ui.note(setting.explanation)
        own = f": {_word(name, getattr(scene.model, name))}" if scene else ""
        options = {
            None: (f"Default{own}", "The setting of whichever model is loaded."),
            True: (setting.on.capitalize(), ""),
            False: (setting.off.capitalize(), ""),
        }
        setattr(state, name, ui.choice(name, options, getattr(state, name)))
    ui.reserve(ui.width, ui.px(4))


def _word(name: str, value: bool) -> str:
    return _SETTINGS[name].on if value else _SETTINGS[name].off
