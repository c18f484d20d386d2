"""How near a model's fields come to the truth on one mesh, and on a data set."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from get_core._support.quantities import Quantity
from get_core.data import Example
from get_core.data.moments import Moments
from get_core.mesh.polygons import element_areas
from get_core.mesh.signals import Signal, read_quantity
from get_core.tasks.prediction import Prediction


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
class FieldScore:
    example: Example
    errors: dict[str, float]
    """The mean square of each known target's error, by area."""
    truths: dict[str, Moments]

    @property
    def relative_error(self) -> float | None:
        """The mean over the targets."""
        sizes = {name: x.mean_square for name, x in self.truths.items() if x.mean_square}
        shares = [np.sqrt(self.errors[name] / size) for name, size in sizes.items()]
        return float(np.mean(shares)) if shares else None


def against(prediction: Prediction, name: str, truth: Signal) -> tuple[float, Moments] | None:
    """One target's mean squared error and its truth's moments, over what is known."""
    if name in prediction.mesh_values:
        found, area = prediction.mesh_values[name], np.ones(1)
    else:
        on = "faces" if truth.on == "faces" else "vertices"
        found, area = prediction.values(on)[name], element_areas(prediction.geometry.mesh, on)
    found, true = np.broadcast_arrays(np.reshape(found, (len(area), -1)), truth.values)
    error, moments = Moments.of(found - true, area), Moments.of(true, area)
    return (error.mean_square, moments) if error and moments else None


def score_fields(prediction: Prediction, example: Example, names: Collection[str]) -> FieldScore:
    mesh, errors, truths = prediction.geometry.mesh, {}, {}
    for target in (x for x in prediction.config.targets if x.name in names):
        if found := against(prediction, target.name, read_quantity(mesh, target)):
            errors[target.name], truths[target.name] = found
    return FieldScore(example, errors, truths)


@dataclass(frozen=True, eq=False)
class FieldReport:
    protocol: str
    targets: tuple[Quantity, ...]
    meshes: list[FieldScore]

    @property
    def relative_error(self) -> float | None:
        return self.as_json()["relative_error"]

    def as_json(self) -> dict[str, Any]:
        """`baseline_error` is that of predicting everywhere the mean of the scored truth."""
        known = [x for x in self.targets if any(x.name in mesh.truths for mesh in self.meshes)]
        targets = {target.name: self._errors(target) for target in known}

        def mean(key: str) -> float | None:
            found = [x[key] for x in targets.values() if x[key] is not None]
            return float(np.mean(found)) if found else None

        return {
            "relative_error": mean("relative_error"),
            "baseline_error": mean("baseline_error"),
            "protocol": self.protocol,
            "targets": targets,
            "meshes": {mesh.example.name: mesh.relative_error for mesh in self.meshes},
        }

    def lines(self) -> list[str]:
        result = self.as_json()
        left = max(map(len, result["targets"]))
        lines = [
            f"Relative error {_percent(result['relative_error'])} ({self.protocol})",
            f"Predicting the mean gives {_percent(result['baseline_error'])}",
            "",
            f"{'':{left}}     model     the mean  RMS error of the model",
        ]
        for name, x in result["targets"].items():
            shares = f"{_percent(x['relative_error']):>10}{_percent(x['baseline_error']):>13}"
            lines.append(f"{name:{left}}{shares}  {x['rms_error']:.3g} {x['unit']}".rstrip())
        ranked = sorted(result["meshes"].items(), key=lambda entry: -(entry[1] or 0))
        lines += ["", "Meshes, worst first"]
        return lines + [f"{_percent(error):>7}  {name}" for name, error in ranked]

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


def _percent(share: float | None) -> str:
    """A target with a large offset, such as air pressure, has tiny relative errors."""
    if share is None:
        return "none"
    return f"{share:.1%}" if share >= 0.01 else f"{100 * share:.2g}%"
