"""What a graph carries besides its shape: signals, and the vertices between its samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Self

import torch
from jaxtyping import Float, Int
from torch import Tensor

from get_core._support.errors import InputError

Device = torch.device | str


class Tensors:
    """A dataclass of tensors."""

    @property
    def requires_grad(self) -> bool:
        """Whether any of its tensors does."""
        return any(getattr(x, "requires_grad", False) for x in vars(self).values())

    def to(
        self, device: Device | torch.dtype | None = None, dtype: torch.dtype | None = None
    ) -> Self:
        """A copy on another device, or with another floating-point type. Indices are int64.

        Args:
            device: Where to put it. As in torch, a dtype alone may stand here instead.
            dtype: The floating-point type.
        """
        if isinstance(device, torch.dtype):
            if dtype is not None:
                raise TypeError("to() takes a dtype, a device, or a device and then a dtype")
            device, dtype = None, device

        def moved(value: Any) -> Any:
            if isinstance(value, Tensor):
                exact = torch.bool if value.dtype == torch.bool else torch.int64
                return value.to(device, dtype if value.is_floating_point() else exact)
            if isinstance(value, dict):
                return {name: moved(entry) for name, entry in value.items()}
            return value.to(device, dtype) if isinstance(value, Tensors) else value

        return replace(self, **moved(vars(self)))  # type: ignore[type-var]


def turned(vectors: Float[Tensor, "n 3"], matrices: Float[Tensor, "*n 3 3"]) -> Tensor:
    """By one matrix, or by one for each row."""
    return (matrices * vectors[:, None]).sum(-1)


def join(parts: Sequence[Tensor], sizes: Sequence[int] | None = None) -> Tensor:
    """Concatenate, shifting each part's indices by the sizes of those before it."""
    joined = torch.cat(list(parts))
    if sizes is not None:
        joined = joined.long()
        views = joined.split([len(part) for part in parts])
        torch._foreach_add_(views, [0, *accumulate(sizes[: len(parts) - 1])])
    return joined


@dataclass(frozen=True, eq=False, repr=False)
class Signals(Tensors):
    """Named values, with a row for each place. Vectors are in space, so no gauge changes them."""

    scalars: dict[str, Float[Tensor, "places _"]] = field(default_factory=dict)
    vectors: dict[str, Float[Tensor, "places 3"]] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Tensor:
        if name not in self.scalars and name not in self.vectors:
            raise InputError(
                f"the graph has no signal {name!r}, only {self!r}; "
                "get_core.geometry_for(model, mesh, signals=...).graph has all that a model reads"
            )
        return self.scalars[name] if name in self.scalars else self.vectors[name]

    def __repr__(self) -> str:
        return f"Signals({', '.join([*self.scalars, *self.vectors])})"

    def turn(self, matrices: Float[Tensor, "*places 3 3"]) -> "Signals":
        vectors = {name: turned(x, matrices) for name, x in self.vectors.items()}
        return Signals(self.scalars, vectors)

    def scale(self, factor: Float[Tensor, "places 1"]) -> "Signals":
        scalars = {name: factor * x for name, x in self.scalars.items()}
        return Signals(scalars, {name: factor * x for name, x in self.vectors.items()})

    @staticmethod
    def batch(parts: Sequence["Signals"]) -> "Signals":
        return Signals(
            {name: join([x[name] for x in parts]) for name in parts[0].scalars},
            {name: join([x[name] for x in parts]) for name in parts[0].vectors},
        )


@dataclass(frozen=True, eq=False, repr=False)
class Points(Tensors):
    """Vertices of the file, each with the samples near it and its own values.

    Entry e gives the sample `sample[e]` the share `weight[e]` in the point `point[e]`.
    """

    point: Int[Tensor, " entries"]
    sample: Int[Tensor, " entries"]
    weight: Float[Tensor, " entries"]
    nearest: Int[Tensor, " points"]
    """The sample with the largest share."""
    normals: Float[Tensor, "points 3"]
    offsets: Float[Tensor, "points 3"]
    """From the weighted mean of its samples' positions, in units of their spacing."""
    signals: Signals
    relief: Signals

    def __len__(self) -> int:
        return len(self.nearest)

    def __repr__(self) -> str:
        return f"Points({len(self)} points, {self.signals!r})"

    def turn(self, matrices: Float[Tensor, "*samples 3 3"]) -> "Points":
        """Where each sample has a matrix of its own, a point follows the nearest."""
        own = matrices if matrices.ndim == 2 else matrices[self.nearest]
        return replace(
            self,
            normals=turned(self.normals, own),
            offsets=turned(self.offsets, own),
            signals=self.signals.turn(own),
            relief=self.relief.turn(own),
        )

    @staticmethod
    def batch(parts: Sequence["Points"], samples: Sequence[int]) -> "Points":
        """`samples` counts those of each part's graph."""
        return Points(
            point=join([x.point for x in parts], [len(x) for x in parts]),
            sample=join([x.sample for x in parts], samples),
            weight=join([x.weight for x in parts]),
            nearest=join([x.nearest for x in parts], samples),
            normals=join([x.normals for x in parts]),
            offsets=join([x.offsets for x in parts]),
            signals=Signals.batch([x.signals for x in parts]),
            relief=Signals.batch([x.relief for x in parts]),
        )
