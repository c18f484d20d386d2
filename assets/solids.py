"""Solids as signed distances, and the mesh of a smooth union of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from skimage.measure import marching_cubes

_CELLS = 36_000
"""On the sides of the box round a shape."""


@dataclass(frozen=True)
class Solid:
    distance: Callable[[np.ndarray], np.ndarray]
    """From points with their coordinates last. Negative inside."""
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Part:
    solids: Sequence[Solid]
    blend: float = 0.02
    """The width of the fillet where it meets the parts before it."""
    inner_blend: float = 0.0
    """The same between its own solids."""


def unit(vector: ArrayLike) -> np.ndarray:
    return np.asarray(vector, float) / np.linalg.norm(vector)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def rod(
    start: ArrayLike,
    end: ArrayLike,
    radius: float,
    end_radius: float | None = None,
    *,
    flat: float = 1.0,
    across: ArrayLike = (1, 0, 0),
) -> Solid:
    """A tapered rod with round ends, pressed to the share `flat` along the direction `across`."""
    start, end, across = np.asarray(start, float), np.asarray(end, float), unit(across)
    end_radius = radius if end_radius is None else end_radius
    stretch = np.eye(3) + (1 / flat - 1) * np.outer(across, across)
    axis = (end - start) @ stretch

    def distance(points: np.ndarray) -> np.ndarray:
        offset = (points - start) @ stretch
        along = (offset @ axis / (axis @ axis + 1e-12)).clip(0, 1)
        offset = offset - along[..., None] * axis
        far = _length(offset) + 1e-12
        slope = _length(offset @ stretch) / far + 1e-12
        return (far - radius - along * (end_radius - radius)) / np.maximum(slope, min(1, 1 / flat))

    reach = max(radius, end_radius) * _length(np.linalg.inv(stretch))
    return Solid(distance, np.minimum(start, end) - reach, np.maximum(start, end) + reach)


def chain(points: Sequence[ArrayLike], radii: Sequence[float], **shape: object) -> list[Solid]:
    """Rods from each point to the next."""
    links = zip(pairwise(points), pairwise(radii), strict=True)
    return [rod(*ends, *sizes, **shape) for ends, sizes in links]


def box(
    centre: ArrayLike, half: ArrayLike, rounding: float, axes: np.ndarray | None = None
) -> Solid:
    """`rounding` runs from 0, for sharp edges, to 1. `axes` are rows."""
    centre, half = np.asarray(centre, float), np.asarray(half, float)
    axes, radius = np.eye(3) if axes is None else axes, rounding * half.min()

    def distance(points: np.ndarray) -> np.ndarray:
        beyond = np.abs((points - centre) @ axes.T) - (half - radius)
        return _length(beyond.clip(min=0)) + beyond.max(-1).clip(max=0) - radius

    reach = half @ np.abs(axes)
    return Solid(distance, centre - reach, centre + reach)


def lathe(
    start: ArrayLike, end: ArrayLike, radii: ArrayLike, *, wall: float = 0.0, edge: float = 0.01
) -> Solid:
    """A solid of revolution with flat ends. With a `wall` it is a cup, open at `end`."""
    start, end, radii = np.asarray(start, float), np.asarray(end, float), np.asarray(radii, float)
    axis, height = unit(end - start), float(np.linalg.norm(end - start))
    levels = np.linspace(0, height, len(radii))
    slant = np.hypot(1, np.gradient(radii, levels))

    def distance(points: np.ndarray) -> np.ndarray:
        along = (points - start) @ axis
        far = _length(points - start - along[..., None] * axis)
        side = (far - np.interp(along, levels, radii)) / np.interp(along, levels, slant)
        solid = -_blended(-side, height / 2 - np.abs(along - height / 2), 2 * edge)
        if not wall:
            return solid
        return -_blended(-solid, np.maximum(side + wall, wall - along), wall / 2)

    reach = radii.max() * np.sqrt((1 - axis**2).clip(0))
    return Solid(distance, np.minimum(start, end) - reach, np.maximum(start, end) + reach)


def _blended(first: np.ndarray, second: np.ndarray, width: float) -> np.ndarray:
    """The smaller of two distances, rounded where they are within `width` of each other."""
    overlap = (width - np.abs(first - second)).clip(min=0)
    return np.minimum(first, second) - overlap**2 / (4 * width + 1e-12)


def union_mesh(parts: Sequence[Part]) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and triangles of the parts' smooth union, by marching cubes."""
    solids = [solid for part in parts for solid in part.solids]
    low, high = np.min([x.low for x in solids], 0), np.max([x.high for x in solids], 0)
    cell = np.sqrt(2 * (high - low) @ np.roll(high - low, 1) / _CELLS)
    origin = low - 6 * cell
    shape = np.ceil((high - origin) / cell).astype(int) + 7
    whole = np.ones(shape, np.float32)
    for part in parts:
        own, margin = np.ones(shape, np.float32), max(part.blend, part.inner_blend) + 2 * cell
        for solid in part.solids:
            first = ((solid.low - margin - origin) / cell).astype(int).clip(1)
            last = np.minimum(((solid.high + margin - origin) / cell).astype(int) + 2, shape - 1)
            block = tuple(map(slice, first, last))
            points = origin + cell * np.moveaxis(np.mgrid[block], 0, -1)
            own[block] = _blended(own[block], solid.distance(points), part.inner_blend)
        near = own < 0.99
        whole[near] = _blended(whole[near], own[near], part.blend)
    # A value of exactly zero would give triangles without area.
    whole[np.abs(whole) < 0.02 * cell] = 0.02 * cell
    vertices, faces, _, _ = marching_cubes(whole, 0)
    return origin + cell * vertices.astype(float), faces.astype(np.int64)


def nearest_part(parts: Sequence[Part], points: np.ndarray) -> np.ndarray:
    distances = [reduce(np.minimum, (x.distance(points) for x in part.solids)) for part in parts]
    return np.argmin(distances, axis=0)
