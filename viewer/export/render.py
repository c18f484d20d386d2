"""Carries out an `Order` in this process's own window."""

from copy import deepcopy

import numpy as np
import polyscope as ps
from PIL import Image
from scipy.spatial import KDTree

from get_core._support.errors import InputError
from get_core._support.outputs import write_output
from get_core._support.progress import Progress, silent
from viewer.app import App
from viewer.export.films import FILMS
from viewer.shell.figure import take_figure
from viewer.shell.order import Order
from viewer.shell.saving import check_target
from viewer.window import SMOOTH_PIXELS, capture, resize, save_png

EXACT_COLOURS = 64


def render(app: App, order: Order, progress: Progress = silent) -> None:
    """The app must not animate. Its state and its window's size come back afterwards."""
    check_target(order.path, order.suffix, app.state, overwrite=order.overwrite)
    state, easing, size = app.state, app.shell.easing, ps.get_window_size()
    app.session.state = deepcopy(state)
    try:
        app.state.shuffling, app.state.dialog = False, None
        # A workspace may set its scene while it draws its panels.
        _settle(app)
        if order.animation == "lesson":
            if not app.state.in_lesson:
                raise InputError(f"{order.path}: no lesson is open; name one with --lesson")
        elif order.animation:
            app.state.workspace = "explore"
            if app.session.scene is not None and not app.session.scene.ran:
                _settle(app)
            scene = app.session.scene
            if scene is None or not scene.explorable:
                raise InputError(f"{order.path}: needs a model with attention and a finite output")
        app.state.smooth_edges = order.size[0] * order.size[1] <= SMOOTH_PIXELS
        app.shell.bare, app.shell.figure = not order.panels, order.figure
        app.tick()
        resize(order.size)
        if order.animation is None:
            progress("Drawing", 0.0)
            _settle(app)
            save_png(
                _figure(app, order) if order.figure else _picture(order),
                order.path,
                overwrite=order.overwrite,
            )
            return
        frames, seconds = [], []
        for frame in FILMS[order.animation](app):
            progress("Drawing", frame.share)
            _settle(app)
            frames.append(_picture(order))
            seconds.append(frame.seconds)
        progress("Writing", 0.0)
        _save_gif(frames, seconds, order)
    finally:
        app.session.state, app.shell.easing, app.shell.bare = state, easing, False
        app.shell.figure = False
        resize(size)


def _figure(app: App, order: Order) -> np.ndarray:
    if app.ui is None or "column" not in app.ui.places:
        raise InputError(f"{order.path}: there is no mesh to make a figure of")
    return np.asarray(take_figure(app.ui))


def _picture(order: Order) -> np.ndarray:
    image, (width, height) = Image.fromarray(capture()), order.size
    # A Retina display may give several pixels for each one that was asked for.
    density = max(image.width // width, 1)
    if image.size != (density * width, density * height):
        given = f"{image.width}x{image.height}"
        raise InputError(f"{order.path}: the system gives {given} in place of {width}x{height}")
    return np.asarray(image.reduce(density))


def _settle(app: App) -> None:
    app.settle()
    if (message := app.session.message) is not None:
        if message.error:
            raise InputError(message.text)
        # A notice would cover the picture.
        app.session.message = None
        app.tick()


def _save_gif(frames: list[np.ndarray], seconds: list[float], order: Order) -> None:
    """One palette and no dithering, so that what holds still neither flickers nor takes space."""
    # Every frame counts, as each step of a lesson has colours of its own.
    thinned = np.stack([frame[::3, ::3] for frame in frames])
    distinct, counts = np.unique(_codes(thinned), return_counts=True)
    palette = _palette(_colours(distinct), counts)
    tree, images = KDTree(palette), []
    for frame in frames:
        # Pillow's own look-up rounds colours, which would tint a white ground.
        codes, where = np.unique(_codes(frame), return_inverse=True)
        indices = tree.query(_colours(codes))[1].astype(np.uint8)[where]
        images.append(Image.fromarray(indices.reshape(frame.shape[:2])))
        images[-1].putpalette(palette.tobytes())
    (first, *rest), durations = images, [round(1000 * x) for x in seconds]
    with write_output(order.path, "export", overwrite=order.overwrite) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _palette(colours: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Shades for all colours alike, then the very colours that they serve worst.

    Those are the flat ones: the ground, the panels and the legend's swatches.
    """
    shades = Image.fromarray(colours[None]).quantize(255 - EXACT_COLOURS).getpalette()
    palette = np.array(shades, np.uint8).reshape(-1, 3)
    error = KDTree(palette).query(colours)[0] ** 2
    for _ in range(EXACT_COLOURS):
        worst = colours[np.argmax(error * counts)]
        palette = np.vstack([palette, worst])
        error = np.minimum(error, ((colours - worst.astype(float)) ** 2).sum(1))
    return palette


def _codes(pixels: np.ndarray) -> np.ndarray:
    return pixels.reshape(-1, 3) @ np.array([1 << 16, 1 << 8, 1])


def _colours(codes: np.ndarray) -> np.ndarray:
    return (codes[:, None] >> [16, 8, 0] & 255).astype(np.uint8)
