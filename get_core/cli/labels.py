"""What the commands share that read or write a mesh's labels."""

from dataclasses import replace
from pathlib import Path
from typing import Final

from get_core._support.outputs import Role, write_output
from get_core.cli.console import say
from get_core.data.class_list import names_for_file
from get_core.mesh import Mesh
from get_core.mesh.appearance import LEFT_BEHIND, may_have_materials
from get_core.mesh.labels import Labels, to_faces
from get_core.mesh.labels.text import as_text
from get_core.mesh.load import naming
from get_core.mesh.write import MeshArrays, mesh_bytes
from get_core.parts.export import GROUPED, SEPARATE, export_parts, label_colours
from get_core.parts.mapping import check_labels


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
    path: Path,
    role: Role,
    mesh: Mesh,
    labels: Labels,
    names: dict[int, str],
    *,
    split: bool,
    overwrite: bool,
) -> None:
    values, suffix, written = labels.values, path.suffix.lower(), [path]
    if split or suffix in GROUPED:
        written = export_parts(
            mesh, values, path, on=labels.on, names=names, split=split, overwrite=overwrite
        )
    else:
        with write_output(path, role, overwrite=overwrite) as file:
            if suffix == ".txt":
                file.write(as_text(labels).encode(errors="replace"))
            else:
                on: Final = "vertices" if labels.on == "vertices" else "faces"
                arrays = MeshArrays(on, label_colours(values), values)
                file.write(mesh_bytes(suffix, mesh, arrays, role))
    say_written(written, mesh)


def say_written(paths: list[Path], mesh: Mesh, source: str = "") -> None:
    more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    say(f"Wrote {paths[0]}{more}" + (f" for {source}" if source else ""))
    if may_have_materials(mesh) and paths[0].suffix.lower() in SEPARATE:
        say(LEFT_BEHIND)
