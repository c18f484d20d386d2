"""A mesh as its file has it, and the clean surface that geometry is computed on."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Mesh:
    """The vertices and faces of a file, in its order and units, with nothing mended.

    Face `i` is the polygon `corners[face_offsets[i]:face_offsets[i + 1]]`.

    Args:
        vertices: Their positions.
        corners: The vertex at each corner of each face, one face after another.
        face_offsets: Where each face begins in `corners`, and where the last one ends.
        name: What messages call it.
        notes: What the reader passed over in the file, each as a short clause.
        vertex_arrays: The file's own named values, such as `label`, with a row for each vertex.
        face_arrays: The same, with a row for each face.
        path: The file that it was read from, beside which its signals may lie.
        predicted: Whether the file is an export, whose arrays are a model's output and no truth.
    """

    vertices: Float[np.ndarray, "vertices 3"]
    corners: Int[np.ndarray, " corners"]
    face_offsets: Int[np.ndarray, " faces_plus_one"]
    name: str = "mesh"
    notes: tuple[str, ...] = ()
    vertex_arrays: dict[str, np.ndarray] = field(default_factory=dict)
    face_arrays: dict[str, np.ndarray] = field(default_factory=dict)
    path: Path | None = None
    predicted: bool = False

    def __repr__(self) -> str:
        return f"Mesh({self.name!r}, {self.vertex_count} vertices, {self.face_count} faces)"

    @property
    def vertex_count(self) -> int:
        return len(self.vertices)

    @property
    def face_count(self) -> int:
        return len(self.face_offsets) - 1


@dataclass(frozen=True, eq=False, repr=False)
class Repair:
    """One kind of fault that was mended, and the file's vertices where it was.

    Args:
        kind: Such as `holes` or `winding`.
        message: What was done, as a short clause.
        vertices: The file's vertices at the fault.
    """

    kind: str
    message: str
    vertices: Int[np.ndarray, " places"]

    def __repr__(self) -> str:
        return f"Repair({self.kind!r}, {self.message!r})"


@dataclass(frozen=True, eq=False, repr=False)
class Surface:
    """The working mesh: oriented manifold triangles, centred on their centroid.

    It may have boundaries and several components. Components that nearly touch are one object,
    and the largest object has unit area. Every vertex is used and no edge has zero length. A
    point `x` of the file lies at `(x - centre) * scale`.

    Args:
        vertices: Their positions.
        faces: Wound anticlockwise as seen from outside.
        component: The connected component of each vertex.
        object_centre: The centroid of the object that each component belongs to.
        centre: The centroid, in the file's coordinates.
        scale: From the file's units to these.
        to_file: File vertices × working vertices, rows summing to one: carries values to the file's
            order.
        file_vertex: The file's vertex at, or nearest to, each working vertex.
        left_out: The file's vertices on a floor that was set aside, or on a separate object that
            the working mesh lacks. `to_file` gives them the nearest values, which mean nothing
            there.
        repairs: What was mended.
        outside_guessed: Whether the surface is so open that its shape does not tell its outer side.
        coarsened: Whether it has only some of the vertices of a very fine mesh.
        skinned: Whether a skin stands in for the pieces of at least one object.
        split: Whether large faces were split, so that most vertices are none of the file's.
    """

    vertices: Float[np.ndarray, "working 3"]
    faces: Int[np.ndarray, "triangles 3"]
    component: Int[np.ndarray, " working"]
    object_centre: Float[np.ndarray, "components 3"]
    centre: Float[np.ndarray, " 3"]
    scale: float
    to_file: csr_array
    file_vertex: Int[np.ndarray, " working"]
    left_out: Bool[np.ndarray, " vertices"]
    repairs: tuple[Repair, ...] = ()
    outside_guessed: bool = False
    coarsened: bool = False
    skinned: bool = False
    split: bool = False

    def __repr__(self) -> str:
        sizes = f"{len(self.vertices)} vertices, {len(self.faces)} triangles"
        return f"Surface({sizes}, repairs={[repair.kind for repair in self.repairs]})"
