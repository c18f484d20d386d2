"""Score a model of ideal flow on real shapes: `python benchmarks/flow.py PSB OUT [--model M]`.

Each mesh is coarsened to at most 5,000 vertices and solved for a wind along each axis. OUT keeps
that as an ordinary data set, so a second run only scores.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from get_core import load_mesh, load_model
from get_core._support.progress import silent
from get_core.analysis.ideal_flow import solve_flow
from get_core.mesh import as_mesh, make_surface, write_ply
from get_core.mesh.coarsen import coarsen
from get_core.training import evaluate, open_dataset

MOST_VERTICES = 5000


def write_truth(meshes: Path, out: Path) -> None:
    for path in sorted(meshes.glob("*/*.off")):
        surface = make_surface(load_mesh(path))
        vertices, faces = surface.vertices, surface.faces
        if len(vertices) > MOST_VERTICES:
            coarse = coarsen(vertices, faces, np.zeros((0, 2), int), MOST_VERTICES, silent)
            vertices, faces = vertices[coarse.kept], coarse.faces
        flow = solve_flow(vertices, faces)
        for axis, wind in zip("xyz", np.eye(3), strict=True):
            stem = out / "val" / f"{path.parent.name}-{path.stem}-{axis}"
            write_ply(f"{stem}.ply", as_mesh((vertices, faces)))
            np.savez(stem, wind=wind, velocity=flow.velocity(wind), pressure=flow.pressure(wind))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, help="Labeled PSB, unpacked")
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="flow")
    options = parser.parse_args()
    if not options.out.exists():
        write_truth(options.meshes, options.out)
    model = load_model(options.model)
    dataset = open_dataset(options.out, inputs=model.config.signals, targets=model.config.targets)
    report, by_class = evaluate(model, dataset), defaultdict(list)
    print(*report.lines()[:6], "", "The velocity's error by class", sep="\n")
    for mesh in report.meshes:
        error = np.sqrt(mesh.errors["velocity"] / mesh.truths["velocity"].mean_square)
        by_class[mesh.example.path.name.partition("-")[0]].append(error)
    for name, errors in by_class.items():
        print(f"{np.mean(errors):7.1%}  {name}")


if __name__ == "__main__":
    main()
