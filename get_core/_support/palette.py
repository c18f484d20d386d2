"""The colour of each class, shared by the viewer and exported meshes."""

import colorsys

import numpy as np
from jaxtyping import UInt8

# Okabe and Ito's colour-blind-safe set, with a pale grey for its black, then Paul Tol's muted one.
_SAFE = "f0e442 d55e00 56b4e9 e69f00 0072b2 009e73 cc79a7 e4e4e4 882255 999933 44aa99 332288"


def class_colours(count: int) -> UInt8[np.ndarray, "count 3"]:
    """sRGB colours. Past twelve they go round the hue circle and are no longer safe for all."""
    safe = [tuple(bytes.fromhex(code)) for code in _SAFE.split()]
    rest = [
        tuple(round(255 * x) for x in colorsys.hls_to_rgb(i * 0.382 % 1, 0.4 + 0.15 * (i % 3), 0.6))
        for i in range(count - len(safe))
    ]
    return np.array((safe + rest)[:count], dtype=np.uint8).reshape(count, 3)
