"""Lists of different lengths, such as polygons, that lie end to end in one array."""

import numpy as np


def runs(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each item: the list that it is in, and its position there."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]
