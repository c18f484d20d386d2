"""Text with characters that Polyscope's font lacks, such as Chinese ones.

Polyscope's Dear ImGui cannot merge fonts from Python, so such text is set here, piece by piece.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from viewer.widgets.gui import imgui
from viewer.widgets.system_fonts import font_with, line_height

_OWN_LINE_HEIGHT = 1.2
"""In ems. Dear ImGui sizes a font by its line's height, which differs from font to font."""
_OWN_SIZE = 18
_LAST_CHARACTER = "\uffff"
"""Dear ImGui holds a character in 16 bits."""
_WORD = re.compile(r"\n|[^ \n\u2e80-\uffff]+ *|. *")
"""A line may end after a space, and after any Chinese, Japanese or Korean character."""
_undrawn: set[str] = set()
"""The letters met so far that no font has."""


class Piece(NamedTuple):
    text: str
    font: Any
    pixels: int
    x: float
    y: float


class Setting(NamedTuple):
    pieces: list[Piece]
    width: float
    height: float


def is_mixed(text: str) -> bool:
    """Whether it needs one of the system's fonts."""
    return not text.isascii() and any(map(_source, text))


@lru_cache(maxsize=1024)
def set_text(text: str, pixels: int, wrap: float) -> Setting:
    """In lines that are `pixels` high and, unless that is 0, at most `wrap` wide."""
    ascent = _own_font().GetFontBaked(pixels).Ascent
    pieces, width, x, y = [], 0.0, 0.0, 0.0
    for word in _words(text, pixels, wrap):
        inked = _width(word.rstrip(), pixels)
        if word == "\n" or (x and wrap and x + inked > wrap):
            x, y = 0.0, y + pixels
        width = max(width, x + inked)
        for run, font, size in _runs(word.rstrip("\n"), pixels):
            pieces.append(Piece(run, font, size, x, y + ascent - font.GetFontBaked(size).Ascent))
            x += font.CalcTextSizeA(size, 1e9, 0, run)[0]
    return Setting(pieces, width, y + pixels)


@contextmanager
def font_for(text: str) -> Iterator[None]:
    """For Dear ImGui's own widgets, which take one font: that of the first foreign character."""
    source = next(filter(None, map(_source, text)), None)
    imgui.PushFont(_own_font() if source is None else _load(source))
    try:
        yield
    finally:
        imgui.PopFont()


def font_notice() -> str:
    """Why some text has question marks in it. Empty if none has."""
    if not _undrawn:
        return ""
    return (
        "Some letters are drawn as ?, because no installed font has them. Install one and start "
        "again: for Chinese on Debian or Ubuntu, that is the package fonts-wqy-microhei."
    )


def forget_fonts() -> None:
    """They go with the window."""
    for function in (set_text, _own_font, _load):
        function.cache_clear()


def _words(text: str, pixels: int, wrap: float) -> Iterator[str]:
    """One that is longer than a line comes letter by letter."""
    for word in _WORD.findall(text):
        yield from word if wrap and _width(word.rstrip(), pixels) > wrap else [word]


def _width(text: str, pixels: int) -> float:
    return sum(font.CalcTextSizeA(size, 1e9, 0, run)[0] for run, font, size in _runs(text, pixels))


def _runs(text: str, pixels: int) -> Iterator[tuple[str, Any, int]]:
    """Each stretch in one font, with that font and the size at which it matches the rest."""
    for source, characters in groupby(text, _source):
        if source is None:
            yield "".join(characters), _own_font(), pixels
        else:
            size = round(pixels * line_height(source) / _OWN_LINE_HEIGHT)
            yield "".join(characters), _load(source), size


@cache
def _source(character: str) -> Path | None:
    """The system's font for it. None if Polyscope's has it, or if no other does."""
    if character.isascii() or character > _LAST_CHARACTER:
        return None
    baked = _own_font().GetFontBaked(_OWN_SIZE)
    baked.GetCharAdvance(ord(character))  # That loads it, if the font has it.
    if baked.IsGlyphLoaded(ord(character)):
        return None
    if (path := font_with(character)) is None and character.isalpha():
        _undrawn.add(character)
    return path


@cache
def _own_font() -> Any:
    return imgui.GetFont()


@cache
def _load(path: Path) -> Any:
    return imgui.GetIO().Fonts.AddFontFromFileTTF(str(path), _OWN_SIZE) or _own_font()
