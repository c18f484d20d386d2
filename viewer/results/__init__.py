"""What the worker sends to the window: NumPy arrays and plain values, so no torch comes along.

Tangent vectors are complex numbers in the frames as loaded, and angles are in radians.
"""

from viewer.results.canvas import Canvas, Division, Spread, Triangles
from viewer.results.preview import Preview
from viewer.results.record import Layer, Level, Pairs
from viewer.results.scene import ModelInfo, Refined, Rerun, Scene, Truth
from viewer.results.source import Source, name_model
from viewer.results.surface import Geodesic, Link, Patch
from viewer.results.symmetry import Measurement, SymmetryTest
from viewer.results.values import Fields, Values

__all__ = [
    "Canvas",
    "Division",
    "Fields",
    "Geodesic",
    "Layer",
    "Level",
    "Link",
    "Measurement",
    "ModelInfo",
    "Pairs",
    "Patch",
    "Preview",
    "Refined",
    "Rerun",
    "Scene",
    "Source",
    "Spread",
    "SymmetryTest",
    "Triangles",
    "Truth",
    "Values",
    "name_model",
]
