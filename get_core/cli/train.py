"""`get-core train`, and the data options that `eval` shares."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from get_core._support.errors import InputError
from get_core._support.task_names import TaskName
from get_core.cli.console import (
    DeviceOption,
    FloorOption,
    HolesOption,
    SkinOption,
    WeightsOption,
    assignments,
    leading,
    progress_bar,
    say,
)

if TYPE_CHECKING:
    from get_core._support.quantities import Quantity

DataArgument = Annotated[
    str, typer.Argument(metavar="DATA", help="A folder, a tar or zip archive, or 'bodies'.")
]
IgnoreOption = Annotated[int | None, typer.Option(help="Leave out the elements with this label.")]
LabelsOnOption = Annotated[
    Literal["vertices", "faces", "edges"] | None,
    typer.Option(help="What labels are on, where their count fits two readings."),
]
TaskOption = Annotated[
    TaskName | None,
    typer.Option(help="What the data is for, where its folders fit both."),
]


def command(
    data: DataArgument,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder.")],
    epochs: Annotated[int | None, typer.Option(min=1, help="By default, set by the size.")] = None,
    config: Annotated[
        Path | None, typer.Option(help="A TOML file of settings, or 'paper' for the paper's.")
    ] = None,
    init: Annotated[
        str | None,
        typer.Option(metavar="M", help="A model to fine-tune, or your own as FILE.py:FUNCTION."),
    ] = None,
    weights: WeightsOption = None,
    seed: Annotated[int | None, typer.Option(min=0)] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME", help="A signal to read; may be repeated."),
    ] = None,
    targets: Annotated[
        list[str] | None,
        typer.Option("--target", metavar="NAME", help="A signal to predict; may be repeated."),
    ] = None,
    units: Annotated[
        list[str] | None,
        typer.Option("--unit", metavar="NAME=UNIT", help="A signal's unit, to show beside it."),
    ] = None,
    task: TaskOption = None,
    ignore_label: IgnoreOption = None,
    labels_on: LabelsOnOption = None,
    device: DeviceOption = "auto",
    skin: SkinOption = None,
    fill_holes: HolesOption = None,
    drop_floor: FloorOption = None,
) -> None:
    """Train a model. The same command again resumes an interrupted run."""
    from get_core._support.factory import Factory
    from get_core.cli.running import given, open_module
    from get_core.nn.models.wrapping import config_of
    from get_core.training import open_dataset, read_recipe, train
    from get_core.training.recipe import own_recipe
    from get_core.training.setup import ModelTableError

    recipe, code = read_recipe(config) if config else None, Factory.parse(init, weights)
    first_seed = recipe.train.seed if recipe and seed is None else seed or 0
    start = open_module(init, weights, first_seed) if init else None
    tell = say if leading() else lambda line: None
    read: Sequence[str | Quantity] = inputs or ()
    predicted: Sequence[str | Quantity] = targets or ()
    if init:
        tell(f"{'Training' if code else 'Fine-tuning'} {init}")
    if start is not None and (known := config_of(start)) and not targets:
        read, predicted = inputs or known.signals, known.targets if code else ()
        if known.task == "parts":
            task = task or "segmentation"
    with progress_bar() as progress:
        dataset = open_dataset(
            data,
            task=task,
            ignore_label=ignore_label,
            labels_on=labels_on,
            inputs=read,
            targets=predicted,
            progress=progress,
        )
        if recipe is None:
            config, recipe = dataset.root / "train.toml", own_recipe(dataset)
        recipe = replace(
            recipe,
            model=recipe.model | given(skin=skin, fill_holes=fill_holes, drop_floor=drop_floor),
            train=replace(recipe.train, **given(epochs=epochs, seed=seed)),
            units=recipe.units | assignments(units, "--unit", "pressure=Pa"),
        )
        tell(dataset.describe())
        try:
            path = train(
                dataset, out, recipe, init=start, device=device, progress=progress, say=tell
            )
        except ModelTableError as error:
            raise InputError(
                f"{config if config and config.exists() else data}: {error}"
            ) from error
        except KeyboardInterrupt:
            tell("Stopped. The same command resumes after the last finished epoch.")
            raise
    tell(f"The model is {path}")
