"""Generate the shapes that `parts` and `flow` learn from.

DATA/parts holds each shape with its parts. DATA/flow holds it once for each of a few winds, with
the exact velocity and pressure in an .npz beside it.
"""

import argparse
from pathlib import Path

import numpy as np
from generated import Shape, generate
from scipy.spatial.transform import Rotation

from get_core._support.files import atomic_write
from get_core.analysis.ideal_flow import IdealFlow, solve_flow
from get_core.mesh import as_mesh, write_ply

SHAPES, HELD_OUT = 1000, 30
PLAIN = 90
"""Further shapes for `flow` alone: the spheres and rings that a textbook starts with."""


def write_shape(data: Path, shape: Shape, flow: IdealFlow, seed: int) -> None:
    split, mesh = "val" if seed < HELD_OUT else "train", as_mesh((shape.vertices, shape.faces))
    if seed < SHAPES:
        write_ply(data / "parts" / split / f"{shape.name}.ply", mesh, vertex_labels=shape.parts)
    # The flow is linear in the wind, so three winds at right angles say all about a shape.
    for number, wind in enumerate(Rotation.random(random_state=seed).as_matrix()):
        path = data / "flow" / split / f"{shape.name}-{number}.ply"
        write_ply(path, mesh)
        velocity, pressure = flow.velocity(wind), flow.pressure(wind)
        with atomic_write(path.with_suffix(".npz")) as file:
            np.savez(file, wind=wind, velocity=np.float32(velocity), pressure=np.float32(pressure))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder to write to")
    options = parser.parse_args()
    for seed in range(SHAPES + PLAIN):
        print(f"Shape {seed + 1} of {SHAPES + PLAIN}", end="\r")
        shape = generate(seed, plain=seed >= SHAPES)
        shape = shape._replace(vertices=shape.vertices.astype(np.float32).astype(float))
        write_shape(options.data, shape, solve_flow(shape.vertices, shape.faces), seed)
    print(f"Wrote {SHAPES + PLAIN} shapes to {options.data}")


if __name__ == "__main__":
    main()
