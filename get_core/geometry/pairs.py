"""Distance, direction and transport between all coarse samples, for attention across a shape."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import accumulate

import torch
from jaxtyping import Bool, Float, Int, Shaped
from torch import Tensor

from get_core.geometry.shared import shared
from get_core.geometry.values import Tensors, join

PerPair = Float[Tensor, "meshes size size"]


@dataclass(frozen=True, eq=False, repr=False)
class Pairs(Tensors):
    """A square table for each mesh of a batch, with a row for p and a column for q.

    Smaller meshes are padded. Where several geodesics join p and q, as on opposite sides of a limb,
    no one direction or transport is right, so each has a strength that falls smoothly to zero.

    Args:
        place: The row of each coarse sample, counting through all the tables.
        joined: Whether a path on the surface joins p and q. If none does, all else is zero.
        distance: The geodesic distance, on a surface of unit area.
        direction_angle: The way to q, in p's frame.
        direction_strength: From 0 to 1. It is 0 from a sample to itself.
        transport_angle: Turns coordinates at q into coordinates at p.
        transport_strength: From 0 to 1.
    """

    place: Int[Tensor, " coarse"]
    joined: Bool[Tensor, "meshes size size"]
    distance: PerPair
    direction_angle: PerPair
    direction_strength: PerPair
    transport_angle: PerPair
    transport_strength: PerPair

    def __repr__(self) -> str:
        return f"Pairs({' × '.join(map(str, self.joined.shape))})"

    @property
    @shared
    def direction(self) -> Float[Tensor, "meshes size 2 size"]:
        """The vector at p that points to q, with its strength as its length."""
        angle = self.direction_angle
        return torch.stack([angle.cos(), angle.sin()], dim=2) * self.direction_strength[:, :, None]

    def by_mesh(self, rows: Shaped[Tensor, "coarse ..."]) -> Shaped[Tensor, "meshes size ..."]:
        """Rows for the coarse samples, laid out as the tables are and padded with zeros."""
        meshes, size, _ = self.joined.shape
        padded = rows.new_zeros(meshes * size, *rows.shape[1:]).index_copy(0, self.place, rows)
        return padded.unflatten(0, (meshes, size))

    def by_sample(self, rows: Shaped[Tensor, "meshes size ..."]) -> Shaped[Tensor, "coarse ..."]:
        """The inverse of `by_mesh`."""
        return rows.flatten(0, 1).index_select(0, self.place)

    def edges(self) -> tuple[Int[Tensor, " edges"], Int[Tensor, " edges"]]:
        """The coarse samples p and q of every joined pair, in the order of `table[joined]`."""
        mesh, row, column = self.joined.nonzero().unbind(1)
        sample = self.by_mesh(torch.arange(len(self.place), device=self.place.device))
        return sample[mesh, row], sample[mesh, column]

    def regauge(self, angle: Float[Tensor, " coarse"]) -> "Pairs":
        angle = self.by_mesh(angle)
        at_p, at_q = angle[:, :, None], angle[:, None]
        return replace(
            self,
            direction_angle=self.direction_angle - at_p,
            transport_angle=self.transport_angle + (at_q - at_p),
        )

    @staticmethod
    def batch(parts: Sequence["Pairs"]) -> "Pairs":
        size, meshes = max(x.joined.shape[1] for x in parts), [len(x.joined) for x in parts]
        names = [x.name for x in fields(Pairs) if x.name != "place"]
        whole = parts[0].distance.new_zeros(len(names), sum(meshes), size, size)
        places = []
        for part, first, count in zip(parts, accumulate([0, *meshes]), meshes, strict=False):
            old, place = part.joined.shape[1], part.place
            tables = torch.stack([getattr(part, name) for name in names])
            whole[:, first : first + count, :old, :old] = tables
            places.append(place if count == 1 else place.long() // old * size + place % old)
        place = join(places, [count * size for count in meshes])
        return Pairs(place, whole[0] > 0, *whole[1:])
