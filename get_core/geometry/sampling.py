"""Farthest-point samples, and smooth weights that carry values from them to every vertex."""

import heapq

import numpy as np
from jaxtyping import Float, Int
from numba import njit
from scipy.sparse import coo_array, csr_array, diags_array

from get_core.geometry.intrinsic import following


def edge_lengths(vertices: np.ndarray, faces: np.ndarray) -> csr_array:
    """The mesh's edges as a symmetric sparse matrix of lengths."""
    tail, tip = faces.ravel(), following(faces).ravel()
    length = np.linalg.norm(vertices[tail] - vertices[tip], axis=1)
    directed = coo_array((length, (tail, tip)), (len(vertices),) * 2).tocsr()
    return directed.maximum(directed.T).tocsr()


def tie_breaker(
    vertices: np.ndarray, normals: np.ndarray, area: np.ndarray
) -> Float[np.ndarray, " vertices"]:
    """A factor near one that tells a vertex from its mirror image.

    It is a continuous function of the shape, so it survives rotation, renumbering and rounding,
    where choosing among equal distances by index would not.
    """
    inertia = (vertices * area[:, None]).T @ vertices
    handed = np.einsum("vi,vi->v", normals, np.cross(vertices, vertices @ inertia))
    typical = np.sqrt(area @ handed**2) + 1e-6 * np.trace(inertia) ** 2
    return 1 + 0.005 * np.arcsinh(20 * handed / typical)


def farthest_points(
    edges: csr_array, count: int, first: int, bias: np.ndarray
) -> tuple[Int[np.ndarray, " count"], float]:
    """Samples in the order chosen, and the largest distance from a vertex to its nearest one.

    Distances run along edges and are scaled by `bias`. Every component gets a sample first.
    """
    return _farthest(edges.indptr, edges.indices, edges.data, count, first, bias)


def lifting_weights(edges: csr_array, samples: np.ndarray, gap: float) -> csr_array:
    """Vertices × samples, rows summing to one: a bump of twice `gap` round each sample."""
    rows, columns, values = _bumps(
        edges.indptr, edges.indices, edges.data, samples, 2 * gap + 1e-12
    )
    weights = coo_array((values, (rows, columns)), (edges.shape[0], len(samples))).tocsr()
    return (diags_array(1 / weights.sum(axis=1)) @ weights).tocsr()


def heaviest(matrix: csr_array) -> np.ndarray:
    """Each row's largest column. SciPy's `argmax` loops over the rows in Python."""
    starts = matrix.indptr[:-1]
    largest = np.repeat(np.maximum.reduceat(matrix.data, starts), np.diff(matrix.indptr))
    return np.maximum.reduceat(np.where(matrix.data == largest, matrix.indices, 0), starts)


@njit(cache=True)
def _relax(
    start: np.ndarray,
    other: np.ndarray,
    length: np.ndarray,
    source: int,
    distance: np.ndarray,
) -> list[np.int64]:
    """Dijkstra's search, going only where it lowers `distance`. Returns where that was."""
    distance[source] = 0.0
    heap, reached = [(0.0, np.int64(source))], []
    while len(heap):
        here, vertex = heapq.heappop(heap)
        if here <= distance[vertex]:
            reached.append(vertex)
            for k in range(start[vertex], start[vertex + 1]):
                if here + length[k] < distance[other[k]]:
                    distance[other[k]] = here + length[k]
                    heapq.heappush(heap, (here + length[k], np.int64(other[k])))
    return reached


@njit(cache=True)
def _farthest(
    start: np.ndarray,
    other: np.ndarray,
    length: np.ndarray,
    count: int,
    first: int,
    bias: np.ndarray,
) -> tuple[np.ndarray, float]:
    distance = np.full(len(bias), 1e30)
    samples, chosen = np.empty(count, np.int64), first
    for i in range(count):
        samples[i] = chosen
        _relax(start, other, length, chosen, distance)
        best = -1.0
        for vertex in range(len(bias)):
            if distance[vertex] * bias[vertex] > best:
                best, chosen = distance[vertex] * bias[vertex], vertex
    return samples, distance.max()


@njit(cache=True)
def _bumps(
    start: np.ndarray, other: np.ndarray, length: np.ndarray, samples: np.ndarray, radius: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    distance = np.full(len(start) - 1, radius)
    rows, columns, values = [], [], []
    for column, sample in enumerate(samples):
        for vertex in _relax(start, other, length, sample, distance):
            rows.append(vertex)
            columns.append(column)
            values.append((1 - (distance[vertex] / radius) ** 2) ** 3)
            distance[vertex] = radius
    return np.array(rows), np.array(columns), np.array(values)
