"""Run every check on one model and one mesh."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from torch import nn

from get_core.analysis.prediction import model_and_geometry, predict
from get_core.debug import health, stability
from get_core.debug.findings import Finding, Severity
from get_core.debug.remeshing import remeshing
from get_core.geometry import Geometry
from get_core.nn import Model
from get_core.progress import Progress, silent


@dataclass(frozen=True, repr=False)
class Diagnosis:
    findings: tuple[Finding, ...]
    """Errors, then warnings, then notes."""

    def __repr__(self) -> str:
        counts = Counter(finding.severity for finding in self.findings)
        return f"Diagnosis({', '.join(f'{x}s: {counts[x]}' for x in get_args(Severity))})"

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    def as_json(self) -> dict[str, Any]:
        keys = "severity", "layer", "message"
        return {"findings": [{key: getattr(x, key) for key in keys} for x in self.findings]}


def diagnose(
    model: nn.Module,
    mesh: Any,
    *,
    signals: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> Diagnosis:
    """Look for faults in a model, on anything that `predict` takes. See docs/debugging-api.md."""
    findings = _findings(*model_and_geometry(model, mesh, progress, signals=signals), progress)
    return Diagnosis(tuple(sorted(findings, key=lambda x: get_args(Severity).index(x.severity))))


def _findings(runner: Model, geometry: Geometry, progress: Progress) -> Iterator[Finding]:
    model = runner.network
    yield from health.starved(geometry.graph)

    progress("Diagnosing", 0.0)
    fatal = list(health.non_finite_weights(model))
    if not fatal:
        trace, dead_fields = health.record_with_fields(runner, geometry.graph)
        fatal = list(health.non_finite_activations(model, trace))
    if fatal:
        yield from fatal
        yield Finding("note", None, "the other checks of the model need finite numbers to run")
        return
    yield from health.idle_heads(model, trace)
    yield from dead_fields
    prediction = predict(runner, geometry)
    yield from health.collapsed(prediction)

    progress("Diagnosing", 0.2)
    yield from stability.broken_symmetry(runner, prediction)
    progress("Diagnosing", 0.6)
    yield from remeshing(runner, prediction, progress)
