"""Cut triangles into smaller ones that cover the same surface."""

import numpy as np
from jaxtyping import Float, Int

from get_core.mesh.topology import lengths

_MOST_ADDED = 2_000_000


def bisect(
    corners: Float[np.ndarray, "triangles 3 3"], longest: float
) -> tuple[Float[np.ndarray, "parts 3 3"], Int[np.ndarray, " parts"]]:
    """Halve triangles until no side exceeds `longest`. Also gives each part's triangle."""
    source, room = np.arange(len(corners)), _MOST_ADDED
    parts, sources = [], []
    while len(corners):
        sides = lengths(corners[:, [1, 2, 0]] - corners)
        long = sides.max(axis=1) > longest
        room -= int(long.sum())
        long &= room > 0
        parts.append(corners[~long])
        sources.append(source[~long])
        turned = (sides[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[long], turned[..., None], axis=1).swapaxes(0, 1)
        middle = (a + b) / 2
        corners = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
        source = np.tile(source[long], 2)
    return np.concatenate(parts), np.concatenate(sources)
