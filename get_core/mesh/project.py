"""Find where points lie on a mesh, by walking over it."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from get_core._support.jit import jit
from get_core.mesh.collapse import inner_loop

_CHUNK = 200_000


def interpolation(
    points: np.ndarray,
    start: np.ndarray,
    vertices: np.ndarray,
    faces: np.ndarray,
    report: Callable[[float], None] = lambda done: None,
) -> csr_array:
    """Points × vertices: the barycentric weights of the nearest place to each, from `start` on."""
    around = np.argsort(faces.ravel(), kind="stable")
    offsets = np.searchsorted(faces.ravel()[around], np.arange(len(vertices) + 1))
    weights, nearest = np.empty((len(points), 3)), np.empty(len(points), dtype=np.int64)
    for first in range(0, len(points), _CHUNK):
        part = slice(first, first + _CHUNK)
        nearest[part] = _project(
            points[part], start[part], vertices, faces, offsets, around // 3, weights[part]
        )
        report(min((first + _CHUNK) / len(points), 1))
    entries = weights.ravel(), faces[nearest].ravel(), np.arange(0, weights.size + 1, 3)
    return csr_array(entries, shape=(len(points), len(vertices)))


@jit(nogil=True, error_model="numpy")
def _project(
    points: np.ndarray,
    start: np.ndarray,
    vertices: np.ndarray,
    faces: np.ndarray,
    offsets: np.ndarray,
    around: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Each point's nearest triangle; its barycentric coordinates there go in `weights`.

    Vertex `v` has the triangles `around[offsets[v]:offsets[v + 1]]`. The search walks downhill
    from the vertex `start` across neighbouring triangles, so it cannot jump to another limb.
    """
    nearest = np.empty(len(points), np.int64)
    tried = np.zeros(len(faces), np.int64)
    for index in range(len(points)):
        best, face, previous = np.inf, -1, -2
        while face != previous:
            previous = face
            for corner in range(3):
                vertex = start[index] if previous < 0 else faces[previous, corner]
                for slot in range(offsets[vertex], offsets[vertex + 1]):
                    other = around[slot]
                    if tried[other] == index + 1:
                        continue
                    tried[other] = index + 1
                    distance, s, t = closest_point(points, index, vertices, faces, other)
                    if distance < best:
                        best, face = distance, other
                        weights[index, 0] = max(1 - s - t, 0.0)
                        weights[index, 1], weights[index, 2] = s, t
        nearest[index] = face
    return nearest


@inner_loop
def closest_point(
    points: np.ndarray, index: int, vertices: np.ndarray, faces: np.ndarray, face: int
) -> tuple[float, float, float]:
    """The squared distance to a triangle abc, and its nearest point as a + s·ab + t·ac."""
    uu = uv = vv = pu = pv = pp = 0.0
    for axis in range(3):
        a = vertices[faces[face, 0], axis]
        u, v = vertices[faces[face, 1], axis] - a, vertices[faces[face, 2], axis] - a
        p = points[index, axis] - a
        uu, uv, vv = uu + u * u, uv + u * v, vv + v * v
        pu, pv, pp = pu + p * u, pv + p * v, pp + p * p
    determinant = uu * vv - uv * uv
    inner_s, inner_t = (pu * vv - pv * uv) / determinant, (pv * uu - pu * uv) / determinant
    if inner_s >= 0 and inner_t >= 0 and inner_s + inner_t <= 1:
        return pp - inner_s * pu - inner_t * pv, inner_s, inner_t
    on_ab, on_ac = min(max(pu / uu, 0.0), 1.0), min(max(pv / vv, 0.0), 1.0)
    on_bc = min(max((pv - pu + uu - uv) / (uu - 2 * uv + vv), 0.0), 1.0)
    best, best_s, best_t = np.inf, 0.0, 0.0
    for s, t in ((on_ab, 0.0), (0.0, on_ac), (1 - on_bc, on_bc)):
        distance = pp + s * (s * uu - 2 * pu) + t * (t * vv - 2 * pv) + 2 * s * t * uv
        if distance < best:
            best, best_s, best_t = distance, s, t
    return best, best_s, best_t
