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
from get_core.files import atomic_write
from get_core.mesh import as_mesh, write_ply

COUNT, VOTING = 480, 160
TEACHERS = ("human", "human-exact")


def template_labels(people: list[Person], skin: np.ndarray) -> np.ndarray:
    """The teachers' mean probability of each part, at each vertex of the template."""
    models = [load_model(name) for name in TEACHERS]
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
    if not (folder := parser.parse_args().data / "train").is_dir():
        parser.error(f"{folder}: no such folder")
    maker, people = BodyMaker(), {}
    for index in range(COUNT):
        kind = KINDS[index % len(KINDS)]
        people[f"crowd-{kind}-{index:03}"] = person(maker, kind, np.random.default_rng(index))
        print(f"Body {index + 1} of {COUNT}", end="\r")
    template = template_labels(list(people.values())[:VOTING], maker.skin)
    for name, one in people.items():
        with atomic_write(folder / f"{name}.txt") as file:
            np.savetxt(file, (one.from_template @ template).argmax(1) + 1, fmt="%d")
        write_ply(folder / f"{name}.ply", as_mesh((one.vertices, one.faces)))
    print(f"Wrote {COUNT} bodies to {folder}")


if __name__ == "__main__":
    main()
