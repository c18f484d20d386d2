"""What the commands share that read or write a mesh's labels."""

import os
from dataclasses import replace
from pathlib import Path

from get_core.analysis.export import check_target
from get_core.cli.console import say
from get_core.errors import InputError
from get_core.files import atomic_write
from get_core.mesh import Mesh, write_ply
from get_core.mesh.labels import Element, Labels, read_labels, to_faces
from get_core.mesh.labels.guard import first_loss
from get_core.mesh.load import naming
from get_core.parts.export import GROUPED, export_parts, label_colours
from get_core.parts.mapping import check_labels
from get_core.shipped import shipped

_SUFFIXES = (".txt", ".ply", *GROUPED)


def keep_labels(meshes: list[str], targets: list[Path], choice: str) -> None:
    """Refuse targets that would take a mesh's true labels away from it."""
    names = shipped("mesh")
    paths = [Path(x) if os.path.isfile(x) else names.get(x, Path(x)) for x in meshes]
    if loss := first_loss(paths, targets):
        raise InputError(f"{loss}; choose another {choice}, or pass --overwrite")


def check_output(path: Path, inputs: list[Path], *, split: bool, overwrite: bool) -> None:
    if not split and path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: the output's name must end in {', '.join(_SUFFIXES)}")
    check_target(path, *inputs, split=split, overwrite=overwrite)


def read_given(path: Path, mesh: Mesh, on: Element | None) -> Labels:
    """Labels on vertices or faces. Those on edges go to the faces."""
    labels = read_labels(path, mesh, on=on)
    if labels.on == "edges":
        labels = replace(labels, values=to_faces(labels, mesh), on="faces")
    with naming(path):
        check_labels(mesh, labels.values, labels.on)
    return labels


def write_labels(path: Path, mesh: Mesh, labels: Labels, *, split: bool, overwrite: bool) -> None:
    values, suffix, written = labels.values, path.suffix.lower(), [path]
    if split or suffix in GROUPED:
        names = dict(enumerate(labels.names or ()))
        written = export_parts(
            mesh, values, path, on=labels.on, names=names, split=split, overwrite=overwrite
        )
    elif suffix == ".txt":
        with atomic_write(path) as file:
            file.write("".join(f"{label}\n" for label in values.tolist()).encode())
    elif labels.on == "vertices":
        write_ply(path, mesh, vertex_colours=label_colours(values), vertex_labels=values)
    else:
        write_ply(path, mesh, face_colours=label_colours(values), face_labels=values)
    say_written(written)


def say_written(paths: list[Path]) -> None:
    say(f"Wrote {paths[0]}" + (f" and {len(paths) - 1} more" if len(paths) > 1 else ""))
