"""The `get-core` command. Each subcommand imports the library when it runs, so help is quick."""

import sys

import typer

from get_core._support.errors import InputError, out_of_memory_advice
from get_core._support.streams import escape_unencodable_output
from get_core.cli import check, diagnose, doctor, evaluate, export, predict, spread, train
from get_core.cli.console import say

app = typer.Typer(
    help="Label meshes and predict fields on them with the Gauge Equivariant Transformer.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("predict")(predict.command)
app.command("spread")(spread.command)
app.command("export")(export.command)
app.command("check")(check.command)
app.command("diagnose")(diagnose.command)
app.command("train")(train.command)
app.command("eval")(evaluate.command)
app.command("doctor")(doctor.command)


def main() -> None:
    escape_unencodable_output()
    try:
        app(prog_name="get-core")
    except OSError as error:
        if error.filename is None:
            raise
        say(f"error: {error.filename}: {error.strerror}")
        sys.exit(1)
    except (InputError, MemoryError, RuntimeError) as error:
        message = str(error) if isinstance(error, InputError) else out_of_memory_advice(error)
        if message is None:
            raise
        say(f"error: {message}")
        sys.exit(1)
