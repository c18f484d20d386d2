"""Polyscope's own Dear ImGui. A widget from imgui-bundle's copy would crash in its callback."""

from typing import Any

import polyscope.imgui

imgui: Any = polyscope.imgui
"""It has no type stubs."""
