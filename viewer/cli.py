"""The `get-viewer` command. It imports nothing heavy until the arguments have been read."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from get_core.errors import InputError
from viewer.debug import options as debug_options
from viewer.lessons import options as lesson_options


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[x×](\d+)", text)
    if not match or not (960 <= int(match[1]) <= 8192 and 600 <= int(match[2]) <= 8192):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size from 960x600 to 8192x8192")
    return int(match[1]), int(match[2])


def parser() -> argparse.ArgumentParser:
    result = _Parser(
        prog="get-viewer",
        description="See inside a Gauge Equivariant Transformer, on any mesh.",
        epilog="Vertices, layers and heads count from 0. In the window, ? lists the keys.",
    )
    add = result.add_argument
    add("mesh", nargs="?", default="body", metavar="MESH", help="a file or a shipped name (body)")
    add("--model", default="human", metavar="M", help="a checkpoint or a shipped name (human)")
    add("--labels", metavar="FILE", help="true parts (the label file beside the mesh)")
    views = "segmentation (the default), gauges, transport, logmap or attention"
    add("--view", default="segmentation", metavar="V", help=views)
    add("--vertex", type=int, metavar="I", help="select this vertex of the file, and face it")
    add("--layer", type=int, default=0, metavar="L", help="the attention layer (0)")
    add("--head", type=int, default=0, metavar="H", help="the attention head (0)")
    add("--device", default="auto", metavar="D", help="auto (the default), cpu, cuda[:N] or mps")
    add("--size", type=_size, metavar="WxH", help="in pixels (1440x860; a screenshot 1600x1000)")
    add("--screenshot", type=Path, metavar="OUT.png", help="save a picture; needs no display")
    debug_options.add_arguments(result)
    lesson_options.add_arguments(result)
    return result


def main(arguments: Sequence[str] | None = None) -> None:
    options = parser().parse_args(arguments)
    try:
        from viewer.launch import launch
    except ImportError as error:
        sys.exit(f"get-viewer: {error}; on Debian or Ubuntu, OpenGL comes with libgl1 and libegl1")
    try:
        launch(options)
    except InputError as error:
        sys.exit(f"get-viewer: {' '.join(str(error).splitlines())}")
    except KeyboardInterrupt:
        sys.exit(130)
