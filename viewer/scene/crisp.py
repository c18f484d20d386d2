"""Borders that stay sharp at any zoom, also where they run through a triangle.

Each triangle gets a tile of 2 × 2 texels: two of its corners' colours below, and the third's
above. Its texture coordinates pass the tile's middle where the border crosses its edges.
"""

import numpy as np

_LEAST_MARGIN = 1e-3


def tiles(
    faces: np.ndarray, colours: np.ndarray, margins: np.ndarray, face_colours: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Coordinates for each corner, and a texture whose first row is at the bottom."""
    corners = colours[faces] if face_colours is None else face_colours[:, None].repeat(3, axis=1)
    # The corner whose colour the other two lack comes last.
    others_agree = (corners[:, [1, 2, 0]] == corners[:, [2, 0, 1]]).all(axis=2)
    order = (others_agree.argmax(1)[:, None] + [1, 2, 0]) % 3
    rows = np.arange(len(faces))[:, None]
    weights = margins[faces[rows, order]].clip(_LEAST_MARGIN)
    weights = 0.9 * weights / weights.max(axis=1, keepdims=True)
    offsets = np.empty((len(faces), 3, 2))
    offsets[rows, order] = weights[..., None] * [[-1, -1], [1, -1], [0, 1]]

    side = int(np.ceil(np.sqrt(len(faces))))
    middles = 2 * np.stack([rows % side, rows // side], axis=2) + 1
    texels = np.zeros((side * side, 4, 3), np.float32)
    texels[: len(faces)] = corners[rows, order[:, [0, 1, 2, 2]]]
    texture = texels.reshape(side, side, 2, 2, 3).swapaxes(1, 2).reshape(2 * side, 2 * side, 3)
    return (middles + offsets).reshape(-1, 2) / (2 * side), texture
