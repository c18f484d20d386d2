"""This workspace's command-line options. Imports nothing heavy."""

import atexit
import json
import os
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from get_core.errors import InputError
from get_core.shipped import locate
from viewer.state import State
from viewer.state.debug import Split, ToolName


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
        if not os.path.isfile(os.path.join(options.run, "run.json")):
            raise InputError(f"{options.run}: is not a run, as it has no run.json")
        tool, debug.run_path, debug.follow = "training", options.run, "model" not in options.typed
        if debug.follow and os.path.isfile(kept := os.path.join(options.run, "model.safetensors")):
            state.model = kept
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
        debug.open_worst = options.mesh == "body" and not options.typed & {"labels", "vertex"}
        if debug.open_worst and _reads_surface_signals(state.model):
            state.mesh = _first_mesh(Path(options.data)) or state.mesh
    elif options.split is not None or options.ignore_label is not None:
        raise InputError("--split and --ignore-label need --data")
    if chosen := options.debug or tool:
        state.workspace, debug.tool = "debug", chosen


def _reads_surface_signals(model: str) -> bool:
    """Such a model cannot open on the default body. A bad file is left for the worker to report."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(locate("model", model), "numpy") as file:
            signals = json.loads(file.metadata()["get_core"])["config"]["signals"]
        return any(signal["on"] != "mesh" for signal in signals)
    except (OSError, SafetensorError, InputError, KeyError, TypeError, ValueError):
        return False


def _first_mesh(data: Path) -> str | None:
    from get_core.data.archives import unpack
    from get_core.data.layouts import read_layout

    if data.is_file():
        folder = tempfile.TemporaryDirectory(prefix="get-data-")
        atexit.register(folder.cleanup)
        unpack(data, Path(folder.name))
        data = Path(folder.name)
    entries = read_layout(data).entries if data.is_dir() else []
    return str(entries[0].path) if entries else None
