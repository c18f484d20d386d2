"""One reader per file format."""

from collections.abc import Callable
from pathlib import Path

from get_core.mesh.formats.obj import read_obj
from get_core.mesh.formats.ply import read_ply
from get_core.mesh.types import Mesh
from get_core.progress import Progress

READERS: dict[str, Callable[[Path, Progress], Mesh]] = {
    ".obj": read_obj,
    ".ply": read_ply,
}
