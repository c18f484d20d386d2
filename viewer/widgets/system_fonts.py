"""Finds a font on this machine that has a given character."""

import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from PIL import ImageFont

_WINDOWS = (
    *("segoeui.ttf", "msyh.ttc", "msjh.ttc", "YuGothR.ttc", "malgun.ttf", "simsun.ttc"),
    *("Nirmala.ttf", "Nirmala.ttc", "LeelawUI.ttf", "ebrima.ttf", "seguisym.ttf"),
)
_MACOS = ("Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc", "Supplemental/Arial Unicode.ttf")
_NO_CHARACTER = "\uffff"
_EM = 64


def font_with(character: str) -> Path | None:
    for path in _candidates():
        if (font := _open(path)) is not None:
            with suppress(OSError):
                glyph = bytes(font.getmask(character))
                if any(glyph) and glyph != bytes(font.getmask(_NO_CHARACTER)):
                    return path
    return None


def line_height(path: Path) -> float:
    """From its ascent to its descent, in ems."""
    font = _open(path)
    assert font is not None
    return sum(font.getmetrics()) / _EM


@cache
def _candidates() -> list[Path]:
    """The best first."""
    if sys.platform == "win32":
        return [Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts", x) for x in _WINDOWS]
    if sys.platform == "darwin":
        return [Path("/System/Library/Fonts", x) for x in _MACOS]
    command = ["fc-match", "--sort", "--format", "%{file}\n", "sans-serif"]
    try:
        listed = subprocess.run(command, capture_output=True, timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [Path(os.fsdecode(line)) for line in listed.splitlines()]


@cache
def _open(path: Path) -> ImageFont.FreeTypeFont | None:
    """None unless it has outlines of a kind that Dear ImGui reads, by its list of tables."""
    with suppress(OSError), path.open("rb") as file:
        if (start := file.read(16)).startswith(b"ttcf"):  # Of a collection, the first is used.
            file.seek(int.from_bytes(start[12:]))
        tables = file.read(1024)
        if b"glyf" in tables or b"CFF " in tables:
            return ImageFont.truetype(path, _EM, layout_engine=ImageFont.Layout.BASIC)
    return None
