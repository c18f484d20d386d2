"""Choose the objects that need a skin, and tie the file's vertices to the result."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Int
from scipy.sparse import block_diag, csr_array
from scipy.spatial import KDTree

from get_core._support.progress import Progress
from get_core.mesh.repair import Draft, Manifold
from get_core.mesh.repair.orient import TELLING_VOLUME, volumes
from get_core.mesh.skin.grouping import group_pieces
from get_core.mesh.topology import areas, connected
from get_core.mesh.working import Working, from_manifold

_CELLS = 180
"""Along the side of a square of the object's area. On a body, a cell is about 8 mm."""
_SPECK = 0.01
"""An object with less than this share of the largest one's area is left out."""
_ONE_SURFACE = 0.85
"""A single component that has this share of its object's area needs no skin."""


@dataclass(frozen=True, eq=False)
class Skinned:
    working: Working
    owner: Int[np.ndarray, " components"]
    """The object that each of the working mesh's components belongs to."""
    dropped: Int[np.ndarray, "dropped 3"]
    """The draft's triangles that belong to none of those objects."""
    skins: int = 0
    pieces: int = 0
    """How many pieces the skins cover."""
    covers_debris: bool = False
    """Whether they cover all that mending left out."""


def skin_objects(
    draft: Draft, manifold: Manifold, *, keep_holes: bool, progress: Progress
) -> Skinned:
    """The working mesh with skins. An object that is already one surface is left as it is."""
    plain, points = from_manifold(draft, manifold), draft.points
    faces = np.concatenate([manifold.point[manifold.faces], draft.debris])
    piece = np.r_[manifold.component[manifold.faces[:, 0]], np.full(len(draft.debris), -1)]
    area = areas(points, faces)
    if piece.max() == 0 and area[piece == 0].sum() >= _ONE_SURFACE * area.sum():
        return Skinned(plain, np.zeros(1, dtype=np.int64), draft.debris)
    progress("Making a skin", 0.0)
    rims, rim_piece = manifold.point[manifold.border], manifold.component[manifold.border[:, 0]]
    owner, gap = group_pieces(points, faces, piece, rims, rim_piece)
    object_area = np.bincount(owner + 1, area)[1:]
    component_owner = np.empty(piece.max() + 1, dtype=np.int64)
    component_owner[piece[piece >= 0]] = owner[piece >= 0]
    components = np.bincount(component_owner, minlength=len(object_area))
    mended_area = np.bincount(owner[piece >= 0], area[piece >= 0], len(object_area))
    whole = (components == 1) & (mended_area >= _ONE_SURFACE * object_area)
    pieced = np.flatnonzero(~whole & (object_area >= _SPECK * object_area.max()))
    if len(pieced) == 0:
        dropped = faces[~np.isin(owner, component_owner)]
        return Skinned(plain, np.unique(component_owner, return_inverse=True)[1], dropped)

    # Only now, as most meshes need no skin, and Numba is slow to import.
    from get_core.mesh.project import interpolation
    from get_core.mesh.skin.wrap import wrap

    hollow = (volumes(points, faces, piece + 1) < -TELLING_VOLUME)[piece + 1] & (piece >= 0)
    kept = whole[component_owner[plain.component]]
    vertices, triangles = [plain.vertices[kept]], [_among(plain.faces, kept)]
    vertex_owner = [component_owner[plain.component[kept]]]
    for index in pieced:
        # The skins of a crowded scene share one budget of cells.
        cell = np.sqrt(max(object_area[index], object_area[pieced].sum() / 4)) / _CELLS
        own = owner == index
        skin = wrap(
            points,
            faces[own],
            hollow[own],
            cell=cell,
            gap=gap,
            keep_holes=keep_holes,
            progress=progress,
        )
        vertices.append(skin[0])
        triangles.append(skin[1])
        vertex_owner.append(np.full(len(skin[0]), index))
    starts = np.cumsum([0, *map(len, vertices)])
    all_vertices = np.concatenate(vertices)
    all_faces = np.concatenate([x + start for x, start in zip(triangles, starts, strict=False)])
    component = connected(len(all_vertices), all_faces, all_faces[:, [1, 2, 0]])

    # A file's vertex goes to its own object's skin, though another object may be nearer.
    point_owner = np.full(len(points), -1)
    point_owner[faces] = owner[:, None]
    file_owner, file_points = point_owner[draft.merged_into], points[draft.merged_into]
    on_plain = plain.to_file[:, kept]
    is_plain = (on_plain.sum(axis=1) > 1 - 1e-9) & ~np.isin(file_owner, pieced)
    rows, blocks = [np.flatnonzero(is_plain)], [on_plain[is_plain]]
    file_vertex = [plain.file_vertex[kept]]
    stray = np.flatnonzero(~is_plain & ~np.isin(file_owner, pieced))
    nearest = KDTree(all_vertices[starts[1] :]).query(file_points[stray])[1]
    taken_by = file_owner.copy()
    taken_by[stray] = np.concatenate(vertex_owner[1:])[nearest]
    for index, skin_vertices, skin_faces in zip(pieced, vertices[1:], triangles[1:], strict=True):
        rows.append(np.flatnonzero(taken_by == index))
        taken = file_points[rows[-1]]
        start = KDTree(skin_vertices).query(taken)[1]
        blocks.append(interpolation(taken, start, skin_vertices, skin_faces))
        own = np.flatnonzero(file_owner == index)
        file_vertex.append(own[KDTree(file_points[own]).query(skin_vertices)[1]])
    to_file = csr_array(block_diag(blocks, format="csr"))[np.argsort(np.concatenate(rows))]

    new_owner = np.empty(component.max() + 1, dtype=np.int64)
    new_owner[component] = np.unique(np.concatenate(vertex_owner), return_inverse=True)[1]
    working = Working(all_vertices, all_faces, component, to_file, np.concatenate(file_vertex))
    covered = faces[np.isin(owner, pieced)]
    pieces = len(np.unique(connected(len(points), covered, covered[:, [1, 2, 0]])[covered]))
    covers_debris = bool(np.isin(owner[piece < 0], pieced).all())
    dropped = faces[~np.isin(owner, np.r_[np.flatnonzero(whole), pieced])]
    return Skinned(working, new_owner, dropped, len(pieced), pieces, covers_debris)


def _among(faces: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The faces of the kept vertices, numbered among those."""
    return (np.cumsum(kept) - 1)[faces[kept[faces[:, 0]]]]
