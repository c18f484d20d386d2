"""The process that draws an export for the window. See `viewer.shell.export_process`."""

import json
import pickle
import sys
from contextlib import closing

from get_core._support.errors import InputError
from viewer.app import App
from viewer.export.render import render
from viewer.registry import needs_network
from viewer.session import Session
from viewer.shell.order import PageOrder
from viewer.web.export import write_page
from viewer.window import open_window
from viewer.worker import Worker


def report(stage: str, share: float) -> None:
    print(json.dumps({"stage": stage, "share": share}), flush=True)


def main() -> None:
    order, state, device, supplied, tests = pickle.load(sys.stdin.buffer)
    state.shuffling = state.smooth_edges = state.choose_model = False
    with closing(Worker(background=False)) as worker:
        session = Session(state, worker, device)
        session.supplied, session.arrays, session.code = supplied
        if isinstance(order, PageOrder):
            write_page(session, order, report)
            return
        session.need_network(needs_network(state))
        session.update()
        report("Loading the mesh and the model", 0.0)
        open_window((1280, 720), headless=True)
        app = App(session, animate=False)
        app.settle()
        experiment = session.experiment
        experiment.history, experiment.count = tests
        render(app, order, report)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        print(json.dumps({"error": str(error)}))
        sys.exit(1)
    except (KeyboardInterrupt, BrokenPipeError):  # The window has gone.
        sys.exit(130)
