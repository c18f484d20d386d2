"""Errors that the user can do something about."""

import ast
import re
import shlex
from contextlib import suppress

_ARGUMENT = re.compile(r"`([a-z_]+)=([^`]*)`")
_FLAGS = {"inputs": "--input", "targets": "--target", "signals": "--signal"}
_OPPOSITES = {"fill_holes": "--keep-holes", "drop_floor": "--keep-floor"}


class InputError(ValueError):
    """A file, name or setting that cannot be used. The message is one line and names the cause.

    It writes an option as a Python argument in backticks, which a command turns into its flag.
    """


def with_flags(message: str) -> str:
    """A message for the terminal: `task="parts"` becomes --task parts, and `out=` --out."""
    return _ARGUMENT.sub(lambda found: _flag(found[1], found[2]), message)


def _flag(name: str, text: str) -> str:
    flag, value = _FLAGS.get(name, f"--{name.replace('_', '-')}"), text
    with suppress(ValueError, SyntaxError):
        value = ast.literal_eval(text)
    match value:
        case True | "":
            return flag
        case False:
            return _OPPOSITES.get(name, f"--no-{flag[2:]}")
        case dict():
            rows = {key: x if isinstance(x, list) else [x] for key, x in value.items()}
            words = [f"{key}={','.join(map(str, row))}" for key, row in rows.items()]
        case list():
            words = list(map(str, value))
        case _:
            words = [str(value)]
    return " ".join(f"{flag} {shlex.quote(word)}" for word in words)


def out_of_memory_advice(error: BaseException) -> str | None:
    """What to do, if the error says that memory ran out. Apple GPUs raise a plain RuntimeError."""
    if "out of memory" in str(error):
        return (
            "the GPU ran out of memory; close other programs that use it, lower `batch` or "
            "`copies` in the training settings, or pass `device='cpu'`"
        )
    if isinstance(error, MemoryError) or "can't allocate memory" in str(error):
        return "the machine ran out of memory; lower `batch` or `copies`, or use a smaller mesh"
    return None
