"""What a check reports."""

from dataclasses import dataclass
from typing import Literal

from get_core._support.symmetries import Symmetry

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    severity: Severity
    layer: str | None
    """A module's path, or None if the finding is about the whole model or the mesh."""
    message: str
    head: int | None = None
    """The head of `layer` that it is about."""
    symmetry: Symmetry | None = None
    """The one that is broken."""
    field: int | None = None
    """A dead field of `layer`, if it is dead in the last call, which is the one a trace keeps."""


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Severity | Literal["passed", "skipped"]
    """That of its worst finding. With nothing but notes it has passed."""
    about: str
    """What it asks, or why it was skipped."""
