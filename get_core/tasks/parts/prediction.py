"""Automatic parts, from the descriptors."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from jaxtyping import Int

from get_core.mesh.load import naming
from get_core.parts import Hierarchy, Patches
from get_core.parts.borders import refine_parts
from get_core.parts.dual import file_dual
from get_core.tasks.borders import following_faces
from get_core.tasks.labelled import DividedPrediction


@dataclass(frozen=True, eq=False, repr=False)
class PartsPrediction(DividedPrediction):
    part_count: int | None = None

    results = "vertex_labels, face_labels, cut and, as vertex_logits, the descriptors"

    @cached_property
    def patches(self) -> Patches:
        """What a `get_core.parts.Walker` is built from."""
        return Patches(self.geometry.mesh, self.geometry.surface, self.working_logits)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.patches)

    @property
    def label_count(self) -> int:
        return self.part_count or self.hierarchy.default

    def cut(self, count: int) -> Self:
        """With this many automatic parts as its labels. The network does not run again."""
        with naming(self.geometry.mesh.name):
            self.hierarchy.check(count)
        return self._with(part_count=count)

    def refined(self) -> Self:
        return self._with(refine=True)

    def _with(self, **changes: Any) -> Self:
        other = replace(self, **changes)
        vars(other).update({k: v for k, v in vars(self).items() if k in ("patches", "hierarchy")})
        return other

    def _filled_indices(self, on: str) -> Int[np.ndarray, " elements"]:
        if self.refine and on == "faces":
            return self._refined_faces
        parts = self.hierarchy.cut(self.part_count, on)  # type: ignore[arg-type]
        if not self.refine:
            return parts
        leaning = np.eye(self.label_count)[parts] / 100
        return following_faces(self.geometry, leaning, self._refined_faces)

    @cached_property
    def _refined_faces(self) -> Int[np.ndarray, " faces"]:
        dual = file_dual(self.geometry.mesh, self.geometry.surface)
        return refine_parts(dual, self.hierarchy.cut(self.part_count, "faces"), self._at_faces)

    def _triangle_indices(self) -> Int[np.ndarray, " triangles"]:
        return self.hierarchy.cut(self.part_count)
