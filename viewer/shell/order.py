"""What can be exported. Imports nothing heavy."""

from dataclasses import dataclass
from pathlib import Path

FIGURE_SIZE = (2560, 1600)
ANIMATIONS = {
    "shuffle": ("Gauge shuffle", "The frames jump to random gauges; the network runs on each."),
    "rotation": ("Rotation", "The mesh makes one full turn; the network runs on every frame."),
    "transport": ("Transport", "The vector is carried along geodesics to four neighbours."),
    "lesson": ("This lesson", "Each step from this one on, and its task as it is done."),
}


@dataclass(frozen=True)
class Order:
    path: Path
    size: tuple[int, int]
    panels: bool
    animation: str | None = None
    """One of `ANIMATIONS` for a GIF, and None for a PNG."""
    overwrite: bool = False
    figure: bool = False
    """Whether a PNG without panels is made a figure, which is cropped from that size."""

    @property
    def suffix(self) -> str:
        return ".gif" if self.animation else ".png"


@dataclass(frozen=True)
class PageOrder:
    path: Path
    course: bool = False
    """Whether it is the course's page, and not that of the mesh."""
    overwrite: bool = False
    suffix = ".html"
