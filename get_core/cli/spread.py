"""`get-core spread`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from get_core.cli.console import (
    DeviceOption,
    LabelsOption,
    MeshArgument,
    ModelOption,
    OverwriteOption,
    PlaceOption,
    SkinOption,
    SplitOption,
    progress_bar,
    say,
)
from get_core.errors import InputError
from get_core.shipped import locate, shipped


def command(
    mesh: MeshArgument,
    labels: LabelsOption,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .txt, .ply, .obj or .glb.")],
    on: PlaceOption = None,
    model: ModelOption = "parts",
    split: SplitOption = False,
    overwrite: OverwriteOption = False,
    device: DeviceOption = "auto",
    skin: SkinOption = None,
) -> None:
    """Label a whole mesh from a few labels. In the file, -1 marks what is unlabelled."""
    from get_core import load_mesh, predict
    from get_core.analysis.spreading import check_given
    from get_core.cli.labels import check_output, keep_labels, read_given, write_labels
    from get_core.cli.running import open_model, report
    from get_core.mesh.load import naming
    from get_core.parts import Walker

    inputs = [locate("mesh", mesh), labels, locate("model", model), *shipped("mesh").values()]
    check_output(out, inputs, split=split, overwrite=overwrite)
    if not overwrite:
        keep_labels([mesh], [out], "name")
    file = load_mesh(mesh)
    given = read_given(labels, file, on)
    with naming(labels):
        check_given(file, given.values, given.on)
    network = open_model(model, device, skin=skin)
    if network.config.task != "parts":
        raise InputError(
            f"{model}: is a model for {network.config.task}; spread needs one for parts"
        )
    with progress_bar(log=False) as progress:
        prediction = predict(network, file, progress=progress)
        filled = Walker(prediction.patches).spread(given.values, given.on)  # type: ignore[arg-type]
    report(mesh, prediction)
    if given.names:
        say(f"Labels: {', '.join(f'{label} {name}' for label, name in enumerate(given.names))}")
    write_labels(out, file, replace(given, values=filled), split=split, overwrite=overwrite)
