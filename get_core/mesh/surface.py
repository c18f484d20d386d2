"""From a file's mesh to the clean surface that geometry is computed on."""

import numpy as np
from scipy.sparse import csr_array

from get_core.errors import InputError
from get_core.mesh.load import naming
from get_core.mesh.objects import group_components
from get_core.mesh.polygons import doubled_polygons, triangulate
from get_core.mesh.repair import Draft, Sheet, mend, unfold
from get_core.mesh.topology import areas, centroids
from get_core.mesh.types import Mesh, Surface
from get_core.progress import Progress, silent

COARSEN_ABOVE = 30_000
COARSE_VERTICES = 12_000
_MOST_WORKING_VERTICES = 100_000


def make_surface(mesh: Mesh, *, flip: bool = False, progress: Progress = silent) -> Surface:
    """Mend a mesh into oriented manifold triangles of unit area, coarsened if it is very fine.

    A clean triangle mesh keeps the order of its vertices, faces and corners. `flip` turns the
    result inside out, for an open surface whose outside was guessed wrongly.
    """
    progress("Mending", 0.0)
    with naming(mesh.name):
        triangles, face = triangulate(mesh)
        draft = Draft(mesh.vertices, triangles)
        draft.drop(doubled_polygons(mesh)[face], "doubled faces")
        sheet = mend(draft, progress)
        vertices, faces, component = draft.points[sheet.point], sheet.faces, sheet.component
        to_file, file_vertex = _vertex_maps(draft, sheet)
        repairs = draft.repairs()
        coarsened = len(vertices) > COARSEN_ABOVE
        if coarsened:
            from get_core.mesh.coarsen import coarsen

            coarse = coarsen(vertices, faces, sheet.border, COARSE_VERTICES, progress)
            if len(coarse.kept) > _MOST_WORKING_VERTICES:
                raise InputError("has too many tunnels or holes to be coarsened; remesh it first")
            vertices, faces = vertices[coarse.kept], coarse.faces
            component, file_vertex = component[coarse.kept], file_vertex[coarse.kept]
            to_file = to_file @ coarse.to_fine
    vertices = unfold(vertices, faces)
    area = areas(vertices, faces)
    piece, middles = component[faces[:, 0]], centroids(vertices, faces)
    owner = group_components(vertices, component, np.bincount(piece, area).max())
    object_area = np.bincount(owner[piece], area)
    moments = np.stack([np.bincount(owner[piece], area * x) for x in middles.T], axis=1)
    centre, scale = moments.sum(0) / area.sum(), float(object_area.max() ** -0.5)
    return Surface(
        vertices=(vertices - centre) * scale,
        faces=np.ascontiguousarray(faces[:, [0, 2, 1]]) if flip else faces,
        component=component,
        object_centre=(moments / object_area[:, None] - centre)[owner] * scale,
        centre=draft.origin + draft.unit * centre,
        scale=scale / draft.unit,
        to_file=to_file,
        file_vertex=file_vertex,
        repairs=repairs,
        outside_guessed=sheet.outside_guessed,
        coarsened=coarsened,
    )


def describe_repairs(surface: Surface) -> str:
    """What was mended, in one line; empty if nothing was."""
    return "; ".join(repair.message for repair in surface.repairs)


def _vertex_maps(draft: Draft, sheet: Sheet) -> tuple[csr_array, np.ndarray]:
    """The map from the sheet's vertices to the file's, and the file's vertex for each of them.

    A split vertex takes the mean of its copies, and one that is on no surface its nearest vertex.
    """
    copies = np.bincount(sheet.point, minlength=len(draft.points))
    source, file_vertex = draft.merged_into.copy(), sheet.point.copy()
    lost, added = copies[source] == 0, file_vertex >= draft.file_count
    if lost.any() or added.any():
        from scipy.spatial import KDTree

        present = np.flatnonzero(copies[: draft.file_count])
        tree = KDTree(draft.points[present], balanced_tree=False)
        source[lost] = present[tree.query(draft.points[source[lost]])[1]]
        file_vertex[added] = present[tree.query(draft.points[file_vertex[added]])[1]]
    to_points = csr_array(
        (1 / copies[sheet.point], np.arange(len(sheet.point)), np.r_[0, np.cumsum(copies)]),
        shape=(len(copies), len(sheet.point)),
    )
    return to_points[source], file_vertex
