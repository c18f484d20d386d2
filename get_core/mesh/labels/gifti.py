"""A GIFTI file of labels, with the table that names them."""

import io
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core.mesh.formats.gifti import _inflated_sizes, _unzipped
from get_core.mesh.formats.guards import check_expansion, refusing_damage, require
from get_core.mesh.formats.text import unpadded
from get_core.mesh.labels.arrays import from_array
from get_core.mesh.labels.types import UNLABELLED, Stored
from get_core.mesh.missing import BLANKS

GIFTI_SUFFIXES = (".label.gii", ".label.gii.gz")
_UNNAMED = ("???", *BLANKS)
"""Connectome Workbench calls what has no label `???`."""


def read_gifti_labels(path: Path) -> Stored:
    require("nibabel", "GIFTI")
    from nibabel.gifti import GiftiImage

    with refusing_damage("GIFTI"):
        stream = io.BytesIO(unpadded(_unzipped(path.read_bytes()), []))
        check_expansion(_inflated_sizes(stream.getvalue()), path.stat().st_size)
        stream.name = str(path)  # for arrays that are in a file beside it
        image = GiftiImage.from_stream(stream)
        if len(image.darrays) != 1:
            raise InputError(f"has {len(image.darrays)} arrays, so it is unclear which to use")
        values = from_array(image.darrays[0].data, "vertices").values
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
