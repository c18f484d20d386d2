"""From a file's mesh to the clean surface that geometry is computed on."""

import numpy as np
from jaxtyping import Bool

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.mesh.apart import find_apart
from get_core.mesh.floor import find_floor
from get_core.mesh.load import naming
from get_core.mesh.objects import group_components
from get_core.mesh.polygons import doubled_polygons, triangulate
from get_core.mesh.repair import Draft, Manifold, mend, unfold
from get_core.mesh.skin import skin_objects
from get_core.mesh.split import split_large_faces
from get_core.mesh.topology import areas, centroids, edge_ends, find_edges
from get_core.mesh.types import Mesh, Repair, Surface
from get_core.mesh.working import Working, from_manifold

COARSEN_ABOVE = 30_000
COARSE_VERTICES = 12_000
_MOST_WORKING_VERTICES = 100_000
_MOST_FLOORS = 4
"""A plinth may have several steps, and stand on a floor."""


def make_surface(
    mesh: Mesh,
    *,
    flip: bool = False,
    skin: bool = True,
    fill_holes: bool = True,
    drop_floor: bool = True,
    split_faces: bool = False,
    progress: Progress = silent,
) -> Surface:
    """Mend a mesh into oriented manifold triangles of unit area, coarsened if it is very fine.

    A clean triangle mesh keeps the order of its vertices, faces and corners.

    Args:
        mesh: The mesh as its file has it.
        flip: Turn the result inside out, for an open surface that the file has the wrong way round.
        skin: Replace each object that is made of pieces by one outer surface.
        fill_holes: Close small holes. Without it every opening stays open, in a skin too.
        drop_floor: Set aside a floor or plinth that is a piece of its own.
        split_faces: Add vertices to a mesh whose faces are large.
        progress: Called with a stage and the share done. It cancels by raising.
    """
    progress("Mending", 0.0)
    with naming(mesh.name):
        draft, manifold, repairs, on_floor = _mended(mesh, not fill_holes, drop_floor, progress)
        skins, owner, dropped = 0, None, draft.debris
        if skin:
            found = skin_objects(draft, manifold, keep_holes=not fill_holes, progress=progress)
            working, owner, skins, dropped = found.working, found.owner, found.skins, found.dropped
        else:
            working = from_manifold(draft, manifold)
        if skins:
            repairs = _with_skin(repairs, skins, found.pieces, found.covers_debris)
        finer = split_large_faces(working) if split_faces else None
        working = finer or working
        coarsened = len(working.vertices) > COARSEN_ABOVE
        if coarsened:
            working = _coarsened(working, progress)
    faces, component = working.faces, working.component
    vertices = unfold(working.vertices, faces)
    area = areas(vertices, faces)
    piece, middles = component[faces[:, 0]], centroids(vertices, faces)
    if owner is None:
        owner = group_components(vertices, component, np.bincount(piece, area).max())
    object_area = np.bincount(owner[piece], area)
    moments = np.stack([np.bincount(owner[piece], area * x) for x in middles.T], axis=1)
    centre, scale = moments.sum(0) / area.sum(), float(object_area.max() ** -0.5)
    apart = find_apart(draft.points, dropped, vertices, faces, owner[piece])
    return Surface(
        vertices=(vertices - centre) * scale,
        faces=np.ascontiguousarray(faces[:, [0, 2, 1]]) if flip else faces,
        component=component,
        object_centre=(moments / object_area[:, None] - centre)[owner] * scale,
        centre=draft.origin + draft.unit * centre,
        scale=scale / draft.unit,
        to_file=working.to_file,
        file_vertex=working.file_vertex,
        left_out=on_floor | np.isin(draft.merged_into, apart),
        repairs=repairs,
        outside_guessed=manifold.outside_guessed and len(find_edges(faces).border()) > 0,
        coarsened=coarsened,
        skinned=skins > 0,
        split=finer is not None,
    )


def describe_repairs(surface: Surface) -> str:
    """What was mended, in one line; empty if nothing was.

    Args:
        surface: The result of `make_surface`.
    """
    return "; ".join(repair.message for repair in surface.repairs)


def _mended(
    mesh: Mesh, keep_holes: bool, drop_floor: bool, progress: Progress
) -> tuple[Draft, Manifold, tuple[Repair, ...], Bool[np.ndarray, " vertices"]]:
    """Also marks the vertices that only a floor uses.

    Mending starts anew without each floor, as beside one a small piece passes for debris.
    """
    triangles, face = triangulate(mesh)
    doubled, aside = doubled_polygons(mesh)[face], np.zeros(len(triangles), dtype=bool)
    for floors in range(_MOST_FLOORS + 1):
        draft = Draft(mesh.vertices, triangles[~aside], elsewhere=triangles[aside])
        draft.drop(doubled[~aside], "doubled faces")
        manifold = mend(draft, progress, keep_holes=keep_holes)
        floor = find_floor(draft, manifold) if drop_floor and floors < _MOST_FLOORS else None
        if floor is None:
            break
        aside |= np.isin(draft.merged_into, floor)[triangles].all(axis=1)
    repairs = draft.repairs()
    if aside.any():
        notice = Repair("floor", "set aside a floor or plinth", np.unique(triangles[aside]))
        repairs = (notice, *repairs)
    on_floor = np.zeros(mesh.vertex_count, dtype=bool)
    on_floor[triangles[aside]] = True
    on_floor[triangles[~aside]] = False
    return draft, manifold, repairs, on_floor


def _with_skin(
    repairs: tuple[Repair, ...], skins: int, pieces: int, covers_debris: bool
) -> tuple[Repair, ...]:
    """Say that a skin was made, and no more that the pieces which it covers were left out."""
    what = "one skin" if skins == 1 else f"{skins} skins"
    over = f"{pieces:,} pieces" if pieces > 1 else "sheets that branch"
    notice = Repair("skin", f"made {what} over {over}", np.zeros(0, dtype=np.int64))
    covered = ("debris", "too many components", "loose triangles") if covers_debris else ()
    return (notice, *(repair for repair in repairs if repair.kind not in covered))


def _coarsened(fine: Working, progress: Progress) -> Working:
    from get_core.mesh.coarsen import coarsen

    border = edge_ends(fine.faces, find_edges(fine.faces).border())
    coarse = coarsen(fine.vertices, fine.faces, border, COARSE_VERTICES, progress)
    if len(coarse.kept) > _MOST_WORKING_VERTICES:
        raise InputError("has too many tunnels or holes to be coarsened; remesh it first")
    return Working(
        vertices=fine.vertices[coarse.kept],
        faces=coarse.faces,
        component=fine.component[coarse.kept],
        to_file=fine.to_file @ coarse.to_fine,
        file_vertex=fine.file_vertex[coarse.kept],
    )
