"""The meshes of a survey: a data set with its truth, or any folder of meshes."""

import os
from dataclasses import dataclass
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.data import Dataset, Example
from get_core.data.layouts import SPLITS, read_layout
from get_core.mesh import Mesh, load_mesh
from get_core.nn import ModelConfig
from get_core.tasks import TASKS, GroundTruth, Prediction, judge
from get_core.training import open_dataset


@dataclass(frozen=True, eq=False)
class Collection:
    name: str
    splits: dict[str, list[Path]]
    """Only those that have meshes."""
    dataset: Dataset | None
    """Kept even if its truth is of no use, as it holds an archive's files."""
    examples: dict[Path, Example]
    """The meshes that have a truth: all of them, or none."""
    note: str = ""

    def chosen(self, split: str | None) -> str:
        """By default test, or else val, or else train."""
        if split is not None and split not in self.splits:
            raise InputError(f"{self.name}: has no meshes in {split}")
        return split or list(self.splits)[-1]

    def load(self, path: Path) -> Mesh:
        """Where one surface serves many subjects, the paths are those of the subjects."""
        splits = self.dataset.splits.values() if self.dataset else ()
        subject = next((x for examples in splits for x in examples if x.subject == path), None)
        return subject.load() if subject else load_mesh(path)

    def truth(self, path: Path, prediction: Prediction) -> GroundTruth | None:
        if self.dataset is None or path not in self.examples:
            return None
        return judge(prediction).truth_of(self.dataset, self.examples[path])


def collect(
    data: Dataset | str | os.PathLike[str], config: ModelConfig, progress: Progress
) -> Collection:
    """Without a truth that fits the model, the meshes are surveyed all the same."""
    dataset = data if isinstance(data, Dataset) else None
    try:
        if not isinstance(data, Dataset):
            data = dataset = open_dataset(
                data, task=config.task, targets=config.targets, progress=progress
            )
        return _with_truth(data, config)
    except InputError as error:
        if isinstance(data, Dataset):
            name, found = (
                data.name,
                [(s, x.subject or x.path) for s, xs in data.splits.items() for x in xs],
            )
        elif os.path.isdir(data):
            layout, name = read_layout(Path(data)), Path(data).resolve().name
            found = [(x.split, x.path) for x in layout.entries + layout.loose]
        else:
            raise
        if not found:
            raise
        return Collection(name, _by_split(found), dataset, {}, f"No truth is used: {error}")


def _with_truth(dataset: Dataset, config: ModelConfig) -> Collection:
    # Any labels that divide the surface are a truth for a model of parts.
    if dataset.task != config.task and (dataset.task, config.task) != ("segmentation", "parts"):
        raise InputError(f"{dataset.name}: is for {dataset.task}, but the model does {config.task}")
    TASKS[config.task].check_fits(config, dataset)
    found = [(split, x) for split, xs in dataset.splits.items() for x in xs if x.labelled]
    if not found:
        raise InputError(f"{dataset.name}: has no labelled meshes")
    left = len(dataset.unlabelled) + sum(map(len, dataset.splits.values())) - len(found)
    note = f"Meshes passed over as unlabelled: {left}." if left else ""
    splits = _by_split([(split, x.subject or x.path) for split, x in found])
    return Collection(
        dataset.name, splits, dataset, {x.subject or x.path: x for _, x in found}, note
    )


def _by_split(found: list[tuple[str, Path]]) -> dict[str, list[Path]]:
    splits = {name: [path for split, path in found if split == name] for name in SPLITS}
    return {name: paths for name, paths in splits.items() if paths}
