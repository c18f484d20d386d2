"""For debug/heads and interventions, until they call `judge`."""

from get_core.tasks.parts.judge import _nearby as nearby
from get_core.tasks.parts.judge import _odds as logits

__all__ = ["logits", "nearby"]
