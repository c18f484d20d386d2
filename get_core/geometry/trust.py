"""Say when a mesh is too coarse or too broken for a network's result to mean much."""

import numpy as np

from get_core.geometry import Geometry

_FEW_NEIGHBOURS = 8
"""A kernel of degree two has six terms, and fewer points than this hardly tell them apart."""
_MOST_STARVED, _MOST_CUT_OFF = 0.5, 0.2
"""As shares of the area."""


def mesh_warnings(geometry: Geometry) -> list[str]:
    """Sentences on neighbourhoods that are nearly empty, or that stop at the borders of pieces."""
    if geometry.graph.mesh is not None:  # Such a network has no neighbourhoods of ours.
        return []
    surface, level = geometry.surface, geometry.graph.fine
    area, neighbours = level.area.numpy(), np.diff(level.offsets.numpy()) - 1
    pieces = int(surface.component.max()) + 1
    piece_area = np.bincount(surface.component[geometry.sampled.samples], area, pieces)
    owner = np.unique(surface.object_centre, axis=0, return_inverse=True)[1]
    largest = np.zeros(owner.max() + 1)
    np.maximum.at(largest, owner, piece_area)
    starved = np.average(neighbours < _FEW_NEIGHBOURS, weights=area) > _MOST_STARVED
    left_out = any(repair.kind == "too many components" for repair in surface.repairs)
    if left_out or 1 - largest.sum() / area.sum() > _MOST_CUT_OFF or (starved and pieces > 8):
        remedy = "Join them, or open one object at a time"
        if not geometry.settings.skin:
            remedy = "If they belong together, turn the skin on (`skin=True`)"
        return [
            "The mesh is too fragmented to trust the result: it is in separate pieces, and "
            f"the network's neighbourhoods stop at the edge of each. {remedy}."
        ]
    if starved:
        enough = len(area) < len(surface.vertices)
        remedy = "Use a model with more samples" if enough else "Subdivide it in a mesh editor"
        return [
            f"The mesh is too coarse to trust the result: most of its {len(area):,} sampled points "
            f"have fewer than {_FEW_NEIGHBOURS} neighbours for the network to read. {remedy}."
        ]
    return []
