"""A data set for PyTorch's `DataLoader`, for those who write a training loop of their own."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import Shaped
from scipy.sparse import csr_array
from torch import Tensor

from get_core._support.errors import InputError
from get_core._support.task_names import TaskName
from get_core.data import Example
from get_core.geometry import Geometry, Graph, GraphSettings, prepare
from get_core.geometry.inputs import InputSpec
from get_core.geometry.values import Tensors, join
from get_core.mesh import face_average
from get_core.mesh.polygons import element_areas
from get_core.mesh.signals import Signal, read_quantity
from get_core.training.dataset import open_dataset


@dataclass(frozen=True, eq=False, repr=False)
class Batch(Tensors):
    """One mesh or several. `to(device)` moves all of it.

    Args:
        names: The meshes' names in their data set.
        graph: Their graphs, joined.
        targets: By name, with a row for each sample or for each mesh. Classes are under `label`.
    """

    names: tuple[str, ...]
    graph: Graph
    targets: dict[str, Shaped[Tensor, "rows ..."]]

    def __repr__(self) -> str:
        return f"Batch({self.graph!r}, targets: {', '.join(self.targets)})"


def collate(items: Sequence[Batch]) -> Batch:
    """The `collate_fn` for a `MeshDataset`.

    Args:
        items: The batches to join into one.
    """
    return Batch(
        tuple(name for item in items for name in item.names),
        Graph.batch([item.graph for item in items]),
        {name: join([item.targets[name] for item in items]) for name in items[0].targets},
    )


class MeshDataset(torch.utils.data.Dataset):
    """One split of a folder or archive, as graphs in float32, with values in the user's units.

    A sample's target is the mean over the area that it stands for, or NaN where none of that is
    known. Its label is the class that covers most of that area, or −1.

    Args:
        source: A folder, an archive or `bodies`, as for `open_dataset`.
        split: `"train"`, `"val"` or `"test"`.
        inputs: The signals that the graphs carry, each as `NAME` or `NAME:KIND`.
        targets: The signals to predict.
        task: Settles a layout that could be for classification or for segmentation.
        settings: How each mesh becomes a graph.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        split: str = "train",
        *,
        inputs: Sequence[str] = (),
        targets: Sequence[str] = (),
        task: TaskName | None = None,
        settings: GraphSettings | None = None,
    ) -> None:
        self._data = open_dataset(source, task=task, inputs=inputs, targets=targets)
        if not self._data.splits.get(split):
            raise InputError(f"{source}: has no meshes in {split}/")
        self._examples, self.settings = self._data.splits[split], settings or GraphSettings()
        self.signals, self.targets = self._data.signals, self._data.targets
        self.class_names = self._data.class_names

    def __len__(self) -> int:
        return len(self._examples)

    def __repr__(self) -> str:
        return f"MeshDataset({self._data.name!r}, {len(self)} meshes)"

    def __getstate__(self) -> dict:
        """A worker process borrows an archive's unpacked files, and must not delete them."""
        return vars(self) | {"_data": replace(self._data, unpacked=None)}

    def __getitem__(self, index: int) -> Batch:
        example = self._examples[index]
        geometry = prepare(example.load(), self.settings).with_inputs(
            InputSpec(signals=self.signals)
        )
        targets = {
            x.name: torch.tensor(_at_samples(geometry, read_quantity(geometry.mesh, x)))
            for x in self.targets
        }
        if self.class_names:
            targets["label"] = torch.from_numpy(_labels(geometry, example))
        return Batch((example.name,), geometry.graph, targets).to(dtype=torch.float32)


def _shares(geometry: Geometry, on: str) -> csr_array:
    """Samples × elements: the area of each element that each sample stands for."""
    lift = geometry.surface.to_file @ geometry.sampled.lift
    if on == "faces":
        lift = face_average(geometry.mesh) @ lift
    return csr_array(lift.T * element_areas(geometry.mesh, on))


def _at_samples(geometry: Geometry, signal: Signal) -> np.ndarray:
    if signal.on == "mesh":
        return signal.values
    shares, known = _shares(geometry, signal.on), np.isfinite(signal.values).all(1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return shares @ np.where(known, signal.values, 0) / (shares @ known.astype(float))


def _labels(geometry: Geometry, example: Example) -> np.ndarray:
    if example.on == "mesh":
        return example.classes
    known = np.flatnonzero(example.classes >= 0)
    shape = len(example.classes), max(example.classes.max() + 1, 1)
    chosen = csr_array((np.ones(len(known)), (known, example.classes[known])), shape)
    votes = (_shares(geometry, example.on) @ chosen).toarray()
    return np.where(votes.any(1), votes.argmax(1), -1)
