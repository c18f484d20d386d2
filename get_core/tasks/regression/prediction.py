"""Predicted fields in the user's units, with vectors in the file's 3D coordinates."""

import numpy as np
from jaxtyping import Float

from get_core._support.quantities import spans
from get_core.tasks.prediction import Prediction


class FieldPrediction(Prediction):
    results = "vertex_values, face_values and mesh_values"

    def in_units(self, rows: Float[np.ndarray, "rows columns"]) -> np.ndarray:
        """Standardised targets in the user's units."""
        targets, factor = self.config.targets, self.geometry.factor
        scale = [s * (factor if x.turns else 1) for x in targets for s in x.scale]
        return rows * scale + [mean for x in targets for mean in x.mean]

    def values(self, on: str) -> dict[str, np.ndarray]:
        """The targets on the "vertices", "faces" or "samples", or those of the whole "mesh"."""
        rows = self.in_units(self.sample_logits if on in ("samples", "mesh") else self.logits(on))
        return {
            x.name: rows[0 if on == "mesh" else ..., span.start if x.columns == 1 else span]
            for x, span in spans(self.config.targets)
            if (x.on == "mesh") == (on == "mesh")
        }

    @property
    def vertex_values(self) -> dict[str, np.ndarray]:
        return self.values("vertices")

    @property
    def face_values(self) -> dict[str, np.ndarray]:
        return self.values("faces")

    @property
    def mesh_values(self) -> dict[str, np.ndarray]:
        return self.values("mesh")
