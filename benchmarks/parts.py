"""Score a model of parts on real shapes: `python benchmarks/parts.py PSB [--model M] [--teach]`.

PSB is Labeled PSB, unpacked, with a folder for each class. People's parts are taken as connected
regions, so four legs are four parts. A click is a random point at least half as far from its
part's border as the furthest one, in each part that has over 0.3% of the area. With `--teach`,
the first three meshes of each class teach, and the others are scored.

`--pieces FOLDER` also scores models that artists built from pieces. Each is fused into one skin,
whose faces belong to the nearest piece. One whose largest piece has 80% of the skin is left out.
"""

import argparse
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import body, report, seconds
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from get_core import Mesh, load_mesh, load_model, predict
from get_core.data import Dataset
from get_core.mesh import as_mesh
from get_core.mesh.surface import make_surface
from get_core.mesh.topology import areas, centroids
from get_core.nn import Model
from get_core.parts import Hierarchy, Walker
from get_core.parts.agreement import rand_error
from get_core.parts.dual import Dual, file_dual
from get_core.training import open_dataset, train

SMALLEST_CLICKED, ROUNDS_OF_CLICKS, TEACHERS = 0.003, 5, 3


def clicks(dual: Dual, parts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    border = np.unique(dual.links[:, np.not_equal(*parts[dual.links])])
    depth = dijkstra(dual.matrix(dual.gap), indices=border, min_only=True)
    given = np.full(len(dual), -1)
    for part in np.flatnonzero(np.bincount(parts, dual.area) > SMALLEST_CLICKED * dual.area.sum()):
        faces = np.flatnonzero((parts == part) & (depth >= depth[parts == part].max() / 2))
        given[rng.choice(faces, p=dual.area[faces] / dual.area[faces].sum())] = part
    return given


def fused(folder: Path) -> Iterator[tuple[Mesh, np.ndarray]]:
    rng = np.random.default_rng(0)
    for path in sorted(folder.glob("*.glb")):
        mesh = load_mesh(path)
        skin, pieces = (make_surface(mesh, skin=x, drop_floor=False) for x in (True, False))
        if not skin.skinned:
            continue
        fine, coarse = (x.vertices / x.scale + x.centre for x in (skin, pieces))
        area = areas(coarse, pieces.faces)
        drawn = pieces.faces[rng.choice(len(area), 200_000, p=area / area.sum())]
        points = np.einsum("pc,pcx->px", rng.dirichlet([1, 1, 1], len(drawn)), coarse[drawn])
        piece = pieces.component[drawn[KDTree(points).query(centroids(fine, skin.faces))[1], 0]]
        shares = np.bincount(piece, areas(fine, skin.faces))
        if shares.max() < 0.8 * shares.sum():
            yield as_mesh((fine, skin.faces)), piece


def untaught(model: Model, meshes: Iterable[tuple[Mesh, np.ndarray]]) -> dict[str, float]:
    errors, shares, rng = [], [], np.random.default_rng(0)
    for mesh, classes in meshes:
        prediction = predict(model, mesh)
        dual = file_dual(prediction.geometry.mesh, prediction.geometry.surface)
        parts, walker = dual.regions(classes), Walker(prediction.patches)
        errors.append(rand_error(prediction.face_labels, parts, dual.area))
        for _ in range(ROUNDS_OF_CLICKS):
            right = walker.spread(clicks(dual, parts, rng), "faces") == parts
            shares.append(np.average(right, weights=dual.area))
    return {"Rand error": np.mean(errors), "area right from clicks": np.mean(shares)}


def taught(model: Model, dataset: Dataset, run: Path) -> dict[str, float]:
    examples = sorted(dataset.splits["train"], key=lambda x: int(x.path.stem))
    teachers = replace(dataset, splits={"train": examples[:TEACHERS], "val": [], "test": []})
    start = time.process_time()
    pupil = load_model(train(teachers, run, init=model, device="cpu"))
    spent, plain, refined = time.process_time() - start, [], []
    for example in examples[TEACHERS:]:
        prediction = predict(pupil, example.load())
        plain.append(prediction.indices("faces") == example.classes)
        refined.append(prediction.refined().indices("faces") == example.classes)
    return {
        "faces right, taught": np.concatenate(plain).mean(),
        "faces right, taught and refined": np.concatenate(refined).mean(),
        "CPU seconds of teaching": spent,
    }


def speed(model: Model) -> None:
    prediction, rng = predict(model, body(1)), np.random.default_rng(0)
    patches, count = prediction.patches, prediction.geometry.mesh.vertex_count
    hierarchy, walker = Hierarchy(patches), Walker(patches)
    given = np.where(rng.random(count) < 0.002, rng.integers(20, size=count), -1)
    stroke = f"A stroke, with 20 classes on {count:,} vertices"
    report(stroke, f"{seconds(lambda: walker.spread(given)):.3f} s", "0.2 s")
    report("A cut of the hierarchy", f"{seconds(lambda: hierarchy.cut(9, 'vertices')):.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path, metavar="PSB")
    parser.add_argument("--model", default="parts")
    parser.add_argument("--teach", action="store_true", help="takes about a minute a class")
    parser.add_argument("--pieces", type=Path, metavar="FOLDER", help="of .glb files")
    options = parser.parse_args()
    model, by_class = load_model(options.model), {}
    speed(model)
    for folder in sorted(x for x in options.meshes.iterdir() if x.is_dir()):
        dataset = open_dataset(folder, task="segmentation")
        meshes = ((x.load(), x.classes) for x in dataset.splits["train"])
        by_class[folder.name] = scores = untaught(model, meshes)
        if options.teach:
            with tempfile.TemporaryDirectory() as run:
                scores |= taught(model, dataset, Path(run))
        report(folder.name, "  ".join(f"{x:.3f}" for x in scores.values()))
    targets = {
        "Rand error": "0.047",
        "area right from clicks": "0.965",
        "faces right, taught": "0.93",
    }
    for name in scores:
        mean = np.mean([x[name] for x in by_class.values()])
        report(f"The mean of the classes: {name}", f"{mean:.3f}", targets.get(name, ""))
    if options.pieces:
        things = list(fused(options.pieces))
        for name, mean in untaught(model, things).items():
            report(f"{len(things)} models of fused pieces: {name}", f"{mean:.3f}")


if __name__ == "__main__":
    main()
