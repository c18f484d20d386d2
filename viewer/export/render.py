"""Carries out an `Order` in this process's own window."""

from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polyscope as ps
from PIL import Image

from get_core.errors import InputError
from get_core.files import atomic_write
from get_core.progress import Progress, silent
from viewer.export.films import FILMS
from viewer.export.order import Order
from viewer.saving import check_output
from viewer.window import capture, save_png

if TYPE_CHECKING:
    from viewer.app import App

SMOOTH_PIXELS = 2560 * 1600
"""A larger picture has no need of supersampling, which would take gigabytes."""


def render(app: "App", order: Order, progress: Progress = silent) -> None:
    """The app must not animate. Its state and its window's size come back afterwards."""
    check_output(order.path, order.suffix, app.state)
    state, motion, size = app.state, app.motion, ps.get_window_size()
    app.session.state = deepcopy(state)
    try:
        app.state.shuffling, app.state.dialog = False, None
        # A workspace may set its scene while it draws its panels.
        _settle(app)
        if order.animation:
            scene = app.session.scene
            if scene is None or not (scene.finite and scene.layers):
                raise InputError(f"{order.path}: needs a model with attention and a finite output")
            app.state.workspace = "explore"
        app.state.smooth_edges = order.size[0] * order.size[1] <= SMOOTH_PIXELS
        app.bare = not order.panels
        app.tick()
        ps.set_window_size(*order.size)
        if order.animation is None:
            progress("Drawing", 0.0)
            _settle(app)
            save_png(capture(), order.path)
            return
        frames, seconds = [], []
        for frame in FILMS[order.animation](app):
            progress("Drawing", frame.share)
            _settle(app)
            frames.append(Image.fromarray(capture()))
            seconds.append(frame.seconds)
        progress("Writing", 0.0)
        _save_gif(frames, seconds, order.path)
    finally:
        app.session.state, app.motion, app.bare = state, motion, False
        ps.set_window_size(*size)


def _settle(app: "App") -> None:
    app.settle()
    if (message := app.session.message) is not None:
        if message.error:
            raise InputError(message.text)
        # A notice would cover the picture.
        app.session.message = None
        app.tick()


def _save_gif(frames: list[Image.Image], seconds: list[float], path: Path) -> None:
    """One palette and no dithering, so that what holds still neither flickers nor takes space."""
    some = np.concatenate([np.asarray(frame) for frame in frames[:: len(frames) // 4]])
    # Each distinct colour counts once, or the backdrop would crowd out the small marks.
    distinct = np.unique(some.reshape(-1, 3) @ [1 << 16, 1 << 8, 1])
    colours = (distinct[None, :, None] >> [16, 8, 0] & 255).astype(np.uint8)
    palette = Image.fromarray(colours).quantize(255, kmeans=3)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [round(1000 * x) for x in seconds]
    with atomic_write(path) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
