"""Teach the model `parts` the classes of a few labelled meshes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from get_core._support.progress import Progress, silent
from get_core.data import Dataset
from get_core.nn import Model, load_model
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
    after_epoch: Callable[[Model, dict[str, Any]], object] | None = None,
) -> Path:
    """Fine-tune the model `parts` on a few labelled meshes, and return the new model's path.

    Args:
        data: From `open_dataset`, or the folder or archive to open.
        out: The run's folder. After you change any labels, teach into a new one.
        recipe: The settings. By default those of the data's `train.toml`, if it has one.
        device: "cpu", "cuda", "cuda:N", "mps", or "auto" for a GPU if one works.
        progress: Called with a stage and the share of it that is done. If it raises, the run
            stops, and the same call resumes it.
        say: Called with each line of the log.
        after_epoch: Called with the model and the epoch's metrics, as by `train`.
    """
    if not isinstance(data, Dataset):
        data = open_dataset(data, task="segmentation", progress=progress)
    say(data.describe())
    init = load_model("parts")
    return train(
        data,
        out,
        recipe,
        init=init,
        device=device,
        progress=progress,
        say=say,
        after_epoch=after_epoch,
    )
