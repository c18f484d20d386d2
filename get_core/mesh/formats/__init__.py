"""One reader per file format."""

import os
from collections.abc import Callable
from pathlib import Path

from get_core._support.progress import Progress
from get_core.mesh.formats.collada import read_collada
from get_core.mesh.formats.fbx import read_fbx
from get_core.mesh.formats.gifti import read_gifti
from get_core.mesh.formats.gltf import read_gltf
from get_core.mesh.formats.obj import read_obj
from get_core.mesh.formats.off import read_off
from get_core.mesh.formats.ply import read_ply
from get_core.mesh.formats.stl import read_stl
from get_core.mesh.formats.three_mf import read_3mf
from get_core.mesh.formats.vtk import read_vtk, read_vtp
from get_core.mesh.types import Mesh

READERS: dict[str, Callable[[Path, Progress], Mesh]] = {
    ".obj": read_obj,
    ".ply": read_ply,
    ".off": read_off,
    ".stl": read_stl,
    ".gltf": read_gltf,
    ".glb": read_gltf,
    ".vrm": read_gltf,
    ".vtk": read_vtk,
    ".vtp": read_vtp,
    ".gii": read_gifti,
    ".gii.gz": read_gifti,
    ".fbx": read_fbx,
    ".3mf": read_3mf,
    ".dae": read_collada,
}

MESH_SUFFIXES = tuple(READERS)


def mesh_suffix(path: str | os.PathLike[str]) -> str:
    """The entry of `MESH_SUFFIXES` that a name ends with, in any letter case; empty if none."""
    name = Path(path).name.lower()
    return next((suffix for suffix in MESH_SUFFIXES if name[1:].endswith(suffix)), "")


def is_mesh_file(path: str | os.PathLike[str]) -> bool:
    """Whether the name is that of a mesh file. The file itself is not looked at."""
    return bool(mesh_suffix(path))


def mesh_stem(path: str | os.PathLike[str]) -> str:
    """A file's name without its suffix, which may be double: `lh.pial` for `lh.pial.gii.gz`."""
    suffix = mesh_suffix(path)
    return Path(path).name[: -len(suffix)] if suffix else Path(path).stem
