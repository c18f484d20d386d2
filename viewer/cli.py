"""The `get-viewer` command. It imports nothing heavy until the arguments have been read."""

import argparse
import re
import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from get_core._support.errors import InputError, with_flags
from get_core._support.streams import escape_unencodable_output
from viewer.shell.order import ANIMATIONS
from viewer.state import SCALES, read_numbers
from viewer.theme import THEMES
from viewer.worker import Worker
from viewer.workspaces.course import options as lesson_options
from viewer.workspaces.debug import options as debug_options
from viewer.workspaces.label import options as label_options


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


class _Typed(argparse.Action):
    """Notes the option in `typed`, as only what was typed overrides a saved view."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        setattr(options, self.dest, flag == self.option_strings[0] if self.nargs == 0 else value)
        options.typed = options.typed | {self.dest}


def _scale(text: str) -> float:
    low, high = SCALES
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", text) or not low <= float(text) <= high:
        raise argparse.ArgumentTypeError(f"{text!r} is not a scale from {low:g} to {high:g}")
    return float(text)


def _signal(text: str) -> tuple[str, list[float]]:
    name, _, value = text.partition("=")
    if not name or (numbers := read_numbers(value)) is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not a name and numbers, as in wind=1,0,0")
    return name, numbers


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[x×](\d+)", text)
    if not match or not (480 <= int(match[1]) <= 8192 and 300 <= int(match[2]) <= 8192):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size from 480x300 to 8192x8192")
    return int(match[1]), int(match[2])


def parser() -> argparse.ArgumentParser:
    result = _Parser(
        prog="get-viewer",
        description="See inside a Gauge Equivariant Transformer, on any mesh.",
        epilog="Vertices, layers and heads count from 0. In the window, ? lists the keys.",
    )
    result.set_defaults(typed=frozenset())
    mesh = "a mesh file, a shipped name (body) or a saved view (.json)"
    result.add_argument("mesh", nargs="?", default="body", metavar="MESH", help=mesh)
    add = partial(result.add_argument, action=_Typed)
    model = "a checkpoint, a shipped name (human) or FILE.py:FUNCTION"
    add("--model", default="human", metavar="M", help=model)
    add("--weights", metavar="FILE", help="a .safetensors file for FILE.py:FUNCTION")
    signal = "an input for the whole mesh, such as wind=1,0,0; may be repeated"
    result.add_argument(
        "--signal", action="append", default=[], type=_signal, metavar="NAME=VALUE", help=signal
    )
    add("--labels", metavar="FILE", help="true parts (the label file beside the mesh)")
    views = "segmentation (the default), gauges, transport, logmap or attention"
    add("--view", default="segmentation", metavar="V", help=views)
    add("--vertex", type=int, metavar="I", help="select this vertex of the file, and face it")
    add("--layer", type=int, default=0, metavar="L", help="the attention layer (the most telling)")
    add("--head", type=int, default=0, metavar="H", help="the attention head (the most telling)")
    add("--device", default="auto", metavar="D", help="auto (the default), cpu, cuda[:N] or mps")

    surface = result.add_argument_group("overriding the model's own settings")
    add = partial(surface.add_argument, action=_Typed, nargs=0)
    add("--skin", "--no-skin", help="make one skin over pieces")
    add("--fill-holes", "--keep-holes", help="close small holes")
    add("--drop-floor", "--keep-floor", help="set aside a floor or plinth")

    add = partial(result.add_argument_group("appearance").add_argument, action=_Typed)
    size = "in pixels (1440x860 times the display's scaling; PNG 1600x1000; GIF 960x600)"
    add("--size", type=_size, metavar="WxH", help=size)
    add("--scale", type=_scale, metavar="S", help="of the type, over what suits the size (1)")
    add("--theme", choices=THEMES, help="the colours (dark)")
    add("--up", choices=("x", "y", "z"), help="the mesh's axis that points up on screen (y)")
    add("--present", "--no-present", nargs=0, help="large type on a light ground, for a lecture")

    files = result.add_argument_group("writing files, with no window and no display")
    add = partial(files.add_argument, action=_Typed)
    add("--screenshot", type=Path, metavar="OUT.png", help="save a picture")
    add("--figure", type=Path, metavar="OUT.png", help="save a cropped figure for a paper")
    add("--gif", type=Path, metavar="OUT.gif", help="save an animation")
    add("--animate", choices=ANIMATIONS, help="what the GIF shows (shuffle, or an open lesson)")
    add("--panels", "--no-panels", nargs=0, help="with or without them (a PNG with, a GIF without)")
    add("--html", type=Path, metavar="OUT.html", help="save a web page of the mesh")
    add("--course-html", type=Path, metavar="OUT.html", help="save the course, or --lesson, as one")
    add("--save-view", type=Path, metavar="OUT.json", help="save the view, to reopen as MESH")
    files.add_argument("--overwrite", action="store_true", help="replace a file that is not ours")
    label_options.add_arguments(result)
    debug_options.add_arguments(result)
    lesson_options.add_arguments(result)
    return result


def main(arguments: Sequence[str] | None = None) -> None:
    escape_unencodable_output()
    reader = parser()
    options = reader.parse_args(arguments)
    if "animate" in options.typed and not options.gif:
        reader.error("--animate needs --gif OUT.gif")
    if options.panels is not None and not (options.gif or options.screenshot):
        reader.error("--panels and --no-panels need --screenshot or --gif")
    paged = options.html or options.course_html
    drawn = options.screenshot or options.figure or options.gif or options.save_view
    windowed = not (paged or drawn)
    try:
        with closing(Worker(background=windowed)) as worker:
            if windowed:
                worker.warm_up()
            if paged:
                from viewer.pages import write_pages

                write_pages(options, worker)
            if windowed or drawn:
                _launch(options, worker)
    except InputError as error:
        sys.exit(f"get-viewer: {with_flags(' '.join(str(error).splitlines()))}")
    except KeyboardInterrupt:
        sys.exit(130)


def _launch(options: argparse.Namespace, worker: Worker) -> None:
    try:
        from viewer.launch import launch
    except ImportError as error:
        sys.exit(f"get-viewer: {error}; on Debian or Ubuntu, OpenGL comes with libgl1 and libegl1")
    launch(options, worker)
