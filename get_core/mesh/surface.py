"""From a file's mesh to the clean surface that geometry is computed on."""

import numpy as np
from scipy.sparse import csr_array

from get_core.mesh.polygons import triangulate
from get_core.mesh.topology import area_vectors, areas, connected, find_edges, following
from get_core.mesh.types import Mesh, Repair, Surface
from get_core.progress import Progress, silent


def make_surface(mesh: Mesh, *, flip: bool = False, progress: Progress = silent) -> Surface:
    """Mend a mesh into oriented manifold triangles of unit area."""
    faces, _ = triangulate(mesh)
    repairs = []
    a, b = find_edges(faces).pairs().T
    fan = connected(faces.size, np.r_[a, following(a)], np.r_[following(b), b])
    owner = faces.ravel()[np.unique(fan, return_index=True)[1]]
    order = np.argsort(owner, kind="stable")
    faces, owner = np.argsort(order)[fan].reshape(-1, 3), owner[order]
    if len(pinched := np.flatnonzero(np.bincount(owner) > 1)):
        repairs.append(Repair("non-manifold vertices", "split non-manifold vertices", pinched))
    vertices = mesh.vertices[owner]
    area = areas(vertices, faces)
    centre = area @ vertices[faces].mean(axis=1) / area.sum()
    scale = float(area.sum() ** -0.5)
    vertices = (vertices - centre) * scale
    inward = (area_vectors(vertices, faces) * vertices[faces[:, 0]]).sum() < -1e-3
    if inward:
        repairs.append(Repair("winding", "turned faces outward", owner))
    if inward != flip:
        faces = faces[:, [0, 2, 1]]
    to_file = csr_array(
        (1 / np.bincount(owner)[owner], (owner, np.arange(len(owner)))),
        shape=(mesh.vertex_count, len(owner)),
    )
    component = connected(len(owner), faces[:, :2], faces[:, 1:])
    return Surface(vertices, faces, component, centre, scale, to_file, owner, tuple(repairs))


def describe_repairs(surface: Surface) -> str:
    """What was mended, in one line; empty if nothing was."""
    return "; ".join(repair.message for repair in surface.repairs)
