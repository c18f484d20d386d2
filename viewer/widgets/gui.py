"""Polyscope's own Dear ImGui and ImPlot. Those of imgui-bundle would crash in its callback."""

from typing import Any

import polyscope.imgui
import polyscope.implot

imgui: Any = polyscope.imgui
implot: Any = polyscope.implot
"""They have no type stubs."""
