"""What can be exported. Imports nothing heavy."""

from dataclasses import dataclass
from pathlib import Path

ANIMATIONS = {
    "shuffle": ("Gauge shuffle", "The frames jump to random gauges; the network runs on each."),
    "rotation": ("Rotation", "The mesh makes one full turn; the network runs on every frame."),
    "transport": ("Transport", "The vector is carried along geodesics to four neighbours."),
}


@dataclass(frozen=True)
class Order:
    path: Path
    size: tuple[int, int]
    panels: bool
    animation: str | None = None
    """One of `ANIMATIONS` for a GIF, and None for a PNG."""
    overwrite: bool = False

    @property
    def suffix(self) -> str:
        return ".gif" if self.animation else ".png"
