"""The viewer's responsiveness, each figure beside its target, from one run in a real window.

python benchmarks/viewer.py [MESH]      (with no display: xvfb-run -s "-screen 0 1600x1000x24")

With --launch, only the launches are timed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from itertools import count
from pathlib import Path

# This script's own folder would make `viewer` mean this file.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
import trimesh

from viewer.app import ALERT_SECONDS, App
from viewer.jobs import remote
from viewer.results import Source
from viewer.scene.camera import orbit
from viewer.session import Session
from viewer.state import Pose, State
from viewer.window import open_window
from viewer.worker import Worker


def row(name: str, measured: str, target: str) -> None:
    print(f"{name:<34}{measured:<48}{target}", flush=True)


# The real command, which tells when the mesh and then the scene have been drawn. It must import
# nothing early, as the command starts its other processes before it loads the window's libraries.
WATCHED = """
import os, sys, time
from viewer import cli

def launch(*arguments, real=cli._launch):
    from viewer.app import App
    tick, seen = App.tick, []

    def telling_tick(app):
        tick(app)
        if not seen and app.lens:
            seen.append(app)
            times = os.times()
            print(time.time(), times.user + times.system, sum(times[2:4]))
        if app.shell.focus:
            print(time.time())
            sys.exit()

    App.tick = telling_tick
    real(*arguments)

cli._launch = launch
cli.main(sys.argv[1:])
"""


def launches(mesh: str, device: str) -> None:
    """Each from the command to the frame on screen. The first has empty caches."""
    with tempfile.TemporaryDirectory() as folder:
        caches = {"NUMBA_CACHE_DIR": f"{folder}/numba", "GET_CACHE": f"{folder}/geometry"}
        command = [sys.executable, "-c", WATCHED, mesh, "--device", device]
        for name in ("First launch", "Second launch"):
            began = time.time()
            told = subprocess.check_output(command, cwd=sys.path[0], env=os.environ | caches)
            drawn, window, reader, ready = map(float, told.split())
            cpu = f"CPU: window {window:.2f} s, reader {reader:.2f} s"
            row(f"{name}, to the mesh", f"{drawn - began:.2f} s ({cpu})", "2 s")
            row(
                f"{name}, to the results",
                f"{ready - began:.1f} s",
                "4 s" * (name != "First launch"),
            )


def start_up(session: Session) -> App:
    began = time.perf_counter()
    command = [sys.executable, "-X", "importtime", str(Path(sys.path[0], "run_viewer.py")), "-h"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    seconds = time.perf_counter() - began
    row("--help", f"{seconds:.2f} s, torch imported: {'torch' in imports}", "no torch")
    began = time.perf_counter()
    session.update()
    open_window((1600, 1000), headless=False)
    app = App(session, animate=False)
    app.tick()
    window = time.perf_counter() - began
    app.settle()
    if session.scene is None:
        sys.exit(session.message.text if session.message else "nothing was opened")
    row(
        "Window, then model",
        f"{window:.2f} s, {time.perf_counter() - began:.2f} s",
        "in that order",
    )
    return app


def selection(app: App) -> None:
    state, scene = app.state, app.session.scene
    state.view, state.layer, state.head = "attention", 0, 0
    app.settle()
    choices = {
        "vertex": [scene.vertex_of(sample) for sample in range(6)],
        "layer": [1, 0] * 3,
        "head": [1, 0] * 3,
    }
    for name, values in choices.items():
        frames, seconds = [], []
        for value in values:
            before, first, began = app.shell.stage.picture, app.frames, time.perf_counter()
            setattr(state, name, value)
            while app.shell.stage.picture is before:
                app.tick()
            frames.append(app.frames - first)
            seconds.append(time.perf_counter() - began)
            app.settle()
        ran = "symmetry test" in app.session.worker.channels
        measured = f"{max(frames)} frame(s), {1e3 * np.median(seconds):.0f} ms, network ran: {ran}"
        row(f"Selecting a {name}", measured, "2 frames, no pass")
    state.view, state.vertex = "segmentation", None
    app.settle()


def slow_frame(app: App, work: Callable[[], object]) -> float:
    """The 95th percentile of the frame time while orbiting, with the worker kept on `work`."""
    seconds = []
    for _ in range(100):
        if not app.session.busy:
            work()
        app.state.camera = orbit(app.state.camera, 3.6, 0)
        began = time.perf_counter()
        app.tick()
        seconds.append(time.perf_counter() - began)
    app.settle()
    return float(np.quantile(seconds, 0.95))


def under_load(app: App, folder: Path) -> None:
    session, numbers = app.session, count()
    shape = trimesh.Trimesh(session.scene.vertices, session.scene.faces).subdivide()

    def network() -> None:
        pose = Pose("cyclic", next(numbers))
        session.worker.request(
            "load", "Network", remote.symmetry.run_test, session.scene.source, pose, True
        )

    def geometry() -> None:
        # A mesh that no cache has seen.
        path = folder / f"{next(numbers)}.ply"
        shape.apply_scale(np.random.default_rng().uniform(0.99, 1.01, 3)).export(path)
        source = Source.of(str(path), app.state.model, False, session.device)
        session.worker.request("load", "Geometry", remote.scene.open_scene, source, None)

    quiet = slow_frame(app, lambda: None)
    for name, work in (("network", network), ("geometry", geometry)):
        busy = slow_frame(app, work)
        measured = f"{busy / quiet:.2f}× ({1e3 * busy:.0f} ms against {1e3 * quiet:.0f} ms)"
        row(f"95th-percentile frame, {name}", measured, "2× at most")


def idle(app: App) -> None:
    for seconds in (2 * ALERT_SECONDS, 10):
        began, used, first = time.perf_counter(), time.process_time(), app.frames
        while time.perf_counter() < began + seconds:
            app.step()
    seconds = time.perf_counter() - began
    share, rate = (time.process_time() - used) / seconds, (app.frames - first) / seconds
    row("Idle window", f"{share:.1%} of a core, {rate:.1f} frames a second", "under 10%")


def wind(app: App) -> None:
    app.state.model, seconds = "flow", []
    app.settle()
    for angle in np.linspace(0.1, 3, 12):
        began, before = time.perf_counter(), app.session.scene
        app.state.signals = {"wind": [float(np.cos(angle)), float(np.sin(angle)), 0.0]}
        while app.session.scene is before:
            app.step()
        seconds.append(time.perf_counter() - began)
    row("From a new wind to its streamlines", f"{np.median(seconds):.2f} s (median)", "none")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", nargs="?", default="body")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--launch", action="store_true")
    options = parser.parse_args()
    row("Work", "Measured", "Target")
    launches(os.path.abspath(x) if os.path.isfile(x := options.mesh) else x, options.device)
    if options.launch:
        return
    with closing(Worker()) as worker, tempfile.TemporaryDirectory() as folder:
        app = start_up(Session(State(mesh=options.mesh), worker, options.device))
        selection(app)
        under_load(app, Path(folder))
        idle(app)
        wind(app)
    row("Window process", f"torch imported: {'torch' in sys.modules}", "no torch")


if __name__ == "__main__":
    main()
