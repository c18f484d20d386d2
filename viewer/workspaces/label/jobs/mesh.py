"""Make a mesh ready to be painted, and find labels to start from."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.special import softmax

from get_core._support.errors import InputError
from get_core.data.accepted import Faces
from get_core.geometry import Geometry
from get_core.mesh import Mesh, face_average, load_mesh, triangulate
from get_core.mesh.labels import Labels, read_labels, to_faces
from get_core.mesh.labels.own import has_own_labels
from get_core.mesh.topology import find_edges
from get_core.parts import Elements, Walker
from get_core.parts.dual import one_hot, placed, welded, winners
from get_core.tasks import Prediction
from viewer.jobs.preview import preview_of
from viewer.jobs.store import Store
from viewer.jobs.thumbnail import seen_from, strew
from viewer.results import Source
from viewer.results.front import home_camera
from viewer.workspaces.label.label_files import check_labels
from viewer.workspaces.label.results import PaintSurface, Start


def paint_surface(
    store: Store, source: Source, most_triangles: int, root: Path | None = None
) -> PaintSurface:
    """With the `root` of its folder, the mesh's accepted labels are checked against it."""
    prediction = store.load(source).prediction
    surface = paint_surface_of(prediction, most_triangles)
    if root is None:
        return surface
    path = Path(os.path.abspath(source.mesh))
    return replace(surface, check=check_labels(root, path, prediction.geometry.mesh))


def paint_surface_of(prediction: Prediction, most_triangles: int) -> PaintSurface:
    """A file with more than `most_triangles` is painted on the working mesh."""
    mesh, working = prediction.geometry.mesh, prediction.geometry.surface
    digest = hashlib.sha256()
    for array in (mesh.vertices, mesh.corners, mesh.face_offsets):
        digest.update(array.astype("<f8").tobytes())
    on: Elements
    face_centres = hidden = None
    if len(mesh.corners) - 2 * mesh.face_count <= most_triangles:
        on, count, points = "faces", mesh.face_count, placed(mesh, working)
        triangles, element = _drawn(prediction.geometry)
    else:
        on, count, points = "triangles", len(working.faces), working.vertices
        triangles, element = working.faces, np.arange(count)
        digest.update(triangles.astype("<i8").tobytes())
        face_centres = (face_average(mesh) @ placed(mesh, working)).astype(np.float32)
        hidden = _hidden(prediction.geometry, face_centres)
    used, renumbered = np.unique(triangles, return_inverse=True)
    return PaintSurface(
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
        faces=Faces.of(mesh),
        face_centres=face_centres,
        hidden=hidden,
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
    names = names or {part: f"part {part}" for part in np.unique(faces[faces >= 0]).tolist()}
    parts = store.load(source).prediction
    if not config.class_names:
        return _start(parts, faces, on, names)
    percent = 100 * (1 - softmax(prediction.filled_logits("faces"), axis=1).max(1))
    doubt = _start(parts, percent.round(-1).astype(int), on, {}).labels / 100
    return replace(_start(parts, faces, on, names), doubt=doubt)


def get_ready(store: Store, source: Source, model: str | None) -> None:
    """Do now what opening this mesh will need. A fault is told when it is opened."""
    with suppress(InputError):
        store.load(source)
        if model is not None:
            store.other_model(source, model, source.overrides)


def picture_of(store: Store, path: Path, up: Literal["x", "y", "z"]) -> np.ndarray | None:
    """A small one, in RGBA bytes. None if the mesh cannot be read."""
    try:
        preview = preview_of(load_mesh(path, progress=store.progress))
    except InputError:
        return None
    if preview is None:
        return None
    camera = home_camera(preview, up)
    cloud = strew(preview.vertices, preview.faces, np.full((len(preview.vertices), 3), 200))
    return seen_from(cloud, camera.basis, np.zeros(3))[0]


def _start(parts: Prediction, faces: np.ndarray, on: Elements, names: dict[int, str]) -> Start:
    labels = faces if on == "faces" else parts.patches.mapping.from_file(faces, "faces")
    return Start(labels, names, faces)


def _on_faces(labels: Labels, mesh: Mesh) -> np.ndarray:
    """Unlabelled corners have no vote, or a few labelled vertices would all be lost."""
    if labels.on != "vertices":
        return to_faces(labels, mesh)
    numbers, average = np.unique(labels.values[labels.values >= 0]), face_average(mesh)
    index = np.where(labels.values >= 0, np.searchsorted(numbers, labels.values), -1)
    votes = one_hot(index, len(numbers))
    chosen = winners(csr_array(average @ votes))
    # A spot of one vertex would be outvoted on all its faces, so it takes them.
    lost = (votes * (average.T @ one_hot(chosen, len(numbers)))).sum(1) == 0
    spots = winners(csr_array(average @ one_hot(np.where(lost, index, -1), len(numbers))))
    return np.append(numbers, -1)[np.where(spots >= 0, spots, chosen)]


def _hidden(geometry: Geometry, face_centres: np.ndarray) -> np.ndarray:
    working = geometry.surface
    hidden = face_average(geometry.mesh) @ working.left_out.astype(float) > 0.5
    if working.skinned:
        # A face that the skin covers closely is within about one of its triangles.
        corners = working.vertices[working.faces]
        widths = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(1)
        distance, nearest = KDTree(corners.mean(1)).query(face_centres, k=4)
        hidden |= (distance > np.maximum(widths[nearest], np.median(widths))).all(1)
    return hidden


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
