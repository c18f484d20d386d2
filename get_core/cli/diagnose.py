"""`get-core diagnose`."""

import json

from get_core.cli.console import (
    DeviceOption,
    FloorOption,
    HolesOption,
    JsonOption,
    MeshArgument,
    ModelOption,
    SignalOption,
    SkinOption,
    parse_signals,
    printable,
    progress_bar,
)


def command(
    mesh: MeshArgument,
    model: ModelOption = "human",
    signal: SignalOption = None,
    as_json: JsonOption = False,
    device: DeviceOption = "auto",
    skin: SkinOption = None,
    fill_holes: HolesOption = None,
    drop_floor: FloorOption = None,
) -> None:
    """Look for faults in a model, and name their layers. Exits with 0 whatever it finds."""
    from get_core import diagnose
    from get_core.cli.running import open_model

    network = open_model(model, device, skin=skin, fill_holes=fill_holes, drop_floor=drop_floor)
    with progress_bar() as progress:
        diagnosis = diagnose(network, mesh, signals=parse_signals(signal), progress=progress)
    if as_json:
        print(json.dumps(diagnosis.as_json(), indent=1))
        return
    for finding in diagnosis.findings:
        place = f"{finding.layer}: " if finding.layer else ""
        print(printable(f"{finding.severity:9}{place}{finding.message}"))
    count = len(diagnosis.errors)
    print(f"\n{count or 'No'} error{'' if count == 1 else 's'}.")
