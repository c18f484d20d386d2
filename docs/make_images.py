"""Regenerate the pictures of the README and of docs/viewer.md. It needs no display.

With names as arguments, only those pictures are made.
"""

import sys
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import trimesh

from viewer.app import App
from viewer.experiment import shuffle
from viewer.export.render import render
from viewer.session import Session
from viewer.shell.order import Order
from viewer.state import Camera, Pose, Shuffle, State
from viewer.window import capture, open_window, save_png
from viewer.worker import Worker

FOLDER = Path(__file__).parent / "images"

FLOW = State(
    mesh="torus",
    model="flow",
    signals={"wind": [0.8, -0.6, 0.0]},
    exact_flow=True,
    field_map="both",
    camera=Camera(yaw=20, pitch=35),
)

CREATURE = 0
"""The seed of a generated shape."""
PARTS = State(model="parts", refine_borders=True, camera=Camera(yaw=40, pitch=20))

# For each image: its state, the symmetry tests run first, and how close the camera comes.
IMAGES: dict[str, tuple[State, list[Shuffle], float | None]] = {
    "segmentation": (State(), [], None),
    "symmetry": (State(), ["rotation", "any", "cyclic"], None),
    "gauges": (State(view="gauges"), ["cyclic"], 1.75),
    "transport": (State(view="transport"), [], 1.75),
    "logmap": (State(view="logmap"), [], 1.75),
    "attention": (State(view="attention", model="human-exact"), [], None),
    "sweep": (State(mesh="body-running", plot="sweep", pose=Pose(angle=100)), [], None),
    "viewer-flow": (FLOW, [], None),
    "viewer-parts": (PARTS, [], None),
}

README_SIZE = (880, 620)
README = {
    "shuffle.gif": State(camera=Camera(target=(0, 0.2, 0), zoom=1.45)),
    "parts.png": replace(PARTS, camera=Camera(target=(0, -0.03, 0), yaw=50, pitch=15, zoom=1.12)),
    "flow.png": replace(
        FLOW,
        field_map="prediction",
        camera=Camera(target=(-0.025, 0, 0), yaw=20, pitch=38, zoom=1.25),
    ),
}
"""They are shown small and side by side, so they have one size and no panels."""


def generated_shape(folder: Path) -> str:
    sys.path.append(str(FOLDER.parents[1] / "assets"))
    family, path = import_module("families").FAMILIES[0], folder / "creature.ply"
    shape = import_module("generated").generate(family, CREATURE)
    trimesh.Trimesh(shape.vertices, shape.faces, process=False).export(path)
    return str(path)


def main(names: list[str]) -> None:
    open_window((1600, 1000), headless=True)
    with closing(Worker(background=False)) as worker, TemporaryDirectory() as folder:
        app = App(Session(State(), worker), animate=False)
        creature = generated_shape(Path(folder))
        for name, (state, tests, zoom) in IMAGES.items():
            if names and name not in names:
                continue
            mesh = creature if state.model == "parts" else state.mesh
            app.session.restore(replace(state, mesh=mesh, smooth_edges=True))
            app.settle()
            for kind in tests:
                shuffle(app.state, kind)
                app.settle()
            if zoom:
                app.shell.fly_to_selection(zoom)
                app.settle()
            if app.session.message is not None:
                raise SystemExit(f"{name}: {app.session.message.text}")
            save_png(capture(), FOLDER / f"{name}.png", overwrite=True)
            print(FOLDER / f"{name}.png")
        for name, state in README.items():
            if names and Path(name).stem not in names:
                continue
            app.session.restore(
                replace(state, mesh=creature if state.model == "parts" else state.mesh)
            )
            film = "shuffle" if name.endswith(".gif") else None
            render(
                app, Order(FOLDER / name, README_SIZE, panels=False, animation=film, overwrite=True)
            )
            print(FOLDER / name)


if __name__ == "__main__":
    main(sys.argv[1:])
