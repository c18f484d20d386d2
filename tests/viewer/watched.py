"""The real command, which also writes what each frame showed to the file named first."""

import json
import sys

import viewer.app
from get_core._support.files import atomic_write
from viewer.app import App
from viewer.cli import main

tick, empty_frames = App.tick, []


def reporting_tick(app: App) -> None:
    tick(app)
    if app.session.scene is None:
        empty_frames.append(app.frames)
    report = {
        "frames_before_the_scene": len(empty_frames),
        "places": {name: [round(x) for x in rect] for name, rect in app.ui.places.items()},
        "texts": app.ui.texts,
        "vertex": app.state.vertex,
        "frames": app.frames,
        "view": app.state.view,
        "fault": app.fault,
    }
    with atomic_write(sys.argv[1]) as file:
        file.write(json.dumps(report).encode())


if __name__ == "__main__":
    # Once idle, the window draws no frame unless input wakes it.
    viewer.app.IDLE_SHARE, viewer.app.LONGEST_REST = 1e-9, 3600
    App.tick = reporting_tick
    main(sys.argv[2:])
