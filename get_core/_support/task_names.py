"""The kinds of output. `get_core.tasks` has a folder for each, and `viewer.tasks` a file."""

from typing import Literal

TaskName = Literal["segmentation", "classification", "regression", "parts"]
