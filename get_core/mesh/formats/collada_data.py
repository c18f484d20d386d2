"""The XML of a COLLADA file, and the arrays, transforms and polygons in it."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from get_core._support.errors import InputError
from get_core.mesh.formats.guards import damaged
from get_core.mesh.formats.scene import Matrix, Part
from get_core.mesh.formats.text import unpadded, with_decimal_points

_FACES = ("triangles", "polylist", "polygons", "tristrips", "trifans")


class ColladaData:
    """A document whose tags have no namespace. Numbers are read only when a mesh needs them."""

    def __init__(self, path: Path, notes: list[str]) -> None:
        self._notes = notes
        self.root = ElementTree.fromstring(unpadded(path.read_bytes(), notes))
        self._by_url: dict[tuple[str, str], Element] = {}
        for element in self.root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if "id" in element.attrib:
                # Exporters give a node and its geometry one id, so the tag is part of the key.
                self._by_url[element.tag, f"#{element.get('id')}"] = element
        if self.root.tag != "COLLADA":
            raise InputError("is XML, but not COLLADA")

    def find(self, url: str, *tags: str) -> Element | None:
        """The element that a reference such as `#body` means, of the first tag that has one."""
        return next((self._by_url[tag, url] for tag in tags if (tag, url) in self._by_url), None)

    def target(self, url: str, *tags: str) -> Element:
        """As `find`, for an element that must be there."""
        if (element := self.find(url, *tags)) is None:
            raise damaged("COLLADA", f"{tags[0]} {url} not found")
        return element

    def numbers(self, element: Element) -> np.ndarray:
        return _parsed(with_decimal_points(element.text or "", self._notes), np.float64)

    def rows(self, owner: Element, group: str, semantic: str, width: int) -> np.ndarray:
        """An input of a mesh's `vertices` or a skin's `joints`, as its accessor selects it."""
        url = _child(owner, f"{group}/input[@semantic='{semantic}']").attrib["source"]
        # Some exporters use the same ids in every mesh.
        own = [x for x in owner.iterfind("source") if f"#{x.get('id')}" == url]
        source = own[0] if own else self.target(url, "source")
        accessor = _child(source, "technique_common/accessor")
        array = next((child for child in source if child.tag.endswith("_array")), None)
        if array is None:
            array = self.target(accessor.attrib["source"], "float_array", "Name_array")
        is_names = array.tag in ("Name_array", "IDREF_array", "SIDREF_array")
        values = np.array((array.text or "").split()) if is_names else self.numbers(array)

        # A parameter with no name is a gap. A matrix is one parameter for all its columns.
        params = accessor.findall("param")
        named = [column for column, param in enumerate(params) if param.get("name")]
        columns = np.array(named[:width] if len(named) >= width else range(width))
        stride = max(int(accessor.get("stride", width)), len(params))
        offset, count = int(accessor.get("offset", 0)), int(accessor.get("count", len(values)))
        if offset < 0 or count < 0 or stride <= columns[-1]:
            raise damaged("COLLADA", f"the accessor of {url} does not give rows of {width} values")
        starts = np.arange(offset, len(values) - columns[-1], stride)[:count]
        return values[starts[:, None] + columns]

    def local_matrix(self, node: Element) -> Matrix:
        """A node's place relative to its parent."""
        matrix = np.eye(4)
        for child in node:
            if child.tag in ("matrix", "translate", "rotate", "scale", "lookat", "skew"):
                matrix = matrix @ _transform(child.tag, self.numbers(child))
        return matrix

    def part(self, geometry: Element) -> Part:
        """All the primitives of a geometry, which share one list of vertices."""
        corners, sizes = [np.empty(0, int)], [np.empty(0, int)]
        if geometry.find("mesh") is None:
            self._notes.append("passed over geometry other than meshes")
        for primitive in geometry.iterfind("mesh/*"):
            if primitive.tag in ("lines", "linestrips"):
                self._notes.append("passed over lines")
            elif primitive.tag in _FACES:
                for some_corners, some_sizes in _faces(primitive):
                    corners.append(some_corners)
                    sizes.append(some_sizes)
        vertices = np.empty((0, 3))
        if any(map(len, sizes)):
            vertices = self.rows(_child(geometry, "mesh"), "vertices", "POSITION", 3)
        return Part(vertices, np.concatenate(corners), np.concatenate(sizes))


def _child(parent: Element, path: str) -> Element:
    if (child := parent.find(path)) is None:
        raise damaged("COLLADA", f"a {parent.tag} has no {path}")
    return child


def _parsed(text: str, dtype: type) -> np.ndarray:
    return np.loadtxt([text.replace("\n", " ")], dtype, comments=None, ndmin=1)


def _transform(tag: str, numbers: np.ndarray) -> Matrix:
    matrix = np.eye(4)
    if tag == "matrix":
        matrix = numbers.reshape(4, 4)
    elif tag == "translate":
        matrix[:3, 3] = numbers.reshape(3)
    elif tag == "scale":
        matrix[:3, :3] *= numbers.reshape(3)
    elif tag == "rotate":  # Rodrigues' formula
        axis, angle = _unit(numbers[:3]), np.radians(numbers.reshape(4)[3])
        cross = np.cross(np.eye(3), axis)
        matrix[:3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    elif tag == "lookat":
        eye, interest, up = numbers.reshape(3, 3)
        back = _unit(eye - interest)
        side = _unit(np.cross(up, back))
        matrix[:3] = np.column_stack([side, np.cross(back, side), back, eye])
    elif numbers[0]:
        raise InputError("holds a skew, which is not supported; export transforms as matrices")
    return matrix


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)


def _faces(primitive: Element) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The corners and sizes of the faces in each of a primitive's lists of indices."""
    if primitive.find("ph") is not None:
        raise InputError("holds polygons with holes, which are not supported; export triangles")
    texts = [x.text for x in primitive.iterfind("p") if x.text and not x.text.isspace()]
    if not texts:
        return
    # A corner has an index for its vertex, and others for its normal and so on.
    width = 1 + max(int(x.get("offset", 0)) for x in primitive.iterfind("input"))
    column = int(_child(primitive, "input[@semantic='VERTEX']").get("offset", 0))

    def corners_in(text: str) -> np.ndarray:
        return _parsed(text, np.int64).reshape(-1, width)[:, column]

    if primitive.tag in ("tristrips", "trifans"):
        for corners in map(corners_in, texts):
            triangles = np.column_stack([corners[:-2], corners[1:-1], corners[2:]])
            if primitive.tag == "trifans":
                triangles[:, 0] = corners[0]
            else:
                # Even ones first: users' label files number a strip's triangles in this order.
                triangles = np.vstack([triangles[::2], triangles[1::2, [1, 0, 2]]])
            yield triangles.ravel(), np.full(len(triangles), 3)
        return
    corners = corners_in(" ".join(texts))
    if primitive.tag == "triangles":
        sizes = np.full(len(corners) // 3, 3)
    elif primitive.tag == "polylist":
        sizes = _parsed(_child(primitive, "vcount").text or "", np.int64)
    else:
        sizes = np.array([len(text.split()) // width for text in texts])
    if (sizes < 0).any() or sizes.sum() != len(corners):
        raise damaged("COLLADA", "its faces' sizes do not match their corners")
    yield corners, sizes
