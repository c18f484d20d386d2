"""Recognise the data and the model that a run started from."""

import hashlib

import numpy as np

from get_core.data import Example
from get_core.nn import Model
from get_core.nn.models.outline import outline, own_sources
from get_core.nn.models.stock import is_stock


def digest(examples: list[Example]) -> str:
    hashed = hashlib.sha256()
    for example in examples:
        hashed.update(example.name.encode(errors="replace") + example.path.read_bytes())
        hashed.update(example.classes.astype(np.int64).tobytes())
        if example.moments and example.signal_file.is_file():
            hashed.update(example.signal_file.read_bytes())
    return hashed.hexdigest()[:16]


def identity(init: Model | None) -> str | float | None:
    """What a run stores of the model that it started from.

    A release may retrain a shipped model, and a user's code draws new weights each time, so these
    go by name: a run resumes from its own state. Any other goes by the sum of its weights' sizes.
    """
    if init is None:
        return None
    if not is_stock(init):
        return f"your {type(init.network).__name__}"
    sizes = (float(p.detach().cpu().double().abs().sum()) for p in init.parameters())
    return init.shipped_name or round(sum(sizes), 4)


def own_code(model: Model) -> dict[str, str]:
    """What a run stores of a network that its config does not describe."""
    return {} if is_stock(model) else outline(model.network) | own_sources(model.network)
