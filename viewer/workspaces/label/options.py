"""This workspace's command-line options. Imports nothing heavy."""

import os
from argparse import ArgumentParser, Namespace

from get_core._support.errors import InputError
from viewer.state import State


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("labelling").add_argument
    add("--label", metavar="FILE_OR_FOLDER", help="paint labels on meshes, and teach a model")


def apply(options: Namespace, state: State) -> None:
    if options.label is None:
        return
    if options.mesh != "body" or state.workspace != "explore":
        raise InputError("--label names its own meshes, so it goes with no MESH, lesson or tool")
    if options.typed & {"model", "labels"}:
        raise InputError("--label takes no --model or --labels; choose them under Start from")
    # Imported here, as the readers would add to the start-up time.
    from viewer.workspaces.label.listing import first_unlabelled, list_meshes

    layout = list_meshes(options.label)
    named = os.path.abspath(options.label) if os.path.isfile(options.label) else None
    first = named or first_unlabelled(layout) or layout.entries[0].path
    state.workspace, state.labelling.data_path = "label", options.label
    state.mesh, state.model = str(first), "parts"
