"""A pyramid, and ways to load it from bytes, for the tests of the readers."""

import numpy as np
import pytest

from get_core._support.errors import InputError
from get_core.mesh import load_mesh

POINTS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0.5, 0.5, -1.25]])
POLYGONS = [[1, 0, 4], [0, 1, 2, 3], [2, 1, 4], [3, 2, 4], [0, 3, 4]]
TRIANGLES = np.array([[1, 0, 4], [0, 1, 2], [0, 2, 3], [2, 1, 4], [3, 2, 4], [0, 3, 4]])


def load(folder, suffix, content):
    path = folder / f"mon modèle.{suffix}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_mesh(path)


def refusal(folder, suffix, content):
    """The cause, from a message that must be one line and start with the file's name."""
    with pytest.raises(InputError) as error:
        load(folder, suffix, content)
    _, name, cause = str(error.value).partition(f"mon modèle.{suffix}: ")
    assert name and "\n" not in cause
    return cause


def spaced(numbers, separator=" "):
    return separator.join(map(str, np.hstack(list(numbers)).tolist()))
