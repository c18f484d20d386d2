"""The kinds of output. `get_core.tasks` and `viewer.tasks` have a file for each."""

from typing import Literal

TaskName = Literal["segmentation", "classification", "regression", "parts"]
