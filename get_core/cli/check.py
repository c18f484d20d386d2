"""`get-core check`."""

import json
from dataclasses import asdict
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
    progress_bar,
    say,
)


def command(
    mesh: MeshArgument,
    model: ModelOption = "human",
    weights: WeightsOption = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the random changes.")] = 0,
    signal: SignalOption = None,
    as_json: JsonOption = False,
    device: DeviceOption = "auto",
    skin: SkinOption = None,
    fill_holes: HolesOption = None,
    drop_floor: FloorOption = None,
) -> None:
    """Measure how far the output moves under gauges, rigid motions, scale and renumbering."""
    from get_core import check, predict
    from get_core.analysis.verdict import verdict
    from get_core.cli.running import open_model, report
    from get_core.tasks import TASKS

    network = open_model(
        model, weights, device, skin=skin, fill_holes=fill_holes, drop_floor=drop_floor
    )
    with progress_bar() as progress:
        prediction = predict(network, mesh, signals=parse_signals(signal), progress=progress)
        changes = check(network, prediction.geometry, seed=seed, progress=progress)
    report(mesh, prediction)
    sentences = verdict(network, prediction.geometry.surface, changes)
    if as_json:
        print(json.dumps({name: asdict(change) for name, change in changes.items()}, indent=1))
        say(" ".join(sentences))
        return
    one, many = TASKS[network.config.task].row_words
    print(f"{'':14}{one + ' change':>14}{many + ' changed':>16}")
    for name, change in changes.items():
        print(f"{name:14}{change.error:14.1e}{change.labels_changed:16.2%}")
    print("", *sentences, sep="\n")
