"""A model's output on one mesh, read in the file's own order."""

import textwrap
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from scipy.special import softmax

from get_core._support.errors import InputError
from get_core._support.quantities import spans
from get_core.geometry import Geometry
from get_core.geometry.trust import mesh_warnings
from get_core.mesh import face_average
from get_core.mesh.load import naming
from get_core.mesh.topology import find_edges, lengths
from get_core.nn import ModelConfig
from get_core.nn.models.familiar import Familiar
from get_core.parts import Hierarchy, Mapping, Patches
from get_core.parts.borders import refine_classes, refine_parts
from get_core.parts.dual import file_dual
from get_core.tasks.borders import face_logits, following_faces, promoted, shares_round_vertices
from get_core.tasks.ranges import input_warnings, output_warnings

_NEAR = 0.01
"""How far from one of the file's vertices its row holds on a skin."""


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Labels are numbered as in the training data; probabilities follow `config.class_names`.

    The logits of a model of fields are its standardised targets. Its values are in the user's
    units, with vectors in the file's 3D coordinates. Those of a model of parts are descriptors.
    """

    geometry: Geometry
    config: ModelConfig
    sample_logits: Float[np.ndarray, "samples classes"]
    familiar: Familiar | None = None
    decoded: Float[np.ndarray, "vertices classes"] | None = None
    """The rows at the file's vertices, if the model gives them itself."""
    refine: bool = False
    part_count: int | None = None

    def __repr__(self) -> str:
        names = self.config.class_names + tuple(x.name for x in self.config.targets)
        what = f"{self.config.task}: {', '.join(names)}" if names else self.config.task
        return f"Prediction({self.geometry.mesh.name!r}, {textwrap.shorten(what, 120)})"

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Reasons not to trust the result, as plain sentences."""
        sentences = mesh_warnings(self.geometry)
        # On a mesh that is too coarse or broken, nothing can be told about the shape.
        if not sentences and self.familiar is not None:
            sentences = self.familiar.warnings(self.geometry.graph, self.sample_logits)
        if self.config.closed and len(find_edges(self.geometry.surface.faces).border()):
            sentences.append(
                "The mesh is open, and this model knows only closed surfaces, so its result may "
                "mean nothing. Close the openings in a mesh editor."
            )
        ranges = input_warnings(self.config, self.geometry)
        return (*sentences, *(ranges or output_warnings(self.config, self.sample_logits)))

    @cached_property
    def vertex_logits(self) -> Float[np.ndarray, "vertices classes"]:
        if self.decoded is not None:
            return self.decoded
        return self.geometry.to_vertices(self.sample_logits)

    @cached_property
    def face_logits(self) -> Float[np.ndarray, "faces classes"]:
        return face_logits(self.geometry, self.sample_logits, self.config.tension, self.decoded)

    @property
    def mesh_logits(self) -> Float[np.ndarray, " classes"]:
        """The mean over the surface: a classifier's output."""
        weights = self.geometry.graph.fine.area.numpy() if self.config.area_weights else None
        return np.average(self.sample_logits, axis=0, weights=weights)

    def logits(self, on: str) -> Float[np.ndarray, "elements classes"]:
        """A row for each of the "vertices" or "faces", or a single row for the "mesh"."""
        if on == "mesh":
            return self.mesh_logits[None]
        own = self.vertex_logits if on == "vertices" else self.face_logits
        return promoted(own, self._refined(on)) if self.refine and self.config.class_names else own

    @cached_property
    def working_logits(self) -> Float[np.ndarray, "working classes"]:
        """At the vertices of the working surface."""
        surface, lifted = self.geometry.surface, self.geometry.sampled.lift @ self.sample_logits
        if self.decoded is None:
            return lifted
        places = surface.to_file[surface.file_vertex] @ surface.vertices
        near = np.exp(-np.square(lengths(places - surface.vertices) / _NEAR))[:, None]
        return near * self.decoded[surface.file_vertex] + (1 - near) * lifted

    def refined(self) -> "Prediction":
        """With labels whose borders follow the creases of the file's mesh, and without islands."""
        if self.config.task not in ("segmentation", "parts"):
            raise InputError(f"a model for {self.config.task} has no borders to refine")
        return self._with(refine=True)

    def cut(self, count: int) -> "Prediction":
        """With this many automatic parts as its labels. The network does not run again."""
        with naming(self.geometry.mesh.name):
            self.hierarchy.check(count)
        return self._with(part_count=count)

    def _with(self, **changes: Any) -> "Prediction":
        other = replace(self, **changes)
        vars(other).update({k: v for k, v in vars(self).items() if k in ("patches", "hierarchy")})
        return other

    @cached_property
    def patches(self) -> Patches:
        """What a `get_core.parts.Walker` is built from."""
        if self.config.task != "parts":
            raise InputError(f"a model for {self.config.task} finds no parts; use the model parts")
        return Patches(self.geometry.mesh, self.geometry.surface, self.working_logits)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.patches)

    @cached_property
    def _refined_faces(self) -> Int[np.ndarray, " faces"]:
        mesh = self.geometry.mesh
        dual = file_dual(mesh, self.geometry.surface)
        if self.config.class_names:
            return refine_classes(dual, self.face_logits)
        parts = self.hierarchy.cut(self.part_count, "faces")
        return refine_parts(dual, parts, face_average(mesh) @ self.vertex_logits)

    def _refined(self, on: str) -> Int[np.ndarray, " elements"]:
        if on == "faces":
            return self._refined_faces
        if self.config.class_names:
            return following_faces(self.geometry, self.vertex_logits, self._refined_faces)
        parts = self.hierarchy.cut(self.part_count, "vertices")
        return following_faces(self.geometry, np.eye(self._count)[parts] / 100, self._refined_faces)

    def _chosen(self, on: str) -> Int[np.ndarray, " elements"]:
        """The index of each element's class, or its part."""
        if self.config.task != "parts":
            self._check_classes()
            return self.logits(on).argmax(1)
        return self._refined(on) if self.refine else self.hierarchy.cut(self.part_count, on)  # type: ignore[arg-type]

    @property
    def _count(self) -> int:
        return len(self.config.class_names) or self.part_count or self.hierarchy.default

    def crisp_scores(self, *, file: bool = False) -> Float[np.ndarray, "vertices classes"]:
        """The share of each class or part round each working vertex, or each of the `file`'s.

        Interpolate them over a triangle and take the largest, to draw `face_labels` crisply.
        """
        geometry, faces = self.geometry, self._chosen("faces")
        if file:
            return shares_round_vertices(geometry, faces, self._count)
        mapping = Mapping(geometry.mesh, geometry.surface)
        if not self.config.class_names:
            own = self.hierarchy.cut(self.part_count)
        else:
            own = self.working_logits[geometry.surface.faces].mean(1).argmax(1)
        # A skin is finer than the file's faces, and a filled hole has none.
        found = own if geometry.surface.skinned else mapping.from_file(faces, "faces")
        return mapping.vertex_scores(np.where(found < 0, own, found), self._count)

    @property
    def uncertainty(self) -> float:
        """From 0 to 1: the chance of the classes that were not chosen, over the area.

        It orders the meshes of one model, and is no estimate of the error.
        """
        self._check_classes()
        doubt = 1 - softmax(self.sample_logits, axis=1).max(1)
        return float(np.average(doubt, weights=self.geometry.graph.fine.area.numpy()))

    def in_units(self, rows: Float[np.ndarray, "rows columns"]) -> np.ndarray:
        """Standardised targets in the user's units."""
        targets, factor = self.config.targets, self.geometry.factor
        scale = [s * (factor if x.turns else 1) for x in targets for s in x.scale]
        return rows * scale + [mean for x in targets for mean in x.mean]

    def values(self, on: str) -> dict[str, np.ndarray]:
        """The targets on the "vertices", "faces" or "samples", or those of the whole "mesh"."""
        if not self.config.targets:
            return {}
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

    def _check_classes(self) -> None:
        if not self.config.class_names:
            raise InputError(f"a model for {self.config.task} has no classes")

    def probabilities(self, on: str) -> Float[np.ndarray, "elements classes"]:
        self._check_classes()
        return softmax(self.logits(on), axis=1)

    def labels(self, on: str) -> Int[np.ndarray, " elements"]:
        chosen = self._chosen(on)
        return np.take(self.config.class_labels, chosen) if self.config.class_names else chosen

    @property
    def vertex_probabilities(self) -> Float[np.ndarray, "vertices classes"]:
        return self.probabilities("vertices")

    @property
    def face_probabilities(self) -> Float[np.ndarray, "faces classes"]:
        return self.probabilities("faces")

    @property
    def mesh_probabilities(self) -> Float[np.ndarray, " classes"]:
        return softmax(self.mesh_logits)

    @property
    def vertex_labels(self) -> Int[np.ndarray, " vertices"]:
        return self.labels("vertices")

    @property
    def face_labels(self) -> Int[np.ndarray, " faces"]:
        return self.labels("faces")

    @property
    def mesh_label(self) -> int:
        return self.config.class_labels[self.mesh_logits.argmax()]
