"""Write a gauge equivariant layer of your own, and test it."""

import torch
from torch import Tensor, nn

import get_core
from get_core.nn import EquivariantLinear, Level, normalise, sum_at_centres, transport


class EdgeConvolution(nn.Module):
    """Each sample averages messages about how its neighbours differ from it, and where they lie."""

    def __init__(self, fields: int, order: int) -> None:
        super().__init__()
        self.difference = EquivariantLinear(fields, fields, order)
        self.place = EquivariantLinear(1, fields, order, source="local")

    def carry(self, features: Tensor, level: Level) -> Tensor:
        """Each neighbour's fields, in the frame of the edge's centre."""
        return transport(features[level.neighbour], level.transport_angle)

    def forward(self, features: Tensor, level: Level) -> Tensor:
        difference = self.carry(features, level) - features[level.centre]
        # The log map is a tangent vector in the centre's frame: a local field with no normal part.
        place = nn.functional.pad(level.log_map / level.radius, (0, 1))
        messages = (self.difference(difference) + self.place(place[:, :, None])).relu()
        # A distance is the same in every frame, so any function of it may weight the messages.
        weights = normalise(torch.exp(-place.square().sum(1)), level)
        return sum_at_centres(weights[:, None, None] * messages, level)


class WithoutTransport(EdgeConvolution):
    """The usual mistake: comparing coordinates that belong to different frames."""

    def carry(self, features: Tensor, level: Level) -> Tensor:
        return features[level.neighbour]


if __name__ == "__main__":
    get_core.assert_equivariant(EdgeConvolution(4, order=9), fields=4)
    print("EdgeConvolution is equivariant.")
    try:
        get_core.assert_equivariant(WithoutTransport(4, order=9), fields=4)
    except AssertionError as error:
        print(error)
    else:
        raise SystemExit("The layer without transport should have failed.")
