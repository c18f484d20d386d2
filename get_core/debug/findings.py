"""What a check reports."""

from dataclasses import dataclass
from typing import Literal

from get_core._support.symmetries import Symmetry

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    """One thing that `diagnose` found.

    Args:
        severity: "error", "warning" or "note".
        layer: A module's path, or None if the finding is about the whole model or the mesh.
        message: What was found, in words.
        head: The head of `layer` that it is about.
        symmetry: The one that is broken.
        field: A dead field of `layer`, if it is dead in the last call, which a trace keeps.
    """

    severity: Severity
    layer: str | None
    message: str
    head: int | None = None
    symmetry: Symmetry | None = None
    field: int | None = None


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Severity | Literal["passed", "skipped"]
    """That of its worst finding. With nothing but notes it has passed."""
    about: str
    """What it asks, or why it was skipped."""
