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
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .obj, .glb, .ply or .vtp.")],
    on: PlaceOption = None,
    split: SplitOption = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a labelled mesh: as named groups, in colours, or as one file for each label."""
    from get_core import load_mesh
    from get_core.analysis.export import check_target
    from get_core.cli.labels import names_of, usable, write_labels
    from get_core.mesh.labels import read_labels
    from get_core.mesh.write import WRITTEN
    from get_core.parts.export import GROUPED

    inputs, suffixes = (locate("mesh", mesh), labels), (*GROUPED, *WRITTEN)
    check_target(out, *inputs, role="export", suffixes=suffixes, split=split, overwrite=overwrite)
    file = load_mesh(mesh)
    given = usable(labels, file, read_labels(labels, file, on=on))
    write_labels(
        out, "export", file, given, names_of(labels, given), split=split, overwrite=overwrite
    )
