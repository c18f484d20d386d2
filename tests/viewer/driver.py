"""Drives the real interface through Dear ImGui's input queue, as a user's hands would."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from polyscope import imgui

from viewer.app import App
from viewer.results import Scene
from viewer.scene.picture import Picture
from viewer.shell.memory import Memory
from viewer.state import State
from viewer.window import allow_input, capture, open_window
from viewer.workspaces.debug.workspace import QUESTIONS

PATIENCE = 600
"""Seconds. Only a hang takes this long."""


class Driver:
    """Actions return after their last input event; `wait` draws until all results are in."""

    def __init__(self, app: App) -> None:
        self.app, self.session = app, app.session
        allow_input()

    @property
    def state(self) -> State:
        return self.session.state

    @property
    def scene(self) -> Scene:
        return self.session.scene

    @property
    def picture(self) -> Picture:
        return self.app.shell.stage.picture

    @property
    def text(self) -> str:
        """All the text of the last frame."""
        return "\n".join(self.app.ui.texts)

    def reset(self, **state) -> None:
        """Start afresh with these settings, keeping the worker and whatever is already loaded."""
        self.session.restore(State(**state))
        self.app.shell.memory, self.app.fault = Memory(), None
        self.app.shell.drafts.clear()
        self.wait()

    def resize(self, width: int, height: int) -> None:
        """The `driver` fixture puts the size back for the next test."""
        open_window((width, height), headless=True)
        self.tick(2)

    def tick(self, frames: int = 1) -> None:
        for _ in range(frames):
            self.app.tick()
        assert self.app.fault is None, self.app.fault

    def wait(self) -> None:
        self.app.settle(PATIENCE)
        assert self.app.fault is None, self.app.fault

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            self.tick()
            time.sleep(0.05)

    def move(self, x: float, y: float) -> None:
        imgui.GetIO().AddMousePosEvent(x, y)
        self.tick()

    def button(self, down: bool, button: int = 0) -> None:
        imgui.GetIO().AddMouseButtonEvent(button, down)
        self.tick()

    def click_at(self, x: float, y: float, *, shift: bool = False) -> None:
        imgui.GetIO().AddKeyEvent(imgui.ImGuiMod_Shift, shift)
        self.move(x, y)
        self.button(True)
        self.button(False)
        imgui.GetIO().AddKeyEvent(imgui.ImGuiMod_Shift, False)

    def click(self, name: str, across: float = 0.5, down: float = 0.5) -> None:
        """Click a control by name, at a share of its width and height."""
        self.tick()
        self.click_at(*self.app.ui.places[name].at(across, down))

    def drag(self, start, end, button: int = 0) -> None:
        self.move(*start)
        self.button(True, button)
        self.move(*end)
        self.button(False, button)

    def press(self, key: str) -> None:
        """Press a key by Dear ImGui's name for it: "G", "Space", "Enter"."""
        for down in (True, False):
            imgui.GetIO().AddKeyEvent(getattr(imgui, f"ImGuiKey_{key}"), down)
            self.tick()

    @contextmanager
    def holding_ctrl(self) -> Iterator[None]:
        imgui.GetIO().AddKeyEvent(imgui.ImGuiMod_Ctrl, True)
        try:
            yield
        finally:
            imgui.GetIO().AddKeyEvent(imgui.ImGuiMod_Ctrl, False)
        self.tick()

    def type(self, name: str, text: str) -> None:
        """Replace what a field holds, and press Enter."""
        self.click(name)
        with self.holding_ctrl():
            self.press("A")
        imgui.GetIO().AddInputCharactersUTF8(text)
        self.tick()
        self.press("Enter")

    def choose(self, dialog: str, path) -> None:
        """Open a dialog by its button, and type a path into it."""
        self.click(f"open {dialog}")
        self.tick()
        self.type("path", str(path))

    def tool(self, name: str) -> None:
        """Go to a debugging tool, by its question and then its tab."""
        number = next(n for n, group in enumerate(QUESTIONS.values(), 1) if name in group)
        self.click(f"question:{number}")
        self.click(f"tool:{name}")

    def on_screen(self, point: np.ndarray) -> tuple[float, float]:
        """Where a point of the working mesh is drawn."""
        return tuple(self.app.lens.project(self.app.shell.stage.to_world(point)).tolist())

    def pick(self, sample: int, *, shift: bool = False) -> None:
        """Click on a sample, which must be in sight."""
        self.click_at(*self.on_screen(self.scene.positions[sample]), shift=shift)

    def screenshot(self) -> np.ndarray:
        return capture()
