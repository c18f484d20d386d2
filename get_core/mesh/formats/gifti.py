"""GIFTI surfaces, plain or gzipped, through nibabel."""

import base64
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.formats.guards import check_expansion, refusing_damage, require
from get_core.mesh.formats.text import unpadded
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh

if TYPE_CHECKING:
    from nibabel.gifti import GiftiImage

# NIfTI's numbers for what an array means.
_LABEL, _POINTS, _TRIANGLES = 1002, 1008, 1009
_CHUNK = 1 << 22


def open_gifti(path: Path, notes: list[str]) -> "GiftiImage":
    """The whole file, of a surface or of values. What is passed over is added to `notes`."""
    require("nibabel", "GIFTI")
    from nibabel.gifti import GiftiImage

    with refusing_damage("GIFTI"):
        stream = io.BytesIO(unpadded(_unzipped(path.read_bytes()), notes))
        check_expansion(_inflated_sizes(stream.getvalue()), path.stat().st_size)
        stream.name = str(path)  # for arrays that are in a file beside it
        return GiftiImage.from_stream(stream)


def read_gifti(path: Path, progress: Progress) -> Mesh:
    """The point set and its triangles. Other arrays with a row for each vertex are kept."""
    notes: list[str] = []
    arrays = open_gifti(path, notes).darrays
    with refusing_damage("GIFTI"):
        points = [array.data for array in arrays if array.intent == _POINTS]
        triangles = [array.data for array in arrays if array.intent == _TRIANGLES]
        if not points:
            raise InputError("holds no surface, only values for one; open its .surf.gii file")
        if len(points) > 1 or len(triangles) > 1:
            notes.append("passed over every surface but the first")
        vertices = np.reshape(points[0], (len(points[0]), 3))
        faces = np.reshape(triangles[0], (len(triangles[0]), 3)) if triangles else np.empty((0, 3))

        named: dict[str, np.ndarray] = {}
        for index, array in enumerate(arrays):
            if array.intent in (_POINTS, _TRIANGLES):
                continue
            name = "label" if array.intent == _LABEL else array.meta.get("Name")
            if not name or name in named:
                name = f"array {index}"
            if np.shape(array.data)[:1] == (len(vertices),):
                named[name] = np.array(array.data, array.data.dtype.newbyteorder("="))
            else:
                notes.append(f"passed over the array {name!r}, which has the wrong length")
        sizes = np.full(len(faces), 3)
        return build_mesh(vertices, faces.ravel(), sizes, notes=notes, vertex_arrays=named)


def _unzipped(data: bytes) -> bytes:
    # Browsers unzip a download and leave its name, so the name says nothing.
    if not data.startswith(b"\x1f\x8b"):
        return data
    with gzip.open(io.BytesIO(data)) as file:
        check_expansion(iter(lambda: len(file.read(_CHUNK)), 0), len(data))
    return gzip.decompress(data)


def _inflated_sizes(text: bytes) -> Iterator[int]:
    """The compressed arrays' true sizes, a piece at a time. nibabel inflates without a limit."""
    root = ElementTree.fromstring(text)
    if root.tag != "GIFTI":
        raise InputError("is XML, but not GIFTI")
    for array in root.iterfind("DataArray[@Encoding='GZipBase64Binary']"):
        packed, inflater = base64.b64decode(array.findtext("Data", "")), zlib.decompressobj()
        while piece := inflater.decompress(packed, _CHUNK):
            yield len(piece)
            packed = inflater.unconsumed_tail
