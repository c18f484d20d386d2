"""What the commands share: progress and messages on stderr, and the common options."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich import progress as bars
from rich.console import Console

from get_core.progress import Progress

ModelOption = Annotated[
    str, typer.Option("--model", metavar="M", help="A .safetensors file, or a shipped name.")
]
DeviceOption = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MeshArgument = Annotated[str, typer.Argument(metavar="MESH", help="A file, or a shipped name.")]


def leading() -> bool:
    """False in all but the first process under `torchrun`."""
    return os.environ.get("RANK", "0") == "0"


def say(line: str) -> None:
    """One line of plain text on stderr, whatever a file's name holds."""
    print(printable(line), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    return "".join(x if x.isprintable() else repr(x)[1:-1] for x in text)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar with the time left. It draws only in a terminal, and leaves nothing behind."""
    console = Console(stderr=True)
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
            if stage != bar.tasks[0].description:
                bar.reset(task, description=stage, completed=done)  # type: ignore[arg-type]
            bar.update(task, completed=done)

        yield update
