"""How near a model's fields come to the truth on one mesh, and on a data set."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from get_core._support.quantities import Quantity
from get_core.data import Example
from get_core.data.moments import Moments
from get_core.mesh import Mesh
from get_core.mesh.polygons import element_areas
from get_core.mesh.signals import Signal, read_quantity
from get_core.tasks.left_out import left_out_share
from get_core.tasks.regression.prediction import FieldPrediction
from get_core.tasks.scores import MeshScore, Report


def relative_error(errors: np.ndarray, sizes: np.ndarray, target: Quantity) -> float | None:
    """From each mesh's mean squares of the error and of the truth. None if the truth is all zero.

    It is the mean of the meshes' own. A value for the whole mesh may well be near zero, so for
    such a target the squares are summed first.
    """
    if not sizes.any():
        return None
    if target.on == "mesh":
        return float(np.sqrt(errors.sum() / sizes.sum()))
    return float(np.sqrt(errors[sizes > 0] / sizes[sizes > 0]).mean())


@dataclass(frozen=True, eq=False)
class FieldScore(MeshScore):
    errors: dict[str, float]
    """The mean square of each known target's error, by area."""
    truths: dict[str, Moments]

    measure = "relative_error"

    @property
    def error(self) -> float | None:
        return self.relative_error

    @property
    def relative_error(self) -> float | None:
        """The mean over the targets."""
        sizes = {name: x.mean_square for name, x in self.truths.items() if x.mean_square}
        shares = [np.sqrt(self.errors[name] / size) for name, size in sizes.items()]
        return float(np.mean(shares)) if shares else None


def error_of(found: np.ndarray, truth: Signal, mesh: Mesh) -> tuple[float, Moments] | None:
    """The mean squared error and the truth's moments, over the rows that both know."""
    area = np.ones(1) if truth.on == "mesh" else element_areas(mesh, truth.on)
    area = area * np.isfinite(found).all(1)
    error, moments = Moments.of(found - truth.values, area), Moments.of(truth.values, area)
    return (error.mean_square, moments) if error and moments else None


def against(prediction: FieldPrediction, name: str, truth: Signal) -> tuple[float, Moments] | None:
    """The `error_of` one target. One true value for the whole mesh holds at each vertex."""
    mesh, whole = prediction.geometry.mesh, prediction.mesh_values
    if truth.on == "mesh" and name not in whole:
        truth = Signal(truth.at_vertices(mesh), "vertices", truth.kind)
    found = whole[name] if name in whole else prediction.values(truth.on)[name]
    return error_of(np.reshape(found, (-1, truth.values.shape[1])), truth, mesh)


def score_fields(
    prediction: FieldPrediction, example: Example, names: Collection[str]
) -> FieldScore:
    geometry, errors, truths, unseen = prediction.geometry, {}, {}, 0.0
    for target in (x for x in prediction.config.targets if x.name in names):
        truth = read_quantity(geometry.mesh, target)
        unseen = max(unseen, left_out_share(geometry, truth.on, np.isfinite(truth.values).all(1)))
        if found := against(prediction, target.name, truth):
            errors[target.name], truths[target.name] = found
    return FieldScore(example, errors, truths, left_out=unseen)


@dataclass(frozen=True, eq=False)
class FieldReport(Report[FieldScore]):
    targets: tuple[Quantity, ...]

    @property
    def relative_error(self) -> float | None:
        return self._figures()["relative_error"]

    def errors(self) -> dict[str, float]:
        result = self._figures()
        errors = {"Relative error": result["relative_error"]}
        if len(result["targets"]) > 1:
            errors |= {
                f"   of {name}": x["relative_error"] for name, x in result["targets"].items()
            }
        errors["Predicting the mean"] = result["baseline_error"]
        return {name: error for name, error in errors.items() if error is not None}

    def _figures(self) -> dict[str, Any]:
        """`baseline_error` is that of predicting everywhere the mean of the scored truth."""
        known = [x for x in self.targets if any(x.name in mesh.truths for mesh in self.meshes)]
        targets = {target.name: self._errors(target) for target in known}

        def mean(key: str) -> float | None:
            found = [x[key] for x in targets.values() if x[key] is not None]
            return float(np.mean(found)) if found else None

        return {
            "relative_error": mean("relative_error"),
            "baseline_error": mean("baseline_error"),
            "targets": targets,
            "meshes": {mesh.example.name: mesh.relative_error for mesh in self.meshes},
        }

    def _headlines(self) -> list[str]:
        result = self._figures()
        return [
            f"Relative error {written(result['relative_error'])} ({self.protocol})",
            f"Predicting the mean gives {written(result['baseline_error'])}",
        ]

    def _table(self) -> list[str]:
        targets = self._figures()["targets"]
        left = max(map(len, targets), default=0)
        lines = [f"{'':{left}}     model     the mean  RMS error of the model"]
        for name, x in targets.items():
            shares = f"{written(x['relative_error']):>10}{written(x['baseline_error']):>13}"
            lines.append(f"{name:{left}}{shares}  {x['rms_error']:.3g} {x['unit']}".rstrip())
        return lines

    def _mesh_line(self, mesh: FieldScore) -> str:
        return f"{written(mesh.relative_error):>7}"

    def _errors(self, target: Quantity) -> dict[str, Any]:
        scored = [mesh for mesh in self.meshes if target.name in mesh.truths]
        errors = np.array([mesh.errors[target.name] for mesh in scored])
        truths = [mesh.truths[target.name] for mesh in scored]
        sizes, mean = (
            np.array([x.mean_square for x in truths]),
            np.mean([x.mean for x in truths], 0),
        )
        baseline = np.array([Moments(x.mean - mean, x.variance).mean_square for x in truths])
        return {
            "relative_error": relative_error(errors, sizes, target),
            "baseline_error": relative_error(baseline, sizes, target),
            "rms_error": float(np.sqrt(errors.mean())),
            "unit": target.unit,
        }


def written(share: float | None) -> str:
    """A target with a large offset, such as air pressure, has tiny relative errors."""
    if share is None:
        return "none"
    return f"{share:.1%}" if share >= 0.01 else f"{100 * share:.2g}%"
