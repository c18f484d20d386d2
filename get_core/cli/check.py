"""`get-core check`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from get_core.cli.console import (
    DeviceOption,
    JsonOption,
    MeshArgument,
    ModelOption,
    progress_bar,
    say,
)


def command(
    mesh: MeshArgument,
    model: ModelOption = "human",
    seed: Annotated[int, typer.Option(min=0, help="Seeds the random changes.")] = 0,
    as_json: JsonOption = False,
    device: DeviceOption = "auto",
) -> None:
    """Measure how far the output moves under gauges, rigid motions, scale and renumbering."""
    from get_core import check, load_model, prepare
    from get_core.mesh import describe_repairs

    network = load_model(model, device=device)
    with progress_bar() as progress:
        geometry = prepare(mesh, network.config.graph_settings, progress=progress)
        changes = check(network, geometry, seed=seed, progress=progress)
    if repairs := describe_repairs(geometry.surface):
        say(f"{mesh}: {repairs}")
    if as_json:
        print(json.dumps({name: asdict(change) for name, change in changes.items()}, indent=1))
        return
    print(f"{'':14}{'logit change':>14}{'labels changed':>16}")
    for name, change in changes.items():
        print(f"{name:14}{change.error:14.1e}{change.labels_changed:16.2%}")
    if not network.config.exact and network.config.layer != "graph_attention":
        print(
            f"\nThis model is exact only for turns by multiples of 360°/{network.config.order}.\n"
            "It is expected to drift under any_gauge and renumbering, which picks new frames."
        )
