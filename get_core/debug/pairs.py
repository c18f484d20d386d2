"""Judge descriptors of parts by what they mean: whether two nearby samples are on one part."""

import numpy as np
import torch
from jaxtyping import Float, Int

from get_core._support.errors import InputError
from get_core.geometry import Geometry
from get_core.tasks import Prediction
from get_core.tasks.parts import same_part_logit

REACH = 0.1
"""Along a surface of unit area. Descriptors that are much further apart need not differ."""


def nearby(geometry: Geometry) -> Int[np.ndarray, "2 pairs"]:
    level = geometry.graph.fine
    near = (level.log_map.norm(dim=1) < REACH) & (level.centre != level.neighbour)
    return torch.stack([level.centre, level.neighbour])[:, near].numpy()


def logits(
    descriptors: np.ndarray, ends: Int[np.ndarray, "2 pairs"]
) -> Float[np.ndarray, " pairs"]:
    """The log odds that both ends are on one part."""
    first, second = descriptors[ends]
    return same_part_logit(torch.from_numpy(np.linalg.norm(first - second, axis=1))).numpy()


def margins(
    prediction: Prediction, labels: np.ndarray, on: str
) -> tuple[Int[np.ndarray, " pairs"], Float[np.ndarray, " pairs"]]:
    """The first sample of each labelled pair, and the log odds of the right answer."""
    geometry, mesh = prediction.geometry, prediction.geometry.mesh
    if on == "mesh" or labels.dtype.kind not in "iuf":
        raise InputError(f"{mesh.name}: parts need a number for each vertex or face")
    if on == "faces":
        corners, labels = labels.repeat(np.diff(mesh.face_offsets)), np.full(mesh.vertex_count, -1)
        labels[mesh.corners[corners >= 0]] = corners[corners >= 0]
    ends = nearby(geometry)
    ends = ends[:, (labels[geometry.sample_vertices[ends]] >= 0).all(0)]
    if not ends.size:
        raise InputError(f"{mesh.name}: no two nearby samples have labels")
    vertices = geometry.sample_vertices[ends]
    first, second = labels[vertices]
    return ends[0], np.where(first == second, 1, -1) * logits(prediction.vertex_logits, vertices)
