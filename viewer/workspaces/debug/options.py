"""This workspace's command-line options. Imports nothing heavy."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import get_args

from get_core._support.errors import InputError
from get_core._support.factory import Factory
from get_core._support.shipped import locate
from viewer.state import State
from viewer.state.debug import Split, ToolName
from viewer.workspaces.debug.origin import quantities, start_on, training_data


def add_arguments(parser: ArgumentParser) -> None:
    add, tools = parser.add_argument_group("debugging").add_argument, get_args(ToolName)
    add("--debug", choices=tools, metavar="TOOL", help=f"open one of {', '.join(tools)}")
    add("--data", metavar="DATA", help="score a folder, an archive or the built-in set bodies")
    add("--split", choices=get_args(Split), help="the part of the data to score (test)")
    add("--ignore-label", type=int, metavar="N", help="leave this label of the data out")
    add("--run", metavar="RUN", help="follow the folder of a training run")
    add("--compare", metavar="M", help="show a second model beside the first")


def apply(options: Namespace, state: State) -> None:
    """What can be checked without torch is checked here, before a window opens."""
    debug = state.debug
    tool: ToolName | None = None
    if options.run is not None:
        tool = "training"
        _open_run(options, state)
    if options.compare is not None:
        locate("model", options.compare)
        tool, debug.compare_path = "compare", options.compare
    if options.data is not None:
        if options.data != "bodies" and not os.path.exists(options.data):
            raise InputError(
                f"{options.data}: no such folder or archive (the built-in set is called bodies)"
            )
        tool, debug.data_path, debug.split = tool or "find", options.data, options.split
        debug.ignore_label, debug.scoring = options.ignore_label, True
        debug.open_worst = _mesh_is_free(options)
        if debug.open_worst and _needs_own_mesh(options, state.model):
            start_on(options.data, state)
    elif not debug.data_path and (options.split, options.ignore_label) != (None, None):
        raise InputError("--split and --ignore-label need --data")
    if chosen := options.debug or tool:
        state.workspace, debug.tool = "debug", chosen


def _open_run(options: Namespace, state: State) -> None:
    """With its data, if that can be found, and on one of its meshes unless another is named."""
    debug, run = state.debug, Path(options.run)
    if not os.path.isfile(run / "run.json"):
        raise InputError(f"{options.run}: is not a run, as it has no run.json")
    code = Factory.parse(options.model, options.weights)
    debug.run_path = options.run
    debug.follow = "model" not in options.typed or (code is not None and not code.weights)
    if not os.path.isfile(kept := os.path.join(options.run, "model.safetensors")):
        return
    if debug.follow:
        state.model = kept
    if options.data is None and (data := training_data(kept)):
        debug.data_path, debug.split, debug.ignore_label = data, options.split, options.ignore_label
        if _mesh_is_free(options):
            with suppress(InputError):  # Nobody asked for this data, so it must not stop the run.
                start_on(data, state)


def _mesh_is_free(options: Namespace) -> bool:
    return options.mesh == "body" and not options.typed & {"labels", "vertex"}


def _needs_own_mesh(options: Namespace, model: str) -> bool:
    """The default body has no signals on its surface, and a user's code may not run on it."""
    code = Factory.parse(options.model, options.weights)
    return code is not None or any(on != "mesh" for on in quantities(model, "signals").values())
