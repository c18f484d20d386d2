"""What the commands share that read or write a mesh's labels."""

import os
from dataclasses import replace
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.shipped import shipped
from get_core.analysis.export import check_target
from get_core.cli.console import say
from get_core.data.class_list import names_for_file
from get_core.mesh import Mesh, write_ply
from get_core.mesh.labels import Labels, to_faces
from get_core.mesh.labels.guard import first_loss
from get_core.mesh.labels.text import as_text
from get_core.mesh.load import naming
from get_core.parts.export import GROUPED, export_parts, label_colours
from get_core.parts.mapping import check_labels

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


def usable(path: Path, mesh: Mesh, labels: Labels) -> Labels:
    """A file's labels on vertices or faces. Those on edges go to the faces."""
    if labels.on == "edges":
        labels = replace(labels, values=to_faces(labels, mesh), on="faces")
    with naming(path):
        check_labels(mesh, labels.values, labels.on)
    return labels


def names_of(path: Path, labels: Labels) -> dict[int, str]:
    """From the label file itself, or else from its folder's classes.txt."""
    names = dict(enumerate(labels.names or ())) or names_for_file(path, labels.values)
    if names:
        origin = "Labels" if labels.names else "Labels, named by classes.txt"
        say(f"{origin}: {', '.join(f'{label} {name}' for label, name in names.items())}")
    return names


def write_labels(
    path: Path, mesh: Mesh, labels: Labels, names: dict[int, str], *, split: bool, overwrite: bool
) -> None:
    values, suffix, written = labels.values, path.suffix.lower(), [path]
    if split or suffix in GROUPED:
        written = export_parts(
            mesh, values, path, on=labels.on, names=names, split=split, overwrite=overwrite
        )
    elif suffix == ".txt":
        with atomic_write(path) as file:
            file.write(as_text(labels).encode(errors="replace"))
    elif labels.on == "vertices":
        write_ply(path, mesh, vertex_colours=label_colours(values), vertex_labels=values)
    else:
        write_ply(path, mesh, face_colours=label_colours(values), face_labels=values)
    say_written(written)


def say_written(paths: list[Path]) -> None:
    say(f"Wrote {paths[0]}" + (f" and {len(paths) - 1} more" if len(paths) > 1 else ""))
