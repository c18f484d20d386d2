"""Add characters, mascots, and restyled copies of characters and synthetic bodies, to the data.

Each copy gets new proportions, a costume and often a pose, then a skin. Its labels are those of
the nearest points of the pieces. Copies that exist are kept, so a stopped run goes on.
"""

import argparse
import shutil
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pymeshlab
from costumes import dressed
from mascots import mascot
from rigging import (
    Figure,
    Skeleton,
    any_proportions,
    any_turns,
    arms_out,
    chibi_proportions,
    reshaped,
)
from scipy.spatial import KDTree

from get_core._support.progress import silent
from get_core.mesh import as_mesh, load_mesh, make_surface, triangulate
from get_core.mesh.coarsen import coarsen
from get_core.mesh.topology import edge_ends, find_edges

COPIES, SQUAT_COPIES, CHIBI_COPIES = 5, 12, 3
"""Of a character; of one that is already far from human proportions; and with a huge head."""
MASCOTS = 100
_SQUAT = ("astronaut", "platformer", "enemy")
_EVEN_VERTICES = 2200

Maker = Callable[[np.random.Generator], Figure]


@lru_cache(maxsize=1)
def read_skeleton(path: Path) -> Skeleton:
    mesh, labels = load_mesh(path), np.loadtxt(path.with_suffix(".txt"), dtype=int)
    faces = triangulate(mesh)[0]
    if len(labels) == mesh.face_count:
        votes = np.zeros((mesh.vertex_count, 9))
        np.add.at(votes, (faces, labels[:, None]), 1)
        labels = votes.argmax(1)
    return Skeleton(Figure(mesh.vertices, faces, labels).upright())


def restyled(source: Path, most_strength: float, random: np.random.Generator) -> Figure:
    skeleton = read_skeleton(source)
    figure, covered = dressed(skeleton, random)
    strength = most_strength * random.choice([random.uniform(0, 0.35), random.uniform(0.4, 1)])
    turns = any_turns(skeleton, 8 if covered else 30, random) if random.random() < 0.6 else {}
    return reshaped(Skeleton(figure), any_proportions(skeleton, strength, random), turns)


def chibi(source: Path, random: np.random.Generator) -> Figure:
    skeleton = read_skeleton(source)
    # Arms that hang would vanish in the wider trunk.
    figure = reshaped(skeleton, chibi_proportions(skeleton, random), arms_out(skeleton))
    return _stubby(figure.upright(), random)


def _stubby(figure: Figure, random: np.random.Generator) -> Figure:
    """Dressed, and half the time posed."""
    skeleton = Skeleton(figure)
    figure, covered = dressed(skeleton, random, stubby=True)
    if random.random() < 0.5:
        return figure
    return reshaped(Skeleton(figure), {}, any_turns(skeleton, 8 if covered else 25, random, 40))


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


def _add_character(path: Path, train: Path) -> dict[str, Maker]:
    """Copy its files, and return how to make each of its restyled copies."""
    squat = any(word in path.name for word in _SQUAT)
    kind, count, strength = ("squat", SQUAT_COPIES, 0.3) if squat else ("character", COPIES, 1)
    for file in (path, path.with_suffix(".txt")):
        shutil.copyfile(file, train / f"{kind}-{file.name}")
    work: dict[str, Maker] = {
        f"{kind}-{path.stem}-{copy:02}": partial(restyled, path, strength) for copy in range(count)
    }
    return work | {f"chibi-{path.stem}-{x}": partial(chibi, path) for x in range(CHIBI_COPIES)}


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
    for number in range(MASCOTS):
        work[f"mascot-{number:03}"] = lambda random: _stubby(mascot(random), random)
    for path in sorted(options.characters.glob("train/*.ply")):
        work |= _add_character(path, train)
    for index, path in enumerate(sorted(train.glob("crowd-standing-*.ply"))):
        number = path.stem.split("-")[-1]
        work[f"costume-{number}"] = partial(restyled, path, 1)
        if index % 3 == 0:
            work[f"chibi-crowd-{number}"] = partial(chibi, path)
    for done, (name, make) in enumerate(work.items(), 1):
        if not (target := train / f"{name}.ply").exists():
            random = np.random.default_rng(list(name.encode()))
            skinned(make(random), random).write(target)
        print(f"Copy {done} of {len(work)}", end="\r")
    print(f"Wrote {len(work)} copies to {train}")


if __name__ == "__main__":
    main()
