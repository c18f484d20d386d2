"""COLLADA, through pycollada."""

import io
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.formats.guards import refusing_damage, require
from get_core.mesh.formats.scene import Matrix, Part, join_parts, walk
from get_core.mesh.formats.text import unpadded, with_decimal_points
from get_core.mesh.types import Mesh

_NUMBERS = ("float_array", "matrix", "translate", "rotate", "scale", "bind_shape_matrix")
_NOT_SHAPE = re.compile(
    r"asset|extra|bind_material|instance_(camera|light)"
    r"|library_(animations|cameras|effects|images|lights|materials)"
)


def read_collada(path: Path, progress: Progress) -> Mesh:
    """Each geometry of the scene, once for each node that shows it, in the bind pose."""
    require("collada", "COLLADA")
    from collada import Collada

    notes: list[str] = []
    with refusing_damage("COLLADA"):
        document = Collada(io.BytesIO(_tidied(path.read_bytes(), notes)))
        return join_parts(_placed_geometries(document, notes), notes)


def _tidied(text: bytes, notes: list[str]) -> bytes:
    """The document without what would make pycollada fail, or misread it, for no good reason."""
    root = ElementTree.fromstring(unpadded(text, notes))
    if _tag(root) != "COLLADA":
        raise InputError("is XML, but not COLLADA")
    if root.find(".//{*}polygons/{*}ph") is not None:
        raise InputError("holds polygons with holes, which are not supported; export triangles")
    for element in root.iter():
        # A flaw in a material or a light would cost the geometry that refers to it.
        element[:] = [child for child in element if not _NOT_SHAPE.fullmatch(_tag(child))]
        if element.text and _tag(element) in _NUMBERS:
            # pycollada turns NaN into 0, which would hide a broken vertex.
            element.text = with_decimal_points(element.text, notes).lower().replace("nan", "inf")
    # pycollada wants a skin directly on a geometry, where many characters have a morph in between.
    morphed = {
        f"#{controller.get('id')}": morph.attrib["source"]
        for controller in root.iterfind(".//{*}controller")
        for morph in controller.iterfind("{*}morph")
    }
    for skin in root.iterfind(".//{*}skin"):
        skin.set("source", morphed.get(skin.attrib["source"], skin.attrib["source"]))
    return ElementTree.tostring(root)


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _placed_geometries(document: Any, notes: list[str]) -> Iterator[tuple[Part, Matrix]]:
    from collada.controller import Skin
    from collada.scene import ControllerNode, GeometryNode

    def placed(nodes: list[Any]) -> list[tuple[Any, Matrix]]:
        return [(node, np.array(getattr(node, "matrix", np.eye(4)), np.float64)) for node in nodes]

    part = cache(lambda geometry: _as_part(geometry, notes))
    if not document.scenes:
        yield from ((part(geometry), np.eye(4)) for geometry in document.geometries)
        return
    roots = placed((document.scene or document.scenes[0]).nodes)
    for node, matrix in walk(roots, lambda node: placed(getattr(node, "children", []))):
        if isinstance(node, GeometryNode):
            yield part(node.geometry), matrix
        elif isinstance(node, ControllerNode) and isinstance(node.controller, Skin):
            yield part(node.controller.geometry), node.controller.bind_shape_matrix
        elif isinstance(node, ControllerNode):
            yield part(node.controller.source_geometry), matrix


def _as_part(geometry: Any, notes: list[str]) -> Part:
    """All the primitives of a geometry, which share one list of vertices."""
    from collada.lineset import LineSet
    from collada.polylist import Polylist

    vertices, corners, sizes = np.empty((0, 3)), [np.empty(0, int)], [np.empty(0, int)]
    for primitive in geometry.primitives:
        if isinstance(primitive, LineSet):
            notes.append("passed over lines")
        elif len(primitive):
            vertices = primitive.vertex
            corners.append(primitive.vertex_index.ravel())
            is_polygons = isinstance(primitive, Polylist)
            sizes.append(primitive.vcounts if is_polygons else np.full(len(primitive), 3))
    return Part(vertices, np.concatenate(corners), np.concatenate(sizes))
