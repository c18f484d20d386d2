"""Recognise the data and the model that a run started from."""

import hashlib

import numpy as np

from get_core.data import Example
from get_core.mesh.signals import signal_file
from get_core.nn import Model, load_model

_EARLIER_RELEASES = {
    "human": [24173.1855],
    "human-exact": [24143.068],
    "human-plus": [3192.0508],
    "human-cartoon": [3187.7216],
    "human-long": [4350.5594],
    "shrec11": [4741.0164],
}
"""The fingerprints of the weights that each name once stood for. Add one when you retrain."""


def digest(examples: list[Example]) -> str:
    hashed = hashlib.sha256()
    for example in examples:
        hashed.update(example.name.encode(errors="replace") + example.path.read_bytes())
        hashed.update(example.classes.astype(np.int64).tobytes())
        if example.moments and (signals := signal_file(example.path)).is_file():
            hashed.update(signals.read_bytes())
    return hashed.hexdigest()[:16]


def fingerprint(model: Model) -> float:
    """The sum of the weights' sizes, which a run stores to tell which model it started from."""
    return round(sum(float(p.detach().cpu().double().abs().sum()) for p in model.parameters()), 4)


def succeeds(new: float | None, old: float | None) -> bool:
    """Whether both fingerprints are of one shipped name: `new` today, and `old` in a release.

    The run can then go on under the same --init, as its state holds the weights that it needs.
    """
    names = [name for name, earlier in _EARLIER_RELEASES.items() if old in earlier]
    return any(fingerprint(load_model(name)) == new for name in names)
