"""A mesh in its file's own colours and textures. They are only looked at, and never written."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from get_core._support.errors import InputError
from get_core.mesh.formats.gltf import shown_primitives
from get_core.mesh.formats.gltf_data import GltfData
from get_core.mesh.formats.guards import refusing_damage
from get_core.mesh.load import naming
from get_core.mesh.polygons import triangulate
from get_core.mesh.signals import read_signal, signal_names
from get_core.mesh.types import Mesh

_GLTF = (".glb", ".gltf", ".vrm")
_LARGEST_TEXTURE = 1024, 1024
_GAMMA = 2.2
LEFT_BEHIND = "That keeps the shape, but leaves out any materials, textures and UVs."


@dataclass(frozen=True, eq=False)
class Coat:
    """Triangles in the file's coordinates, in sRGB from 0 to 1."""

    vertices: np.ndarray
    triangles: np.ndarray
    colours: np.ndarray
    """At each vertex or, with `uv`, a picture whose first row is at v = 0."""
    uv: np.ndarray | None = None


def may_have_materials(mesh: Mesh) -> bool:
    return mesh.path is not None and mesh.path.suffix.lower() in (*_GLTF, ".dae", ".fbx")


def read_coats(mesh: Mesh) -> list[Coat]:
    """The materials of a glTF or an OBJ, or else the vertices' colours. Empty if it has none."""
    path, coats = mesh.path or Path(), []
    with naming(mesh.name), refusing_damage("material"):
        if path.suffix.lower() in _GLTF:
            coats = list(_of_gltf(path))
        elif path.suffix.lower() == ".obj" and b"usemtl" in path.read_bytes():
            coats = list(_of_obj(path))
    if not coats and "colour" in signal_names(mesh):
        colours = read_signal(mesh, "colour")
        if colours.on == "vertices":
            return [Coat(mesh.vertices, triangulate(mesh)[0], colours.values)]
    return coats


def _pixels(image: Image.Image) -> np.ndarray:
    image = image.convert("RGB")
    image.thumbnail(_LARGEST_TEXTURE)
    return np.asarray(image, np.float32) / 255


def _of_gltf(path: Path) -> Iterator[Coat]:
    data = GltfData(path, [])
    for primitive, part, matrix in shown_primitives(data, []):
        material = data.entry("materials", primitive["material"]) if "material" in primitive else {}
        base = material.get("pbrMetallicRoughness", {})
        tint = np.array(base.get("baseColorFactor", (1, 1, 1))[:3], np.float32) ** (1 / _GAMMA)
        vertices = part.vertices @ matrix[:3, :3].T + matrix[:3, 3]
        triangles = part.corners[: len(part.corners) // 3 * 3].reshape(-1, 3)
        own = np.ones((len(vertices), 3)) if part.colours is None else np.asarray(part.colours)
        coat = Coat(vertices, triangles, tint * own ** (1 / _GAMMA))
        texture = base.get("baseColorTexture")
        if (
            texture
            and (uv := data.texture_places(primitive, texture.get("texCoord", 0))) is not None
        ):
            moved = texture.get("extensions", {}).get("KHR_texture_transform", {})
            uv = uv * moved.get("scale", 1) + moved.get("offset", 0)
            with suppress(InputError, OSError):  # Without its picture it still has its tint.
                picture = _pixels(Image.open(io.BytesIO(data.image(texture["index"]))))
                coat = Coat(vertices, triangles, tint * picture, uv)
        yield coat


def _of_obj(path: Path) -> Iterator[Coat]:
    import trimesh

    for piece in trimesh.load_scene(path, process=False).geometry.values():
        if isinstance(visual := piece.visual, trimesh.visual.TextureVisuals):
            image, uv = getattr(visual.material, "image", None), visual.uv
            # For a material that it cannot find, trimesh makes up a picture of 2 × 2 pixels.
            if image is not None and uv is not None and min(image.size) > 2:
                yield Coat(piece.vertices, piece.faces, _pixels(image)[::-1], uv)
            else:
                colours = np.tile(visual.material.main_color[:3] / 255, (len(piece.vertices), 1))
                yield Coat(piece.vertices, piece.faces, colours)
