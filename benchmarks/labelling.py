"""How fast the Label workspace answers a stroke at 30,000 vertices, in processor time.

python benchmarks/labelling.py [MESH]

Each figure runs from the end of a stroke until its picture has been handed to Polyscope: it takes
in spreading, saving, colouring and outlining, but not the graphics driver's drawing.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

# This script's own folder would make `viewer` mean another file in it.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
import trimesh

from benchmarks.measure import report
from get_core import load_mesh
from get_core._support.progress import silent
from get_core.mesh import triangulate
from get_core.mesh.coarsen import coarsen
from get_core.mesh.remesh import subdivide
from viewer.app import App
from viewer.session import Session
from viewer.state import State
from viewer.state.label import LabelState
from viewer.window import open_window
from viewer.worker import Worker
from viewer.workspaces.label.brush import dab
from viewer.workspaces.label.strokes import Strokes
from viewer.workspaces.label.workspace import Label

VERTICES, CLASSES, STROKES = 30_000, 8, 24


def write_mesh(source: str, path: Path) -> None:
    mesh = load_mesh(source)
    vertices, faces = mesh.vertices, triangulate(mesh)[0]
    while len(vertices) < VERTICES:
        vertices, faces = subdivide(vertices, faces)
    coarse = coarsen(vertices, faces, np.zeros((0, 2), int), VERTICES, silent)
    trimesh.Trimesh(vertices[coarse.kept], coarse.faces, process=False).export(path)


def cost(work: Callable[..., object], *arguments: object) -> float:
    """Of this thread, as a software renderer draws in others."""
    began = time.thread_time()
    work(*arguments)
    return time.thread_time() - began


def measure(app: App, label: Label) -> None:
    editor, shell, rng = label.editor, app.shell, np.random.default_rng(0)
    draft, surface = editor.draft, editor.draft.surface
    print(f"{len(app.session.scene.sample_of):,} vertices, {surface.count:,} faces")
    for number in range(CLASSES):
        editor.collection.add(f"class {number}")

    def stroke(painted: np.ndarray) -> None:
        with editor.acting():
            editor.paint(painted)
        shell.stage.show(app.session.scene, label.picture(shell.focus), shell.theme)

    for name in ("from nothing", "that corrects a proposal"):
        dabs, strokes = [], []
        for number in range(STROKES):
            eye = np.array([0, 0, 4.0])
            way = surface.centres[rng.integers(len(surface.centres))] - eye
            aim = surface, eye, way / np.linalg.norm(way), 0.01
            painted = draft.strokes.painted.copy()
            painted[surface.element[dab(*aim)]] = number % CLASSES
            dabs.append(cost(dab, *aim))
            strokes.append(cost(stroke, painted))
        figure = f"median {np.median(strokes):.3f} s, worst {max(strokes):.3f} s"
        report(f"A stroke {name}", figure, "0.2 s")
        draft.show(replace(Strokes.blank(surface.count), start=draft.labels.astype(np.int32)))
    report("One dab of the brush", f"median {np.median(dabs):.3f} s")


def main() -> None:
    open_window((1280, 720), headless=True)
    with tempfile.TemporaryDirectory() as folder, closing(Worker(background=False)) as worker:
        write_mesh(sys.argv[1] if sys.argv[1:] else "body", path := Path(folder, "mesh.ply"))
        state = State(str(path), "parts", workspace="label", labelling=LabelState(folder))
        app = App(Session(state, worker), animate=False)
        app.settle()
        if app.session.message is not None:
            sys.exit(app.session.message.text)
        measure(app, app.shell.workspace)


if __name__ == "__main__":
    main()
