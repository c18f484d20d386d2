"""Generate the shapes that `parts` or `flow` learns from.

For parts, each shape has its labels. For flow, it is written once for each of a few winds, with
the exact velocity and pressure in an .npz beside it.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from creatures import CREATURES
from families import FAMILIES, textbook
from generated import Shape, generate
from hardware import TOOLS
from scipy.spatial.transform import Rotation

from get_core._support.files import atomic_write
from get_core.analysis.ideal_flow import solve_flow
from get_core.mesh import as_mesh, write_ply

SHARED = range(1000)
PLAIN = range(1000, 1090)
"""For `flow` alone: the spheres and rings that a textbook starts with."""
FURTHER = range(2000, 2500)
"""For `parts` alone: creatures and tools."""
HELD_OUT = {*SHARED[:30], *FURTHER[:20]}


def shapes(model: str) -> Iterator[tuple[int, Shape]]:
    for seed in SHARED:
        yield seed, generate(FAMILIES[seed % len(FAMILIES)], seed)
    further = CREATURES + TOOLS
    for seed in FURTHER if model == "parts" else ():
        yield seed, generate(further[seed % len(further)], seed)
    for seed in PLAIN if model == "flow" else ():
        yield seed, generate(textbook, seed, rough=False)


def write_flows(folder: Path, shape: Shape, seed: int) -> None:
    flow = solve_flow(shape.vertices, shape.faces)
    # The flow is linear in the wind, so three winds at right angles say all about a shape.
    for number, wind in enumerate(Rotation.random(random_state=seed).as_matrix()):
        path = folder / f"{shape.name}-{number}.ply"
        write_ply(path, as_mesh((shape.vertices, shape.faces)))
        velocity, pressure = flow.velocity(wind), flow.pressure(wind)
        with atomic_write(path.with_suffix(".npz")) as file:
            np.savez(file, wind=wind, velocity=np.float32(velocity), pressure=np.float32(pressure))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["parts", "flow"])
    parser.add_argument("data", type=Path, help="the folder to write to")
    options = parser.parse_args()
    for count, (seed, shape) in enumerate(shapes(options.model), 1):
        print(f"Shape {count}", end="\r")
        shape = shape._replace(vertices=shape.vertices.astype(np.float32).astype(float))
        folder = options.data / ("val" if seed in HELD_OUT else "train")
        if options.model == "flow":
            write_flows(folder, shape, seed)
        else:
            mesh = as_mesh((shape.vertices, shape.faces))
            write_ply(folder / f"{shape.name}.ply", mesh, vertex_labels=shape.parts)
    print(f"Wrote {count} shapes to {options.data}")


if __name__ == "__main__":
    main()
