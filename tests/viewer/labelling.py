"""What the tests of Label share: meshes to paint, and a user's usual actions."""

import time

import trimesh

from tests.parts.beads import beads
from tests.viewer.driver import PATIENCE
from viewer.cli import parser
from viewer.opening import first_state

NAMES = ("base", "100%s ##middle", "top, #1")


def write_beads(path, stretch=1.0, taper=0.0):
    """They stand upright, and meet at y = 1 and 2 before the stretch.

    Without a taper the ends are so alike that a model, which knows no up, may swap their names.
    """
    vertices, faces = beads(rings=10, around=20)
    vertices[:, :2] *= 1 - taper * vertices[:, 2:]
    trimesh.Trimesh(vertices[:, [1, 2, 0]] * [1, stretch, 1], faces, process=False).export(path)
    return vertices[faces, 2].mean(1).astype(int)


def state_of(*arguments):
    return first_state(parser().parse_args(list(map(str, arguments))))[0]


def launch(driver, path):
    """As a new window would, which knows only what is on disk."""
    driver.session.restore(state_of("--label", path))
    driver.app.shell.drafts.clear()
    driver.wait()
    return driver.app.shell.workspace.editor


def spot(driver, height):
    """The pixel at a share of the mesh's height, on its axis."""
    low, high = driver.scene.vertices.min(0), driver.scene.vertices.max(0)
    return driver.on_screen(low + (high - low) * [0.5, height, 0.5])


def click_each_bead(driver):
    for label in range(3):
        driver.click(f"class:{label}")
        driver.click_at(*spot(driver, (label + 0.5) / 3))


def meanwhile(driver, condition):
    """Unlike `until` it draws nothing, as frames would take the processor from the teaching."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
        driver.app.shell.update()
    driver.wait()


def accept(driver):
    driver.click("accept")
    driver.wait()
