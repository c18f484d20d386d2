"""Run every check on one model and one mesh."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, get_args

from torch import nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.analysis.prediction import model_and_geometry, predict
from get_core.debug import health, stability
from get_core.debug.findings import Check, Finding, Severity
from get_core.debug.remeshing import NOT_MEASURED, remeshing
from get_core.geometry import Geometry
from get_core.nn import Model
from get_core.tasks import Prediction, judge
from get_core.tasks.segmentation.kinds import REMEDIES
from get_core.tasks.words import percent

_CHECKS = {
    "neighbourhoods": "Has every sample enough neighbours?",
    "finite numbers": "Are all weights and activations finite?",
    "heads": "Does every head add something to the output?",
    "fields": "Do the fields of each layer vary?",
    "collapse": "Does the prediction vary?",
    "symmetry": "Does each layer follow turns of the frames and of the mesh?",
    "remeshing": "Do other triangles give much the same answer?",
}
"""Each check of the network, and what it asks."""
Outcome = list[Finding] | str
"""What a check found, or why it was skipped."""


@dataclass(frozen=True)
class Score:
    measure: str
    """The function that gave the value: `accuracy` or, for fields, `relative_error`."""
    value: float
    message: str
    kinds: dict[str, float]
    """For a segmenter, the `shares` of its `error_kinds`."""
    cause: str = ""
    """Says so if the samples are too few for the labels. The message then ends with it."""


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """What `diagnose` found.

    Args:
        findings: Errors, then warnings, then notes. They are about the network, not its accuracy.
        checks: What was asked, and with what outcome.
        score: How right the prediction is, if the truth is known.
        unscored: Why there is no score.
    """

    findings: tuple[Finding, ...]
    checks: tuple[Check, ...] = ()
    score: Score | None = None
    unscored: str = ""

    def __repr__(self) -> str:
        counts = Counter(finding.severity for finding in self.findings)
        parts = [f"{x}s: {counts[x]}" for x in get_args(Severity)]
        parts += [f"{self.score.measure}: {self.score.value:.3g}"] if self.score else []
        return f"Diagnosis({', '.join(parts)})"

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def verdict(self) -> str:
        """On the network, in a few words."""
        counts = Counter(finding.severity for finding in self.findings)
        grave = [
            f"{counts[x]} {x}{'s' * (counts[x] > 1)}" for x in ("error", "warning") if counts[x]
        ]
        if grave:
            return " and ".join(grave)
        skipped = sum(x.outcome == "skipped" for x in self.checks)
        return f"{len(self.checks) - skipped} checks passed" + f", {skipped} skipped" * (
            skipped > 0
        )

    @property
    def summary(self) -> str:
        """The verdict, and then the score."""
        right = self.score.message if self.score else f"Not scored: {self.unscored}."
        return f"The network: {self.verdict}. {right}"

    def lines(self) -> list[str]:
        """As `get-core diagnose` prints it."""
        lines = [
            f"{x.severity:9}{f'{x.layer}: ' if x.layer else ''}{x.message}" for x in self.findings
        ]
        lines += ["", "Checked", *(f"  {x.outcome:9}{x.name}: {x.about}" for x in self.checks)]
        if self.score and any(self.score.kinds.values()):
            lines += ["", "Wrong labels, by area"]
            for name, share in self.score.kinds.items():
                lines.append(f"  {percent(share):>10}  {name}")
                if share and not self.score.cause:
                    lines += [" " * 14 + x for x in textwrap.wrap(REMEDIES[name], 80)]
        return [*lines, "", self.summary]

    def as_json(self) -> dict[str, Any]:
        keys = "severity", "layer", "message"
        return {
            "findings": [{key: getattr(x, key) for key in keys} for x in self.findings],
            "checks": [asdict(x) for x in self.checks],
            "score": self.score and asdict(self.score),
            "summary": self.summary,
        }


def diagnose(
    model: nn.Module,
    mesh: Any,
    *,
    signals: Mapping[str, Any] | None = None,
    truth: Any = None,
    progress: Progress = silent,
) -> Diagnosis:
    """Score a model on a mesh, and look for faults in it.

    Args:
        model: As for `predict`.
        mesh: Anything that `predict` takes.
        signals: Inputs by name. They go before those of the mesh's file.
        truth: A label file, or what `accuracy` or `relative_error` takes. By default it is the
            mesh's own label file or signals.
        progress: Called with each stage's name and the share of it that is done.
    """
    runner, geometry = model_and_geometry(model, mesh, progress, signals=signals)
    found: dict[str, Outcome] = {"neighbourhoods": "The network reads no neighbourhoods."}
    if runner.config.reads == "graph":
        found["neighbourhoods"] = list(health.starved(geometry.graph))
    score: Score | str = "the model's output is not finite"
    progress("Diagnosing", 0.0)
    found |= _inside(runner, geometry)
    if not found["finite numbers"]:
        prediction = predict(runner, geometry)
        score = _score(prediction, truth)
        found["collapse"] = list(health.collapsed(prediction))
        progress("Diagnosing", 0.2)
        found["symmetry"] = list(stability.broken_symmetry(runner, prediction))
        progress("Diagnosing", 0.6)
        found["remeshing"] = list(remeshing(runner, prediction, progress))
    findings = _gravest_first(x for own in found.values() if isinstance(own, list) for x in own)
    checks = tuple(
        _check(runner, name, found.get(name, "It needs finite numbers.")) for name in _CHECKS
    )
    if isinstance(score, str):
        return Diagnosis(findings, checks, unscored=score)
    return Diagnosis(findings, checks, score)


def _score(prediction: Prediction, given: Any) -> Score | str:
    """Or why there is none. Only a truth that was `given` can raise an `InputError`."""
    own = judge(prediction)
    try:
        truth = own.own_truth() if given is None else own.given_truth(given)
        if truth is None:
            return f"the mesh has no {own.truth_name}"
        found, kinds = own.rightness(truth), own.error_shares(truth)
    except InputError as error:
        if given is not None:
            raise
        return f"its {own.truth_name} were not used ({error})"
    message = found.message
    if wrong := sum(kinds.values()):
        most = max(kinds, key=kinds.__getitem__)
        message += f" By area {percent(wrong)} is wrong, chiefly through {most}."
    cause = own.error_cause(truth)
    return Score(found.measure, found.value, f"{message} {cause}".rstrip(), kinds, cause)


def _inside(runner: Model, geometry: Geometry) -> dict[str, Outcome]:
    """The checks of the weights and of one pass."""
    model = runner.network
    fatal = list(health.non_finite_weights(model))
    if not fatal:
        trace, dead = health.record_with_fields(runner, geometry.graph)
        fatal = list(health.non_finite_activations(model, trace))
    if fatal:
        note = Finding("note", None, "the other checks of the model need finite numbers to run")
        return {"finite numbers": [*fatal, note]}
    heads = list(health.idle_heads(model, trace))
    return {
        "finite numbers": [],
        "heads": heads if trace.layers else "The network runs no attention layer.",
        "fields": "The network runs no activation module." if dead is None else dead,
    }


def _gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda x: get_args(Severity).index(x.severity)))


def _check(runner: Model, name: str, findings: Outcome) -> Check:
    if isinstance(findings, str):
        return Check(name, "skipped", findings)
    if any(x.message.startswith(NOT_MEASURED) for x in findings):
        return Check(name, "skipped", "The model could not run on a remeshed copy.")
    grave = [x.severity for x in _gravest_first(findings) if x.severity != "note"]
    about = _CHECKS[name]
    if name == "symmetry" and runner.config.reads == "mesh":
        about = "Does the output follow turns of the mesh? It has no gauges to test."
    return Check(name, grave[0] if grave else "passed", about)
