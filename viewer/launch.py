"""From the command's options to a running window, or to a screenshot."""

import time
from argparse import Namespace
from contextlib import closing
from pathlib import Path

import polyscope as ps

from get_core.errors import InputError
from viewer.app import App
from viewer.debug import options as debug_options
from viewer.lessons import options as lesson_options
from viewer.session import Session, check_selection
from viewer.state import State
from viewer.views import VIEWS
from viewer.window import capture, open_window, save_png
from viewer.worker import Worker

SMOOTH_BELOW = 0.015
"""Seconds for a redraw, below which there is time to smooth the edges."""


def launch(options: Namespace) -> None:
    if options.view not in VIEWS:
        raise InputError(f"there is no view {options.view!r}; the views are {', '.join(VIEWS)}")
    target: Path | None = options.screenshot
    if target is not None and target.suffix.lower() != ".png":
        raise InputError(f"{target}: the screenshot's name must end in .png")
    names = ("mesh", "model", "labels", "view", "vertex", "layer", "head")
    state = State(**{name: getattr(options, name) for name in names})
    debug_options.apply(options, state)
    lesson_options.apply(options, state)
    with closing(Worker(background=target is None)) as worker:
        session = Session(state, worker, options.device)
        # The worker starts now, and loads while the window opens.
        session.update()
        _raise_failure(session)
        open_window(
            options.size or ((1600, 1000) if target else (1440, 860)), headless=target is not None
        )
        app = App(session, animate=target is None)
        if target is None:
            run(app)
        else:
            app.settle()
            _check_first_scene(app)
            state.smooth_edges = True
            app.settle()
            pixels = capture()
            _raise_failure(session)
            save_png(pixels, target)


def run(app: App) -> None:
    """Until the window is closed. Only the files named on the command line can end it sooner."""
    first = app.session.worker.channels.get("open")
    while not ps.window_requests_close():
        app.step()
        if first is not None and first is not app.session.worker.channels.get("open"):
            if first.done and first.error != "cancelled":
                _check_first_scene(app)
                app.state.smooth_edges = _redraw_seconds(app) < SMOOTH_BELOW
            first = None


def _redraw_seconds(app: App) -> float:
    """The processor time of a full redraw: little with a GPU, and a lot without."""
    costs = []
    for _ in range(3):
        began = time.process_time()
        ps.request_redraw()
        app.tick()
        costs.append(time.process_time() - began)
    return min(costs)


def _check_first_scene(app: App) -> None:
    _raise_failure(app.session)
    assert app.session.scene is not None
    check_selection(app.state, app.session.scene)
    if app.state.vertex is not None:
        app.fly_to_selection()


def _raise_failure(session: Session) -> None:
    if session.message is not None and session.message.error:
        raise InputError(session.message.text)
