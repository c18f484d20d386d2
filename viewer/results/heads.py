"""A survey of every attention head."""

from dataclasses import dataclass, field

import numpy as np

from viewer.state.heads import Column


@dataclass(frozen=True, eq=False)
class HeadRow:
    """A `get_core.debug.HeadProfile`."""

    layer: str
    head: int
    sentence: str
    gist: str
    """The sentence in a few words."""
    figures: dict[Column, float]
    """Only those that apply and have been measured."""
    pattern: np.ndarray
    parts: np.ndarray
    uniform_parts: np.ndarray


@dataclass(frozen=True, eq=False)
class Overview:
    rows: list[HeadRow]
    sentence: str
    """What making every head uniform does."""
    meshes: int
    judged: bool
    """Whether there is a truth, so that the heads have or will have a harm."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class DataOverview:
    """Of the meshes of a data set or folder that are done."""

    overview: Overview | None
    """None while every mesh so far was faulty."""
    name: str
    split: str
    sizes: dict[str, int]
    done: int

    @property
    def total(self) -> int:
        return self.sizes[self.split]
