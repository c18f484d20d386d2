"""What a check reports."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    severity: Severity
    layer: str | None
    """A module's path, or None if the finding is about the whole model or the mesh."""
    message: str
