"""Files that hold several parts, placed by a tree of nodes, as one mesh."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias, TypeVar

import numpy as np
from jaxtyping import Float, Int, Integer, Real

from get_core._support.errors import InputError
from get_core.mesh.formats.colours import Colours, colour_arrays, no_colours
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh, check_size

MAX_DEPTH = 1_000
MAX_NODES = 500_000

Matrix: TypeAlias = Float[np.ndarray, "4 4"]
"""An affine map of column vectors."""

Node = TypeVar("Node", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Part:
    """Polygons in their own coordinates. Their corners count the part's own vertices."""

    vertices: Real[np.ndarray, "vertices 3"]
    corners: Integer[np.ndarray, " corners"]
    sizes: Int[np.ndarray, " faces"]
    colours: Colours | None = None


def walk(
    roots: Sequence[tuple[Node, Matrix]], children: Callable[[Node], Sequence[tuple[Node, Matrix]]]
) -> Iterator[tuple[Node, Matrix]]:
    """Each node with its place in the world, depth first, once for each path that leads to it.

    Roots and children come with their place relative to their parent.
    """
    children = cache(children)
    stack = [(node, matrix, 1) for node, matrix in reversed(roots)]
    count = len(stack)
    while stack:
        node, world, depth = stack.pop()
        if depth > MAX_DEPTH:
            raise InputError(f"is nested more than {MAX_DEPTH:,} levels deep, or in a loop")
        if count > MAX_NODES:
            raise InputError(f"is too large: its scene has more than {MAX_NODES:,} nodes")
        yield node, world
        below = children(node)
        count += len(below)
        stack += [(child, world @ matrix, depth + 1) for child, matrix in reversed(below)]


def join_parts(placed: Iterable[tuple[Part, Matrix]], notes: list[str]) -> Mesh:
    """The parts one after another, each moved to its place."""
    listed, vertex_count, face_count = [], 0, 0
    for part, matrix in placed:
        listed.append((part, matrix, vertex_count))
        vertex_count += len(part.vertices)
        face_count += len(part.sizes)
        check_size(vertex_count, face_count)
    vertices, corners, sizes = [np.empty((0, 3))], [np.empty(0, int)], [np.empty(0, int)]
    colours = []
    for part, matrix, first in listed:
        if ((part.corners < 0) | (part.corners >= len(part.vertices))).any():
            raise InputError(
                f"has a vertex index out of range in a part of {len(part.vertices)} vertices"
            )
        vertices.append(part.vertices @ matrix[:3, :3].T + matrix[:3, 3])
        # A mirror turns a part inside out, unless its winding is reversed too.
        wound = _reversed_corners(part) if np.linalg.det(matrix) < 0 else part.corners
        corners.append(wound.astype(np.int64) + first)
        sizes.append(part.sizes)
        colours.append(no_colours(len(part.vertices)) if part.colours is None else part.colours)
    arrays = colour_arrays(colours, notes)
    return build_mesh(
        np.concatenate(vertices),
        np.concatenate(corners),
        np.concatenate(sizes),
        notes=notes,
        vertex_arrays=arrays,
    )


def _reversed_corners(part: Part) -> np.ndarray:
    ends = np.cumsum(part.sizes)
    first_plus_last = np.repeat(2 * ends - part.sizes - 1, part.sizes)
    return part.corners[first_plus_last - np.arange(len(part.corners))]
