"""The Gauge Equivariant Transformer (He et al., NeurIPS 2021) on triangle meshes.

The public API is the names here and in the subpackages `nn`, `groups`, `kernels`, `parts` and
`debug`. They load on first use, so that importing the package does not import torch.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "_support.errors": ["InputError"],
    "mesh": ["Mesh", "load_mesh"],
    "geometry": ["Geometry", "Graph", "GraphSettings", "Level", "prepare"],
    "_support.quantities": ["Quantity"],
    "nn": ["ModelConfig", "as_model", "build_model", "load_model", "save_model"],
    "analysis.prediction": ["Prediction", "geometry_for", "predict"],
    "analysis.recording": ["Trace", "record"],
    "analysis.symmetry": ["check"],
    "analysis.export": ["export"],
    "analysis.spreading": ["spread"],
    "parts.export": ["export_parts"],
    "training.teaching": ["teach"],
    "training.loading": ["MeshDataset", "collate"],
    "debug": ["assert_equivariant", "diagnose"],
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name in _HOME:
        return getattr(import_module(f"get_core.{_HOME[name]}"), name)
    if name in ("nn", "groups", "kernels", "parts", "debug"):
        return import_module(f"get_core.{name}")
    raise AttributeError(f"module 'get_core' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
