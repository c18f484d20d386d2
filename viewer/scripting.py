"""`viewer.show`: the viewer on a mesh and a model that a script holds in memory."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import cloudpickle
import polyscope as ps

from get_core.errors import InputError
from get_core.mesh import as_mesh
from get_core.mesh.write import write_ply
from viewer.app import App
from viewer.export.render import render
from viewer.launch import keep_open
from viewer.session import Session
from viewer.shell.order import Order
from viewer.state import State
from viewer.state.debug import ToolName
from viewer.window import open_window
from viewer.worker import Worker

if TYPE_CHECKING:
    from torch import nn

    from get_core.geometry import GraphSettings
    from get_core.mesh.load import MeshLike


def show(
    mesh: "MeshLike" = "body",
    model: "nn.Module | str | os.PathLike[str]" = "human",
    *,
    labels: str | os.PathLike[str] | None = None,
    class_names: Sequence[str] = (),
    settings: "GraphSettings | None" = None,
    skin: bool | None = None,
    fill_holes: bool | None = None,
    drop_floor: bool | None = None,
    debug: ToolName | None = None,
    screenshot: str | os.PathLike[str] | None = None,
) -> None:
    """Open the viewer, and return when its window is closed.

    `model` is a checkpoint, a shipped name, or any module that maps a `Graph` to logits and is
    built from the library's layers. The viewer works on a copy. `class_names` and `settings` are
    for a module without a config. `skin`, `fill_holes` and `drop_floor` override the model's own
    settings. `debug` opens that debugging tool. With `screenshot`, a PNG is saved in place of
    opening a window, and no display is needed.
    """
    if debug is not None and debug not in get_args(ToolName):
        raise InputError(f"there is no tool {debug!r}; there are {', '.join(get_args(ToolName))}")
    state = State(labels=None if labels is None else os.fspath(labels))
    state.skin, state.fill_holes, state.drop_floor = skin, fill_holes, drop_floor
    if debug is not None:
        state.workspace, state.debug.tool = "debug", debug
    with ExitStack() as stack:
        state.mesh = _mesh_file(mesh, stack)
        session = Session(
            state, stack.enter_context(closing(Worker(background=screenshot is None)))
        )
        if isinstance(model, str | os.PathLike):
            state.model = os.fspath(model)
        else:
            state.model = type(model).__name__
            session.supplied[state.model] = _pickled(model, class_names, settings)
        session.update()
        if session.message is not None:
            raise InputError(session.message.text)
        open_window((1440, 860), headless=screenshot is not None)
        # Or the window would stay on screen, frozen, while the script goes on.
        stack.callback(ps.shutdown)
        app = App(session, animate=screenshot is None)
        if screenshot is None:
            keep_open(app)
        else:
            render(app, Order(Path(screenshot), (1600, 1000), panels=True))


def _mesh_file(mesh: "MeshLike", stack: ExitStack) -> str:
    """The worker reads meshes from files, so that a restarted one can find them again."""
    if isinstance(mesh, str | os.PathLike):
        return os.fspath(mesh)
    checked = as_mesh(mesh)
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="get-viewer-"))
    write_ply(path := Path(folder, f"{Path(checked.name).stem or 'mesh'}.ply"), checked)
    return str(path)


def _pickled(model: object, class_names: Sequence[str], settings: "GraphSettings | None") -> bytes:
    """cloudpickle sends a class from the script itself by value, so the script is not run again."""
    from torch import nn

    if not isinstance(model, nn.Module):
        raise InputError(f"the model must be an nn.Module or a path, not a {type(model).__name__}")
    try:
        return cloudpickle.dumps((model, {"class_names": tuple(class_names), "settings": settings}))
    except Exception as error:
        raise InputError(
            f"{type(model).__name__} cannot be copied for the viewer: {error}"
        ) from error
