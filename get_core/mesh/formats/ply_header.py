"""The header of a PLY file: its encoding, its elements and their properties."""

import re
from collections import Counter
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError

_END = re.compile(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r|\Z)")
_LONGEST = 1 << 20
_KEYWORDS = ("format", "element", "property")
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
# NumPy and `struct` both understand these codes.
_TYPES = {
    name: code
    for code, names in {
        "b": ("char", "int8", "i1"),
        "B": ("uchar", "uint8", "u1"),
        "h": ("short", "int16", "i2"),
        "H": ("ushort", "uint16", "u2"),
        "i": ("int", "int32", "i4"),
        "I": ("uint", "uint32", "u4"),
        "q": ("int64",),
        "Q": ("uint64",),
        "f": ("float", "float32", "f4"),
        "d": ("double", "float64", "f8"),
    }.items()
    for name in names
}


@dataclass(frozen=True)
class Property:
    """Types are codes with a byte order, such as `<f`. Only a list has a `length_type`."""

    name: str
    value_type: str
    length_type: str = ""

    @property
    def value_size(self) -> int:
        return np.dtype(self.value_type).itemsize


@dataclass(frozen=True)
class Element:
    name: str
    count: int
    """How many rows the header claims."""
    properties: list[Property] = field(default_factory=list)


@dataclass(frozen=True)
class Header:
    is_text: bool
    elements: dict[str, Element]
    size: int
    """In bytes, so the first row starts here."""

    def count(self, name: str) -> int:
        return self.elements[name].count if name in self.elements else 0


def read_header(path: Path, notes: list[str]) -> Header:
    with path.open("rb") as file:
        start = file.read(_LONGEST)
    text = start[: end.start()] if (end := _END.search(start)) else start
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError("holds UTF-16 data; save it as UTF-8 text")
    lines = [line.decode("utf-8-sig", "replace").split() for line in text.splitlines()]
    lines = [x for x in lines if x and not x[0].startswith(("comment", "obj_info", "#"))]
    if not lines or lines[0][0].lower() != "ply":
        raise InputError("is not a PLY file: it does not start with 'ply'")
    if end is None:
        raise InputError("is truncated: it ends within its header")
    if any("\0\0" in word for words in lines for word in words):
        raise _damaged("a run of NUL bytes may have replaced some of its lines")
    declarations = [words for words in lines[1:] if not _is_stray(words)]
    if len(declarations) < len(lines) - 1:
        notes.append("passed over stray text in the header")
    match declarations:
        case [["format", encoding, "1.0" | "1"], *rest] if encoding in _BYTE_ORDERS:
            return Header(encoding == "ascii", _elements(rest, _BYTE_ORDERS[encoding]), end.end())
    raise _damaged(f"it must first give its format: {' or '.join(_BYTE_ORDERS)}, and then 1.0")


def _is_stray(words: list[str]) -> bool:
    """Whether a header line is a comment without its keyword, and not a misspelt declaration."""
    like_keyword = get_close_matches(words[0].lower(), _KEYWORDS, cutoff=0.75)
    like_property = len(words) > 1 and words[-2] in _TYPES
    return not like_keyword and not like_property


def _elements(declarations: list[list[str]], order: str) -> dict[str, Element]:
    types = {name: order + code for name, code in _TYPES.items()}
    elements: list[Element] = []
    for words in declarations:
        match words:
            case ["element", name, count] if re.fullmatch(r"\+?\d{1,18}", count):
                elements.append(Element(name, int(count)))
            case ["property", value, name] if elements and value in types:
                elements[-1].properties.append(Property(name, types[value]))
            case ["property", "list", length, value, name] if (
                elements and length in types and value in types
            ):
                elements[-1].properties.append(Property(name, types[value], types[length]))
            case _:
                raise _damaged(f"cannot read the line {' '.join(words)[:60]!r}")
    _check_distinct([element.name for element in elements], "elements")
    for element in elements:
        _check_distinct([item.name for item in element.properties], "properties")
        if element.count and not element.properties:
            raise _damaged(f"the element {element.name[:60]!r} has no property")
    return {element.name: element for element in elements}


def _check_distinct(names: list[str], what: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise _damaged(f"{times} {what} are named {name[:60]!r}")


def _damaged(cause: str) -> InputError:
    return InputError(f"has a damaged header ({cause})")
