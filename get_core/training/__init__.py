"""Data sets, the training loop and evaluation."""

from get_core.data import Dataset
from get_core.tasks import Report
from get_core.training.dataset import open_dataset
from get_core.training.evaluation import evaluate
from get_core.training.loop import train
from get_core.training.recipe import Augmentation, Recipe, Schedule, read_recipe
from get_core.training.teaching import teach

__all__ = [
    "Augmentation",
    "Dataset",
    "Recipe",
    "Report",
    "Schedule",
    "evaluate",
    "open_dataset",
    "read_recipe",
    "teach",
    "train",
]
