"""A new workspace needs only its hooks."""

import numpy as np
import pytest

from viewer.registry import WORKSPACES
from viewer.scene import marks
from viewer.shell.workspace import Workspace
from viewer.widgets import imgui


class Brush(Workspace):
    title = "Brush"

    def __init__(self, context):
        super().__init__(context)
        self.painted, self.updates, self.left = set(), 0, 0

    def panels(self, ui, window):
        return window

    def picture(self, focus):
        picture = marks.blank(focus)
        picture.paint(np.array(list(self.painted), int), "painted", focus.theme.bad)
        return picture

    def pointer(self, ui, focus, lens):
        vertex = self.context.stage.pick(*imgui.GetMousePos()) if imgui.IsMouseDown(0) else None
        if vertex is not None:
            self.painted.add(vertex)
            self.context.stale = True
        return True

    def update(self):
        self.updates += 1

    def leave(self):
        self.left += 1


@pytest.fixture
def brush(driver, ball, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(WORKSPACES, "brush", Brush)
        driver.reset(mesh=str(ball))
        driver.state.workspace = "brush"
        driver.wait()
        yield driver.app.shell.workspace
    driver.reset(mesh=str(ball))


def test_a_workspace_paints_with_the_left_drag_and_hears_of_leaving(driver, brush):
    camera, (x, y) = driver.state.camera, driver.app.shell.window.centre
    driver.drag((x, y), (x + 90, y))
    driver.wait()
    painted = (driver.picture.colours == driver.app.shell.theme.bad).all(axis=1)
    assert set(np.flatnonzero(painted)) == brush.painted and len(brush.painted) == 2
    assert driver.state.camera == camera and driver.state.vertex is None
    driver.drag((x, y), (x + 90, y), button=1)
    assert driver.state.camera != camera
    driver.state.workspace, updates = "explore", brush.updates
    driver.wait()
    assert brush.left == 1 and brush.updates == updates > 0
