"""`get-core spread`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from get_core._support.errors import InputError
from get_core._support.shipped import locate, shipped
from get_core.cli.console import (
    DeviceOption,
    LabelsOption,
    MeshArgument,
    ModelOption,
    OverwriteOption,
    PlaceOption,
    SkinOption,
    SplitOption,
    WeightsOption,
    progress_bar,
)


def command(
    mesh: MeshArgument,
    labels: LabelsOption,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .txt, .ply, .vtp, .obj or .glb.")],
    on: PlaceOption = None,
    ignore_label: Annotated[
        str | None, typer.Option(metavar="N", help="A number or name that means unlabelled.")
    ] = None,
    count_from: Annotated[
        int | None,
        typer.Option(
            min=0, max=1, metavar="0|1", help="The first element's number, in a table of a few."
        ),
    ] = None,
    vertex_numbers: Annotated[
        Literal["points", "corners"] | None,
        typer.Option(help="What such a table counts on an STL: distinct points, or all corners."),
    ] = None,
    model: ModelOption = "parts",
    weights: WeightsOption = None,
    split: SplitOption = False,
    overwrite: OverwriteOption = False,
    device: DeviceOption = "auto",
    skin: SkinOption = None,
) -> None:
    """Label a whole mesh from a few labels. In the file, -1, NA or a blank means unlabelled."""
    from get_core import load_mesh, predict
    from get_core.analysis.export import check_target
    from get_core.analysis.spreading import check_gaps, check_given, spread_over, without_label
    from get_core.cli.labels import names_of, usable, write_labels
    from get_core.cli.running import model_files, open_model, report
    from get_core.mesh.labels.sparse import read_few
    from get_core.mesh.load import naming
    from get_core.mesh.missing import MISSING
    from get_core.mesh.write import WRITTEN
    from get_core.parts.export import GROUPED

    inputs = [locate("mesh", mesh), labels, *model_files(model, weights), *shipped("mesh").values()]
    suffixes = (".txt", *WRITTEN, *GROUPED)
    check_target(out, *inputs, role="truth", suffixes=suffixes, split=split, overwrite=overwrite)
    file = load_mesh(mesh)
    given = read_few(labels, file, on, count_from, vertex_numbers)
    if ignore_label is not None and ignore_label not in MISSING:
        with naming(labels):
            given = without_label(given, ignore_label)
    given = usable(labels, file, given)
    with naming(labels):
        check_given(file, given.values, given.on)
        check_gaps(given)
    network = open_model(model, weights, device, skin=skin)
    if network.config.task != "parts":
        raise InputError(
            f"{model}: is a model for {network.config.task}; spread needs one for parts"
        )
    with progress_bar(log=False) as progress:
        prediction = predict(network, file, progress=progress)
        filled = spread_over(prediction, given.values, given.on)  # type: ignore[arg-type]
    report(mesh, prediction)
    whole = replace(given, values=filled)
    write_labels(
        out, "truth", file, whole, names_of(labels, given), split=split, overwrite=overwrite
    )
