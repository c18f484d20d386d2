"""Speed of geometry against potpourri3d, and of whole predictions up to a million vertices."""

import tempfile
import time
from pathlib import Path

import numpy as np
import potpourri3d as pp3d
import trimesh

from benchmarks.measure import body, in_new_process, report, seconds
from get_core import prepare
from get_core.geometry.heat import HeatSolver
from get_core.geometry.intrinsic import frames_and_triangulation
from get_core.geometry.single_source import SingleSource
from get_core.mesh.remesh import subdivide
from get_core.nn import ModelConfig, build_model, save_model

TIMED_SOURCES = 32


def stock_loop(vertices: np.ndarray, faces: np.ndarray) -> float:
    """Seconds for 1,024 sources: the set-up, plus the time of 32 sources scaled up."""
    start = time.perf_counter()
    vector = pp3d.MeshVectorHeatSolver(vertices, faces)
    scalar = pp3d.MeshHeatMethodDistanceSolver(vertices, faces)

    def solve(source: int) -> None:
        vector.compute_log_map(source)
        vector.transport_tangent_vector(source, [1.0, 0.0])
        scalar.compute_distance(source)

    solve(0)
    ready = time.perf_counter()
    for source in np.linspace(1, len(vertices) - 1, TIMED_SOURCES, dtype=int):
        solve(source)
    return ready - start + (time.perf_counter() - ready) * 1023 / TIMED_SOURCES


def against_potpourri3d() -> None:
    for subdivisions in (0, 1):
        mesh = body(subdivisions)
        ours, theirs = seconds(lambda m=mesh: prepare(m, cache=False), 3), stock_loop(*mesh)
        figure = f"{theirs / ours:.1f}x ({theirs:.1f} s, {ours:.2f} s)"
        report(f"Geometry, {len(mesh[0]):,} vertices: stock loop over ours", figure, "8x")
        _agreement(mesh)


def _agreement(mesh: tuple[np.ndarray, np.ndarray]) -> None:
    geometry = prepare(mesh, cache=False)
    surface, samples = geometry.surface, geometry.sampled.samples
    frames, triangulation = frames_and_triangulation(surface.vertices, surface.faces)
    ours = HeatSolver(triangulation, len(frames)).between(samples[:16], samples)
    theirs, lengths, angles = SingleSource(surface, frames), [], []
    distances = pp3d.MeshHeatMethodDistanceSolver(surface.vertices, surface.faces)
    for row, source in enumerate(samples[:16]):
        distance = distances.compute_distance(source)[samples]
        near = (distance < 0.4) & (samples != source)
        parallel, radial = ours.parallel[row, near], ours.radial[row, near]
        lengths += [abs(ours.distance[row] - distance)[near].max()]
        angles += [abs(np.angle(parallel / theirs.transport(source)[samples[near]])).max()]
        angles += [abs(np.angle(radial / parallel / theirs.log_map(source)[samples[near]])).max()]
    figure = f"distance {max(lengths):.0e}, angles {max(angles):.0e}"
    report("  largest difference within 0.4 of 16 sources", figure, "1e-2, 1e-6")


def _predict(
    mesh: tuple[np.ndarray, np.ndarray], suffix: str, *options: str, **environment: str
) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"scan{suffix}")
        trimesh.Trimesh(*mesh, process=False).export(path)
        words = ["get-core", "predict", str(path), "--out", f"{folder}/out.txt", "--device", "cpu"]
        words += options
        code = f"import sys; from get_core.cli import main; sys.argv = {words!r}; main()"
        return in_new_process(code, GET_CACHE=folder, **environment)[:2]


def first_prediction() -> None:
    """On a machine that has compiled nothing. Neither run finds its geometry in the cache."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            times.append([_predict(body(), ".obj", NUMBA_CACHE_DIR=folder)[0] for _ in range(2)])
    first, later = np.median(times, axis=0)
    figure = f"{first / later:.1f}x ({first:.1f} s, {later:.1f} s)"
    report("First predict over a later one", figure, "2.5x at most")


def later_prediction() -> None:
    """On a body that it has not seen, in turns with a process that only imports torch."""
    rounds = [(_predict(body(), ".obj")[0], in_new_process("import torch")[0]) for _ in range(6)]
    ours, torch = np.median(rounds[1:], axis=0)
    figure = f"{ours / torch:.2f} ({ours:.1f} s, {torch:.1f} s)"
    report("A later predict, over importing torch", figure, "2.0")


def many_classes() -> None:
    """An untrained segmenter of 200 classes, which answers at each of 880,000 faces."""
    with tempfile.TemporaryDirectory() as folder:
        config = ModelConfig(class_names=tuple(map(str, range(200))), detail=True)
        save_model(build_model(config), path := Path(folder, "many.safetensors"))
        peak = _predict(body(3), ".ply", "--model", str(path), "--on", "faces")[1]
    report("Predict with 200 classes on 880,000 faces", f"{peak:.2f} GB")


def whole_prediction() -> None:
    mesh = body(2)
    _predict(mesh, ".obj")  # Compiles.
    ours, theirs = _predict(mesh, ".obj")[0], stock_loop(*mesh)
    figure = f"{theirs / ours:.1f}x ({theirs:.0f} s, {ours:.1f} s)"
    report(f"Uncached predict, {len(mesh[0]):,} vertices: stock loop over it", figure, "20x")


def scans() -> None:
    results = []
    for rings in (158, 500):
        shape = trimesh.creation.torus(1, 0.4, major_sections=rings, minor_sections=rings)
        bumpy = shape.vertices * (1 + 0.1 * np.sin(3 * shape.vertices[:, ::-1] + 1))
        mesh = subdivide(np.array(bumpy), np.array(shape.faces))
        took, peak = _predict(mesh, ".ply")
        results.append((len(mesh[0]), took))
        report(
            f"Uncached predict, {len(mesh[0]):,} vertices", f"{took:.1f} s, {peak:.2f} GB", "4 GB"
        )
    (few, quick), (many, slow) = results
    report("  growth of the time", f"{slow / quick:.1f}x", f"{many / few:.1f}x at most")
