"""How far predicted fields are from the truth, on the whole and at each vertex."""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Float, Int

from get_core._support.errors import InputError
from get_core._support.quantities import spans
from get_core.data import Dataset, Example
from get_core.mesh.signals import Signal, placed, read_quantity, signal_names
from get_core.nn import ModelConfig
from get_core.tasks.judging import APART, Disagreement, Judge, Rightness, balanced, largest_first
from get_core.tasks.regression.prediction import FieldPrediction
from get_core.tasks.regression.scores import against
from get_core.tasks.truth import GroundTruth, TrueLabels, TrueValues, plain_values
from get_core.tasks.words import percent


class FieldJudge(Judge[FieldPrediction]):
    """On an element that was left out, the error is unknown."""

    truth_name = "true values"

    def true_values(self) -> TrueValues:
        mesh, targets = self.prediction.geometry.mesh, self.prediction.config.targets
        names = signal_names(mesh)
        held = [
            x for x in targets if x.name in names
        ] or targets  # With none, the first is refused.
        signals = {x.name: read_quantity(mesh, x) for x in held}
        return {f"{name}@{x.on}": x.values for name, x in signals.items()}

    def own_truth(self) -> TrueValues | None:
        names, targets = signal_names(self.prediction.geometry.mesh), self.prediction.config.targets
        return self.true_values() if any(x.name in names for x in targets) else None

    @staticmethod
    def true_labels(config: ModelConfig, dataset: Dataset, example: Example) -> TrueLabels:
        raise InputError("a model of fields has no labels; see true_values")

    def truth_of(self, dataset: Dataset, example: Example) -> TrueValues:
        return self.true_values()

    def rightness(self, truth: GroundTruth) -> Rightness:
        error = float(np.mean([np.sqrt(mean) for _, mean in self._squared_errors(truth)]))
        message = f"The relative error is {percent(error)}."
        if self.prediction.left_out("vertices").any():
            message += " Objects that the model did not see are not scored."
        return Rightness("relative_error", error, message)

    def vertex_errors(self, truth: GroundTruth) -> Float[np.ndarray, " vertices"]:
        mesh = self.prediction.geometry.mesh
        squares = np.hstack([x.at_vertices(mesh) for x, _ in self._squared_errors(truth)])
        with np.errstate(invalid="ignore"):
            errors = np.sqrt(np.nansum(squares, axis=1) / np.isfinite(squares).sum(1))
        return np.where(self.prediction.left_out("vertices"), np.nan, errors)

    def wrong_vertices(self, truth: GroundTruth) -> Int[np.ndarray, " wrong"]:
        return largest_first(np.nan_to_num(self.vertex_errors(truth)))

    def disagreement(self, other: FieldPrediction) -> Disagreement:
        """Targets are matched by name."""
        first = self.prediction
        matched = {
            i: j
            for i, x in enumerate(first.config.targets)
            for j, y in enumerate(other.config.targets)
            if (x.name, x.columns, x.on == "mesh") == (y.name, y.columns, y.on == "mesh")
        }
        if not matched:
            raise InputError("the two models have no target of the same name and shape")
        shared = [first.config.targets[i].name for i in matched]
        values = {
            f"{name}@{on}": x
            for on in ("vertices", "mesh")
            for name, x in first.values(on).items()
            if name in shared
        }
        distance = FieldJudge(other).vertex_errors(values)
        return Disagreement(distance > APART, distance, matched)

    def change(self, after: FieldPrediction) -> float:
        return self.relative_change(after)

    def remeshing(self, after: FieldPrediction, at_samples: np.ndarray) -> tuple[float, str]:
        before = self.prediction
        old, new = balanced(before.config, before.sample_logits, at_samples)
        area = before.geometry.graph.fine.area.numpy()
        change, size = (area @ np.square(x).sum(1) for x in (new - old, old))
        share = float(np.sqrt(change / max(size, 1e-300)))
        return share, f"the values change by {share:.1%} of their size"

    def collapse(self) -> str | None:
        rows = self.prediction.sample_logits
        flat = [
            repr(target.name)
            for target, columns in spans(self.prediction.config.targets)
            if target.on != "mesh" and np.ptp(rows[:, columns], 0).max() < 1e-3
        ]
        return f"{' and '.join(flat)} hardly varies over the surface" if flat else None

    def _squared_errors(self, truth: GroundTruth) -> Iterator[tuple[Signal, float]]:
        """For each target, over the truth's mean square unless that is 0; and their mean."""
        prediction, values, judged = self.prediction, plain_values(truth), False
        mesh, targets = prediction.geometry.mesh, {x.name: x for x in prediction.config.targets}
        for target in (targets[name] for name, _ in map(placed, values) if name in targets):
            signal = read_quantity(mesh, target, values)
            if signal.on == "mesh" and target.on != "mesh":
                signal = Signal(signal.at_vertices(mesh), "vertices", signal.kind)
            if scored := against(prediction, target.name, signal):
                size, judged = scored[1].mean_square or 1, True
                found = prediction.values(signal.on)[target.name].reshape(signal.values.shape)
                errors = np.square(found - signal.values).sum(1, keepdims=True)
                yield Signal(errors / size, signal.on, "scalar"), scored[0] / size
        if not judged:
            raise InputError(f"{mesh.name}: the truth has no known value of {' or '.join(targets)}")
