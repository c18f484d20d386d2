"""Small models with global blocks, and graphs for them."""

from functools import cache

import numpy as np
import torch

from get_core import prepare
from get_core.geometry import GraphSettings
from tests.shapes import blob, untrained

PAIRED = GraphSettings(samples=256, pairs=True)
SMALL = {"samples": 256, "order": 5, "fields": 4, "heads": 1, "exact": True, "fine_blocks": 1}
GLOBAL = {"global_blocks": 2, "global_fields": 8, "global_heads": 2}


def global_model(**options):
    """Untrained, but with scores that are far from their start, so that every term counts."""
    model = untrained(**SMALL | GLOBAL | options)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if name.endswith(("attention.query.weight", "look.weight", "attention.mix.weight")):
                weight *= 5
    return model


@cache
def paired_graph():
    return prepare(blob(2), PAIRED, cache=False).graph


@cache
def two_objects():
    (first, faces), (second, others) = blob(2), blob(1, seed=1)
    vertices = np.r_[first, second + np.array([6, 0, 0])]
    return prepare((vertices, np.r_[faces, others + len(first)]), PAIRED, cache=False)
