"""From the command's options to a running window, or to the files that it was asked for."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

import polyscope as ps

from get_core._support.errors import InputError
from viewer.app import App
from viewer.export.render import render
from viewer.opening import check_read, code_of, first_state, supply_code, writes
from viewer.registry import needs_network
from viewer.session import Message, Session
from viewer.shell.memory import Memory, usual_path
from viewer.shell.order import FIGURE_SIZE, Order
from viewer.shell.saving import SUFFIX, check_target, is_view, save_view
from viewer.shell.saving.limits import check_against
from viewer.state import State
from viewer.widgets.fonts import font_notice
from viewer.window import is_minimised, open_window
from viewer.worker import Worker

SMOOTH_BELOW = 0.015
"""Seconds for a redraw, below which there is time to smooth the edges of a moving picture."""


def launch(options: Namespace, warm: Worker | None = None) -> None:
    """`warm` is a worker for a window, if one has been started already."""
    with closing(warm or Worker(background=not writes(options))) as worker:
        _run(options, worker)


def _run(options: Namespace, worker: Worker) -> None:
    state, warning = first_state(options)
    orders = _orders(options, state)
    for order in orders:
        check_target(order.path, order.suffix, state, overwrite=order.overwrite)
    if options.save_view and state.model == options.model and code_of(options):
        raise InputError(
            f"{options.save_view}: a saved view cannot name a Python file as its model"
        )
    if options.save_view:
        _check_view_target(options, state)
    headless = writes(options)
    state.shuffling &= not headless
    session = Session(state, worker, options.device)
    supply_code(session, options)
    # The worker gets its job now, and loads while the window opens.
    session.need_network(needs_network(state))
    session.update()
    _raise_failure(session)
    open_window((1280, 720) if headless else options.size, headless=headless)
    app = App(session, animate=not headless, memory=Memory(None if headless else usual_path()))
    if not headless:
        keep_open(app, options, warning, signals=dict(options.signal))
        return
    app.settle()
    _check_first_scene(app, options, dict(options.signal))
    notices = [warning, session.message and session.message.text]
    # A picture without panels has no card for the model's warnings.
    if session.scene and app.shell.workspace.shows_notices and not all(x.panels for x in orders):
        notices += session.scene.warnings
    for notice in filter(None, notices):
        print(f"get-viewer: {notice}", file=sys.stderr)
    if options.save_view:
        save_view(app.state, options.save_view, overwrite=options.overwrite)
    for order in orders:
        render(app, order)
    if orders:
        tell_of_fonts()


def tell_of_fonts() -> None:
    """Call it after pictures have been drawn."""
    if notice := font_notice():
        print(f"get-viewer: {notice}", file=sys.stderr)


def keep_open(
    app: App, options: Namespace | None = None, warning: str = "", *, signals: Iterable[str] = ()
) -> None:
    """Until the window is closed, or the first files fail with nothing on screen yet.

    A later failure of theirs is shown, and raised at the end unless others have been opened.
    """
    session, failure, failed_inputs = app.session, None, None
    first = session.worker.channels.get("open")
    leaving = timed = seen = told = False
    # An export that is under way is seen to its end.
    while not leaving or app.shell.exporting is not None:
        app.step()
        leaving |= ps.window_requests_close()
        seen |= session.preview is not None
        if first is not None and first is not session.worker.channels.get("open"):
            if first.done and first.error != "cancelled":
                if first.error:  # A workspace may have gone on to another file, which clears it.
                    session.fail(first.error)
                try:
                    # One faulty mesh must not close the window on a whole folder.
                    if app.state.workspace != "label":
                        _check_first_scene(app, options, signals)
                    session.message = Message(warning) if warning else session.message
                except InputError as error:
                    if not seen:
                        raise
                    failure, failed_inputs = error, app.state.inputs
                    _go_on_after(error, session)
            first = None
        free = not session.opening and (session.message is None or session.message.expired)
        if free and not told and (notice := font_notice()):
            session.message, told = Message(notice), True
        if not (timed or app.shell.focus is None or is_minimised()):
            app.state.smooth_edges, timed = _redraw_seconds(app) < SMOOTH_BELOW, True
    if failure is not None and app.state.inputs == failed_inputs:
        raise failure


def _go_on_after(error: InputError, session: Session) -> None:
    """A scene is shown afresh, without the settings that may not fit it."""
    if session.scene is not None:
        kept = (*session.state.inputs, "signals", "camera", "theme", "scale", "present")
        session.restore(State(**{name: getattr(session.state, name) for name in kept}))
    session.fail(str(error))


def _orders(options: Namespace, state: State) -> list[Order]:
    orders = []
    if options.screenshot:
        panels = options.panels is not False
        orders.append(Order(options.screenshot, options.size or (1600, 1000), panels))
    if options.figure:
        orders.append(Order(options.figure, options.size or FIGURE_SIZE, False, figure=True))
    if options.gif:
        film = options.animate or ("lesson" if state.in_lesson else "shuffle")
        panels = film == "lesson" if options.panels is None else options.panels
        size = options.size or ((1280, 720) if panels else (960, 600))
        orders.append(Order(options.gif, size, panels, film))
    return [replace(order, overwrite=options.overwrite) for order in orders]


def _check_view_target(options: Namespace, state: State) -> None:
    check_target(options.save_view, SUFFIX, state, overwrite=options.overwrite)
    # The saved view that was opened is an input too.
    check_target(options.save_view, SUFFIX, State(mesh=options.mesh), overwrite=True)


def _redraw_seconds(app: App) -> float:
    """The processor time of a full redraw: little with a GPU, and a lot without."""
    costs = []
    for _ in range(3):
        began = time.process_time()
        ps.request_redraw()
        app.tick()
        costs.append(time.process_time() - began)
    return min(costs)


def _check_first_scene(app: App, options: Namespace | None, signals: Iterable[str]) -> None:
    saved = options.mesh if options is not None and is_view(options.mesh) else None
    try:
        _raise_failure(app.session)
        assert app.session.scene is not None
        check_against(app.state, app.session.scene)
        check_read(signals, app.session.scene)
    except InputError as error:
        raise InputError(f"{saved}: {error}" if saved else str(error)) from error
    # A saved view has its own camera, and a lesson sets one.
    if "vertex" in options.typed if options else app.state.vertex is not None:
        app.shell.easing.update(app.state, app.session.scene)  # Take off from the preview's camera.
        app.shell.fly_to_selection()


def _raise_failure(session: Session) -> None:
    if session.message is not None and session.message.error:
        raise InputError(session.message.text)
