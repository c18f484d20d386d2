"""`get-core export`."""

from pathlib import Path
from typing import Annotated

import typer

from get_core._support.shipped import locate
from get_core.cli.console import (
    LabelsOption,
    MeshArgument,
    OverwriteOption,
    PlaceOption,
    SplitOption,
)


def command(
    mesh: MeshArgument,
    labels: LabelsOption,
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .obj or .glb.")],
    on: PlaceOption = None,
    split: SplitOption = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a mesh with a named group for each label, or as one file for each."""
    from get_core import load_mesh
    from get_core.cli.labels import check_output, names_of, usable, write_labels
    from get_core.mesh.labels import read_labels
    from get_core.parts.export import check_suffix

    check_suffix(out, split)
    check_output(out, [locate("mesh", mesh), labels], split=split, overwrite=overwrite)
    file = load_mesh(mesh)
    given = usable(labels, file, read_labels(labels, file, on=on))
    write_labels(out, file, given, names_of(labels, given), split=split, overwrite=overwrite)
