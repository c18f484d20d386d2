"""How well automatic parts agree with the labels of one mesh, and of a data set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Int

from get_core.mesh.polygons import element_areas
from get_core.parts.agreement import connected_parts, rand_error
from get_core.tasks.parts.prediction import PartsPrediction
from get_core.tasks.scores import MeshScore, Report


def true_parts(
    prediction: PartsPrediction, labels: np.ndarray, on: str
) -> Int[np.ndarray, " elements"]:
    """Each connected region of a label is a part. They are numbered from 0, and −1 stays."""
    geometry, known, parts = prediction.geometry, labels >= 0, np.full(len(labels), -1)
    regions = connected_parts(geometry.mesh, geometry.surface, labels, on)[known]
    parts[known] = np.unique(regions, return_inverse=True)[1]
    return parts


def rand_error_of(prediction: PartsPrediction, parts: np.ndarray, on: str) -> float:
    """Against `true_parts`, without what was left out. It is 1 if that leaves nothing."""
    scored, area = (
        (parts >= 0) & ~prediction.left_out(on),
        element_areas(prediction.geometry.mesh, on),
    )
    if not scored.any():
        return 1.0
    return rand_error(prediction.labels(on)[scored], parts[scored], area[scored] + 1e-300)


@dataclass(frozen=True, eq=False)
class PartScore(MeshScore):
    rand_error: float
    parts: int
    true_parts: int

    measure = "rand_error"

    @property
    def error(self) -> float:
        return self.rand_error


class PartReport(Report[PartScore]):
    @property
    def rand_error(self) -> float:
        return float(np.mean([mesh.rand_error for mesh in self.meshes]))

    def errors(self) -> dict[str, float]:
        return {"Rand error": self.rand_error}

    def _figures(self) -> dict[str, Any]:
        return {
            "rand_error": self.rand_error,
            "meshes": {x.example.name: x.rand_error for x in self.meshes},
            "parts": {x.example.name: x.parts for x in self.meshes},
            "true_parts": {x.example.name: x.true_parts for x in self.meshes},
        }

    def _headlines(self) -> list[str]:
        return [f"Rand error {self.rand_error:.3f} ({self.protocol})"]

    def _mesh_heading(self) -> list[str]:
        return ["  error  parts  true"]

    def _mesh_line(self, mesh: PartScore) -> str:
        return f"{mesh.rand_error:7.3f}{mesh.parts:7}{mesh.true_parts:6}"
