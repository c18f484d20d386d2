"""What making every head uniform costs a trained model: `python benchmarks/heads.py DATA MODEL…`.

It scores the validation meshes: those of val/, or those that the model's shipped recipe holds out
of train/, or else all of train/, for data that the model never trained on. No test mesh is used.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from get_core import load_model
from get_core.data import Dataset
from get_core.debug import Intervention, intervene
from get_core.debug.interventions import every_head
from get_core.nn import Model
from get_core.training import evaluate, open_dataset, read_recipe
from get_core.training.splits import split

RECIPES = Path(__file__).parent.parent / "assets" / "recipes"
MEASURES = {
    "segmentation": "area_accuracy",
    "classification": "accuracy",
    "parts": "rand_error",
    "regression": "relative_error",
}


def validation_set(data: Path, name: str, model: Model) -> Dataset:
    config, recipe = model.config, RECIPES / f"{name}.toml"
    dataset = open_dataset(data, task=config.task, inputs=config.signals, targets=config.targets)
    examples = dataset.splits["val"] or dataset.splits["train"]
    if recipe.is_file() and (schedule := read_recipe(recipe).train).per_class:
        _, examples = split(dataset, schedule)
    return replace(dataset, splits={"train": [], "val": examples, "test": []})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="+", metavar="model")
    options = parser.parse_args()
    for name in options.models:
        model = load_model(name)
        dataset, heads = validation_set(options.data, name, model), every_head(model)
        measure = MEASURES[model.config.task]
        trained = evaluate(model, dataset, "val")
        with intervene(model, Intervention(uniform_heads=heads)):
            uniform = evaluate(model, dataset, "val")
        print(
            f"{name}, {measure} on {len(trained.meshes)} meshes: {getattr(trained, measure):.4f} "
            f"as trained, {getattr(uniform, measure):.4f} with all {len(heads)} heads uniform",
            flush=True,
        )


if __name__ == "__main__":
    main()
