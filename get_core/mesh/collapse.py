"""The compiled loop that collapses edges while keeping a mesh manifold.

The corners at a vertex form a linked list: `head[vertex]`, then `link[corner]`, until −1.
A removed triangle has −1 as its first vertex.
"""

import numpy as np

from get_core._support.jit import jit

# Without reference counting, passing arrays to a function that is called millions of times is free.
inner_loop = jit(error_model="numpy", _nrt=False)


@jit(nogil=True, error_model="numpy")
def collapse_edges(
    points: np.ndarray,
    faces: np.ndarray,
    on_border: np.ndarray,
    luck: np.ndarray,
    queue: np.ndarray,
    parent: np.ndarray,
    limit: float,
    most: int,
) -> int:
    """Move one end of each queued edge onto the other, in place. Returns how many were moved."""
    head = np.empty(len(points), np.int64)
    seen = np.empty(len(points), np.int64)
    link = np.empty(faces.size, np.int64)
    for vertex in range(len(points)):
        head[vertex] = seen[vertex] = -1
    for corner in range(faces.size):
        vertex = faces[corner // 3, corner % 3]
        link[corner], head[vertex] = head[vertex], corner
    done = 0
    for turn in range(len(queue)):
        a, b = queue[turn, 0], queue[turn, 1]
        if done == most:
            break
        if parent[a] != a or parent[b] != b:
            continue
        if not _keeps_topology(faces, head, link, seen, turn, a, b, on_border[a] and on_border[b]):
            continue
        cost_a = _cost(points, faces, head, link, a, b, limit) + 0.02 * luck[a]
        cost_b = _cost(points, faces, head, link, b, a, limit) + 0.02 * luck[b]
        if on_border[a] and not on_border[b]:
            cost_a = np.inf
        if on_border[b] and not on_border[a]:
            cost_b = np.inf
        if cost_b < cost_a:
            a, b, cost_a = b, a, cost_b
        if cost_a == np.inf:
            continue
        corner = head[a]
        while corner >= 0:
            face, following = corner // 3, link[corner]
            if faces[face, 0] >= 0:
                if faces[face, 0] == b or faces[face, 1] == b or faces[face, 2] == b:
                    faces[face, 0] = -1
                else:
                    faces[face, corner % 3] = b
                    link[corner], head[b] = head[b], corner
            corner = following
        parent[a] = b
        done += 1
    return done


@inner_loop
def _keeps_topology(
    faces: np.ndarray,
    head: np.ndarray,
    link: np.ndarray,
    seen: np.ndarray,
    turn: int,
    a: int,
    b: int,
    both_on_border: bool,
) -> bool:
    """The link condition: the ends share no neighbour but the tips of the edge's triangles."""
    shared = common = around = 0
    for end in range(2):
        corner = head[b if end else a]
        while corner >= 0:
            face = corner // 3
            if faces[face, 0] >= 0:
                around += 1
                for step in range(1, 3):
                    other = faces[face, (corner + step) % 3]
                    if end == 0:
                        seen[other] = turn
                        shared += other == b
                    elif seen[other] == turn:
                        seen[other] = -1
                        common += 1
            corner = link[corner]
    if shared == 1:
        return common == 1 and around > 2
    # A tetrahedron, with six corners at the two ends, is the least that stays a surface.
    return common == 2 and not both_on_border and around > 6


@inner_loop
def _cost(
    points: np.ndarray,
    faces: np.ndarray,
    head: np.ndarray,
    link: np.ndarray,
    moved: int,
    onto: int,
    limit: float,
) -> float:
    """How much a move bends, shrinks and thins the triangles. Infinite if it folds or flattens."""
    bend = change = 0.0
    worst_before = worst_after = 1.0
    corner = head[moved]
    while corner >= 0:
        face = corner // 3
        if faces[face, 0] >= 0:
            b, c = faces[face, (corner + 1) % 3], faces[face, (corner + 2) % 3]
            x, y, z, area, quality = _triangle(points, moved, b, c)
            worst_before = min(worst_before, quality)
            change -= area
            if b != onto and c != onto:
                new_x, new_y, new_z, area, quality = _triangle(points, onto, b, c)
                bend = max(bend, 1 - (x * new_x + y * new_y + z * new_z))
                worst_after = min(worst_after, quality)
                change += area
        corner = link[corner]
    squared = 0.0
    for axis in range(3):
        squared += (points[moved, axis] - points[onto, axis]) ** 2
    # Creases far finer than the mesh is by now are noise, and must not hold it up.
    overdue = squared < (limit / 3) ** 2
    if worst_after < min(1e-3, worst_before / 2):
        return np.inf
    if not overdue and (bend > 0.9 or worst_after < min(0.2, 0.9 * worst_before)):
        return np.inf
    return 2 * bend + 2 * abs(change) / limit**2 - worst_after


@inner_loop
def _triangle(
    points: np.ndarray, a: int, b: int, c: int
) -> tuple[float, float, float, float, float]:
    """The unit normal, the area, and a quality that is 1 if equilateral and 0 if flat."""
    ux, vx = points[b, 0] - points[a, 0], points[c, 0] - points[a, 0]
    uy, vy = points[b, 1] - points[a, 1], points[c, 1] - points[a, 1]
    uz, vz = points[b, 2] - points[a, 2], points[c, 2] - points[a, 2]
    x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    twice = np.sqrt(x * x + y * y + z * z) + 1e-300
    sides = ux * (ux - vx) + uy * (uy - vy) + uz * (uz - vz) + vx * vx + vy * vy + vz * vz
    return x / twice, y / twice, z / twice, twice / 2, np.sqrt(3.0) * twice / (sides + 1e-200)
