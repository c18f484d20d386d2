"""Spare the software renderer the pixels that no test looks at, which are most of a frame's cost.

Every frame still lays out its panels and makes its draw calls, but OpenGL is told to carry them out
only if an empty query drew something. Picks and screenshots draw in full.
"""

import ctypes
import sys
from functools import partial

import polyscope as ps
from polyscope import imgui

SAMPLES_PASSED, QUERY_WAIT = 0x8914, 0x8E13


def draw_only_what_is_read(monkeypatch):
    if sys.platform != "linux":
        return
    gl, query, skipping = ctypes.CDLL("libGL.so.1"), ctypes.c_uint(), False
    gl.glGenQueries(1, ctypes.byref(query))
    gl.glBeginQuery(SAMPLES_PASSED, query)
    gl.glEndQuery(SAMPLES_PASSED)

    def skip(wanted):
        nonlocal skipping
        if wanted and not skipping:
            gl.glBeginConditionalRender(query, QUERY_WAIT)
        elif skipping and not wanted:
            gl.glEndConditionalRender()
        skipping = wanted

    def run(function, skipped, *arguments, **options):
        before = skipping
        # Polyscope picks by itself when a button comes up, and crashes on a stale picture.
        skip(skipped and not imgui.IsAnyMouseDown())
        try:
            return function(*arguments, **options)
        finally:
            skip(before)

    for name, skipped in (("frame_tick", True), ("pick", False), ("screenshot_to_buffer", False)):
        monkeypatch.setattr(ps, name, partial(run, getattr(ps, name), skipped))
