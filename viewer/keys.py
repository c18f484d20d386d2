"""The keys. The help overlay is made from this table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from viewer.experiment import reset, shuffle
from viewer.gui import imgui
from viewer.views import VIEWS

if TYPE_CHECKING:
    from viewer.app import App


@dataclass(frozen=True)
class Key:
    name: str
    """Dear ImGui's, without the prefix."""
    shown: str
    """In the help; empty where another line covers this key."""
    meaning: str
    action: Callable[["App"], object]


def _set(name: str, value: object, app: "App") -> None:
    setattr(app.state, name, value)


def _toggle(name: str, app: "App") -> None:
    setattr(app.state, name, not getattr(app.state, name))


def _step_layer(step: int, app: "App") -> None:
    if app.focus is not None:
        app.state.layer = (app.focus.layer + step) % len(app.focus.scene.layers)


def _next_head(app: "App") -> None:
    if app.focus is not None:
        app.state.head = (app.focus.head + 1) % app.focus.heads


def _next_up(app: "App") -> None:
    camera = app.state.camera
    app.state.camera = replace(
        camera, up="z" if camera.up == "y" else "x" if camera.up == "z" else "y"
    )


def _help(app: "App") -> None:
    app.state.dialog = None if app.state.dialog == "help" else "help"


def _escape(app: "App") -> None:
    if app.state.dialog:
        app.state.dialog = None
    elif app.session.opening:
        app.session.cancel()
    else:
        app.session.message = None


POINTER = [
    ("Click", "Select a vertex; with Shift, choose its neighbour"),
    ("Drag", "Orbit; with the right button or Shift, pan"),
    ("Scroll", "Zoom"),
]
KEYS = [
    *(
        Key(str(n), f"1 to {len(VIEWS)}" * (n == 1), "Choose a view", partial(_set, "view", view))
        for n, view in enumerate(VIEWS, 1)
    ),
    Key("G", "G", "Random gauge, in steps of 360°/N", lambda app: shuffle(app.state, "cyclic")),
    Key("A", "A", "Random gauge, by any angle", lambda app: shuffle(app.state, "any")),
    Key("R", "R", "Random rotation in space", lambda app: shuffle(app.state, "rotation")),
    Key("Space", "Space", "Keep shuffling, or stop", partial(_toggle, "shuffling")),
    Key("0", "0", "Reset the gauge and the rotation", lambda app: reset(app.state)),
    Key("LeftBracket", "[  ]", "Previous and next layer", partial(_step_layer, -1)),
    Key("RightBracket", "", "", partial(_step_layer, 1)),
    Key("H", "H", "Next head", _next_head),
    Key("F", "F", "Fly to the selected vertex", lambda app: app.fly_to_selection()),
    Key("Home", "Home", "Show the whole mesh", lambda app: app.fly_home()),
    Key("U", "U", "Change which axis is up: y, z or x", _next_up),
    Key("W", "W", "Wireframe", partial(_toggle, "show_wireframe")),
    Key("P", "P", "Presenter mode", partial(_toggle, "present")),
    Key("O", "O  M  L", "Open a mesh, a model or labels", partial(_set, "dialog", "mesh")),
    Key("M", "", "", partial(_set, "dialog", "model")),
    Key("L", "", "", partial(_set, "dialog", "labels")),
    Key("E", "E", "Export results", partial(_set, "dialog", "export")),
    Key("Escape", "Esc", "Close a dialog, cancel loading, dismiss a message", _escape),
    Key("Slash", "?  F1", "This help", _help),
    Key("F1", "", "", _help),
]


def handle_keys(app: "App") -> bool:
    """Returns whether one was pressed. While text is being typed, only Esc counts."""
    io, pressed = imgui.GetIO(), False
    blocked = io.WantTextInput or io.KeyCtrl or io.KeySuper
    for key in KEYS:
        code = getattr(imgui, f"ImGuiKey_{key.name}")
        if imgui.IsKeyPressed(code, False) and (not blocked or key.name == "Escape"):
            key.action(app)
            pressed = True
    return pressed
