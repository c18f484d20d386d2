"""Tangent frames, and the intrinsic Delaunay triangulation that the heat operators live on.

Halfedge 3f + i leaves corner i of face f. Directions at a vertex are angles from its first axis,
counter-clockwise, with the angles round the vertex rescaled to 2π (π on the boundary), as in the
Vector Heat Method.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int

from get_core._support.jit import jit


@dataclass(frozen=True, eq=False)
class Triangulation:
    """Triangles known by their edge lengths, with each halfedge's direction at both ends."""

    faces: Int[np.ndarray, "faces 3"]
    length: Float[np.ndarray, "faces 3"]
    corner: Float[np.ndarray, "faces 3"]
    leaving: Float[np.ndarray, "faces 3"]
    """Direction at the tail, towards the tip."""
    returning: Float[np.ndarray, "faces 3"]
    """Direction at the tip, towards the tail."""
    on_boundary: np.ndarray

    @property
    def face_area(self) -> Float[np.ndarray, " faces"]:
        return 0.5 * self.length[:, 0] * self.length[:, 2] * np.sin(self.corner[:, 0])


def following(values: np.ndarray) -> np.ndarray:
    """Per halfedge, the value of the next halfedge in its face."""
    return np.roll(values, -1, axis=1)


def vertex_areas(vertices: np.ndarray, faces: np.ndarray) -> Float[np.ndarray, " vertices"]:
    a, b, c = vertices[faces.T]
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 6
    return np.bincount(faces.ravel(), np.repeat(area, 3), len(vertices))


def frames_and_triangulation(
    vertices: np.ndarray, faces: np.ndarray
) -> tuple[Float[np.ndarray, "vertices 3 3"], Triangulation]:
    """Rows (e₁, e₂, normal) at each vertex, and the Delaunay triangulation in those frames."""
    faces = np.array(faces, dtype=np.int64, order="C")
    edge = vertices[following(faces)] - vertices[faces]
    length = np.linalg.norm(edge, axis=2)
    # Lengthen all edges alike until no triangle is flat (Sharp and Crane 2020).
    slack = (length.sum(axis=1, keepdims=True) - 2 * length).min()
    length += max(0.0, 1e-6 * length.mean() - slack)
    twin = _twins(faces, len(vertices))
    corner = _corners(length)
    direction, scale = _signposts(faces.ravel(), twin, corner.ravel(), len(vertices))

    def snapshot() -> Triangulation:
        corner = _corners(length)
        turned = direction.reshape(-1, 3)
        return Triangulation(
            faces=faces,
            length=length,
            corner=corner,
            leaving=turned * scale[faces],
            returning=following((turned + corner) * scale[faces]),
            on_boundary=twin.reshape(-1, 3) < 0,
        )

    frames = _frames(edge, snapshot(), len(vertices))
    _flip_to_delaunay(faces.ravel(), twin, length.ravel(), direction)
    return frames, snapshot()


def _corners(length: np.ndarray) -> np.ndarray:
    opposite, before = following(length), np.roll(length, 1, axis=1)
    return np.arccos(np.clip((length**2 + before**2 - opposite**2) / (2 * length * before), -1, 1))


def _twins(faces: np.ndarray, count: int) -> np.ndarray:
    tail, tip = faces.ravel(), following(faces).ravel()
    key, wanted = tail * count + tip, tip * count + tail
    order = np.argsort(key)
    found = order[np.searchsorted(key[order], wanted).clip(max=len(key) - 1)]
    return np.where(key[found] == wanted, found, -1)


def _frames(edge: np.ndarray, mesh: Triangulation, count: int) -> np.ndarray:
    """The first axis is the mean of the edges, each turned back by its direction."""

    def gather(at: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(at, column, count) for column in values.T], axis=1)

    face_normal = _unit(np.cross(edge[:, 0], edge[:, 1]), np.zeros(3))
    weighted = (mesh.corner[:, :, None] * face_normal[:, None]).reshape(-1, 3)
    normal = _unit(gather(mesh.faces.ravel(), weighted), np.array([0.0, 0.0, 1.0]))
    rim = mesh.on_boundary
    at = np.concatenate([mesh.faces.ravel(), following(mesh.faces)[rim]])
    spoke = np.concatenate([edge.reshape(-1, 3), -edge[rim]])
    angle = np.concatenate([mesh.leaving.ravel(), mesh.returning[rim]])[:, None]
    across = np.cross(normal[at], spoke)
    turned = np.cos(angle) * np.cross(across, normal[at]) - np.sin(angle) * across
    any_tangent = np.cross(normal, np.eye(3)[np.abs(normal).argmin(axis=1)])
    first = _unit(gather(at, turned), _unit(any_tangent, normal))
    return np.stack([first, np.cross(normal, first), normal], axis=1)


def _unit(vectors: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    norm = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(norm > 1e-14, vectors / np.maximum(norm, 1e-14), otherwise)


@jit
def _next(halfedge: int) -> int:
    return halfedge - 2 if halfedge % 3 == 2 else halfedge + 1


def _signposts(
    tail: np.ndarray, twin: np.ndarray, corner: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each halfedge's true angle from its vertex's first one, and each vertex's rescaling."""
    first, direction, total = np.full(count, -1), np.zeros(len(tail)), np.zeros(count)
    _walk_round(tail, twin, corner, first, direction, total)
    return direction, np.where(twin[first] < 0, np.pi, 2 * np.pi) / np.maximum(total, 1e-12)


@jit
def _walk_round(
    tail: np.ndarray,
    twin: np.ndarray,
    corner: np.ndarray,
    first: np.ndarray,
    direction: np.ndarray,
    total: np.ndarray,
) -> None:
    """Fills the last three. Making arrays in here would be slow to compile."""
    for halfedge in range(len(tail)):
        if first[tail[halfedge]] < 0 or twin[halfedge] < 0:
            first[tail[halfedge]] = halfedge
    for vertex in range(len(first)):
        halfedge, angle = first[vertex], 0.0
        while halfedge >= 0:
            direction[halfedge] = angle
            angle += corner[halfedge]
            halfedge = twin[_next(_next(halfedge))]
            if halfedge == first[vertex]:
                break
        total[vertex] = angle


@jit
def _angle(left: float, right: float, opposite: float) -> float:
    cosine = (left * left + right * right - opposite * opposite) / (2 * left * right)
    return np.arccos(min(1.0, max(-1.0, cosine)))


@jit
def _flip_to_delaunay(
    tail: np.ndarray, twin: np.ndarray, length: np.ndarray, direction: np.ndarray
) -> None:
    """Flip edges in place until the two angles opposite each sum to π at most."""
    pending = [halfedge for halfedge in range(len(tail)) if twin[halfedge] > halfedge]
    while len(pending):
        ab = pending.pop()
        ba = twin[ab]
        if ba < 0 or ab // 3 == ba // 3:
            continue
        bc, ad = _next(ab), _next(ba)
        ca, db = _next(bc), _next(ad)
        at_c = _angle(length[bc], length[ca], length[ab])
        at_d = _angle(length[ad], length[db], length[ab])
        if at_c + at_d < np.pi + 1e-6:
            continue
        at_a = _angle(length[ab], length[ca], length[bc])
        at_a += _angle(length[ab], length[ad], length[db])
        diagonal = np.sqrt(
            (length[ca] - length[ad]) ** 2 + 4 * length[ca] * length[ad] * np.sin(at_a / 2) ** 2
        )
        # The faces become (d c a) and (c d b); the four outer halfedges move one slot round.
        old, new = (ca, ad, db, bc), (bc, ca, ad, db)
        moved = [(tail[h], twin[h], length[h], direction[h]) for h in old]
        for i in range(4):
            tail[new[i]], other, length[new[i]], direction[new[i]] = moved[i]
            for j in range(4):
                if moved[i][1] == old[j]:
                    other = new[j]
            twin[new[i]] = other
            if other >= 0:
                twin[other] = new[i]
            pending.append(new[i])
        tail[ab], tail[ba] = tail[ad], tail[bc]
        length[ab] = length[ba] = diagonal
        direction[ab] = direction[ad] + _angle(diagonal, length[ad], length[db])
        direction[ba] = direction[bc] + _angle(diagonal, length[bc], length[ca])
