"""Make a mesh ready to be painted, and find labels to start from."""

import hashlib
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from get_core._support.errors import InputError
from get_core.geometry import Geometry
from get_core.mesh import Mesh, face_average, triangulate
from get_core.mesh.labels import Labels, read_labels, to_faces
from get_core.mesh.labels.arrays import has_own_labels
from get_core.mesh.topology import find_edges
from get_core.parts import Elements, Walker
from get_core.parts.dual import one_hot, placed, welded, winners
from get_core.tasks import Prediction
from viewer.jobs.store import Store
from viewer.results import Source
from viewer.workspaces.label.results import Sheet, Start


def sheet(store: Store, source: Source, most_triangles: int) -> Sheet:
    return sheet_of(store.load(source).prediction, most_triangles)


def sheet_of(prediction: Prediction, most_triangles: int) -> Sheet:
    """A file with more than `most_triangles` is painted on the working mesh."""
    mesh, surface = prediction.geometry.mesh, prediction.geometry.surface
    digest = hashlib.sha256()
    for array in (mesh.vertices, mesh.corners, mesh.face_offsets):
        digest.update(array.astype("<f8").tobytes())
    on: Elements
    if len(mesh.corners) - 2 * mesh.face_count <= most_triangles:
        on, count, points = "faces", mesh.face_count, placed(mesh, surface)
        triangles, element = _drawn(prediction.geometry)
    else:
        on, count, points = "triangles", len(surface.faces), surface.vertices
        triangles, element = surface.faces, np.arange(count)
        digest.update(triangles.astype("<i8").tobytes())
    used, renumbered = np.unique(triangles, return_inverse=True)
    return Sheet(
        on=on,
        count=count,
        points=points[used],
        triangles=renumbered.reshape(-1, 3),
        element=element,
        across=_across(triangles),
        walker=Walker(prediction.patches),
        hierarchy=prediction.hierarchy,
        digest=digest.hexdigest(),
        ambiguous=mesh.vertex_count == mesh.face_count,
        labels_inside=has_own_labels(mesh),
    )


def from_file(store: Store, source: Source, on: Elements, path: Path) -> Start:
    prediction = store.load(source).prediction
    labels = read_labels(path, prediction.geometry.mesh)
    if len(odd := labels.values[(labels.values < -1) | (labels.values >= 2**31)]):
        raise InputError(f"{path}: has the label {odd[0]}; labels count from 0, and -1 means none")
    faces = _on_faces(labels, prediction.geometry.mesh)
    return _start(prediction, faces, on, dict(enumerate(labels.names or ())))


def from_model(store: Store, source: Source, on: Elements, model: str) -> Start:
    """With refined borders."""
    prediction = store.other_model(source, model, source.overrides).prediction
    config = prediction.config
    if config.task not in ("segmentation", "parts"):
        raise InputError(f"{model}: is a model for {config.task}, and labels no parts")
    faces = prediction.refined().face_labels
    names = dict(zip(config.class_labels, config.class_names, strict=True))
    names = names or {part: f"part {part}" for part in np.unique(faces).tolist()}
    return _start(store.load(source).prediction, faces, on, names)


def _start(parts: Prediction, faces: np.ndarray, on: Elements, names: dict[int, str]) -> Start:
    return Start(faces if on == "faces" else parts.patches.mapping.from_file(faces, "faces"), names)


def _on_faces(labels: Labels, mesh: Mesh) -> np.ndarray:
    """Unlabelled corners have no vote, or a few labelled vertices would all be lost."""
    if labels.on != "vertices":
        return to_faces(labels, mesh)
    numbers = np.unique(labels.values[labels.values >= 0])
    index = np.where(labels.values >= 0, np.searchsorted(numbers, labels.values), -1)
    votes = csr_array(face_average(mesh) @ one_hot(index, len(numbers)))
    return np.append(numbers, -1)[winners(votes)]


def _drawn(geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """The file's triangles, welded, and the face of each. A floor would hide the mesh."""
    mesh, surface = geometry.mesh, geometry.surface
    triangles, face = triangulate(mesh)
    floor = np.zeros(mesh.vertex_count, bool)
    for repair in surface.repairs:
        floor[repair.vertices] |= repair.kind == "floor"
    joined = welded(mesh, surface)[triangles]
    kept = ~floor[triangles].all(1) & (joined != np.roll(joined, 1, axis=1)).all(1)
    # Of faces that lie on each other, one is drawn. The rest follow it.
    first = np.unique(np.sort(joined[kept], axis=1), axis=0, return_index=True)[1]
    drawn = np.flatnonzero(kept)[np.sort(first)]
    return joined[drawn], face[drawn]


def _across(triangles: np.ndarray) -> np.ndarray:
    """The half-edges of each edge form a ring."""
    edges = find_edges(triangles)
    after = np.arange(1, len(edges.halves) + 1)
    after[np.r_[edges.start[1:], len(after)] - 1] = edges.start
    across = np.empty(triangles.size, np.int64)
    across[edges.halves] = edges.halves[after]
    return across
