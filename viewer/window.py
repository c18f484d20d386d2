"""Polyscope's one window: opening it, with or without a display, and taking its picture."""

import ctypes
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import polyscope as ps
import polyscope_bindings
from PIL import Image

from get_core.errors import InputError
from get_core.files import atomic_write
from viewer.scene.camera import FIELD_OF_VIEW

TITLE = "Gauge Transformer"
_DRIVERS = (
    "on Debian or Ubuntu, install libgl1 libglx-mesa0 libgl1-mesa-dri libegl1 libegl-mesa0; "
    "elsewhere, update the graphics driver"
)


def open_window(size: tuple[int, int], *, headless: bool) -> None:
    """Polyscope starts once in a process, so a later call only changes the size."""
    if not ps.is_initialized():
        ps.set_program_name(TITLE)
        ps.set_verbosity(0)
        ps.set_use_prefs_file(False)
        ps.set_errors_throw_exceptions(True)
        ps.set_display_message_popups(False)
        ps.set_build_default_gui_panels(False)
        ps.set_open_imgui_window_for_user_callback(False)
        ps.set_do_default_mouse_interaction(False)
        ps.set_frame_tick_limit_fps_mode("ignore_limits")
        ps.set_window_size(*size)
        try:
            # Only Linux has EGL; the other systems always have a display.
            ps.init("openGL3_egl" if headless and sys.platform == "linux" else "openGL3_glfw")
        except RuntimeError as error:
            # After a failed start, Polyscope's exit handler raises too, and would bury the advice.
            sys.unraisablehook = lambda _: None
            if headless:
                raise InputError(f"cannot start OpenGL 3.3: {_DRIVERS}") from error
            raise InputError(
                "cannot open a window. With no display, use --screenshot OUT.png, or ssh -X. "
                f"With no OpenGL 3.3, {_DRIVERS}"
            ) from error
        ps.set_ground_plane_mode("none")
        ps.set_automatically_compute_scene_extents(False)
        ps.set_navigation_style("none")
    ps.set_window_size(*size)


def wait_for_input(seconds: float) -> bool:
    """Sleep, and return whether input cut that short. The next frame gets the input."""
    # Without a GPU an idle frame is too dear to poll with, and that is common on Linux only.
    if sys.platform != "linux" or ps.is_headless():
        time.sleep(seconds)
        return False
    began = time.monotonic()
    _glfw().glfwWaitEventsTimeout(ctypes.c_double(seconds))
    return time.monotonic() - began < seconds - 0.001


@cache
def _glfw() -> ctypes.CDLL:
    """Polyscope's own copy, which owns the window."""
    return ctypes.CDLL(polyscope_bindings.__file__)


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


def save_png(pixels: np.ndarray, path: Path) -> None:
    with atomic_write(path) as file:
        Image.fromarray(pixels).save(file, "PNG")
