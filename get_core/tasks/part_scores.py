"""How well automatic parts agree with the labels of one mesh, and of a data set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from get_core.data import Example


@dataclass(frozen=True, eq=False)
class PartScore:
    example: Example
    rand_error: float
    parts: int
    true_parts: int


@dataclass(frozen=True, eq=False)
class PartReport:
    protocol: str
    meshes: list[PartScore]

    @property
    def rand_error(self) -> float:
        return float(np.mean([mesh.rand_error for mesh in self.meshes]))

    def as_json(self) -> dict[str, Any]:
        return {
            "rand_error": self.rand_error,
            "protocol": self.protocol,
            "meshes": {x.example.name: x.rand_error for x in self.meshes},
            "parts": {x.example.name: x.parts for x in self.meshes},
            "true_parts": {x.example.name: x.true_parts for x in self.meshes},
        }

    def lines(self) -> list[str]:
        ranked = sorted(self.meshes, key=lambda mesh: -mesh.rand_error)
        return [
            f"Rand error {self.rand_error:.3f} ({self.protocol})",
            "",
            "Meshes, worst first",
            "  error  parts  true",
            *(f"{x.rand_error:7.3f}{x.parts:7}{x.true_parts:6}  {x.example.name}" for x in ranked),
        ]
