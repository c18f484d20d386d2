"""A classifier learns from a folder of meshes for each class."""

from typing import Any

import numpy as np

from get_core._support.errors import InputError
from get_core.data import Dataset, Example, Folder
from get_core.data.layouts import SPLITS
from get_core.geometry import Geometry
from get_core.nn import ModelConfig
from get_core.tasks.base import Defaults, On, Targets
from get_core.tasks.classes.task import ClassTask
from get_core.tasks.classification.judge import ClassificationJudge
from get_core.tasks.classification.prediction import ClassificationPrediction


class Classification(ClassTask[ClassificationPrediction]):
    prediction = ClassificationPrediction
    judge = ClassificationJudge
    defaults = Defaults(
        batch=10, rate=0.02, most_epochs=200, model={"fields": 9, "heads": 3, "norm": "batch"}
    )
    does = "names the whole mesh"
    sample_answers = "the samples' votes"
    whole_mesh = True
    one_class_cause = "they lie in one class folder, and no label files were found"

    def read(self, folder: Folder) -> Dataset:
        layout, names = folder.layout, tuple(folder.layout.groups)
        if not names:
            raise InputError(f"{folder.name}: has no class folders, which classification needs")
        splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
        for entry in layout.entries:
            if entry.group is None:
                raise InputError(
                    f"{entry.path}: lies outside the class folders that the other meshes are in"
                )
            classes = np.array([names.index(entry.group)])
            example = Example(folder.inside(entry.path), entry.path, "mesh", classes)
            splits[entry.split].append(example)
        folder.check_meshes()
        unread = [entry.path for entry in layout.loose] + layout.unread
        return Dataset(
            name=folder.name,
            root=layout.root,
            task="classification",
            class_names=names,
            class_labels=tuple(range(len(names))),
            splits=splits,
            by_name=True,
            unread=tuple(map(folder.inside, unread)),
            origin="its folders",
        )

    def strata(self, examples: list[Example]) -> list[list[Example]]:
        classes = sorted({int(x.classes[0]) for x in examples})
        return [[x for x in examples if x.classes[0] == index] for index in classes]

    def targets(self, example: Example, geometry: Geometry, config: ModelConfig) -> Targets:
        return Targets(None, example.classes, np.ones(1))

    def announce(self, prediction: ClassificationPrediction) -> str:
        return f"{prediction.mesh_class_name} ({prediction.mesh_probabilities.max():.0%})"

    def text_rows(self, prediction: ClassificationPrediction, on: On) -> list:
        return [prediction.mesh_label]

    def arrays(self, prediction: ClassificationPrediction, on: On) -> dict[str, Any]:
        return super().arrays(prediction, on) | {
            "mesh_label": prediction.mesh_label,
            "mesh_probabilities": prediction.mesh_probabilities,
        }

    def describe_change(self, share: float) -> str:
        return "the class changes" if share else "the class stays"
