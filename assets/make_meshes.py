"""Make every mesh under `assets/meshes`. See `assets/README.md` for what to install."""

from pathlib import Path

import numpy as np
from bodies import PARTS, BodyMaker
from poses import SHOWN, random_body
from shapes import SHAPES

from get_core.mesh import as_mesh, describe_repairs, make_surface, write_ply

MESHES = Path(__file__).parent / "meshes"
TRAINING_SET = {"train": 24, "test": 6}


def save(path: Path, vertices: np.ndarray, faces: np.ndarray) -> None:
    """Write a mesh in single precision, provided that it needs no mending."""
    mesh = as_mesh((vertices.astype(np.float32), faces))
    if repairs := describe_repairs(make_surface(mesh)):
        raise RuntimeError(f"{path.name} is not clean: {repairs}")
    write_ply(path, mesh)
    print(f"{path.relative_to(MESHES)}: {mesh.vertex_count} vertices")


def main() -> None:
    for name, shape in SHAPES.items():
        save(MESHES / f"{name}.ply", *shape())
    maker = BodyMaker()
    for name, (build, pose) in SHOWN.items():
        vertices, faces, labels = maker.fine(build, pose)
        save(MESHES / f"{name}.ply", vertices, faces)
        np.savetxt(MESHES / f"{name}.labels.txt", labels, fmt="%d")
    random = np.random.default_rng(0)
    for split, count in TRAINING_SET.items():
        for index in range(count):
            path = MESHES / "bodies" / split / f"{split}-{index:02}.ply"
            vertices, faces, labels = maker.coarse(*random_body(random))
            save(path, vertices, faces)
            np.savetxt(path.with_suffix(".txt"), labels, fmt="%d")
    (MESHES / "bodies" / "classes.txt").write_text("\n".join(PARTS) + "\n")


if __name__ == "__main__":
    main()
