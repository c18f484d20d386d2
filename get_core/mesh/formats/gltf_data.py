"""The JSON of a glTF file, and the arrays that it points to, decompressed."""

import base64
import json
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from get_core._support.errors import InputError
from get_core.mesh.formats.colours import UNREADABLE_NOTE, Colours
from get_core.mesh.formats.guards import check_expansion
from get_core.mesh.formats.text import unpadded
from get_core.mesh.validate import check_size, truncated

Json = dict[str, Any]

_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")
_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_DRACO = "KHR_draco_mesh_compression"


class GltfData:
    """A file of either form. Buffers are read and decoded only when a mesh needs them."""

    def __init__(self, path: Path, notes: list[str]) -> None:
        self._path, self._notes = path, notes
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._expanded = 0
        data = path.read_bytes()
        if data.startswith(b"glTF"):
            text, self._binary = _split_glb(memoryview(data))
        else:
            text, self._binary = unpadded(data, notes), memoryview(b"")
        self.tree: Json = json.loads(text)
        if str(self.tree.get("asset", {}).get("version", 2)).startswith(("0", "1")):
            raise _version_1()
        if isinstance(self.tree.get("meshes"), dict):
            raise _version_1()  # which need not state its version

    def entry(self, table: str, index: int) -> Json:
        """An item of one of the file's lists, such as `nodes`."""
        if not 0 <= index < len(self.tree.get(table, ())):
            raise InputError(f"is damaged: it has no item {index} among its {table}")
        return self.tree[table][index]

    def accessor(self, index: int) -> np.ndarray:
        """An accessor's rows. Normalised integers become fractions."""
        accessor = self.entry("accessors", index)
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        check_size(count if width > 1 else 0, count // 3)
        if "sparse" in accessor or "bufferView" not in accessor:
            raise InputError("holds a sparse mesh, which is not supported; export a plain one")
        dtype = np.dtype(_TYPES[accessor["componentType"]])
        view, offset = accessor["bufferView"], accessor.get("byteOffset", 0)
        stride = self.entry("bufferViews", view).get("byteStride") or width * dtype.itemsize
        data = self._view(view)
        end = offset + (count - 1) * stride + width * dtype.itemsize
        if offset < 0 or stride < 0 or end > len(data):
            raise truncated(count, "rows")
        rows = np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize))
        return _as_fractions(rows, accessor)

    def primitive(self, primitive: Json) -> tuple[np.ndarray, np.ndarray, Colours | None]:
        """A primitive's positions, its vertex numbers in a row, and its colours if it has any."""
        decoded: dict[str, np.ndarray] = {}
        if _DRACO in primitive.get("extensions", {}):
            decoded, indices = self._draco_primitive(primitive)
            positions = self._attribute(primitive, "POSITION", decoded)
        else:
            positions = self._attribute(primitive, "POSITION", decoded)
            numbered = "indices" in primitive
            indices = self.accessor(primitive["indices"]) if numbered else np.arange(len(positions))
        return positions, indices.ravel(), self._colours(primitive, decoded, len(positions))

    def texture_places(self, primitive: Json, number: int) -> np.ndarray | None:
        """One of a primitive's sets of UVs, if it has that."""
        if (name := f"TEXCOORD_{number}") not in primitive["attributes"]:
            return None
        packed = _DRACO in primitive.get("extensions", {})
        return self._attribute(
            primitive, name, self._draco_primitive(primitive)[0] if packed else {}
        )

    def image(self, texture: int) -> bytes:
        """The file of a texture's picture. An extension may name one in a newer format."""
        entry = self.entry("textures", texture)
        sources = (
            x["source"] for x in (entry, *entry.get("extensions", {}).values()) if "source" in x
        )
        image = self.entry("images", next(sources, -1))
        return (
            self._fetch(image["uri"]) if "uri" in image else bytes(self._view(image["bufferView"]))
        )

    def _attribute(self, primitive: Json, name: str, decoded: dict[str, np.ndarray]) -> np.ndarray:
        index = primitive["attributes"][name]
        if name in decoded:
            return _as_fractions(decoded[name], self.entry("accessors", index))
        return self.accessor(index)

    def _colours(
        self, primitive: Json, decoded: dict[str, np.ndarray], count: int
    ) -> Colours | None:
        if "COLOR_0" not in primitive["attributes"]:
            return None
        # The shape is of use without its colours.
        with suppress(ValueError, LookupError, TypeError):
            rows = self._attribute(primitive, "COLOR_0", decoded)
            if rows.shape in ((count, 3), (count, 4)):
                return rows[:, :3] / (np.iinfo(rows.dtype).max if rows.dtype.kind in "iu" else 1)
        self._notes.append(UNREADABLE_NOTE)
        return None

    def _draco_primitive(self, primitive: Json) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The attributes by name, and the faces."""
        import DracoPy

        draco = primitive["extensions"][_DRACO]
        accessor = self.entry("accessors", primitive["attributes"]["POSITION"])
        counted = (
            self.entry("accessors", primitive["indices"]) if "indices" in primitive else accessor
        )
        check_size(accessor["count"], counted["count"] // 3)
        mesh = DracoPy.decode(bytes(self._view(draco["bufferView"])))
        found = {
            name: mesh.get_attribute_by_unique_id(i) for name, i in draco["attributes"].items()
        }
        return {name: x["data"] for name, x in found.items() if x}, np.asarray(mesh.faces)

    def _view(self, index: int) -> memoryview:
        if index not in self._views:
            view = self.entry("bufferViews", index)
            extensions = view.get("extensions", {})
            packed = next((extensions[name] for name in _MESHOPT if name in extensions), None)
            self._views[index] = self._unpack(packed) if packed else self._slice(view)
        return self._views[index]

    def _unpack(self, packed: Json) -> memoryview:
        import meshopt

        count, stride = packed["count"], packed["byteStride"]
        source = bytes(self._slice(packed))
        self._expanded += count * stride
        check_expansion([self._expanded], packed_size=sum(map(len, self._buffers.values())))
        rows = meshopt.decode_gltf_buffer(
            source, count, stride, packed["mode"], packed.get("filter")
        )
        return memoryview(rows.tobytes())

    def _slice(self, view: Json) -> memoryview:
        start, length = view.get("byteOffset", 0), view["byteLength"]
        data = self._buffer(view["buffer"])[start : start + length]
        if start < 0 or len(data) != length:
            raise truncated(length, "bytes")
        return data

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self.entry("buffers", index).get("uri")
            self._buffers[index] = self._binary if uri is None else memoryview(self._fetch(uri))
        return self._buffers[index]

    def _fetch(self, uri: str) -> bytes:
        if "base64," in uri:
            return base64.b64decode(unquote(uri.partition("base64,")[2]))
        from trimesh.resolvers import FilePathResolver

        try:
            return FilePathResolver(str(self._path)).get(unquote(uri))
        except FileNotFoundError as error:
            raise InputError(f"needs a file that is not beside it ({error})") from error


def _split_glb(data: memoryview) -> tuple[bytes, memoryview]:
    """The JSON chunk, and the binary chunk or nothing."""
    _, version, size = _GLB_HEADER.unpack_from(data)
    if version == 1:
        raise _version_1()
    if size > len(data):
        raise truncated(size, "bytes")
    chunks: dict[bytes, memoryview] = {}
    start = _GLB_HEADER.size
    while start + _CHUNK_HEADER.size <= len(data) and b"BIN\0" not in chunks:
        length, kind = _CHUNK_HEADER.unpack_from(data, start)
        start += _CHUNK_HEADER.size + length
        chunks.setdefault(kind, data[start - length : start])
    # Some exporters pad the JSON with zeros, where the specification has spaces.
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0", memoryview(b""))


def _as_fractions(rows: np.ndarray, accessor: Json) -> np.ndarray:
    if accessor.get("normalized") and rows.dtype.kind in "iu":
        return np.maximum(rows / np.iinfo(_TYPES[accessor["componentType"]]).max, -1.0)
    return rows


def _version_1() -> InputError:
    return InputError("is glTF 1, which is not supported; convert it to glTF 2")
