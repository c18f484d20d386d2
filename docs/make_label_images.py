"""Regenerate docs/images/labelling.png from the real viewer, on generated animals."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "assets"))

import trimesh
from families import beast
from generated import generate

from tests.viewer.driver import Driver
from viewer.app import App
from viewer.session import Session
from viewer.state import Camera, State
from viewer.state.label import LabelState
from viewer.window import capture, open_window, save_png
from viewer.worker import Worker

SEEDS = (0, 10, 20, 30, 40)
CAMERA = Camera(yaw=65, pitch=8, zoom=1.05)
CLICKS = {
    "body": [],
    "head": [(345, 265), (400, 248)],
    "leg": [(424, 490), (374, 572), (759, 440), (784, 472)],
    "tail": [(848, 332)],
}
"""In pixels, on the first animal."""


def main() -> None:
    open_window((1280, 720), headless=True)
    with tempfile.TemporaryDirectory() as scratch, closing(Worker(background=False)) as worker:
        (folder := Path(scratch, "animals")).mkdir()
        for shape in (generate(beast, seed) for seed in SEEDS):
            trimesh.Trimesh(shape.vertices, shape.faces).export(folder / f"{shape.name}.ply")
        state = State(str(min(folder.iterdir())), "parts", camera=CAMERA, smooth_edges=True)
        state.workspace, state.labelling = "label", LabelState(str(folder))
        driver = Driver(App(Session(state, worker), animate=False))
        driver.wait()
        for name, places in CLICKS.items():
            driver.type("new class", name)
            for place in places:
                driver.click_at(*place)
        driver.click("class:0")
        driver.click("tool:brush")
        driver.drag((490, 315), (740, 312))
        driver.wait()
        save_png(
            capture(), path := Path(__file__).parent / "images" / "labelling.png", overwrite=True
        )
        print(path)


if __name__ == "__main__":
    main()
