"""Score a model on a data set."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int

from get_core.analysis.prediction import Prediction, geometry_for, predict
from get_core.errors import InputError
from get_core.mesh import Mesh, triangulate
from get_core.mesh.formats import mesh_stem
from get_core.mesh.labels import mesh_edges
from get_core.mesh.load import naming
from get_core.nn import Model, ModelConfig
from get_core.progress import Progress, silent
from get_core.training.classes import class_index, distinct_names
from get_core.training.dataset import Dataset, Example
from get_core.training.items import remeshed
from get_core.training.remesh import subdivide


@dataclass(frozen=True, eq=False)
class MeshScore:
    example: Example
    confusion: Int[np.ndarray, "true predicted"]
    """Counts of labelled elements, in the order of the model's classes."""
    soft_edges: tuple[int, int] | None = None
    """Edges whose prediction a `.seseg` file accepts, and all edges."""
    area_accuracy: float | None = None
    """The share of the labelled area that is right. None for a classifier, or with no such area."""

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())


@dataclass(frozen=True, eq=False)
class Report:
    protocol: str
    class_names: tuple[str, ...]
    meshes: list[MeshScore]

    @property
    def confusion(self) -> Int[np.ndarray, "true predicted"]:
        return np.sum([mesh.confusion for mesh in self.meshes], axis=0)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def area_accuracy(self) -> float | None:
        """The mean of the meshes' own, so that their units do not matter. None for a classifier."""
        shares = [mesh.area_accuracy for mesh in self.meshes if mesh.area_accuracy is not None]
        return float(np.mean(shares)) if shares else None

    def as_json(self) -> dict[str, Any]:
        """A class that is neither present nor predicted has an IoU of None."""
        confusion, names = self.confusion, distinct_names(self.class_names)
        union = confusion.sum(0) + confusion.sum(1) - confusion.diagonal()
        iou = [
            float(a / b) if b else None for a, b in zip(confusion.diagonal(), union, strict=True)
        ]
        result: dict[str, Any] = {"accuracy": self.accuracy, "protocol": self.protocol}
        soft = [mesh.soft_edges for mesh in self.meshes if mesh.soft_edges]
        if len(soft) == len(self.meshes):
            result["soft_edge_accuracy"] = sum(x[0] for x in soft) / sum(x[1] for x in soft)
        if self.area_accuracy is not None:
            result["area_accuracy"] = self.area_accuracy
            result["mesh_area_accuracy"] = {x.example.name: x.area_accuracy for x in self.meshes}
        return result | {
            "class_names": names,
            "iou": dict(zip(names, iou, strict=True)),
            "confusion": confusion.tolist(),
            "meshes": {mesh.example.name: mesh.accuracy for mesh in self.meshes},
        }


def model_classes(config: ModelConfig, dataset: Dataset) -> Int[np.ndarray, " classes+1"]:
    """The model's index for each class of the data; the last entry keeps −1 as −1."""
    if config.task != dataset.task:
        raise InputError(f"{dataset.name}: is for {dataset.task}, but the model does {config.task}")
    theirs: tuple = dataset.class_names if dataset.by_name else dataset.class_labels
    ours: tuple = config.class_names if dataset.by_name else config.class_labels
    if dataset.by_name:
        with naming(dataset.name):
            found = [class_index(name, ours) for name in theirs]
    else:
        found = [ours.index(label) if label in ours else None for label in theirs]
    if unknown := [kind for kind, index in zip(theirs, found, strict=True) if index is None]:
        raise InputError(
            f"{dataset.name}: has the class {unknown[0]!r}, but the model knows only "
            f"{', '.join(map(str, ours))}"
        )
    return np.array([*found, -1])


def element_logits(prediction: Prediction, example: Example) -> np.ndarray:
    """A row of logits for each of the example's labels."""
    if example.on == "mesh":
        return prediction.mesh_logits[None]
    return prediction.vertex_logits if example.on == "vertices" else prediction.face_logits


def score_meshes(
    model: Model, dataset: Dataset, split: str = "test", *, subdivisions: int = 0
) -> Iterator[MeshScore]:
    """Score one mesh after another, skipping those without any labelled element."""
    index, count = model_classes(model.config, dataset), len(model.config.class_names)
    for example in dataset.splits[split]:
        truth = index[example.classes]
        if not (truth >= 0).any():
            continue
        geometry = geometry_for(model, example.load())
        if subdivisions:
            finer = geometry.surface.vertices, geometry.surface.faces
            for _ in range(subdivisions):
                finer = subdivide(*finer)
            geometry = remeshed(geometry, *finer, geometry.settings)
        prediction = predict(model, geometry)
        chosen = element_logits(prediction, example).argmax(1)
        pairs = (truth * count + chosen)[truth >= 0]
        confusion = np.bincount(pairs, minlength=count**2).reshape(count, count)
        by_area = _area_accuracy(geometry.mesh, example.on, chosen == truth, truth >= 0)
        yield MeshScore(example, confusion, _soft_edges(prediction, example, dataset), by_area)


def evaluate(
    model: Model,
    dataset: Dataset,
    split: str | None = None,
    *,
    subdivisions: int = 0,
    progress: Progress = silent,
) -> Report:
    """Score `split`: by default test, or else val, or else train.

    With `subdivisions`, the model sees finer meshes and is scored on the original elements.
    """
    split = split or dataset.scored_split
    examples, scores = dataset.splits[split], []
    for score in score_meshes(model, dataset, split, subdivisions=subdivisions):
        scores.append(score)
        progress("Scoring", len(scores) / len(examples))
    if not scores:
        raise InputError(f"{dataset.name}: has no labelled meshes in {split}/; see --split")
    elements = " and ".join(sorted({x.on for x in examples})).replace("mesh", "meshes")
    protocol = f"share of {elements} right, over {len(scores)} {split} meshes"
    if any(x.from_edges for x in examples):
        protocol = f"hard faces: {protocol}; a face's label is the majority of its edges"
    if model.config.tension and any(x.on == "faces" for x in examples):
        protocol += f"; tension {model.config.tension:g}"
    if subdivisions:
        protocol += f"; the model saw each mesh subdivided {subdivisions} times"
    return Report(protocol, model.config.class_names, scores)


def _area_accuracy(
    mesh: Mesh,
    on: str,
    right: Bool[np.ndarray, " elements"],
    labelled: Bool[np.ndarray, " elements"],
) -> float | None:
    if on == "mesh":
        return None
    areas = _element_areas(mesh, on)
    total = areas[labelled].sum()
    return float(areas[right & labelled].sum() / total) if total else None


def _element_areas(mesh: Mesh, on: str) -> Float[np.ndarray, " elements"]:
    """Up to a common factor: a face's own area, or a third of that of a vertex's triangles."""
    triangles, face = triangulate(mesh)
    sides = mesh.vertices[triangles[:, 1:]] - mesh.vertices[triangles[:, :1]]
    sides /= np.abs(sides).max()  # No unit then overflows when it is squared.
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    if on == "faces":
        return np.bincount(face, areas, mesh.face_count)
    return np.bincount(triangles.ravel(), np.repeat(areas / 3, 3), mesh.vertex_count)


def _soft_edges(
    prediction: Prediction, example: Example, dataset: Dataset
) -> tuple[int, int] | None:
    path = dataset.root / "sseg" / f"{mesh_stem(example.path)}.seseg"
    if not example.from_edges or not path.is_file():
        return None
    edges = mesh_edges(prediction.geometry.mesh)
    try:
        accepted = np.loadtxt(path, ndmin=2, encoding="utf-8-sig") > 0
    except ValueError as error:
        raise InputError(f"{path}: is not a table of numbers ({error})") from error
    wanted = len(edges), len(prediction.config.class_names)
    if accepted.shape != wanted:
        raise InputError(f"{path}: has {accepted.shape} rows and columns, not {wanted}")
    chosen = prediction.vertex_logits[edges].sum(1).argmax(1)
    return int(accepted[np.arange(len(edges)), chosen].sum()), len(edges)
