"""`viewer.show` and `viewer.page`: the viewer on a mesh and a model that a script holds."""

import os
import pickle
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import cloudpickle
import numpy as np

from get_core._support.errors import InputError
from get_core.mesh import Mesh, as_mesh
from get_core.mesh.load import naming
from get_core.mesh.signals import SIZE, placed, read_signal, real_array, signal_names
from get_core.mesh.write import write_ply
from viewer.opening import check_read
from viewer.session import Session
from viewer.shell.order import Order
from viewer.shell.saving.limits import check_against
from viewer.shell.views import VIEWS
from viewer.state import State
from viewer.state.debug import ToolName
from viewer.web.document import Page
from viewer.web.explorer import explorer
from viewer.web.studio import Studio
from viewer.widgets.gui import ps
from viewer.worker import Worker
from viewer.workspaces.explore.workspace import Explore

if TYPE_CHECKING:
    from torch import nn

    from get_core.geometry import GraphSettings
    from get_core.mesh.load import MeshLike


def show(
    mesh: "MeshLike" = "body",
    model: "nn.Module | str | os.PathLike[str]" = "human",
    *,
    labels: str | os.PathLike[str] | None = None,
    signals: Mapping[str, Any] | None = None,
    targets: Mapping[str, str] | None = None,
    class_names: Sequence[str] = (),
    settings: "GraphSettings | None" = None,
    skin: bool | None = None,
    fill_holes: bool | None = None,
    drop_floor: bool | None = None,
    debug: ToolName | None = None,
    screenshot: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
) -> None:
    """Open the viewer, and return when its window is closed.

    Args:
        mesh: A path, a shipped name, a `Mesh`, a `trimesh.Trimesh` or `(vertices, faces)`.
        model: A checkpoint, a shipped name, a module that maps a `Graph` or vertices and faces
            to rows, or the result of `as_model`. The viewer works on a copy.
        labels: A label file for the mesh. By default the one beside it.
        signals: Values by name, which go before the mesh's own. One with a target's name is that
            target's truth. A plain module reads all the others; for one that the mesh has
            itself, give its kind in place of values.
        targets: For a plain module, the kind of each output. Without it the rows are logits.
        class_names: For a plain module, the names of its classes.
        settings: For a plain module, how its graph is made.
        skin: Whether to make one skin over pieces. None keeps the model's own setting.
        fill_holes: The same, for closing small holes.
        drop_floor: The same, for setting aside a floor or plinth.
        debug: The debugging tool to open, such as "find".
        screenshot: Save a PNG there in place of opening a window. On Linux it needs no display.
        overwrite: Whether the screenshot may replace a file that the viewer did not write.
    """
    # Not above, as `page` must work where Polyscope does not load.
    from viewer.app import App
    from viewer.export.render import render
    from viewer.launch import keep_open, tell_of_fonts
    from viewer.window import open_window

    if debug is not None and debug not in get_args(ToolName):
        raise InputError(f"there is no tool {debug!r}; there are {', '.join(get_args(ToolName))}")
    state = State(skin=skin, fill_holes=fill_holes, drop_floor=drop_floor)
    if debug is not None:
        state.workspace, state.debug.tool = "debug", debug
    with ExitStack() as stack:
        worker = stack.enter_context(closing(Worker(background=screenshot is None)))
        session = Session(state, worker)
        kinds = _supply(
            session, stack, mesh, model, labels, signals or {}, targets or {}, class_names, settings
        )
        # The script may go on to train, and torch's optimisers import Triton. Once Mesa has loaded
        # an LLVM of its own, that import crashes.
        with suppress(ImportError):
            import triton  # noqa: F401
        open_window(headless=screenshot is not None)
        # Or the window would stay on screen, frozen, while the script goes on.
        stack.callback(ps.shutdown)
        app = App(session, animate=screenshot is None)
        if screenshot is None:
            keep_open(app, signals=kinds)
        else:
            app.settle()
            if session.scene is not None:
                check_read(kinds, session.scene)
            render(app, Order(Path(screenshot), (1600, 1000), panels=True, overwrite=overwrite))
            tell_of_fonts()


def page(
    mesh: "MeshLike" = "body",
    model: "nn.Module | str | os.PathLike[str]" = "human",
    *,
    view: str = "segmentation",
    vertex: int | None = None,
    labels: str | os.PathLike[str] | None = None,
    signals: Mapping[str, Any] | None = None,
    targets: Mapping[str, str] | None = None,
    class_names: Sequence[str] = (),
    settings: "GraphSettings | None" = None,
    skin: bool | None = None,
    fill_holes: bool | None = None,
    drop_floor: bool | None = None,
) -> Page:
    """A web page of the mesh and the model. A notebook shows it, and `save(path)` writes it.

    It needs no display and no OpenGL.

    Args:
        mesh: A path, a shipped name, or a mesh in memory, as for `show`.
        model: A checkpoint, a shipped name or a module, as for `show`.
        view: The one that it opens on: segmentation, gauges, transport, logmap or attention.
        vertex: The file's vertex that is selected at first.
        labels: A label file for the mesh. By default the one beside it.
        signals: Values by name, as for `show`.
        targets: For a plain module, the kind of each output. Without it the rows are logits.
        class_names: For a plain module, the names of its classes.
        settings: For a plain module, how its graph is made.
        skin: Whether to make one skin over pieces. None keeps the model's own setting.
        fill_holes: The same, for closing small holes.
        drop_floor: The same, for setting aside a floor or plinth.
    """
    if view not in VIEWS:
        raise InputError(f"there is no view {view!r}; the views are {', '.join(VIEWS)}")
    state = State(view=view, vertex=vertex, skin=skin, fill_holes=fill_holes, drop_floor=drop_floor)
    with ExitStack() as stack:
        session = Session(state, stack.enter_context(closing(Worker(background=False))))
        kinds = _supply(
            session, stack, mesh, model, labels, signals or {}, targets or {}, class_names, settings
        )
        Studio(session, Explore).wait()
        assert session.scene is not None
        check_against(state, session.scene)
        check_read(kinds, session.scene)
        return explorer(session)


def _supply(
    session: Session,
    stack: ExitStack,
    mesh: "MeshLike",
    model: "nn.Module | str | os.PathLike[str]",
    labels: str | os.PathLike[str] | None,
    signals: Mapping[str, Any],
    targets: Mapping[str, str],
    class_names: Sequence[str],
    settings: "GraphSettings | None",
) -> dict[str, str | None]:
    """Open these. The last three are for a plain module. Returns the kinds of the signals."""
    state = session.state
    state.labels, state.choose_camera = None if labels is None else os.fspath(labels), True
    arrays = {key: _array(key, x) for key, x in signals.items() if not isinstance(x, str)}
    kinds = {placed(key)[0]: None if key in arrays else x for key, x in signals.items()}
    whole = {key: x for key, x in arrays.items() if _is_whole(key, x)}
    state.signals = {placed(key)[0]: x.astype(float).ravel().tolist() for key, x in whole.items()}
    if isinstance(mesh, str | os.PathLike):
        state.mesh = os.fspath(mesh)
    else:
        mesh = as_mesh(mesh)
        state.mesh, arrays = _mesh_file(mesh, stack), _own_signals(mesh, arrays) | arrays
    if len(arrays) > len(whole):
        session.arrays[state.mesh] = pickle.dumps(arrays)
    if isinstance(model, str | os.PathLike):
        state.model = os.fspath(model)
    else:
        state.model = type(model).__name__
        read = {name: kind for name, kind in kinds.items() if name not in targets}
        options = {
            "class_names": tuple(class_names),
            "settings": settings,
            "targets": dict(targets),
        }
        session.supplied[state.model] = _pickled(model, options | {"signals": read})
    session.update()
    if session.message is not None:
        raise InputError(session.message.text)
    return kinds


def _array(name: str, values: Any) -> np.ndarray:
    with naming(f"the signal {name!r}"):
        return real_array(values)


def _is_whole(key: str, array: np.ndarray) -> bool:
    """As the library tells it: by its name, or by being too short for any mesh."""
    place = placed(key)[1]
    return place == "mesh" or (place is None and (array.size <= 3 or len(array) == 1))


def _own_signals(mesh: Mesh, given: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Those that a copy of the mesh in a file would lose."""
    found, taken = {}, {SIZE, *(placed(key)[0] for key in given)}
    for name in set(signal_names(mesh)) - taken:
        with suppress(InputError):  # Not every property is a signal.
            signal = read_signal(mesh, name)
            found[f"{name}@{signal.on}"] = signal.values
    return found


def _mesh_file(mesh: Mesh, stack: ExitStack) -> str:
    """The worker reads meshes from files, so that a restarted one can find them again."""
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="get-viewer-"))
    write_ply(path := Path(folder, f"{Path(mesh.name).stem or 'mesh'}.ply"), mesh)
    return str(path)


def _pickled(model: object, options: dict[str, Any]) -> bytes:
    """cloudpickle sends a class from the script itself by value, so the script is not run again."""
    from torch import nn

    if not isinstance(model, nn.Module):
        raise InputError(f"the model must be an nn.Module or a path, not a {type(model).__name__}")
    try:
        return cloudpickle.dumps((model, options))
    except Exception as error:
        raise InputError(
            f"{type(model).__name__} cannot be copied for the viewer: {error}"
        ) from error
