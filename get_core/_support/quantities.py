"""The declared type of each signal that a model reads, and of each target that it predicts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from jaxtyping import Float

from get_core._support.errors import InputError
from get_core._support.settings import check_fields

Kind = Literal["scalar", "colour", "tangent", "vector"]
Domain = Literal["vertices", "faces", "mesh"]

MOST_COLUMNS = 256


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """A network works with (value − mean) / scale. Vectors are in the file's 3D coordinates.

    A `tangent` vector lies in the surface, and a `vector` points anywhere in space.

    Args:
        name: As in the mesh's files.
        kind: "scalar", "colour", "tangent" or "vector".
        on: "vertices", "faces", or "mesh" for one value for the whole of it.
        mean: For each column. A vector has three columns, with a mean of zero.
        scale: For each column. A vector's three are equal.
        unit: Shown beside its values.
    """

    name: str
    kind: Kind = "scalar"
    on: Domain = "vertices"
    mean: tuple[float, ...] = ()
    scale: tuple[float, ...] = ()
    unit: str = ""

    def __post_init__(self) -> None:
        check_fields(self)
        columns = len(self.mean) or len(self.scale) or (1 if self.kind == "scalar" else 3)
        object.__setattr__(self, "mean", self.mean or (0.0,) * columns)
        object.__setattr__(self, "scale", self.scale or (1.0,) * columns)
        fits = len(self.scale) == columns <= MOST_COLUMNS and min(self.scale) > 0
        fits = fits and bool(np.isfinite(self.mean + self.scale).all())
        if self.kind != "scalar":
            fits = fits and columns == 3
        if self.turns:
            fits = fits and not any(self.mean) and len(set(self.scale)) == 1
        if not fits:
            raise InputError(f"the mean and scale of {self.name!r} do not fit a {self.kind}")

    @property
    def columns(self) -> int:
        return len(self.mean)

    @property
    def turns(self) -> bool:
        """Whether it turns with the mesh."""
        return self.kind in ("tangent", "vector")

    def describe(self) -> str:
        what = {"tangent": "a tangent vector", "scalar": f"{self.columns} numbers"}
        what |= {"scalar": "a number"} if self.columns == 1 else {}
        where = "for the whole mesh" if self.on == "mesh" else f"on {self.on}"
        return f"{self.name} ({what.get(self.kind, f'a {self.kind}')} {where})"


def split_kind(text: str) -> tuple[str, Kind | None]:
    """`NAME` or `NAME:KIND`, as a user names a quantity."""
    name, _, last = text.rpartition(":")
    kind = next((x for x in get_args(Kind) if x == last.replace("color", "colour")), None)
    return (name, kind) if name and kind else (text, None)


def spans(quantities: Sequence[Quantity]) -> Iterator[tuple[Quantity, slice]]:
    """Each quantity with its columns, in rows that hold them all side by side."""
    start = 0
    for quantity in quantities:
        yield quantity, slice(start, start + quantity.columns)
        start += quantity.columns


def rotated(
    rows: Float[np.ndarray, "rows columns"],
    targets: Sequence[Quantity],
    rotation: Float[np.ndarray, "3 3"],
) -> Float[np.ndarray, "rows columns"]:
    """What a model's output should become when its mesh is rotated. Logits stay as they are."""
    rows = rows.copy()
    for target, columns in spans(targets):
        if target.turns:
            rows[:, columns] = rows[:, columns] @ rotation.T
    return rows
