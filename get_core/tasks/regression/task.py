"""A model of fields learns from the signals of each mesh."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from get_core._support.errors import InputError
from get_core._support.quantities import Quantity, spans
from get_core._support.symmetries import VALUE_CHANGE
from get_core.data import Dataset, Example, Folder
from get_core.data.layouts import SPLITS
from get_core.geometry import Geometry
from get_core.mesh.polygons import element_areas
from get_core.mesh.signals import read_quantity
from get_core.mesh.write import MeshArrays
from get_core.nn import ModelConfig
from get_core.tasks.attribution import Explained, checked_direction, unit
from get_core.tasks.base import Defaults, On, Targets, Task, Truth, choose_by_area, readout_of
from get_core.tasks.left_out import left_out
from get_core.tasks.regression.baselines import field_baselines
from get_core.tasks.regression.judge import FieldJudge
from get_core.tasks.regression.prediction import FieldPrediction
from get_core.tasks.regression.scores import FieldReport, FieldScore, relative_error, score_fields
from get_core.tasks.scores import Baseline

_MOST_TARGETS = 2048
_RESERVED = ("format", "on", "features", "file", "allow_pickle", "x", "y", "z", "vertex_indices")
"""A target of such a name is exported as NAME_predicted."""


class Regression(Task[FieldPrediction]):
    prediction = FieldPrediction
    judge = FieldJudge
    defaults = Defaults(
        batch=1,
        rate=0.01,
        most_epochs=100,
        optimiser="soap",
        deform=0.0,
        model={
            "exact": True,
            "profile": True,
            "relief": True,
            "order": 5,
            "fields": 14,
            "heads": 1,
        },
    )
    does = "predicts fields"
    measure = "error"

    def read(self, folder: Folder) -> Dataset:
        layout = folder.layout
        splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
        for entry in layout.loose + layout.entries:
            example = Example(folder.inside(entry.path), entry.path, "vertices", np.zeros(0, int))
            splits[entry.split].append(example)
        return Dataset(
            name=folder.name,
            root=layout.root,
            task="regression",
            class_names=(),
            class_labels=(),
            splits=splits,
            unread=tuple(map(folder.inside, layout.unread)),
        )

    def check_learnable(self, dataset: Dataset) -> None:
        for target in dataset.targets:
            if not any(target.name in x.moments for x in dataset.splits["train"]):
                raise InputError(f"{dataset.name}: {target.name!r} is NaN on all training meshes")

    def check_fits(self, config: ModelConfig, dataset: Dataset) -> None:
        have = [x.name for x in dataset.targets]
        if not any(x.name in have for x in config.targets):
            names = ", ".join(x.name for x in config.targets)
            raise InputError(f"{dataset.name}: has none of the model's targets ({names})")

    def targets(self, example: Example, geometry: Geometry, config: ModelConfig) -> Targets:
        mesh = geometry.mesh
        signals = [read_quantity(mesh, x) for x in config.targets]
        places = {x.on for x in signals} - {"mesh"}
        on = "faces" if places == {"faces"} else "vertices"
        area, columns, surface = element_areas(mesh, on) * ~left_out(geometry, on), [], []
        for target, signal in zip(config.targets, signals, strict=True):
            values = signal.at_vertices(mesh) if on == "vertices" else signal.values
            values = np.broadcast_to(values, (len(area), target.columns))
            scale = np.multiply(target.scale, geometry.factor if target.turns else 1)
            columns.append((values - target.mean) / scale)
            surface += [np.isfinite(values).all(1)] if signal.on != "mesh" else []
        known = area * np.any(surface, axis=0) if np.any(surface) else area
        chosen, weight = choose_by_area(known, _MOST_TARGETS if places else 1, example.name)
        return Targets(
            readout_of(mesh, on, chosen), np.hstack(columns)[chosen], weight, (on, chosen)
        )

    def loss(self, outputs: Tensor, truth: Truth, config: ModelConfig, smoothing: float) -> Tensor:
        """The mean over the targets of their root mean square errors, by area."""
        errors = [_sums(outputs, truth, x, columns) for x, columns in spans(config.targets)]
        return torch.stack([(error / area + 1e-6).sqrt() for error, _, area in errors]).mean()

    def validate(self, meshes: Sequence[tuple[Tensor, Truth]], config: ModelConfig) -> float:
        errors = []
        for target, columns in spans(config.targets):
            sums = [torch.stack(_sums(*mesh, target, columns, scaled=True)) for mesh in meshes]
            error, size, area = torch.stack(sums).cpu().double().numpy().T
            errors.append(relative_error(error / area, size / area, target))
        return float(np.mean([x for x in errors if x is not None] or np.inf))

    def score(self, prediction: FieldPrediction, dataset: Dataset, example: Example) -> FieldScore:
        names = [x.name for x in dataset.targets]
        return score_fields(prediction, example, names)

    def report(self, config: ModelConfig, scores: list, split: str) -> FieldReport:
        protocol = f"L2 by area, over that of the truth; the mean over {len(scores)} {split} meshes"
        return FieldReport(protocol, scores, config.targets)

    def baselines(self, config: ModelConfig, dataset: Dataset, split: str) -> list[Baseline]:
        return field_baselines(config, dataset, split)

    def needs_file(self, config: ModelConfig) -> bool:
        return any(x.on != "mesh" for x in config.targets)

    def announce(self, prediction: FieldPrediction) -> str | None:
        units = {x.name: x.unit for x in prediction.config.targets}
        answers = [
            f"{name} = {', '.join(f'{x:.6g}' for x in np.ravel(value))} {units[name]}".rstrip()
            for name, value in prediction.mesh_values.items()
        ]
        return "; ".join(answers) or None

    def text_rows(self, prediction: FieldPrediction, on: On) -> list:
        """A heading, then a row for each element; one row if all targets are the whole mesh's."""
        columns = self.mesh_arrays(prediction, on).columns()
        table = np.column_stack(list(columns.values()))
        rows = table if self.needs_file(prediction.config) else table[~prediction.left_out(on)][:1]
        return ["# " + " ".join(columns), *(" ".join(map(repr, row)) for row in rows.tolist())]

    def mesh_arrays(self, prediction: FieldPrediction, on: On) -> MeshArrays:
        rows, targets = prediction.in_units(prediction.logits(on)), prediction.config.targets
        values = {_exported(x.name): rows[:, columns] for x, columns in spans(targets)}
        vectors = frozenset(_exported(x.name) for x in targets if x.turns)
        return MeshArrays(on, values=values, vectors=vectors)

    def arrays(self, prediction: FieldPrediction, on: On) -> dict[str, Any]:
        values, targets = prediction.values(on) | prediction.mesh_values, prediction.config.targets
        inputs = prediction.geometry.inputs.signals if prediction.geometry.inputs else {}
        used = {f"input_{name}": x.values[0] for name, x in inputs.items() if x.on == "mesh"}
        return (
            used
            | {_exported(x.name): values[x.name] for x in targets}
            | {
                "target_names": [_exported(x.name) for x in targets],
                "target_kinds": [x.kind for x in targets],
                "target_units": [x.unit for x in targets],
            }
        )

    def describe_change(self, share: float) -> str:
        how = f"by over {VALUE_CHANGE:.0%} of their typical size"
        return f"at most {share:.1%} of the values move {how}" if share else f"no values move {how}"

    def explained(
        self,
        config: ModelConfig,
        row: np.ndarray,
        rise: np.ndarray,
        target: int | None,
        direction: ArrayLike | None,
    ) -> Explained:
        quantity, columns = list(spans(config.targets))[target or 0]
        words, along, weights = quantity.name, np.ones(1), np.zeros(len(row))
        if direction is not None:
            along = checked_direction(direction, quantity.name, quantity.columns)
            words += " along the given direction"
        elif quantity.columns > 1:
            along = unit(row[columns] * quantity.scale + quantity.mean)
            words += " along its own direction"
        if quantity.turns and config.proportional_to:
            words += f", per unit of {config.proportional_to}"
        weights[columns] = along * quantity.scale
        return Explained(target or 0, weights, words)


def _sums(
    outputs: Tensor, truth: Truth, target: Quantity, columns: slice, *, scaled: bool = False
) -> tuple[Tensor, Tensor, Tensor]:
    """Over the known elements, by area: the squared error, the squared truth, and 1.

    `scaled` takes the first two to the user's units.
    """
    values = truth.values[:, columns]
    area, values = truth.weight * values.isfinite().all(1), values.nan_to_num()
    error = outputs[:, columns] - values
    if scaled:
        scale, mean = values.new_tensor(target.scale), values.new_tensor(target.mean)
        error, values = error * scale, values * scale + mean
    return area @ error.square().sum(1), area @ values.square().sum(1), area.sum() + 1e-12


def _exported(name: str) -> str:
    taken = name in _RESERVED or name.startswith(
        ("target_", "input_", "layer_", "fine_", "coarse_", "features_", "attention_")
    )
    return f"{name}_predicted" if taken else name
