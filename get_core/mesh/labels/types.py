"""Labels as a file has them, and labels that fit a mesh."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np
from jaxtyping import Int, Integer

from get_core._support.errors import InputError
from get_core.mesh.missing import UNLABELLED as UNLABELLED

Element = Literal["vertices", "faces", "edges"]


@dataclass(frozen=True, eq=False)
class Labels:
    """One label per element, numbered as in the file, with −1 for none.

    Args:
        values: A label for each element, in the mesh file's order.
        on: The kind of element.
        names: If the labels are named, `names[i]` is the name of label `i`.
        keys: If the file has a table of names, the number that it gives each of `names`.
    """

    values: Integer[np.ndarray, " elements"]
    on: Element
    names: tuple[str, ...] | None = None
    keys: tuple[int, ...] | None = None


@dataclass(frozen=True, eq=False)
class Stored:
    """What a file holds, before it is held against a mesh."""

    values: Int[np.ndarray, " rows"]
    on: Element | None = None
    """What the labels are on, if the file says so."""
    names: tuple[str, ...] | None = None
    faces: Int[np.ndarray, " rows"] | None = None
    """In a list of parts, the face that each value is for, counted from 1."""
    predicted: bool = False
    """Whether the file is an export of a prediction."""
    numbers: Int[np.ndarray, " rows"] | None = None
    """In a sparse table, the element that each value is for, counted from 0 or from 1."""
    keys: tuple[int, ...] | None = None
    """As in `Labels`."""


class NotLabelsError(InputError):
    """The file holds something else, as opposed to labels with a fault in them."""


def folded(name: str) -> str:
    """The same for names that differ only in letter case, spacing or the encoding of accents."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
