"""Carry labels between the working triangles and the file's own vertices or faces."""

from typing import Literal

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array, diags_array
from scipy.spatial import KDTree

from get_core._support.errors import InputError
from get_core.mesh import Mesh, Surface, face_average, triangulate
from get_core.mesh.missing import whole_labels
from get_core.mesh.topology import areas, centroids, connected, group_rows, lengths
from get_core.parts.dual import one_hot, placed, sum_rows, welded, winners

Elements = Literal["vertices", "faces", "triangles"]
"""The file's vertices, the file's faces, or the triangles of the working surface."""

_SPACING = 0.004
"""Of the points that are strewn over the file's faces, to find the one under a skin's triangle."""
_MOST_ADDED = 1_000_000
"""Beyond one for each triangle. Many objects, layers or slivers get a wider spacing."""


class Mapping:
    """Under a skin, a label never passes from one separately modelled piece to another.

    Args:
        mesh: As its file has it.
        surface: Its working mesh.
    """

    def __init__(self, mesh: Mesh, surface: Surface) -> None:
        self.around = corner_shares(surface.vertices, surface.faces)
        """Working vertices × working triangles."""
        self.piece = surface.component[surface.faces[:, 0]]
        """The separately modelled piece that each working triangle lies on."""
        if surface.skinned:
            vertices, faces, self.piece = _under_skin(mesh, surface)
        else:
            vertices = surface.to_file @ self.around
            faces = _on_faces(mesh, surface, vertices)
        self._shares = {
            "vertices": vertices,
            "faces": faces,
            "triangles": one_hot(np.arange(len(surface.faces)), len(surface.faces)),
        }

    def checked(self, labels: np.ndarray, on: Elements) -> Int[np.ndarray, " elements"]:
        return _checked(labels, self._shares_on(on).shape[0], on)

    def to_file(self, labels: Int[np.ndarray, " triangles"], on: Elements) -> np.ndarray:
        """Each element takes the label of most of its triangles, or −1 if none has any."""
        return _vote(self._shares_on(on), self.checked(labels, "triangles"))

    def from_file(self, labels: np.ndarray, on: Elements) -> Int[np.ndarray, " triangles"]:
        """The reverse of `to_file`. Triangles that no labelled element lies on get −1."""
        return _vote(self._shares_on(on).T, self.checked(labels, on))

    def vertex_scores(
        self, labels: Int[np.ndarray, " triangles"], count: int, *, file: bool = False
    ) -> Float[np.ndarray, "vertices count"]:
        """The share of each label round each working vertex, or each of the `file`'s.

        Interpolated over a triangle, the largest changes along a crisp line without saw teeth.
        """
        shares = self._shares["vertices"] if file else self.around
        return (shares @ one_hot(labels, count)).astype(np.float32).toarray()

    def votes(self, columns: csr_array, on: Elements) -> csr_array:
        """Elements × columns, from triangles × columns."""
        return self._shares_on(on) @ columns

    def _shares_on(self, on: Elements) -> csr_array:
        if on not in self._shares:
            raise InputError(f"labels are on vertices or faces, not {on!r}")
        return self._shares[on]


def check_labels(mesh: Mesh, labels: np.ndarray, on: str) -> Int[np.ndarray, " elements"]:
    """Refuse all but one label for each of the file's vertices or faces."""
    if on not in ("vertices", "faces"):
        raise InputError(f"labels are on vertices or faces, not {on!r}")
    return _checked(labels, mesh.vertex_count if on == "vertices" else mesh.face_count, on)


def _checked(labels: np.ndarray, count: int, on: str) -> Int[np.ndarray, " count"]:
    labels = np.asanyarray(labels)
    if np.ma.isMaskedArray(labels) or (labels.dtype.kind == "f" and np.isnan(labels).any()):
        labels = whole_labels(labels)
    if labels.shape != (count,) or labels.dtype.kind not in "iu":
        raise InputError(
            f"expected a whole number for each of {count} {on}, "
            f"not an array of {labels.dtype} with the shape {labels.shape}"
        )
    if labels.min() < -1:
        raise InputError(f"has the label {labels.min()}; labels count from 0, and -1 means none")
    return labels.astype(np.int64)


def corner_shares(points: np.ndarray, triangles: np.ndarray) -> csr_array:
    """Vertices × triangles: each triangle's share of the angle round the vertex."""
    corners = points[triangles]
    after, before = np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners
    angle = np.arctan2(lengths(np.cross(after, before)), (after * before).sum(2)).ravel() + 1e-9
    places = triangles.ravel(), np.arange(triangles.size) // 3
    return _normalised(csr_array((angle, places), shape=(len(points), len(triangles))))


def same_triangles(mesh: Mesh, surface: Surface) -> csr_array:
    """File faces × working triangles: the mean over those of a face's triangles that were kept."""
    triangles, face = triangulate(mesh)
    corners = np.r_[surface.file_vertex[surface.faces], welded(mesh, surface)[triangles]]
    count = len(surface.faces)
    match = group_rows(np.sort(corners, axis=1))[count:]
    face, match = face[match < count], match[match < count]
    return csr_array((1 / np.bincount(face)[face], (face, match)), shape=(mesh.face_count, count))


def _vote(shares: csr_array, labels: np.ndarray) -> np.ndarray:
    numbers = np.unique(labels[labels >= 0])
    index = np.where(labels >= 0, np.searchsorted(numbers, labels), -1)
    return np.append(numbers, -1)[winners(csr_array(shares @ one_hot(index, len(numbers))))]


def _normalised(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(1 / matrix.sum(1).clip(1e-300)) @ matrix)


def _on_faces(mesh: Mesh, surface: Surface, on_vertices: csr_array) -> csr_array:
    """A face that is not among the working triangles takes the mean of its corners."""
    if surface.coarsened:
        return (face_average(mesh) @ on_vertices).astype(np.float32)
    kept = same_triangles(mesh, surface)
    lost = diags_array((np.diff(kept.indptr) == 0).astype(float))
    return csr_array(kept + lost @ face_average(mesh) @ on_vertices)


def _under_skin(mesh: Mesh, surface: Surface) -> tuple[csr_array, csr_array, np.ndarray]:
    """The shares of the file's vertices and faces, and the piece under each working triangle."""
    points, (triangles, face) = placed(mesh, surface), triangulate(mesh)
    weld = welded(mesh, surface)
    piece = connected(len(points), weld[triangles], weld[triangles[:, [1, 2, 0]]])[weld]
    middles, count = centroids(surface.vertices, surface.faces), len(surface.faces)
    strewn, owner = _strewn(points, triangles)
    under = owner[KDTree(strewn).query(middles)[1]]
    own = piece[triangles[under, 0]]

    # A fourth coordinate sets the pieces far apart. A hidden piece takes the nearest of any.
    apart = 2 * np.ptp(np.r_[points, middles], axis=0).sum()
    same_piece, any_piece = KDTree(np.c_[middles, apart * own]), KDTree(middles)

    def nearest(places: np.ndarray, pieces: np.ndarray) -> csr_array:
        shown, found = np.isin(pieces, own), np.empty(len(places), dtype=np.int64)
        found[shown] = same_piece.query(np.c_[places, apart * pieces][shown])[1]
        found[~shown] = any_piece.query(places[~shown])[1]
        return one_hot(found, count)

    covering = one_hot(face[under], mesh.face_count).T * areas(surface.vertices, surface.faces)
    centres = sum_rows(face, centroids(points, triangles), mesh.face_count)
    centres /= np.bincount(face)[:, None]
    closest = nearest(centres, piece[mesh.corners[mesh.face_offsets[:-1]]])
    return nearest(points, piece), _normalised(csr_array(covering + 1e-9 * closest)), own


def _strewn(points: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points all over the triangles, whatever the order of their corners, and whose each is."""
    corners = points[triangles]
    sides = lengths(np.roll(corners, -1, axis=1) - np.roll(corners, 1, axis=1))
    corners = np.take_along_axis(corners, np.argsort(sides, axis=1)[..., None], axis=1)
    # Rows run from the shortest side to the tip opposite, so a long thin triangle gets few points.
    extent, spacing = np.array([sides.min(1), sides.max(1)]), _SPACING
    while True:
        across, along = np.ceil(extent / spacing).clip(1, 256)
        if across @ along <= len(triangles) + _MOST_ADDED:
            break
        spacing *= 1.25
    sizes = (across * along).astype(np.int64)
    owner = np.repeat(np.arange(len(triangles)), sizes)
    row, column = np.divmod(
        np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner], across[owner]
    )
    down, over = (((a + 0.5) / b[owner])[:, None] for a, b in ((row, along), (column, across)))
    tip, left, right = corners[owner].swapaxes(0, 1)
    return tip + down * (left + over * (right - left) - tip), owner
