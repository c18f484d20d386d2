"""Runs on a virtual display, opens GLFW's window in two ways, and prints what it saw as JSON."""

import ctypes
import json
import subprocess
import sys
from pathlib import Path

import polyscope as ps

from viewer import window
from viewer.app import App
from viewer.export.render import render
from viewer.session import Session
from viewer.shell.order import Order
from viewer.state import State
from viewer.worker import Worker


def set_scaling(dpi):
    """As a desktop does: in the resources of the root window."""
    x11, text = ctypes.CDLL("libX11.so.6"), f"Xft.dpi: {dpi}\n".encode()
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    root = ctypes.c_ulong(x11.XDefaultRootWindow(display))
    resource_manager, string = ctypes.c_ulong(23), ctypes.c_ulong(31)
    x11.XChangeProperty(display, root, resource_manager, string, 8, 0, text, len(text))
    x11.XSync(display, False)


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.strip()


def on_screen():
    return xdotool("search", "--onlyvisible", "--name", window.TITLE)


def empty_app():
    session = Session(State(), Worker())
    session.cancel()
    session.message = None
    return App(session, animate=False)


def main(picture):
    set_scaling(120)
    window.open_window(headless=False)
    seen, app = {"size": ps.get_window_size()}, empty_app()
    window.resize((480, 300))
    app.tick()
    # A window manager minimises a window by unmapping it.
    xdotool("windowunmap", "--sync", name := on_screen())
    before = app.ui
    app.tick()
    seen["stays minimised"] = not on_screen() and app.ui is before
    xdotool("windowmap", "--sync", name)
    app.tick()
    seen["draws again"] = app.ui is not before
    ps.shutdown()

    window.HAS_EGL = False
    window.open_window((480, 300), headless=True)
    app = empty_app()
    render(app, Order(Path(picture), (2700, 1000), panels=True))
    print(json.dumps(seen | {"export shown": bool(on_screen()), "fault": app.fault}))


if __name__ == "__main__":
    main(sys.argv[1])
