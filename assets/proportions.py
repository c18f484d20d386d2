"""Proportions beyond those of real people, as game and cartoon characters have."""

import numpy as np
from bodies import BodyMaker, Joints

# By the first bone of a segment: the joints at the two ends of its axis, and the spread of the
# logarithm of its length and of its girth. Other bones follow their parents.
_SEGMENTS = {
    "root": ("spine05", "spine03", 0.12, 0.12),
    "spine04": ("spine05", "spine03", 0.15, 0.18),
    "spine02": ("spine02", "neck01", 0.12, 0.13),
    "neck01": ("neck01", "head", 0.3, 0.2),
    "upperarm01": ("upperarm01", "lowerarm01", 0.13, 0.2),
    "lowerarm01": ("lowerarm01", "wrist", 0.13, 0.2),
    "wrist": ("wrist", "finger3-1", 0.12, 0.15),
    "upperleg01": ("upperleg01", "lowerleg01", 0.14, 0.16),
    "lowerleg01": ("lowerleg01", "foot", 0.14, 0.2),
    "foot": ("foot", "toe3-1", 0.15, 0.18),
}


def stylised(
    maker: BodyMaker, rest: np.ndarray, joints: Joints, random: np.random.Generator
) -> tuple[np.ndarray, Joints]:
    """The unposed body with each part lengthened and fattened on its own, alike on both sides."""
    strength, thinness = random.uniform(0.5, 1.3), random.normal()
    head = np.exp(random.normal(0, 0.1, 3) + 0.7 * random.beta(1, 2.5) - 0.08)
    stretches = {"head": np.diag(head)}
    for bone, (start, end, *spreads) in _SEGMENTS.items():
        draws = random.normal(), 0.7 * (random.normal() + thinness)
        length, girth = np.exp(strength * np.clip(draws, -2, 2) * spreads)
        for side in ("",) if bone in joints else (".L", ".R"):
            axis = joints[end + side] - joints[start + side]
            along = np.outer(axis, axis) / (axis @ axis)
            stretches[bone + side] = length * along + girth * (np.eye(3) - along)

    old = np.array(list(joints.values()))
    new, linear = old.copy(), np.empty((len(old), 3, 3))
    for bone, parent in enumerate(maker.model.bone_parents):
        linear[bone] = stretches.get(maker.bones[bone], linear[parent])
        if parent >= 0:
            new[bone] = new[parent] + linear[parent] @ (old[bone] - old[parent])
    moved = new + np.einsum("bij,vbj->vbi", linear, rest[:, None] - old)
    return np.einsum("vb,vbi->vi", maker.weights, moved), dict(zip(joints, new, strict=True))
