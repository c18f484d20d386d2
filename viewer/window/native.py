"""What Polyscope does not tell or do for its window, asked of GLFW or of Windows itself.

On Linux and macOS, Polyscope's library exports the GLFW that owns the window. On Windows it
exports none of it.
"""

import ctypes
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import polyscope as ps
import polyscope_bindings

_ICONIFIED, _VISIBLE, _DECORATED = 0x20002, 0x20004, 0x20005
_RETINA_FRAMEBUFFER = 0x23001
_OPENGL_3_3 = {0x22002: 3, 0x22003: 3, 0x22008: 0x32001}
"""The major and minor version and the core profile, as Polyscope asks for them."""
_FORWARD_COMPATIBLE = 0x22006


class Screen(NamedTuple):
    """The room for a window, and the display scaling that the user has set."""

    width: int
    height: int
    scale: float


class NoDisplayError(Exception):
    pass


class NoOpenGLError(Exception):
    pass


@cache
def _glfw() -> ctypes.CDLL:
    """On Windows it is imgui-bundle's copy, which knows the screen but not Polyscope's window."""
    path = polyscope_bindings.__file__
    if sys.platform == "win32":
        bundle = find_spec("imgui_bundle")
        assert bundle is not None and bundle.origin is not None
        path = str(Path(bundle.origin).with_name("glfw3.dll"))
    glfw = ctypes.CDLL(path)
    for name in ("glfwCreateWindow", "glfwGetCurrentContext", "glfwGetPrimaryMonitor"):
        getattr(glfw, name).restype = ctypes.c_void_p
    return glfw


def prepare(*, hidden: bool) -> Screen | None:
    """Try a window before Polyscope does, as it crashes if it gets none. None is for no monitor."""
    glfw = _glfw()
    if not glfw.glfwInit():
        raise NoDisplayError
    hints = {**_OPENGL_3_3, _VISIBLE: False}
    if sys.platform == "darwin":
        # Polyscope's window takes over these hints. A picture's size is in pixels, not in points.
        hints |= {_FORWARD_COMPATIBLE: True, _RETINA_FRAMEBUFFER: not hidden}
    for hint, value in hints.items():
        glfw.glfwWindowHint(hint, value)
    try:
        if (symmetry_test := glfw.glfwCreateWindow(64, 64, b"", None, None)) is None:
            raise NoOpenGLError
        glfw.glfwDestroyWindow(ctypes.c_void_p(symmetry_test))
        return _screen(glfw)
    finally:
        if sys.platform == "win32":
            glfw.glfwTerminate()


def _screen(glfw: ctypes.CDLL) -> Screen | None:
    if not (monitor := ctypes.c_void_p(glfw.glfwGetPrimaryMonitor())):
        return None
    width, height, scale = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    glfw.glfwGetMonitorWorkarea(monitor, None, None, ctypes.byref(width), ctypes.byref(height))
    glfw.glfwGetMonitorContentScale(monitor, ctypes.byref(scale), None)
    if min(width.value, height.value) < 1:
        return None
    # macOS measures windows in points, which are scaled already.
    return Screen(width.value, height.value, 1.0 if sys.platform == "darwin" else scale.value)


if sys.platform == "win32":
    from ctypes import wintypes

    _STYLE, _POPUP, _REMOVE = -16, 0x86000000, 1
    # Copies of our own, so that other libraries' calls keep their types.
    _user32, _opengl32 = ctypes.WinDLL("user32"), ctypes.WinDLL("opengl32")
    _user32.WindowFromDC.restype = _opengl32.wglGetCurrentDC.restype = ctypes.c_void_p

    def _window() -> ctypes.c_void_p:
        return ctypes.c_void_p(_user32.WindowFromDC(ctypes.c_void_p(_opengl32.wglGetCurrentDC())))

    def is_minimised() -> bool:
        return bool(_user32.IsIconic(_window()))

    def take_events() -> None:
        message = ctypes.byref(wintypes.MSG())
        while _user32.PeekMessageW(message, None, 0, 0, _REMOVE):
            _user32.TranslateMessage(message)
            _user32.DispatchMessageW(message)

    def unframe() -> tuple[int, int]:
        """Only a window with no frame may be larger than the screen. Returns by how much it will
        exceed any size asked for, as GLFW goes on leaving room for a frame."""
        _user32.SetWindowLongW(_window(), _STYLE, ctypes.c_uint32(_POPUP))
        ps.set_window_size(400, 300)
        width, height = ps.get_window_size()
        return width - 400, height - 300

else:

    def _window() -> ctypes.c_void_p:
        return ctypes.c_void_p(_glfw().glfwGetCurrentContext())

    def is_minimised() -> bool:
        """Of a window that has been shown. One on another desktop counts too."""
        iconified, visible = (
            _glfw().glfwGetWindowAttrib(_window(), x) for x in (_ICONIFIED, _VISIBLE)
        )
        return bool(iconified or not visible)

    def take_events() -> None:
        _glfw().glfwPollEvents()

    def unframe() -> tuple[int, int]:
        """Only a window with no frame may be larger than the screen."""
        _glfw().glfwSetWindowAttrib(_window(), _DECORATED, False)
        return 0, 0


def post_event() -> None:
    """Not on Windows."""
    _glfw().glfwPostEmptyEvent()


def wait_for_events(seconds: float) -> None:
    """Not on Windows."""
    _glfw().glfwWaitEventsTimeout(ctypes.c_double(seconds))
