"""`get-core eval`."""

import json
from typing import Annotated, Literal

import typer

from get_core._support.errors import InputError
from get_core.cli.console import (
    DeviceOption,
    FloorOption,
    HolesOption,
    JsonOption,
    ModelOption,
    PartsOption,
    RefineOption,
    SkinOption,
    TensionOption,
    WeightsOption,
    printable,
    progress_bar,
    say,
)
from get_core.cli.train import DataArgument, IgnoreOption, LabelsOnOption, TaskOption


def command(
    data: DataArgument,
    model: ModelOption = "human",
    weights: WeightsOption = None,
    as_json: JsonOption = False,
    split: Annotated[
        Literal["train", "val", "test"] | None,
        typer.Option(help="What to score [default: test, or else val, or else train]."),
    ] = None,
    subdivide: Annotated[
        int, typer.Option(min=0, max=4, help="Show the model each mesh subdivided this often.")
    ] = 0,
    targets: Annotated[
        list[str] | None,
        typer.Option("--target", metavar="NAME", help="Score this target alone [default: all]."),
    ] = None,
    parts: PartsOption = None,
    refine: RefineOption = False,
    task: TaskOption = None,
    ignore_label: IgnoreOption = None,
    labels_on: LabelsOnOption = None,
    device: DeviceOption = "auto",
    tension: TensionOption = None,
    skin: SkinOption = None,
    fill_holes: HolesOption = None,
    drop_floor: FloorOption = None,
) -> None:
    """Score a model on a data set: overall, by class or target, and mesh by mesh."""
    from get_core.cli.running import check_borders, open_model
    from get_core.training import evaluate, open_dataset

    network = open_model(
        model,
        weights,
        device,
        tension=tension,
        skin=skin,
        fill_holes=fill_holes,
        drop_floor=drop_floor,
    )
    check_borders(model, network, refine, parts)
    config = network.config
    if unknown := set(targets or ()) - {x.name for x in config.targets}:
        raise InputError(f"{model}: does not predict {min(unknown)!r}")
    with progress_bar() as progress:
        dataset = open_dataset(
            data,
            task=task or (None if config.class_names else config.task),
            ignore_label=ignore_label,
            labels_on=labels_on,
            inputs=config.signals,
            targets=[x for x in config.targets if not targets or x.name in targets],
            progress=progress,
        )
        scored = split or dataset.scored_split
        if tension and {x.on for x in dataset.splits[scored]} == {"vertices"}:
            raise InputError(f"{data}: has labels on vertices, and --tension changes only faces")
        report = evaluate(
            network,
            dataset,
            scored,
            subdivisions=subdivide,
            parts=parts,
            refine=refine,
            progress=progress,
        )
    say(dataset.describe())
    if split is None and scored != "test":
        seen = "; a model that learned from them scores too well" if scored == "train" else ""
        say(f"It has no test meshes, so the {scored} meshes were scored{seen}")
    for note in report.notes:
        say(note)
    print(json.dumps(report.as_json()) if as_json else "\n".join(map(printable, report.lines())))
