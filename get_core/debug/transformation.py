"""One random symmetry, the types of tensors, and what the symmetry should do to each type."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from get_core import nn as layers
from get_core._support.symmetries import Symmetry, random_motion
from get_core.geometry.graph import Graph, turn
from get_core.kernels import transport
from get_core.nn.global_block import GatedPerceptron, SampleNorm
from get_core.nn.models.declared import WIDTHS, Form, Output, as_rows
from get_core.nn.models.detail import Detail
from get_core.nn.models.global_stage import GlobalStage
from get_core.nn.models.reader import Reader
from get_core.nn.models.stem import Stem
from get_core.nn.space import SpaceLayer

TensorType = Form | Literal["regular"]
Layout = TensorType | tuple[Output, ...]
"""One type for a whole tensor, or targets side by side."""

_ON_REGULAR = (
    *(layers.SelfAttention, layers.ResidualBlock, layers.Pool, layers.Unpool),
    *(layers.FieldNorm, layers.Activation, Stem, Reader, SpaceLayer),
    *(layers.GlobalAttention, layers.GlobalBlock, SampleNorm, GatedPerceptron, GlobalStage),
)


def declared_type(module: nn.Module, value: Tensor, *, output: bool) -> TensorType | None:
    """What one of the library's layers takes or gives. None for any other module."""
    if isinstance(module, layers.EquivariantLinear):
        return module.target if output else module.source
    if isinstance(module, Detail):
        return "scalar" if value.ndim == 2 else "vector" if output else "local"
    if isinstance(module, layers.GroupPool):
        return "scalar" if output else "regular"
    return "regular" if isinstance(module, _ON_REGULAR) and value.ndim == 3 else None


class Transformation:
    def __init__(self, graph: Graph, symmetry: Symmetry, order: int, seed: int) -> None:
        if symmetry == "cyclic_gauge" and order == 1:
            symmetry = "any_gauge"  # C_1 would leave every frame alone, and so pass any model.
        self.motion = random_motion(symmetry, len(graph.fine), order, np.random.default_rng(seed))
        self.order, self.before, self.after = order, graph, graph.move(self.motion)
        angle = torch.from_numpy(self.motion.angles)
        self._angles = {len(graph.coarse): angle[graph.coarse_sample.cpu()], len(angle): angle}

    def has_rows(self, value: Any) -> bool:
        """Whether it is numbers with a row for each sample of a level, or for each mesh."""
        if not isinstance(value, Tensor) or not value.is_floating_point():
            return False
        return 1 <= value.ndim <= 3 and len(value) in (*self._angles, self.before.fine.mesh_count)

    def allows(self, value: Tensor, layout: Layout) -> bool:
        """Whether a tensor of this shape can have that type."""
        if not isinstance(layout, str):
            return as_rows(value).shape[1] == sum(x.columns for x in layout) and all(
                x.form in ("scalar", "vector") or len(value) in self._angles for x in layout
            )
        if layout == "scalar":
            return True
        if value.ndim == 1 or (layout != "vector" and len(value) not in self._angles):
            return False
        if layout == "regular":
            return value.ndim == 3 and value.shape[1] % 2 == 1
        return value.shape[1] == WIDTHS[layout]

    def usual_type(self, value: Any) -> TensorType | None:
        """For an output that nobody declared: flat rows are scalars, and 3 rows local vectors."""
        if not self.has_rows(value) or value.ndim == 1:
            return None
        if value.ndim == 2:
            return "scalar"
        kinds: dict[int, TensorType] = {3: "local", self.order: "regular", 1: "scalar"}
        return kinds.get(value.shape[1]) if len(value) in self._angles else None

    def possible_types(self, value: Tensor, outputs: Sequence[Output]) -> list[Layout]:
        """For a tensor between a user's own modules. Empty if its shape suggests no field."""
        if (usual := self.usual_type(value)) is None:
            return []
        others: list[Layout] = ["vector", "local", "tangent", tuple(outputs)]
        return [usual, *(x for x in others if x != usual and self.allows(value, x))]

    def __call__(self, features: Tensor, layout: Layout) -> Tensor:
        if not isinstance(layout, str):
            parts = as_rows(features).split([x.columns for x in layout], dim=1)
            rows = torch.cat([self(p, x.form) for p, x in zip(parts, layout, strict=True)], dim=1)
            if features.ndim == 3:
                return rows.unflatten(1, (features.shape[2], -1)).mT
            return rows.reshape(features.shape)
        if layout == "scalar":
            return features
        if features.ndim == 2:
            return self(features[..., None], layout)[..., 0]
        if layout == "vector":
            return features.new_tensor(self.motion.rotation) @ features
        angle = -self._angles[len(features)].to(features.dtype).to(features.device)
        if layout == "regular":
            return transport(features, angle).contiguous()
        tangents = turn(features[:, :2].mT, angle[:, None]).mT
        return torch.cat([tangents, features[:, 2:]], dim=1)
