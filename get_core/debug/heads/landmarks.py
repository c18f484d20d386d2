"""Places on a shape that a global head may seek. They come from distances alone, not from labels.

A sample's remoteness is its mean distance to the rest of its object. The middle is where that is
least, and a tip is a peak of it.
"""

import numpy as np
from jaxtyping import Bool

from get_core.debug.subject import array
from get_core.geometry import Level

LANDMARKS = (
    "its own surroundings",
    "the tip of its own limb",
    "the tips of other limbs",
    "the middle of the shape",
    "its own limb further out",
    "its own limb further in",
    "its counterparts on other limbs",
)
_NEAR, _LIMB_WIDTH, _ALIKE = 0.12, 0.25, 0.04
"""Distances, on an object of unit area."""
_PROMINENT = 1.25
"""A tip is at least this many times as remote as the middle. So a ball has neither."""
_MIDDLE, _TRUNK = 0.15, 0.4
"""The least remote shares of the area."""


def landmarks(level: Level) -> Bool[np.ndarray, "landmarks edges"]:
    """Whether each edge of a global layer's level leads its centre to each of the `LANDMARKS`."""
    centre, neighbour = level.centre.cpu().numpy(), level.neighbour.cpu().numpy()
    distance, area = array(level.log_map.norm(dim=1)), array(level.area)
    # The first sample that a centre is joined to stands for its object.
    objects = neighbour[level.offsets[:-1].cpu().numpy()]
    found = np.zeros((len(LANDMARKS), len(centre)), bool)
    for first in np.unique(objects):
        own, edges = area[objects == first], objects[centre] == first
        table = distance[edges].reshape(len(own), len(own)) / np.sqrt(own.sum())
        found[:, edges] = _on_object(table, own / own.sum()).reshape(len(LANDMARKS), -1)
    return found


def _on_object(distance: np.ndarray, area: np.ndarray) -> Bool[np.ndarray, "landmarks p q"]:
    near, remote = distance < _NEAR, distance @ area
    peak = remote >= np.where(distance < _LIMB_WIDTH, remote, 0).max(1)
    tips = np.flatnonzero(peak & (remote > _PROMINENT * remote.min()))
    if not len(tips):
        return np.stack([near, *[np.zeros_like(near)] * (len(LANDMARKS) - 1)])
    less_remote = (remote[:, None] > remote) @ area
    on_limb, tip = less_remote >= _TRUNK, tips[distance[:, tips].argmin(1)]
    to_tip = distance[np.arange(len(tip)), tip]
    at_tip, same = to_tip < _NEAR, tip[:, None] == tip
    along = on_limb[:, None] & on_limb & same
    far = (
        along & at_tip,
        at_tip & ~(same & on_limb[:, None]),
        np.broadcast_to(less_remote < _MIDDLE, near.shape),
        along & (to_tip < to_tip[:, None]),
        along & (to_tip > to_tip[:, None]),
        on_limb[:, None] & on_limb & ~same & (np.abs(remote[:, None] - remote) < _ALIKE),
    )
    return np.stack([near, *(x & ~near for x in far)])
