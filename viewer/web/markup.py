"""HTML in which text stays text: all that is not `Markup` is escaped."""

import html

from viewer.theme import Colour


class Markup(str):
    """HTML that is ready for the page."""


def escaped(text: str) -> str:
    # A file's name need not be valid Unicode.
    return text if isinstance(text, Markup) else html.escape(text.encode(errors="replace").decode())


def joined(*parts: str) -> Markup:
    return Markup("".join(map(escaped, parts)))


def tag(name: str, /, *children: str, **attributes: str | float | None) -> Markup:
    """`"p.note"` is a paragraph of that class. Attributes that are None or empty are left out."""
    name, *classes = name.split(".")
    written = "".join(
        f' {key.replace("_", "-")}="{escaped(value) if isinstance(value, str) else _short(value)}"'
        for key, value in {"class": " ".join(classes), **attributes}.items()
        if value is not None and value != ""
    )
    return Markup(f"<{name}{written}>{joined(*children)}</{name}>")


def css(colour: Colour) -> str:
    return "#" + bytes(round(255 * min(max(x, 0), 1)) for x in colour).hex()


def inked(colour: Colour | None) -> str | None:
    """A style for text of this colour."""
    return None if colour is None else f"color:{css(colour)}"


def _short(number: float) -> str:
    return f"{round(number, 1):g}"
