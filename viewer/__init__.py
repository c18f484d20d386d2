"""A desktop viewer for seeing inside a Gauge Equivariant Transformer.

The window's process never imports torch: only `viewer.jobs` does, inside the worker.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from viewer.scripting import page, show

__all__ = ["page", "show"]


def __getattr__(name: str) -> Any:
    # On first use, as the worker and `get-viewer --help` must not load OpenGL.
    if name in __all__:
        from viewer import scripting

        return getattr(scripting, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
