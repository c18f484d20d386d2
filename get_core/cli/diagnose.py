"""`get-core diagnose`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from get_core.cli.console import (
    DeviceOption,
    FloorOption,
    HolesOption,
    JsonOption,
    MeshArgument,
    ModelOption,
    SignalOption,
    SkinOption,
    WeightsOption,
    parse_signals,
    printable,
    progress_bar,
)


def command(
    mesh: MeshArgument,
    model: ModelOption = "human",
    weights: WeightsOption = None,
    labels: Annotated[
        Path | None, typer.Option(help="A label file; by default, the one beside the mesh.")
    ] = None,
    signal: SignalOption = None,
    as_json: JsonOption = False,
    device: DeviceOption = "auto",
    skin: SkinOption = None,
    fill_holes: HolesOption = None,
    drop_floor: FloorOption = None,
) -> None:
    """Score a model on a mesh, and look for faults in its layers. Exits with 0 in any case."""
    from get_core import diagnose
    from get_core.cli.running import open_model

    network = open_model(
        model, weights, device, skin=skin, fill_holes=fill_holes, drop_floor=drop_floor
    )
    with progress_bar() as progress:
        diagnosis = diagnose(
            network, mesh, signals=parse_signals(signal), truth=labels, progress=progress
        )
    if as_json:
        print(json.dumps(diagnosis.as_json(), indent=1))
        return
    for line in diagnosis.lines():
        print(printable(line))
