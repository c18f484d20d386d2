"""SHREC11 with a shipped recipe. Resumable.

    python -m benchmarks.shrec11 shrec_16.tar.gz runs/shrec11 [--recipe shrec11-exact]

Protocol 10/10: ten random meshes of each class train, the other ten test, for three seeds.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from get_core import load_model
from get_core.training import evaluate, open_dataset, read_recipe, train

RECIPES = Path(__file__).parent.parent / "assets" / "recipes"


def main(
    data: Path, out: Path, seeds: int = 3, device: str = "auto", recipe: str = "shrec11"
) -> None:
    dataset, settings, scores = open_dataset(data), read_recipe(RECIPES / f"{recipe}.toml"), []
    everything = dataset.splits["train"] + dataset.splits["test"]
    for seed in range(seeds):
        rng, splits = np.random.default_rng(seed), {"train": [], "val": [], "test": []}
        for index in range(len(dataset.class_names)):
            members = [x for x in everything if x.classes[0] == index]
            for rank, place in enumerate(rng.permutation(len(members))):
                splits["train" if rank < 10 else "test"].append(members[place])
        halves = replace(dataset, splits=splits)
        seeded = replace(settings, train=replace(settings.train, seed=seed))
        model = load_model(
            train(halves, out / f"seed-{seed}", seeded, device=device), device=device
        )
        scores.append(evaluate(model, halves).accuracy)
        print(json.dumps({"seed": seed, "accuracy": scores[-1]}), flush=True)
    print(f"SHREC11 10/10, mean of {seeds} seeds: {np.mean(scores):.2%}")


if __name__ == "__main__":
    typer.run(main)
