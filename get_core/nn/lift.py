"""Differentiable interpolation from the samples to the vertices."""

from jaxtyping import Float
from torch import Tensor
from torch.linalg import cross

from get_core.geometry import Graph, Points
from get_core.kernels.sums import weighted_sums


def interpolate(
    values: Float[Tensor, "samples ..."], points: Points, weight: Tensor | None = None
) -> Float[Tensor, "points ..."]:
    """Carry scalars, or vectors in space, from the samples to points of the surface.

    Args:
        values: A row for each sample.
        points: The places, such as `graph.points`.
        weight: Replaces the points' own weights, entry by entry.
    """
    weight = points.weight if weight is None else weight
    sums = weighted_sums(values.flatten(1), points.point, points.sample, weight, len(points))
    return sums.unflatten(1, values.shape[1:])


def interpolate_tangents(
    vectors: Float[Tensor, "samples 3 fields"], graph: Graph, points: Points
) -> Float[Tensor, "points 3 fields"]:
    """Transport each vector by the least rotation between the two normals, then average.

    That is parallel transport on a sphere or a cylinder. A sample that faces the other way has no
    least rotation, so its share fades with (1 + cos) / 2 of the angle.

    Args:
        vectors: Vectors in space, at each sample.
        graph: The graph of those samples.
        points: The places, such as `graph.points`.
    """
    vectors = vectors.to(points.normals.dtype)  # Under `torch.autocast` they are narrower.
    here, there = points.normals[:, :, None], graph.frames[:, 2, :, None]
    quarter_turned = interpolate(cross(there, vectors, dim=1), points)
    carried = tangential(interpolate(tangential(vectors, there), points), here)
    carried = carried - cross(here, quarter_turned, dim=1)
    agreement = 1 + (interpolate(there, points) * here).sum(1, keepdim=True)
    return carried / agreement.clamp_min(1e-3)


def tangential(
    vectors: Float[Tensor, "n 3 fields"], normals: Float[Tensor, "n 3 1"]
) -> Float[Tensor, "n 3 fields"]:
    return vectors - normals * (vectors * normals).sum(1, keepdim=True)
