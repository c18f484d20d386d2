"""Teach the model `parts` the classes of a few labelled meshes."""

import os
from collections.abc import Callable
from pathlib import Path

from get_core._support.progress import Progress, silent
from get_core.data import Dataset
from get_core.nn import load_model
from get_core.training.dataset import open_dataset
from get_core.training.loop import train
from get_core.training.recipe import Recipe


def teach(
    data: Dataset | str | os.PathLike[str],
    out: str | os.PathLike[str],
    recipe: Recipe | None = None,
    *,
    device: str = "auto",
    progress: Progress = silent,
    say: Callable[[str], None] = lambda line: None,
) -> Path:
    """As `get-core train DATA --init parts --out OUT`. It returns the path of the model.

    `progress` may raise to cancel, and the same call then resumes.
    """
    if not isinstance(data, Dataset):
        data = open_dataset(data, task="segmentation", progress=progress)
    say(data.describe())
    init = load_model("parts")
    return train(data, out, recipe, init=init, device=device, progress=progress, say=say)
