"""Labels in GIFTI files, with the table that names them."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from get_core._support.errors import InputError
from get_core.mesh.formats.gifti import open_gifti
from get_core.mesh.formats.guards import refusing_damage
from get_core.mesh.labels.arrays import from_array
from get_core.mesh.labels.types import UNLABELLED, Stored
from get_core.mesh.missing import BLANKS

if TYPE_CHECKING:
    from nibabel.gifti import GiftiImage

GIFTI_SUFFIXES = (".label.gii", ".label.gii.gz")
_UNNAMED = ("???", *BLANKS)
"""Connectome Workbench calls what has no label `???`."""


def read_gifti_labels(path: Path) -> Stored:
    image = open_gifti(path, [])
    if len(image.darrays) != 1:
        raise InputError(f"has {len(image.darrays)} arrays, so it is unclear which to use")
    with refusing_damage("GIFTI"):
        values = from_array(image.darrays[0].data, "vertices").values
    return named_by_table(values, image)


def named_by_table(values: np.ndarray, image: "GiftiImage") -> Stored:
    """The vertices' labels, with the names that the file's table gives them, if it has one."""
    # nibabel gives an entry without a name no such attribute.
    table = {x.key: x.label.strip() for x in image.labeltable.labels if hasattr(x, "label")}
    if not table:
        return Stored(values, "vertices")
    used, place = np.unique(values, return_inverse=True)
    table = {key: f"class {key}" for key in used.tolist()} | table
    keys = sorted(key for key in table if key != UNLABELLED and table[key] not in _UNNAMED)
    labels = {key: label for label, key in enumerate(keys)}
    values = np.array([labels.get(key, UNLABELLED) for key in used.tolist()])[place]
    return Stored(values, "vertices", tuple(table[key] for key in keys), keys=tuple(keys))
