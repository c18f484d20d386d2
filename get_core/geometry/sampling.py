"""Farthest-point samples, and smooth weights that carry values from them to every vertex."""

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import coo_array, csr_array, diags_array

from get_core._support.jit import jit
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
    search, distance, samples = _search(edges), np.full(len(bias), 1e30), [first]
    for _ in range(count):
        _relax(search, samples[-1], distance)
        samples.append(int(np.argmax(distance * bias)))
    return np.array(samples[:count], np.int64), float(distance.max())


def lifting_weights(edges: csr_array, samples: np.ndarray, gap: float) -> csr_array:
    """Vertices × samples, rows summing to one: a bump of twice `gap` round each sample."""
    search, radius = _search(edges), 2 * gap + 1e-12
    distance, rows, values = np.full(edges.shape[0], radius), [], []
    for sample in samples.tolist():
        reached = search[-1][: _relax(search, sample, distance)].copy()
        rows.append(reached)
        values.append((1 - (distance[reached] / radius) ** 2) ** 3)
        distance[reached] = radius
    places = np.concatenate(rows), np.repeat(np.arange(len(samples)), [len(x) for x in rows])
    weights = coo_array((np.concatenate(values), places), (len(distance), len(samples))).tocsr()
    return (diags_array(1 / weights.sum(axis=1)) @ weights).tocsr()


def heaviest(matrix: csr_array) -> np.ndarray:
    """Each row's largest column. SciPy's `argmax` loops over the rows in Python."""
    starts = matrix.indptr[:-1]
    largest = np.repeat(np.maximum.reduceat(matrix.data, starts), np.diff(matrix.indptr))
    return np.maximum.reduceat(np.where(matrix.data == largest, matrix.indices, 0), starts)


def _search(edges: csr_array) -> tuple[np.ndarray, ...]:
    """The edges, and room for a search's heap and for the vertices that it reaches.

    Lists, `heapq` and new arrays inside the search would triple the time that it takes to compile.
    """
    heap = np.empty(edges.nnz + 1), np.empty(edges.nnz + 1, np.int64)
    return edges.indptr, edges.indices, edges.data, *heap, np.empty(edges.shape[0], np.int64)


@jit(inline="always")
def _push(keys: np.ndarray, heap: np.ndarray, at: int, key: float, vertex: int) -> None:
    """A new entry rises from the heap's end, `at`."""
    while at > 0 and keys[(at - 1) >> 1] > key:
        parent = (at - 1) >> 1
        keys[at], heap[at] = keys[parent], heap[parent]
        at = parent
    keys[at], heap[at] = key, vertex


@jit(inline="always")
def _pop(keys: np.ndarray, heap: np.ndarray, last: int) -> None:
    """The `last` entry takes the first one's place, and sinks."""
    at, child = 0, 1
    while child < last:
        if child + 1 < last and keys[child + 1] < keys[child]:
            child += 1
        if keys[last] <= keys[child]:
            break
        keys[at], heap[at] = keys[child], heap[child]
        at, child = child, 2 * child + 1
    keys[at], heap[at] = keys[last], heap[last]


@jit
def _relax(search: tuple, source: int, distance: np.ndarray) -> int:
    """Dijkstra's search, going only where it lowers `distance`. Counts the vertices reached."""
    start, other, length, keys, heap, reached = search
    distance[source], keys[0], heap[0] = 0.0, 0.0, source
    size, count = 1, 0
    while size:
        here, vertex = keys[0], heap[0]
        size -= 1
        _pop(keys, heap, size)
        if here > distance[vertex]:
            continue
        reached[count] = vertex
        count += 1
        for k in range(start[vertex], start[vertex + 1]):
            found = here + length[k]
            if found < distance[other[k]]:
                distance[other[k]] = found
                _push(keys, heap, size, found, other[k])
                size += 1
    return count
