"""Write a labelled mesh as named groups, or as one file for each part, in its own coordinates."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Int

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.palette import class_colours
from get_core.mesh import Mesh, MeshLike, as_mesh, face_average, triangulate, write_ply
from get_core.mesh.load import naming
from get_core.mesh.write import PREDICTED
from get_core.parts.dual import one_hot, winners
from get_core.parts.mapping import check_labels

GROUPED = (".obj", ".glb")
"""The formats that hold named groups."""
SEPARATE = (*GROUPED, ".ply", ".stl")
"""The formats for one file a part."""

_MARK = "parts written by get-core"
_HEAD_BYTES = 2**20
_LONGEST_NAME = 48
_PALETTE_SIZE = 1000
_FAR = 100
"""A mesh that lies this many times its size from the origin would lose detail in float32."""


@dataclass(frozen=True, eq=False)
class _Part:
    name: str
    word: str
    """The name as one word, which is safe in an OBJ and in a file's name."""
    colour: Sequence[int]
    faces: Int[np.ndarray, " faces"]


def export_parts(
    mesh: MeshLike,
    labels: Int[np.ndarray, " elements"],
    path: str | os.PathLike[str],
    *,
    on: str = "vertices",
    names: Mapping[int, str] | None = None,
    colours: Mapping[int, Sequence[int]] | None = None,
    split: bool = False,
    overwrite: bool = False,
) -> list[Path]:
    """Write an `.obj` or `.glb` with a group for each label, and return the files written.

    With `split`, `cow.obj` stands for `cow-head.obj` and so on, and may also be `.ply` or `.stl`.
    `names` and `colours` (sRGB bytes) go by label; faces with −1 form the part "unlabelled".
    A file that is no such export is replaced only with `overwrite`, and the mesh's own never.
    """
    mesh, path = as_mesh(mesh), Path(path)
    check_suffix(path, split)
    with naming(mesh.name):
        parts = _parts(_on_faces(mesh, labels, on), names or {}, colours or {})
    files = (
        {path.with_stem(f"{path.stem}-{x.word}"): [x] for x in parts} if split else {path: parts}
    )
    for file in files:
        if mesh.path and file.exists() and mesh.path.exists() and file.samefile(mesh.path):
            raise InputError(f"{file}: is an input, and would be overwritten; choose another name")
        check_replaceable(file, overwrite)
    for file, held in files.items():
        _write(file, mesh, held)
    return list(files)


def check_suffix(path: Path, split: bool) -> None:
    if path.suffix.lower() not in (suffixes := SEPARATE if split else GROUPED):
        what = "one file for each part" if split else "named groups"
        raise InputError(f"{path}: for {what}, the name must end in {', '.join(suffixes)}")


def check_replaceable(path: Path, overwrite: bool) -> None:
    """Refuse a file that this module did not write."""
    if overwrite or not os.path.isfile(path):
        return
    with suppress(OSError), path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if _MARK.encode() in head or PREDICTED.encode() in head:
            return
    raise InputError(
        f"{path}: is not an earlier export, and would be replaced; choose another name, "
        "or pass --overwrite"
    )


def label_colours(labels: Int[np.ndarray, " elements"]) -> np.ndarray:
    """sRGB bytes, by each label's number."""
    return class_colours(_PALETTE_SIZE)[labels % _PALETTE_SIZE]


def _on_faces(mesh: Mesh, labels: np.ndarray, on: str) -> Int[np.ndarray, " faces"]:
    labels = check_labels(mesh, labels, on)
    if on == "faces":
        return labels
    numbers, index = np.unique(labels, return_inverse=True)
    return numbers[winners(face_average(mesh) @ one_hot(index, len(numbers)))]


def _parts(
    labels: np.ndarray, names: Mapping[int, str], colours: Mapping[int, Sequence[int]]
) -> list[_Part]:
    numbers, sizes = np.unique(labels, return_counts=True)
    faces = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes)[:-1])
    given = [names.get(x) or (f"part {x}" if x >= 0 else "unlabelled") for x in numbers.tolist()]
    words = (re.sub(r"[^\w-]+", "_", x).strip("_")[:_LONGEST_NAME] or "part" for x in given)
    shades = [colours.get(x, own) for x, own in zip(numbers, label_colours(numbers), strict=True)]
    return list(map(_Part, _distinct(given), _distinct(words), shades, faces))


def _distinct(names: Iterable[str]) -> Iterator[str]:
    """Also on a file system that ignores case."""
    taken = set()
    for name in names:
        own, number = name, 1
        while own.casefold() in taken:
            own = f"{name}-{(number := number + 1)}"
        taken.add(own.casefold())
        yield own


def _write(path: Path, mesh: Mesh, parts: list[_Part]) -> None:
    suffix, whole = path.suffix.lower(), _only(mesh, np.concatenate([x.faces for x in parts]))
    if suffix == ".ply":
        colours = np.tile(np.array(parts[0].colour, np.uint8), (whole.vertex_count, 1))
        write_ply(path, whole, vertex_colours=colours, predicted=True)
        return
    with atomic_write(path) as file:
        if suffix == ".obj":
            file.writelines(line.encode() for line in _obj(whole, parts))
        else:
            file.write(_glb(mesh, parts) if suffix == ".glb" else _stl(whole))


def _only(mesh: Mesh, faces: np.ndarray) -> Mesh:
    """These faces in this order, and the vertices that they use."""
    sizes = np.diff(mesh.face_offsets)[faces]
    offsets = np.r_[0, np.cumsum(sizes)]
    corners = np.arange(offsets[-1]) + np.repeat(mesh.face_offsets[faces] - offsets[:-1], sizes)
    used, numbers = np.unique(mesh.corners[corners], return_inverse=True)
    return Mesh(mesh.vertices[used], numbers, offsets)


def _obj(mesh: Mesh, parts: list[_Part]) -> Iterator[str]:
    """The mesh's faces must be in the order of the parts. Some programs read `o`, others `g`."""
    yield f"# {_MARK}\n"
    yield from (f"v {x!r} {y!r} {z!r}\n" for x, y, z in mesh.vertices.tolist())
    corners, offsets, first = (mesh.corners + 1).tolist(), mesh.face_offsets.tolist(), 0
    for part in parts:
        yield f"o {part.word}\ng {part.word}\n"
        for face in range(first, first := first + len(part.faces)):
            yield f"f {' '.join(map(str, corners[offsets[face] : offsets[face + 1]]))}\n"


def _glb(mesh: Mesh, parts: list[_Part]) -> bytes:
    import trimesh

    low, high = mesh.vertices.min(0), mesh.vertices.max(0)
    origin = low * (np.abs(low).max() > _FAR * (high - low).max())
    *_, root = _distinct([*(x.name for x in parts), "parts"])
    scene = trimesh.Scene(base_frame=root)
    for part in parts:
        own = _only(mesh, part.faces)
        shape = trimesh.Trimesh(own.vertices - origin, triangulate(own)[0], process=False)
        linear = (np.array(part.colour) / 255) ** 2.2
        material = trimesh.visual.material.PBRMaterial(
            name=part.word, baseColorFactor=[*linear, 1.0], metallicFactor=0.0, doubleSided=True
        )
        shape.visual = trimesh.visual.TextureVisuals(material=material)
        shift = trimesh.transformations.translation_matrix(origin)
        scene.add_geometry(shape, node_name=part.name, geom_name=part.name, transform=shift)
    return trimesh.exchange.gltf.export_glb(
        scene, tree_postprocessor=lambda tree: tree["asset"].update(generator=_MARK)
    )


def _stl(mesh: Mesh) -> bytes:
    import trimesh

    shape = trimesh.Trimesh(mesh.vertices, triangulate(mesh)[0], process=False)
    return _MARK.encode().ljust(80) + trimesh.exchange.stl.export_stl(shape)[80:]
