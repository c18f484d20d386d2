"""One reader per file format."""

from collections.abc import Callable
from pathlib import Path

from get_core.mesh.formats.gltf import read_gltf
from get_core.mesh.formats.obj import read_obj
from get_core.mesh.formats.off import read_off
from get_core.mesh.formats.ply import read_ply
from get_core.mesh.formats.stl import read_stl
from get_core.mesh.types import Mesh
from get_core.progress import Progress

READERS: dict[str, Callable[[Path, Progress], Mesh]] = {
    ".obj": read_obj,
    ".ply": read_ply,
    ".off": read_off,
    ".stl": read_stl,
    ".gltf": read_gltf,
    ".glb": read_gltf,
}
