"""One fixed direction field, for a network whose kernels need their frames to agree."""

import torch
from jaxtyping import Float
from torch import Tensor

from get_core.geometry.build import MEAN_DISTANCE
from get_core.geometry.graph import Graph


def outward_angles(graph: Graph) -> Float[Tensor, " samples"]:
    """The turn that points each frame's first axis away from the shape's middle, to its tips.

    That is the way in which the mean distance to all other points grows, so no pose or rotation
    changes it. It is undefined at the middle and the tips; every field on a body has such places.
    """
    level, remoteness = graph.fine, graph.profile[:, MEAN_DISTANCE]
    rise = (remoteness[level.neighbour] - remoteness[level.centre]) * level.area[level.neighbour]
    slope = level.log_map.new_zeros(len(level), 2)
    slope.index_add_(0, level.centre, rise[:, None] * level.log_map)
    return torch.atan2(slope[:, 1], slope[:, 0])
