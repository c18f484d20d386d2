"""Add model-labelled synthetic bodies to an unpacked copy of the human benchmark.

The bodies share one template. Models trained on the benchmark vote on it from many bodies, so its
labels follow the benchmark's borders, and the votes' mistakes on any one body are outweighed.
"""

import argparse
from pathlib import Path

import numpy as np
import trimesh
from bodies import BodyMaker
from crowd import KINDS, Person, person

from get_core import load_model, predict
from get_core._support.files import atomic_write
from get_core.mesh import as_mesh, write_ply

VOTING = 160
LIFELIKE, CARTOONS, HELD_OUT = range(300), range(480, 720), range(960, 990)
"""The seeds of each set of bodies."""
TEACHERS = sorted(Path(__file__).parents[1].glob("tests/released/c342efd/human*.safetensors"))
"""Two models that learned from the benchmark alone."""


def template_labels(people: list[Person], skin: np.ndarray) -> np.ndarray:
    """The teachers' mean probability of each part, at each vertex of the template."""
    models = [load_model(path) for path in TEACHERS]
    votes = sum(
        one.from_template.T @ predict(model, (one.vertices, one.faces)).face_probabilities
        for one in people
        for model in models
    )
    # A vertex that no face was near takes its neighbours' votes.
    edges = trimesh.graph.edges_to_coo(trimesh.geometry.faces_to_edges(skin), count=len(votes))
    votes += 0.06 * (edges @ votes)
    return votes / (votes.sum(1, keepdims=True) + 1e-9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the benchmark's folder; its train/ is added to")
    options = parser.parse_args()
    if not (train := options.data / "train").is_dir():
        parser.error(f"{train}: no such folder")
    (held_out := options.data / "cartoons/test").mkdir(parents=True, exist_ok=True)
    folders = dict.fromkeys([*LIFELIKE, *CARTOONS], train) | dict.fromkeys(HELD_OUT, held_out)
    maker, people = BodyMaker(), {}
    for seed, folder in folders.items():
        kind, cartoon = KINDS[seed % len(KINDS)], seed not in LIFELIKE
        path = folder / f"{'cartoon' if cartoon else 'crowd'}-{kind}-{seed:03}.ply"
        people[path] = person(maker, kind, np.random.default_rng(seed), cartoon=cartoon)
        print(f"Body {len(people)} of {len(folders)}", end="\r")
    template = template_labels(list(people.values())[:VOTING], maker.skin)
    for path, one in people.items():
        with atomic_write(path.with_suffix(".txt")) as file:
            np.savetxt(file, (one.from_template @ template).argmax(1) + 1, fmt="%d")
        write_ply(path, as_mesh((one.vertices, one.faces)))
    print(f"Wrote {len(people)} bodies to {options.data}")


if __name__ == "__main__":
    main()
