"""The keys. The help overlay is made from this table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from viewer.experiment import reset, shuffle
from viewer.session import Message
from viewer.shell.shell import Shell
from viewer.shell.views import VIEWS
from viewer.widgets import imgui


@dataclass(frozen=True)
class Key:
    name: str
    """Dear ImGui's, without the prefix."""
    shown: str
    """In the help; empty where another line covers this key."""
    meaning: str
    action: Callable[[Shell], object]
    arrow: bool = False
    """Whether it is one of the keys that a workspace may take for its own stepping."""


def _set(name: str, value: object, shell: Shell) -> None:
    setattr(shell.state, name, value)


def _toggle(name: str, shell: Shell) -> None:
    setattr(shell.state, name, not getattr(shell.state, name))


def _step_layer(step: int, shell: Shell) -> None:
    if shell.focus is not None and shell.focus.scene.layers:
        shell.state.layer = (shell.focus.layer + step) % len(shell.focus.scene.layers)


def _step_view(step: int, shell: Shell) -> None:
    state, names = shell.state, list(shell.views)
    place = names.index(state.view) if state.view in names else 0
    state.view = names[(place + step) % len(names)]
    # From the back of a hall a neighbourhood needs a close-up. A camera set by hand stays.
    if state.present and state.camera in (shell.home, shell.close_up()):
        (shell.fly_home if state.view == "segmentation" else shell.fly_to_selection)()


def _next_theme(shell: Shell) -> None:
    state = shell.state
    if state.present:
        shell.session.message = Message("Presenter mode is always light. P leaves it.")
    else:
        state.theme = "light" if state.theme == "dark" else "dark"


def _next_head(shell: Shell) -> None:
    if shell.focus is not None and shell.focus.scene.layers:
        shell.state.head = (shell.focus.head + 1) % shell.focus.heads


def _next_up(shell: Shell) -> None:
    state, at_home = shell.state, shell.state.camera == shell.home
    up = state.camera.up
    state.camera = replace(state.camera, up="z" if up == "y" else "x" if up == "z" else "y")
    if at_home:
        state.camera = shell.home


def _help(shell: Shell) -> None:
    shell.state.dialog = None if shell.state.dialog == "help" else "help"


def _escape(shell: Shell) -> None:
    if shell.state.dialog:
        shell.state.dialog = None
    elif shell.session.opening:
        shell.session.cancel()
    elif shell.exporting is not None:
        shell.cancel_export()
    else:
        shell.session.message = None


SCALE_STEP = 1.1
SWITCHING = ("Ctrl+1 to 4", "Explore, Label, Debug or Course")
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
    Key("LeftArrow", "←  →", "Previous and next view or step", partial(_step_view, -1), True),
    # A presenter's remote control sends the page keys.
    *(Key(x, "", "", partial(_step_view, -1), True) for x in ("UpArrow", "PageUp")),
    *(
        Key(x, "", "", partial(_step_view, 1), True)
        for x in ("RightArrow", "DownArrow", "PageDown")
    ),
    Key(
        "G", "G", "Shuffle the frames, in whole steps", lambda shell: shuffle(shell.state, "cyclic")
    ),
    Key("A", "A", "Shuffle the frames, by any angle", lambda shell: shuffle(shell.state, "any")),
    Key("R", "R", "Rotate the mesh at random", lambda shell: shuffle(shell.state, "rotation")),
    Key("Space", "Space", "Keep shuffling, or stop", partial(_toggle, "shuffling")),
    Key("0", "0", "Reset the frames and the rotation", lambda shell: reset(shell.state)),
    Key("LeftBracket", "[  ]", "Previous and next layer", partial(_step_layer, -1)),
    Key("RightBracket", "", "", partial(_step_layer, 1)),
    Key("H", "H", "Next head", _next_head),
    Key("F", "F", "Fly to the selected vertex", lambda shell: shell.fly_to_selection()),
    Key("Home", "Home", "Show the whole mesh", lambda shell: shell.fly_home()),
    Key("U", "U", "Change which axis is up: y, z or x", _next_up),
    Key("W", "W", "Wireframe", partial(_toggle, "show_wireframe")),
    Key("C", "C", "The file's own colours and textures", partial(_toggle, "show_appearance")),
    Key("P", "P", "Presenter mode", partial(_toggle, "present")),
    Key("T", "T", "Light or dark theme", _next_theme),
    Key("Equal", "+  −", "Larger or smaller interface", lambda shell: shell.rescale(SCALE_STEP)),
    Key("KeypadAdd", "", "", lambda shell: shell.rescale(SCALE_STEP)),
    *(
        Key(x, "", "", lambda shell: shell.rescale(1 / SCALE_STEP))
        for x in ("Minus", "KeypadSubtract")
    ),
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


def handle_keys(shell: Shell) -> bool:
    """Returns whether one was pressed. While text is being typed, only Esc counts."""
    io, pressed = imgui.GetIO(), False
    blocked = io.WantTextInput or io.KeyCtrl or io.KeySuper
    for number, name in enumerate(shell.workspaces, 1):
        if io.KeyCtrl and imgui.IsKeyPressed(getattr(imgui, f"ImGuiKey_{number}"), False):
            shell.switch(name)
            return True
    workspace = shell.workspace
    for key in KEYS:
        if key.arrow and workspace.takes_arrow_keys:
            continue
        if workspace.shared_keys is not None and key.name not in workspace.shared_keys:
            continue
        code = getattr(imgui, f"ImGuiKey_{key.name}")
        if imgui.IsKeyPressed(code, False) and (not blocked or key.name == "Escape"):
            key.action(shell)
            pressed = True
    return pressed
