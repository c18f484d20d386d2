"""`get-core eval`."""

import json
from typing import Annotated, Any, Literal

import typer

from get_core.cli.console import (
    DeviceOption,
    FloorOption,
    HolesOption,
    JsonOption,
    ModelOption,
    SkinOption,
    TensionOption,
    printable,
    progress_bar,
    say,
)
from get_core.cli.train import DataArgument, IgnoreOption, LabelsOnOption, TaskOption
from get_core.errors import InputError


def command(
    data: DataArgument,
    model: ModelOption = "human",
    as_json: JsonOption = False,
    split: Annotated[
        Literal["train", "val", "test"] | None,
        typer.Option(help="What to score [default: test, or else val, or else train]."),
    ] = None,
    subdivide: Annotated[
        int, typer.Option(min=0, max=4, help="Show the model each mesh subdivided this often.")
    ] = 0,
    task: TaskOption = None,
    ignore_label: IgnoreOption = None,
    labels_on: LabelsOnOption = None,
    device: DeviceOption = "auto",
    tension: TensionOption = None,
    skin: SkinOption = None,
    fill_holes: HolesOption = None,
    drop_floor: FloorOption = None,
) -> None:
    """Accuracy, IoU per class, the confusion matrix and each mesh's score."""
    from get_core.cli.running import open_model
    from get_core.training import evaluate, open_dataset

    network = open_model(
        model, device, tension=tension, skin=skin, fill_holes=fill_holes, drop_floor=drop_floor
    )
    with progress_bar() as progress:
        dataset = open_dataset(
            data, task=task, ignore_label=ignore_label, labels_on=labels_on, progress=progress
        )
        scored = split or dataset.scored_split
        if tension and {x.on for x in dataset.splits[scored]} == {"vertices"}:
            raise InputError(f"{data}: has labels on vertices, and --tension changes only faces")
        report = evaluate(network, dataset, scored, subdivisions=subdivide, progress=progress)
    say(dataset.describe())
    if split is None and scored != "test":
        seen = "; a model that learned from them scores too well" if scored == "train" else ""
        say(f"It has no test meshes, so the {scored} meshes were scored{seen}")
    result = report.as_json()
    print(json.dumps(result) if as_json else "\n".join(map(printable, _lines(result))))


def _lines(result: dict[str, Any]) -> list[str]:
    lines = [f"Accuracy {result['accuracy']:.2%} ({result['protocol']})"]
    if "area_accuracy" in result:
        lines.append(f"By area {result['area_accuracy']:.2%} (the mean over the meshes)")
    if "soft_edge_accuracy" in result:
        lines.append(f"Soft edges {result['soft_edge_accuracy']:.2%}")
    # Classes that are neither present nor predicted would be rows and columns of zeros.
    seen = [i for i, name in enumerate(result["class_names"]) if result["iou"][name] is not None]
    names = [result["class_names"][i] for i in seen]
    confusion = [[result["confusion"][i][j] for j in seen] for i in seen]
    left, cell = max(map(len, names)) + 1, len(str(max(map(max, confusion)))) + 1
    lines += ["", f"{'':{left}}   IoU  rows are true, columns predicted, in the same order"]
    for name, row in zip(names, confusion, strict=True):
        iou = f"{result['iou'][name]:.1%}"
        lines.append(f"{name:{left}}{iou:>6} " + "".join(f"{count:{cell}}" for count in row))
    lines += ["", "Meshes, worst first"]
    ranked = sorted(result["meshes"].items(), key=lambda entry: entry[1])
    return lines + [f"{accuracy:7.1%}  {name}" for name, accuracy in ranked]
