"""What the Label workspace keeps in the state."""

from dataclasses import dataclass


@dataclass
class LabelState:
    """The choices of the Label workspace. The labels themselves are in files."""

    tool: str = "brush"
