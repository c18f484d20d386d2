"""From the command's options to the state that it starts in. Needs no window."""

import pickle
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.factory import Factory
from viewer.registry import WORKSPACES
from viewer.results import Scene
from viewer.session import Session
from viewer.shell.saving import is_view, load_view
from viewer.shell.views import VIEWS
from viewer.state import OVERRIDABLE, State
from viewer.workspaces.course import options as lesson_options
from viewer.workspaces.debug import options as debug_options
from viewer.workspaces.debug.origin import header
from viewer.workspaces.label import options as label_options

_OVERRIDES = ("model", "labels", "view", "vertex", "layer", "head", "theme", "scale", "present")


def first_state(options: Namespace) -> tuple[State, str]:
    """The saved view or the defaults, under the options that were typed; and a warning."""
    if options.view not in VIEWS:
        raise InputError(f"there is no view {options.view!r}; the views are {', '.join(VIEWS)}")
    typed, code = options.typed, code_of(options)
    if not is_view(options.mesh):
        state, warning = State(mesh=options.mesh, choose_camera=True), ""
    elif code is not None and code.weights is None:
        state, warning = load_view(Path(options.mesh), WORKSPACES, typed - {"model"})
        if "code" in header(state.model):  # The function is for the view's weights.
            typed = typed - {"model"}
    else:
        state, warning = load_view(Path(options.mesh), WORKSPACES, typed)
    for name in typed.intersection(_OVERRIDES + OVERRIDABLE):
        setattr(state, name, getattr(options, name))
    state.model = options.weights or state.model
    state.signals = state.signals | dict(options.signal)
    if "vertex" in options.typed:
        state.sample = state.neighbour = None
    if "up" in options.typed:
        state.camera = replace(state.camera, up=options.up)
    debug_options.apply(options, state)
    lesson_options.apply(options, state)
    label_options.apply(options, state)
    named = "model" in options.typed or is_view(options.mesh)
    state.choose_model = state.workspace == "explore" and not (writes(options) or named)
    return state, warning


def writes(options: Namespace) -> bool:
    """Whether files are asked for in place of a window."""
    names = "screenshot", "figure", "gif", "save_view", "html", "course_html"
    return any(getattr(options, name) for name in names)


def code_of(options: Namespace) -> Factory | None:
    """Only from what was typed, so that a saved view never runs code."""
    return Factory.parse(options.model, options.weights)


def supply_code(session: Session, options: Namespace) -> None:
    """A typed function builds the network for weights that need it, or is the model itself."""
    session.code = code = code_of(options)
    if code is not None and code.weights is None:
        read = {"signals": dict.fromkeys(dict(options.signal))}
        session.supplied[options.model] = pickle.dumps((code, read))
        if session.state.model == options.model and not options.run:
            whose = f"those that {code.function}() gives it"
            print(f"get-viewer: without --weights, the model has {whose}", file=sys.stderr)


def check_read(names: Iterable[str], scene: Scene) -> None:
    """In the window a signal outlives its model, but one that was asked for must be of use."""
    model = scene.model
    known = [x.name for x in model.signals]
    truths = [x.name for x in model.targets]
    if unknown := [name for name in names if name not in known + truths]:
        reads = ", ".join(known) or "only the shape"
        raise InputError(f"{model.name} has no input {unknown[0]!r}; it reads {reads}")
