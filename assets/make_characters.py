"""Add characters, and restyled copies of them and of synthetic bodies, to the training data.

Each copy gets new proportions, a costume and often a pose, then a skin. Its labels are those of
the nearest points of the pieces.
"""

import argparse
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pymeshlab
from costumes import dressed
from rigging import Figure, Skeleton, any_proportions, any_turns, reshaped
from scipy.spatial import KDTree

from get_core._support.files import atomic_write
from get_core._support.progress import silent
from get_core.mesh import as_mesh, load_mesh, make_surface, triangulate, write_ply
from get_core.mesh.coarsen import coarsen
from get_core.mesh.topology import edge_ends, find_edges

COPIES, SQUAT_COPIES, BODY_COPIES = 10, 35, 2
"""Of a character; of one that is already far from human proportions; and of a synthetic body."""
_SQUAT = "astronaut"
_EVEN_VERTICES = 2200


def read_figure(path: Path) -> Figure:
    mesh, labels = load_mesh(path), np.loadtxt(path.with_suffix(".txt"), dtype=int)
    faces = triangulate(mesh)[0]
    if len(labels) == mesh.face_count:
        votes = np.zeros((mesh.vertex_count, 9))
        np.add.at(votes, (faces, labels[:, None]), 1)
        labels = votes.argmax(1)
    vertices = mesh.vertices - [0, mesh.vertices[:, 1].min(), 0]
    return Figure(vertices * 1.7 / vertices[:, 1].max(), faces, labels)


def restyled(figure: Figure, most_strength: float, random: np.random.Generator) -> Figure:
    skeleton = Skeleton(figure)
    figure, skirted = dressed(figure, random)
    strength = most_strength * random.choice([random.uniform(0, 0.35), random.uniform(0.4, 1)])
    turns = any_turns(skeleton, 8 if skirted else 30, random) if random.random() < 0.6 else {}
    return reshaped(figure, any_proportions(skeleton, strength, random), turns)


def skinned(figure: Figure, random: np.random.Generator) -> Figure:
    """The figure's skin: evenly meshed, or one time in four with as few faces as a game has."""
    surface = make_surface(as_mesh((figure.vertices, figure.faces)), skin=True)
    vertices, faces = surface.vertices / surface.scale + surface.centre, surface.faces
    if random.random() < 0.25:
        meshes = pymeshlab.MeshSet()
        meshes.add_mesh(pymeshlab.Mesh(vertices, faces))
        meshes.meshing_decimation_quadric_edge_collapse(
            targetfacenum=int(random.integers(700, 1500)),
            preservetopology=True,
            preservenormal=True,
        )
        vertices, faces = meshes.current_mesh().vertex_matrix(), meshes.current_mesh().face_matrix()
    elif len(vertices) > _EVEN_VERTICES:
        border = edge_ends(faces, find_edges(faces).border())
        coarse = coarsen(vertices, faces, border, _EVEN_VERTICES, silent)
        vertices, faces = vertices[coarse.kept], coarse.faces
    points, labels = figure.scatter(60_000)
    return Figure(vertices, faces, labels[KDTree(points).query(vertices)[1]])


def write_copy(source: Path, target: Path) -> None:
    random = np.random.default_rng(list(target.name.encode()))
    strength = 0.3 if _SQUAT in source.name else 1.0
    copy = skinned(restyled(read_figure(source), strength, random), random)
    with atomic_write(target.with_suffix(".txt")) as file:
        np.savetxt(file, copy.labels, fmt="%d")
    write_ply(target, as_mesh((copy.vertices.astype(np.float32), copy.faces)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that make_crowd.py has added to")
    parser.add_argument("characters", type=Path, help="labelled characters, in train/ and val/")
    options = parser.parse_args()
    train, work = options.data / "train", {}
    for folder in (train, options.characters / "train", options.characters / "val"):
        if not folder.is_dir():
            parser.error(f"{folder}: no such folder")
    shutil.copytree(options.characters / "val", options.data / "val", dirs_exist_ok=True)
    for path in sorted(options.characters.glob("train/*.ply")):
        kind, count = ("squat", SQUAT_COPIES) if _SQUAT in path.name else ("character", COPIES)
        for file in (path, path.with_suffix(".txt")):
            shutil.copyfile(file, train / f"{kind}-{file.name}")
        work |= {train / f"{kind}-{path.stem}-{copy:02}.ply": path for copy in range(count)}
    for path in sorted(train.glob("crowd-standing-*.ply")):
        number = path.stem.split("-")[-1]
        work |= {train / f"costume-{number}-{copy}.ply": path for copy in range(BODY_COPIES)}
    with ProcessPoolExecutor() as pool:
        for done, _ in enumerate(pool.map(write_copy, work.values(), work), 1):
            print(f"Copy {done} of {len(work)}", end="\r")
    print(f"Wrote {len(work)} copies to {train}")


if __name__ == "__main__":
    main()
