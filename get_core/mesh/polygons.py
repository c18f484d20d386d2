"""A file's polygons as triangles, and values on its vertices as values on its faces."""

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.sparse import csr_array

from get_core.mesh.topology import group_rows
from get_core.mesh.types import Mesh


def face_average(mesh: Mesh) -> csr_array:
    """File faces × file vertices: the mean over each face's corners.

    Args:
        mesh: The mesh whose faces these are.
    """
    sizes = np.diff(mesh.face_offsets)
    return csr_array(
        (np.repeat(1 / sizes, sizes), mesh.corners, mesh.face_offsets),
        shape=(mesh.face_count, mesh.vertex_count),
        copy=True,
    )


def triangulate(
    mesh: Mesh,
) -> tuple[Int[np.ndarray, "triangles 3"], Int[np.ndarray, " triangles"]]:
    """Triangles of file vertex numbers, and the face that each belongs to.

    A polygon of n corners, convex or not, gives n − 2 triangles wound like itself, in file order.

    Args:
        mesh: The mesh whose polygons are cut.
    """
    sizes = np.diff(mesh.face_offsets)
    face = np.repeat(np.arange(mesh.face_count), sizes - 2)
    if len(face) == mesh.face_count:
        return mesh.corners.reshape(-1, 3).copy(), face
    triangles = np.empty((len(face), 3), dtype=np.int64)
    for size in np.unique(sizes):
        chosen = np.flatnonzero(sizes == size)
        starts = mesh.face_offsets[chosen, None]
        polygons = mesh.corners[starts + np.arange(size)]
        rows = starts - 2 * chosen[:, None] + np.arange(size - 2)
        triangles[rows] = _split(mesh.vertices, polygons)
    return triangles, face


def doubled_polygons(mesh: Mesh) -> Bool[np.ndarray, " faces"]:
    """Faces of four or more corners that repeat an earlier one, whose triangles may not."""
    sizes = np.diff(mesh.face_offsets)
    doubled = np.zeros(mesh.face_count, dtype=bool)
    for size in np.unique(sizes[sizes > 3]):
        chosen = np.flatnonzero(sizes == size)
        polygons = np.sort(mesh.corners[mesh.face_offsets[chosen, None] + np.arange(size)], axis=1)
        doubled[chosen] = group_rows(polygons) != np.arange(len(chosen))
    return doubled


def _split(vertices: np.ndarray, polygons: Int[np.ndarray, "polygons size"]) -> np.ndarray:
    """Triangulate polygons of one size: a fan where one fits, and ear clipping elsewhere."""
    count, size = polygons.shape
    if size == 3:
        return polygons[:, None]
    points = vertices[polygons] - vertices[polygons[:, :1]]
    points /= np.maximum(np.abs(points).max(axis=(1, 2), keepdims=True), np.finfo(float).tiny)
    blades = np.cross(points[:, 1:-1], points[:, 2:])
    normal = blades.sum(axis=1)
    fits = np.einsum("pbx,px->pb", blades, normal).min(axis=1) > 1e-9 * (normal**2).sum(axis=1)
    fan = np.column_stack([np.zeros(size - 2, int), np.arange(1, size - 1), np.arange(2, size)])
    local = np.tile(fan, (count, 1, 1))
    if size == 4:
        local[~fits] = (fan + 1) % 4
    else:
        for index in np.flatnonzero(~fits & normal.any(axis=1)):
            across = points[index, np.abs(points[index]).sum(axis=1).argmax()]
            up = np.cross(normal[index] / np.linalg.norm(normal[index]), across)
            local[index] = _clip_ears(points[index] @ np.column_stack([across, up]))
    return polygons[np.arange(count)[:, None, None], local]


def _clip_ears(points: Float[np.ndarray, "size 2"]) -> Int[np.ndarray, "size-2 3"]:
    """Triangulate an anticlockwise polygon, which may touch itself along a bridge to a hole."""
    plane = points[:, 0] + 1j * points[:, 1]
    left, triangles, start = np.arange(len(plane)), [], 0
    while len(left) > 3:
        ring = plane[left]
        before, after = np.roll(ring, 1), np.roll(ring, -1)
        convex = _turn(before, ring, after) > 1e-12
        blockers = ring[~convex]
        candidates = ((np.flatnonzero(np.roll(convex, -start)) + start) % len(left)).tolist()
        # A polygon that crosses itself may have no ear; any corner then keeps the count right.
        ear = next(
            (i for i in candidates if _is_empty(before[i], ring[i], after[i], blockers)),
            candidates[0] if len(candidates) else 0,
        )
        triangles.append(left[[ear - 1, ear, (ear + 1) % len(left)]])
        left = np.delete(left, ear)
        start = (ear + 1) % len(left)
    return np.array([*triangles, left])


def _turn(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    return (np.conj(b - a) * (c - a)).imag


def _is_empty(a: np.ndarray, b: np.ndarray, c: np.ndarray, others: np.ndarray) -> bool:
    others = others[(others != a) & (others != b) & (others != c)]
    sides = np.array([_turn(a, b, others), _turn(b, c, others), _turn(c, a, others)])
    return not (sides > -1e-12).all(axis=0).any()


def element_areas(mesh: Mesh, on: str) -> Float[np.ndarray, " elements"]:
    """Up to a common factor: a face's own area, or a third of that of a vertex's triangles."""
    triangles, face = triangulate(mesh)
    sides = mesh.vertices[triangles[:, 1:]] - mesh.vertices[triangles[:, :1]]
    sides /= np.abs(sides).max()  # No unit then overflows when it is squared.
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    if on == "faces":
        return np.bincount(face, areas, mesh.face_count)
    return np.bincount(triangles.ravel(), np.repeat(areas / 3, 3), mesh.vertex_count)
