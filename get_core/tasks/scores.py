"""How well a model labels one mesh, and a data set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Int

from get_core.data import Example
from get_core.data.classes import distinct_names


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

    def lines(self) -> list[str]:
        result = self.as_json()
        lines = [f"Accuracy {result['accuracy']:.2%} ({result['protocol']})"]
        if "area_accuracy" in result:
            lines.append(f"By area {result['area_accuracy']:.2%} (the mean over the meshes)")
        if "soft_edge_accuracy" in result:
            lines.append(f"Soft edges {result['soft_edge_accuracy']:.2%}")
        # Classes that are neither present nor predicted would be rows and columns of zeros.
        seen = [
            i for i, name in enumerate(result["class_names"]) if result["iou"][name] is not None
        ]
        names = [result["class_names"][i] for i in seen]
        confusion = [[result["confusion"][i][j] for j in seen] for i in seen]
        left, cell = max(map(len, names)) + 1, len(str(max(map(max, confusion)))) + 1
        lines += ["", f"{'':{left}}   IoU  rows are true, columns predicted, in the same order"]
        for name, row in zip(names, confusion, strict=True):
            iou = f"{result['iou'][name]:.1%}"
            lines.append(f"{name:{left}}{iou:>6} " + "".join(f"{count:{cell}}" for count in row))
        lines += ["", "Meshes, worst first"]
        ranked = sorted(result["meshes"].items(), key=lambda entry: entry[1])
        return lines + [f"{accuracy:7.1%}  {name}" for name, accuracy in ranked]
