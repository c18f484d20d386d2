"""Read meshes, mend them, and map results back to the file's own order."""

from get_core.mesh.load import MeshLike, as_mesh, load_mesh
from get_core.mesh.polygons import face_average, triangulate
from get_core.mesh.surface import describe_repairs, make_surface
from get_core.mesh.types import Mesh, Repair, Surface
from get_core.mesh.write import write_ply

__all__ = [
    "Mesh",
    "MeshLike",
    "Repair",
    "Surface",
    "as_mesh",
    "describe_repairs",
    "face_average",
    "load_mesh",
    "make_surface",
    "triangulate",
    "write_ply",
]
