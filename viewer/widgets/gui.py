"""Polyscope, with its own Dear ImGui and ImPlot. Those of imgui-bundle would crash in its callback.

Each is imported on first use, so that a web page can be made where they would not load.
"""

from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any


class _OnFirstUse:
    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def _module(self) -> ModuleType:
        return import_module(self._name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._module, name)


ps = _OnFirstUse("polyscope")
imgui = _OnFirstUse("polyscope.imgui")
implot = _OnFirstUse("polyscope.implot")
