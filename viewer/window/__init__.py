"""Polyscope's one window: opening it, with or without a display, and taking its picture."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polyscope as ps
from PIL import Image

from get_core._support.errors import InputError
from get_core._support.outputs import write_output
from viewer.scene.camera import FIELD_OF_VIEW
from viewer.widgets.fonts import forget_fonts
from viewer.window import native

TITLE = "Gauge Transformer"
USUAL_SIZE = (1440, 860)
"""At a display scaling of 100%."""
HAS_EGL = sys.platform == "linux"
"""Without it, pictures are drawn in a window that is never shown."""
SMOOTH_PIXELS = 2560 * 1600
"""A larger picture has no need of supersampling, which would take gigabytes."""
_MARGINS = (40, 60)
"""For the window's frame, and for Polyscope's placing it a little off the screen's corner."""
_RESIZE_SECONDS = 5.0
_DRIVERS = (
    "on Debian or Ubuntu, install libgl1 libglx-mesa0 libgl1-mesa-dri libegl1 libegl-mesa0; "
    "elsewhere, update the graphics driver"
)


@dataclass
class _Window:
    hidden: bool = False
    shown: bool = False
    """Whether it has been on screen."""
    surplus: tuple[int, int] = (0, 0)
    """By how much it comes out larger than it is asked to be."""


_window = _Window()


def open_window(size: tuple[int, int] | None = None, *, headless: bool) -> None:
    """With no size, one that suits the screen. While the window is open, a call only resizes it."""
    if ps.is_initialized():
        resize(size or USUAL_SIZE)
        return
    egl = headless and HAS_EGL
    _window.hidden, _window.shown, _window.surplus = headless and not egl, False, (0, 0)
    screen = None if egl else _check_display()
    size = size or suited_size(None if headless else screen)
    ps.set_program_name(TITLE)
    ps.set_verbosity(0)
    ps.set_use_prefs_file(False)
    ps.set_errors_throw_exceptions(True)
    ps.set_display_message_popups(False)
    ps.set_build_default_gui_panels(False)
    ps.set_open_imgui_window_for_user_callback(False)
    ps.set_do_default_mouse_interaction(False)
    ps.set_frame_tick_limit_fps_mode("ignore_limits")
    ps.set_ui_scale(1.0)  # The theme follows the window's size instead.
    ps.set_window_size(*size)
    try:
        ps.init("openGL3_egl" if egl else "openGL3_glfw")
    except RuntimeError as error:
        # After a failed start, Polyscope's exit handler raises too, and would bury the advice.
        sys.unraisablehook = lambda _: None
        raise InputError(f"cannot start OpenGL 3.3: {_DRIVERS}") from error
    forget_fonts()
    ps.set_ground_plane_mode("none")
    ps.set_automatically_compute_scene_extents(False)
    ps.set_navigation_style("none")
    if _window.hidden:
        _window.surplus = native.unframe()
    resize(size)


def _check_display() -> native.Screen | None:
    try:
        return native.prepare(hidden=_window.hidden)
    except native.NoDisplayError:
        raise InputError(
            "cannot open a window. With no display, use --screenshot OUT.png, or ssh -X"
        ) from None
    except native.NoOpenGLError:
        software = "set LIBGL_ALWAYS_SOFTWARE=1" if HAS_EGL else "install a software renderer"
        raise InputError(
            "cannot open a window, as this display has no OpenGL 3.3. In a virtual machine, turn "
            f"on 3D acceleration or {software}; {_DRIVERS}"
        ) from None


def suited_size(screen: native.Screen | None) -> tuple[int, int]:
    """The usual size under the display's scaling, as far as the screen has room."""
    if screen is None:
        return USUAL_SIZE
    room = np.subtract(screen[:2], np.multiply(_MARGINS, screen.scale))
    width, height = np.minimum(np.multiply(USUAL_SIZE, screen.scale), room).clip(min=300)
    return round(width), round(height)


def resize(size: tuple[int, int]) -> None:
    """A hidden window may be larger than the screen. A window manager takes a moment over it."""
    deadline = time.monotonic() + _RESIZE_SECONDS
    while _window.hidden and ps.get_window_size() != size and time.monotonic() < deadline:
        _ask_for(size)
        time.sleep(0.01)
    # Also once more after the wait, as Polyscope may have measured its buffer too early.
    _ask_for(size)


def _ask_for(size: tuple[int, int]) -> None:
    if sys.platform == "linux" and not ps.is_headless():
        native.post_event()  # Polyscope waits for one, and none comes if the size stays.
    ps.set_window_size(*np.subtract(size, _window.surplus))


def allow_input() -> None:
    """Show a hidden window, for a script that clicks: its frames forget the pointer and keys."""
    _window.hidden = False


def is_minimised() -> bool:
    return _window.shown and native.is_minimised()


def draw_frame() -> None:
    """Polyscope's own frame puts the window on screen, so a hidden or minimised one gets none."""
    if _window.hidden:
        capture()
    elif is_minimised():
        native.take_events()
    else:
        ps.frame_tick()
        _window.shown = not ps.is_headless()


def wait_for_input(seconds: float) -> bool:
    """Sleep, and return whether input cut that short. The next frame gets the input."""
    # Without a GPU an idle frame is too dear to poll with, and that is common on Linux only.
    if sys.platform != "linux" or ps.is_headless():
        time.sleep(seconds)
        return False
    began = time.monotonic()
    native.wait_for_events(seconds)
    return time.monotonic() - began < seconds - 0.001


def set_view(matrix: np.ndarray) -> None:
    ps.set_camera_view_matrix(matrix)
    ps.set_vertical_fov_degrees(FIELD_OF_VIEW)
    ps.request_redraw()


def supersample(on: bool) -> None:
    """Call it between frames only."""
    ps.set_SSAA_factor(2 if on else 1)
    if ps.is_headless():
        # The factor is taken up in the next frame, and EGL's buffers follow only on a resize.
        ps.frame_tick()
        ps.set_window_size(*ps.get_window_size())
    ps.request_redraw()


def capture(*, panels: bool = True) -> np.ndarray:
    """The window as rows × columns × RGB. Call it between frames only."""
    return ps.screenshot_to_buffer(transparent_bg=False, include_UI=panels)[..., :3].copy()


def capture_clear(*, panels: bool) -> np.ndarray:
    """As `capture`, in RGBA on a transparent ground."""
    ground = ps.get_background_color()
    ps.set_background_color((0.0, 0.0, 0.0, 0.0))
    pixels = ps.screenshot_to_buffer(transparent_bg=True, include_UI=panels).astype(np.float32)
    ps.set_background_color(ground)
    pixels[..., :3] *= 255 / pixels[..., 3:].clip(1)  # OpenGL has multiplied them by their alpha.
    return pixels.clip(0, 255).astype(np.uint8)


def save_png(pixels: np.ndarray, path: Path, *, overwrite: bool = False) -> None:
    with write_output(path, "export", overwrite=overwrite) as file:
        Image.fromarray(pixels).save(file, "PNG")
