"""Find the places in the training meshes that a model takes to be most like a given one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array
from torch import nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.analysis.prediction import geometry_for
from get_core.data import Dataset, Example
from get_core.debug.subject import array, check_index
from get_core.geometry import Geometry
from get_core.mesh import Mesh
from get_core.nn import as_model
from get_core.nn.models.device import on_device_of
from get_core.nn.models.wrapping import evaluating
from get_core.parts import Mapping
from get_core.parts.dual import one_hot, winners
from get_core.tasks.classes.matching import model_classes


@dataclass(frozen=True, eq=False, repr=False)
class Place:
    """A place in a training mesh.

    Args:
        example: The mesh.
        vertex: In its file's order.
        sample: The same place in its graph.
        label: The name of its class in the label file. Data of fields or of parts has none.
        similarity: The cosine between the standardised features: 1 for the same, 0 for unrelated.
    """

    example: Example
    vertex: int
    sample: int
    label: str | None
    similarity: float

    def __repr__(self) -> str:
        where = f"{self.example.name!r}, vertex={self.vertex}"
        return f"Place({where}, label={self.label!r}, similarity={self.similarity:.3f})"


@dataclass(frozen=True, eq=False)
class _Known:
    """The labelled samples of one mesh."""

    example: Example
    identity: int
    samples: Int[np.ndarray, " samples"]
    vertices: Int[np.ndarray, " samples"]
    classes: Int[np.ndarray, " samples"]
    features: Float[np.ndarray, "samples features"]


class PlaceIndex:
    """A model's invariant features at every labelled sample of a data set's training meshes.

    The first search runs the model on each mesh. If its `progress` raises, the next one resumes.

    Args:
        model: As for `predict`.
        dataset: From `open_dataset`.
        split: The meshes to search.
    """

    def __init__(self, model: nn.Module, dataset: Dataset, split: str = "train") -> None:
        self.model, self.dataset = as_model(model), dataset
        self.examples = [x for x in dataset.splits.get(split, ()) if x.labelled]
        if not self.examples:
            raise InputError(f"{dataset.name}: has no labelled meshes in {split}")
        config = self.model.config
        self.class_names = config.class_names or dataset.class_names
        self._classes = np.r_[: len(self.class_names), -1]
        if config.class_names:
            self._classes = model_classes(config, dataset)
        self._known: list[_Known] = []
        self._moments: tuple[np.ndarray, np.ndarray] | None = None
        self._last: tuple[Geometry, np.ndarray] | None = None

    def similar(
        self, mesh: Any, vertex: int, count: int = 8, *, progress: Progress = silent
    ) -> list[Place]:
        """The places most like a vertex of anything that `predict` takes, the best first.

        Each training mesh offers its best place for each of its labels, so that a wrong label is
        not hidden by a right one beside it. The mesh itself is left out.

        Args:
            mesh: Anything that `predict` takes.
            vertex: In its file's order.
            count: The most places to return.
            progress: Called with each stage's name and the share of it that is done.
        """
        geometry = geometry_for(self.model, mesh, progress)
        check_index(vertex, geometry.mesh.vertex_count, "the vertex")
        if geometry.surface.left_out[vertex]:
            raise InputError(f"the vertex {vertex} is on an object that the model does not see")
        shares = geometry.surface.to_file[[vertex]] @ geometry.sampled.lift
        return self.like_sample(geometry, int(shares.argmax()), progress)[: max(count, 0)]

    def like_sample(self, geometry: Geometry, sample: int, progress: Progress) -> list[Place]:
        """All that the meshes offer, for a geometry from `geometry_for`."""
        mean, spread = self._read_meshes(progress)
        if self._last is None or self._last[0] is not geometry:
            self._last = geometry, self._features(geometry)
        wanted, places = _unit((self._last[1][sample] - mean) / spread), []
        identity = _identity(geometry.mesh)
        for known in (x for x in self._known if x.identity != identity):
            similarity = _unit((known.features - mean) / spread) @ wanted
            order = np.argsort(-similarity, kind="stable")
            for row in order[np.unique(known.classes[order], return_index=True)[1]]:
                label = self.class_names[known.classes[row]] if self.class_names else None
                at = int(known.vertices[row]), int(known.samples[row])
                places.append(Place(known.example, *at, label, float(similarity[row])))
        return sorted(places, key=lambda place: -place.similarity)

    def working_classes(self, example: Example, geometry: Geometry) -> Int[np.ndarray, " working"]:
        """An index into `class_names` at each working vertex, or −1."""
        surface = geometry.surface
        if not self.class_names:
            return np.zeros(len(surface.vertices), int)
        classes = self._classes[example.classes]
        if example.on == "mesh":
            return classes.repeat(len(surface.vertices))
        if example.on == "vertices":
            return classes[surface.file_vertex]
        mapping = Mapping(geometry.mesh, surface)
        triangles = one_hot(mapping.from_file(classes, "faces"), len(self.class_names))
        return winners(csr_array(mapping.around @ triangles))

    def _read_meshes(self, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """Returns the mean and the spread of each feature."""
        total = len(self.examples)
        for done in range(len(self._known), total):
            progress(f"Reading training mesh {done + 1} of {total}", done / total)
            example = self.examples[done]
            geometry = geometry_for(self.model, example.load())
            classes = self.working_classes(example, geometry)[geometry.sampled.samples]
            kept = np.flatnonzero(classes >= 0)
            rows = geometry.sample_vertices[kept], classes[kept], self._features(geometry)[kept]
            self._known.append(_Known(example, _identity(geometry.mesh), kept, *rows))
        if self._moments is None:
            features = np.concatenate([x.features for x in self._known], dtype=float)
            if not len(features):
                raise InputError(f"{self.dataset.name}: has too few labels; none is at a sample")
            spread = features.std(0)
            # What a dead feature varies by is rounding, which must not be blown up.
            spread = spread.clip(1e-4 * spread.max() or 1)
            self._moments = features.mean(0).astype(np.float32), spread.astype(np.float32)
        return self._moments

    def _features(self, geometry: Geometry) -> np.ndarray:
        with evaluating(self.model):
            features = array(self.model.features(on_device_of(self.model, geometry.graph)))
        if not np.isfinite(features).all():
            raise InputError(f"{geometry.mesh.name}: the model's features are not finite")
        return features.astype(np.float32)


def _identity(mesh: Mesh) -> int:
    """Not by its path, as an archive's meshes lie elsewhere each time that it is opened.

    Subjects that share a surface may share a file's name too, and differ only in its content.
    """
    content = mesh.path.read_bytes() if mesh.path and mesh.path.is_file() else None
    return hash((mesh.path and mesh.path.name, mesh.vertices.tobytes(), content))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-30)
