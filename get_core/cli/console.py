"""What the commands share: progress and messages on stderr, and the common options."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich import progress as bars
from rich.console import Console

from get_core._support.errors import InputError, with_flags
from get_core._support.progress import Progress

_FIRST_LINE_SECONDS, _LINE_SECONDS = 3, 20

ModelOption = Annotated[
    str,
    typer.Option(
        "--model", metavar="M", help="A .safetensors file, a shipped name or FILE.py:FUNCTION."
    ),
]
WeightsOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="A .safetensors file for FILE.py:FUNCTION.")
]
DeviceOption = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
TensionOption = Annotated[
    float | None,
    typer.Option(help="Shorten the borders in labels on faces, 0 to 100 [default: the model's]."),
]
SkinOption = Annotated[
    bool | None,
    typer.Option("--skin/--no-skin", help="Make one skin over pieces [default: the model's]."),
]
HolesOption = Annotated[
    bool | None,
    typer.Option("--fill-holes/--keep-holes", help="Close small holes [default: the model's]."),
]
FloorOption = Annotated[
    bool | None,
    typer.Option(
        "--drop-floor/--keep-floor", help="Set aside a floor or plinth [default: the model's]."
    ),
]
SignalOption = Annotated[
    list[str] | None,
    typer.Option("--signal", metavar="NAME=VALUE", help="An input, such as wind=1,0,0."),
]
RefineOption = Annotated[
    bool, typer.Option("--refine", help="Move borders onto creases, and remove stray islands.")
]
PartsOption = Annotated[
    int | None,
    typer.Option(min=1, metavar="K", help="How many parts --model parts gives [default: its own]."),
]
SplitOption = Annotated[
    bool,
    typer.Option("--split", help="One .obj, .glb, .ply or .stl for each part: FILE-PART.obj."),
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace a file that get-core did not write.")
]
LabelsOption = Annotated[Path, typer.Option(metavar="FILE", help="A label file for the mesh.")]
PlaceOption = Annotated[
    Literal["vertices", "faces"] | None,
    typer.Option(help="What the labels are on [default: what their count fits]."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MeshArgument = Annotated[str, typer.Argument(metavar="MESH", help="A file, or a shipped name.")]


def assignments(texts: list[str] | None, option: str, example: str) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts or ()]
    if wrong := ["".join(pair) for pair in pairs if not all(pair)]:
        raise InputError(f"{option} takes a name and a value, as in {example}, not {wrong[0]!r}")
    return {name: value for name, _, value in pairs}


def parse_signals(texts: list[str] | None) -> dict[str, list[float]]:
    """Signals for the whole mesh, from `NAME=1,0,0`."""
    signals = {}
    for name, value in assignments(texts, "--signal", "wind=1,0,0").items():
        try:
            signals[f"{name}@mesh"] = [float(number) for number in value.split(",")]
        except ValueError as error:
            raise InputError(f"--signal {name}: {value!r} is not numbers between commas") from error
    return signals


def leading() -> bool:
    """False in all but the first process under `torchrun`."""
    return os.environ.get("RANK", "0") == "0"


def say(line: str) -> None:
    """One line of plain text on stderr, whatever a file's name holds."""
    print(printable(with_flags(line)), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    return "".join(x if x.isprintable() else repr(x)[1:-1] for x in text)


@contextmanager
def progress_bar(*, log: bool = True) -> Iterator[Progress]:
    """In a terminal, a bar with the time left. Elsewhere, if `log`, a line now and then."""
    console, due = Console(stderr=True), time.monotonic() + _FIRST_LINE_SECONDS
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (console.is_terminal and leading()),
    ) as bar:
        task = bar.add_task("Starting", total=1)

        def update(stage: str, done: float) -> None:
            nonlocal due
            if log and leading() and not console.is_terminal and time.monotonic() > due:
                due = time.monotonic() + _LINE_SECONDS
                say(f"{stage}: {done:.0%}")
            if stage != bar.tasks[0].description:
                bar.reset(task, description=stage, completed=done)  # type: ignore[arg-type]
            bar.update(task, completed=done)

        yield update
