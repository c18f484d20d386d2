"""What each attention head does, and how much it matters. See docs/attention.md."""

from get_core.debug.heads.looks import head_directions
from get_core.debug.heads.profiles import HeadProfile, HeadSurvey
from get_core.debug.heads.survey import survey_heads

__all__ = ["HeadProfile", "HeadSurvey", "head_directions", "survey_heads"]
