"""The paper's Tables 3 to 6 on the human benchmark, all on one schedule. Resumable.

    python -m benchmarks.ablations human_seg.tar.gz runs/ablations [--samples 256] [--full]

Each finished row goes into OUT/results.json, and the table is printed from that file.
"""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer

from get_core import load_model, predict
from get_core._support.files import atomic_write
from get_core._support.symmetries import random_rotation
from get_core.analysis.prediction import geometry_for
from get_core.nn import Model
from get_core.training import Dataset, Recipe, open_dataset, read_recipe, train
from get_core.training.recipe import Augmentation

PAPER = read_recipe("paper")
SHORT = replace(PAPER.train, epochs=4, keep="last")
FULL = replace(SHORT, epochs=50, rate=0.01, decay="steps", balance=0, weight_decay=0)


@dataclass(frozen=True)
class Row:
    paper: str
    model: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    rotate_training: bool = False


# The widths bring each row as near to the main one's size as two heads allow.
ROWS = {
    "GET, N = 9": Row("92.6"),
    "Graph attention": Row("81.1", {"layer": "graph_attention", "fields": 66}),
    "Convolution": Row("92.3", {"layer": "convolution"}),
    "Raw xyz": Row("91.5; rotated 90.9", {"inputs": "xyz"}),
    "Raw xyz, trained on rotations": Row("rotated 91.6", {"inputs": "xyz"}, rotate_training=True),
    "No transport": Row("86.7", {"transport": "none"}),
    "Truncation": Row("91.3", {"transport": "truncation"}),
    "Interpolation": Row("92.1", {"transport": "interpolation"}),
    "N = 3": Row("91.2", {"order": 3, "fields": 20}),
    "N = 5": Row("92.0", {"order": 5, "fields": 16}),
    "N = 7": Row("92.4", {"order": 7, "fields": 14}),
    "N = 11": Row("92.5", {"order": 11, "fields": 10}),
    "GET, N = 9, seed 1": Row("92.6", seed=1),
    "GET, N = 9, seed 2": Row("92.6", seed=2),
}


def accuracy(model: Model, dataset: Dataset, *, rotate: bool) -> float:
    """Hard faces on the test set, each mesh as it is or turned at random."""
    rng, hits = np.random.default_rng(0), []
    for example in dataset.splits["test"]:
        geometry = geometry_for(model, example.load())
        if rotate:
            graph = geometry.graph.rotate(torch.from_numpy(random_rotation(rng)))
            geometry = replace(geometry, sampled=replace(geometry.sampled, graph=graph))
        logits = predict(model, geometry).logits(example.on)
        hits.append((logits.argmax(1) == example.classes)[example.classes >= 0])
    return float(np.concatenate(hits).mean())


def main(
    data: Path, out: Path, full: bool = False, samples: int = 1024, device: str = "auto"
) -> None:
    dataset, path = open_dataset(data), out / "results.json"
    setting = f"{'full' if full else 'short'} schedule, {samples} samples"
    results = json.loads(path.read_text()) if path.exists() else {}
    done = results.setdefault(setting, {})
    for name, row in ROWS.items():
        if name in done:
            continue
        recipe = Recipe(
            model=PAPER.model | {"samples": samples} | row.model,
            train=replace(FULL if full else SHORT, seed=row.seed),
            augment=Augmentation(copies=0, shift=0, rotate=row.rotate_training),
        )
        folder = out / "-".join(filter(str.isalnum, f"{setting} {name}".replace(",", "").split()))
        model = load_model(train(dataset, folder, recipe, device=device, say=print), device=device)
        done[name] = {
            "parameters": sum(p.numel() for p in model.parameters()),
            "accuracy": accuracy(model, dataset, rotate=False),
            "rotated": accuracy(model, dataset, rotate=True),
        }
        with atomic_write(path) as file:
            file.write(json.dumps(results, indent=1).encode())
    print(f"\n{setting}\n\n| Model | Parameters | Test | Test, rotated | Paper |\n{'|---' * 5}|")
    for name, row in ROWS.items():
        size, plain, rotated = done[name].values()
        print(f"| {name} | {size / 1e3:.0f}K | {plain:.1%} | {rotated:.1%} | {row.paper} |")
    seeds = [100 * done[name]["accuracy"] for name in ROWS if name.startswith("GET")]
    print(
        f"\nGET, N = 9, over {len(seeds)} seeds: mean {np.mean(seeds):.1f}%, "
        f"standard deviation {np.std(seeds, ddof=1):.2f}, range {np.ptp(seeds):.2f} points"
    )


if __name__ == "__main__":
    typer.run(main)
