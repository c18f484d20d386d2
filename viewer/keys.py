"""The keys. The help overlay is made from this table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from viewer.experiment import reset, shuffle
from viewer.gui import imgui
from viewer.session import Message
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
    in_lessons: bool = True
    """A lesson steps with the arrow and page keys itself."""


def _set(name: str, value: object, app: "App") -> None:
    setattr(app.state, name, value)


def _toggle(name: str, app: "App") -> None:
    setattr(app.state, name, not getattr(app.state, name))


def _step_layer(step: int, app: "App") -> None:
    if app.focus is not None and app.focus.scene.layers:
        app.state.layer = (app.focus.layer + step) % len(app.focus.scene.layers)


def _step_view(step: int, app: "App") -> None:
    names = list(VIEWS)
    state = app.state
    state.view = names[(names.index(state.view) + step) % len(names)]
    # From the back of a hall a neighbourhood needs a close-up. A camera set by hand stays.
    if state.present and state.camera in (state.camera.home, app.close_up()):
        (app.fly_home if state.view == "segmentation" else app.fly_to_selection)()


def _next_theme(app: "App") -> None:
    state = app.state
    if state.present:
        app.session.message = Message("Presenter mode is always light. P leaves it.")
    else:
        state.theme = "light" if state.theme == "dark" else "dark"


def _next_head(app: "App") -> None:
    if app.focus is not None and app.focus.scene.layers:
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
    elif app.errand is not None:
        app.cancel_export()
    else:
        app.session.message = None


SCALE_STEP = 1.1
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
    Key("LeftArrow", "←  →", "Previous and next view or step", partial(_step_view, -1), False),
    # A presenter's remote control sends the page keys.
    *(Key(x, "", "", partial(_step_view, -1), False) for x in ("UpArrow", "PageUp")),
    *(
        Key(x, "", "", partial(_step_view, 1), False)
        for x in ("RightArrow", "DownArrow", "PageDown")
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
    Key("T", "T", "Light or dark theme", _next_theme),
    Key("Equal", "+  −", "Larger or smaller interface", lambda app: app.rescale(SCALE_STEP)),
    Key("KeypadAdd", "", "", lambda app: app.rescale(SCALE_STEP)),
    *(Key(x, "", "", lambda app: app.rescale(1 / SCALE_STEP)) for x in ("Minus", "KeypadSubtract")),
    Key("O", "O  M  L", "Open a mesh, a model or labels", partial(_set, "dialog", "mesh")),
    Key("M", "", "", partial(_set, "dialog", "model")),
    Key("L", "", "", partial(_set, "dialog", "labels")),
    Key("K", "K", "Skin, holes and floor", partial(_set, "dialog", "surface")),
    Key("S", "S  V", "Save this view, or open a saved one", partial(_set, "dialog", "save")),
    Key("V", "", "", partial(_set, "dialog", "view")),
    Key("E", "E", "Export results, a picture or an animation", partial(_set, "dialog", "export")),
    Key("Escape", "Esc", "Close a dialog, cancel work, dismiss a message", _escape),
    Key("Slash", "?  F1", "This help", _help),
    Key("F1", "", "", _help),
]


def handle_keys(app: "App") -> bool:
    """Returns whether one was pressed. While text is being typed, only Esc counts."""
    io, pressed = imgui.GetIO(), False
    blocked = io.WantTextInput or io.KeyCtrl or io.KeySuper
    for key in KEYS:
        if app.state.workspace == "lesson" and not key.in_lessons:
            continue
        code = getattr(imgui, f"ImGuiKey_{key.name}")
        if imgui.IsKeyPressed(code, False) and (not blocked or key.name == "Escape"):
            key.action(app)
            pressed = True
    return pressed
