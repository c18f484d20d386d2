"""Write a labelled mesh as named groups, or as one file for each part, in its own coordinates."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Int

from get_core._support.errors import InputError
from get_core._support.outputs import check_output, remove_stale_parts, write_output
from get_core._support.palette import class_colours
from get_core.mesh import Mesh, MeshLike, as_mesh, face_average, triangulate
from get_core.mesh.load import naming
from get_core.mesh.topology import edge_lengths
from get_core.mesh.write import EXPORTED, MeshArrays, mesh_bytes
from get_core.parts.dual import one_hot, winners
from get_core.parts.mapping import check_labels

GROUPED = (".obj", ".glb")
"""The formats that hold named groups."""
SEPARATE = (*GROUPED, ".ply", ".stl")
"""The formats for one file a part."""

_LONGEST_NAME = 48
_PALETTE_SIZE = 1000
_GREY = np.uint8(128)
_MOST_ROUNDING = 0.002
"""How far single precision may move a vertex, as a share of the median edge."""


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

    Args:
        mesh: A `Mesh`, a path, a shipped name, a `trimesh.Trimesh` or a (vertices, faces) pair.
        labels: In the mesh's order. Faces with −1 form the part "unlabelled".
        path: The file. With `split`, `cow.obj` stands for `cow-head.obj` and so on.
        on: What the labels are on: "vertices" or "faces".
        names: The parts' names, by label.
        colours: Their sRGB bytes, by label.
        split: Write a file for each part, which may also be `.ply` or `.stl`. The unchanged
            files of parts that an earlier call wrote, and that no longer exist, are deleted.
        overwrite: Replace files that are not our unchanged output. The mesh's own never is.
    """
    mesh, path = as_mesh(mesh), Path(path)
    check_suffix(path, split)
    with naming(mesh.name):
        parts = _parts(_on_faces(mesh, labels, on), names or {}, colours or {})
    files = (
        {path.with_stem(f"{path.stem}-{x.word}"): [x] for x in parts} if split else {path: parts}
    )
    for file in files:
        check_output(file, "export", overwrite=overwrite, inputs=[mesh.path] if mesh.path else [])
    with naming(path):
        contents = {file: _content(path.suffix.lower(), mesh, held) for file, held in files.items()}
    for file, content in contents.items():
        with write_output(file, "export", overwrite=overwrite, part_of=path.name * split) as out:
            out.write(content)
    if split:
        remove_stale_parts(path, [*files, *([mesh.path] if mesh.path else [])])
    return list(files)


def check_suffix(path: Path, split: bool) -> None:
    if path.suffix.lower() not in (suffixes := SEPARATE if split else GROUPED):
        what = "one file for each part" if split else "named groups"
        raise InputError(f"{path}: for {what}, the name must end in {', '.join(suffixes)}")


def label_colours(labels: Int[np.ndarray, " elements"]) -> np.ndarray:
    """sRGB bytes, by each label's number. What has none is grey."""
    return np.where(
        labels[:, None] < 0, _GREY, class_colours(_PALETTE_SIZE)[labels % _PALETTE_SIZE]
    )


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


def _content(suffix: str, mesh: Mesh, parts: list[_Part]) -> bytes:
    if suffix == ".glb":
        return _glb(mesh, parts)
    whole = _only(mesh, np.concatenate([x.faces for x in parts]))
    if suffix == ".ply":
        colours = np.tile(np.array(parts[0].colour, np.uint8), (whole.vertex_count, 1))
        return mesh_bytes(suffix, whole, MeshArrays("vertices", colours), "export")
    return "".join(_obj(whole, parts)).encode() if suffix == ".obj" else _stl(whole)


def _rounding(mesh: Mesh, origin: np.ndarray) -> float:
    """How far single precision moves a vertex measured from `origin`, over the median edge."""
    points, triangles = mesh.vertices - origin, triangulate(mesh)[0]
    with np.errstate(over="ignore"):
        moved = np.abs(points.astype(np.float32) - points).max()
    edges = edge_lengths(points, triangles)
    return float(moved / np.median(edges[edges > 0])) if edges.any() else 0.0


def _check_precision(mesh: Mesh, origin: np.ndarray, kind: str) -> None:
    if (rounding := _rounding(mesh, origin)) > _MOST_ROUNDING:
        raise InputError(
            f"{kind} has single precision, which this far from the origin would move vertices by "
            f"{rounding:.2g} times a typical edge; .obj and .ply keep every digit"
        )


def _only(mesh: Mesh, faces: np.ndarray) -> Mesh:
    """These faces in this order, and the vertices that they use."""
    sizes = np.diff(mesh.face_offsets)[faces]
    offsets = np.r_[0, np.cumsum(sizes)]
    corners = np.arange(offsets[-1]) + np.repeat(mesh.face_offsets[faces] - offsets[:-1], sizes)
    used, numbers = np.unique(mesh.corners[corners], return_inverse=True)
    return Mesh(mesh.vertices[used], numbers, offsets)


def _obj(mesh: Mesh, parts: list[_Part]) -> Iterator[str]:
    """The mesh's faces must be in the order of the parts. Some programs read `o`, others `g`."""
    yield f"# {EXPORTED}\n"
    yield from (f"v {x!r} {y!r} {z!r}\n" for x, y, z in mesh.vertices.tolist())
    corners, offsets, first = (mesh.corners + 1).tolist(), mesh.face_offsets.tolist(), 0
    for part in parts:
        yield f"o {part.word}\ng {part.word}\n"
        for face in range(first, first := first + len(part.faces)):
            yield f"f {' '.join(map(str, corners[offsets[face] : offsets[face + 1]]))}\n"


def _glb(mesh: Mesh, parts: list[_Part]) -> bytes:
    import trimesh

    *_, root = _distinct([*(x.name for x in parts), "parts"])
    scene = trimesh.Scene(base_frame=root)
    for part in parts:
        own = _only(mesh, part.faces)
        # A node's place is in double precision, so a part that lies far out is measured from there.
        origin = own.vertices.min(0) * (_rounding(own, np.zeros(3)) > _MOST_ROUNDING / 10)
        _check_precision(own, origin, "glTF")
        shape = trimesh.Trimesh(own.vertices - origin, triangulate(own)[0], process=False)
        linear = (np.array(part.colour) / 255) ** 2.2
        material = trimesh.visual.material.PBRMaterial(
            name=part.word, baseColorFactor=[*linear, 1.0], metallicFactor=0.0, doubleSided=True
        )
        shape.visual = trimesh.visual.TextureVisuals(material=material)
        shift = trimesh.transformations.translation_matrix(origin)
        scene.add_geometry(shape, node_name=part.name, geom_name=part.name, transform=shift)
    return trimesh.exchange.gltf.export_glb(
        scene, tree_postprocessor=lambda tree: tree["asset"].update(generator=EXPORTED)
    )


def _stl(mesh: Mesh) -> bytes:
    import trimesh

    _check_precision(mesh, np.zeros(3), "STL")
    shape = trimesh.Trimesh(mesh.vertices, triangulate(mesh)[0], process=False)
    return EXPORTED.encode().ljust(80) + trimesh.exchange.stl.export_stl(shape)[80:]
