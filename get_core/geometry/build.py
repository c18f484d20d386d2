"""From a surface to the graph that a network reads."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import torch
from jaxtyping import Float, Int
from msgspec import Meta
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from get_core._support.progress import Progress, silent
from get_core._support.settings import check_fields
from get_core.geometry.graph import Graph, Level
from get_core.geometry.heat import HeatFields, HeatSolver
from get_core.geometry.intrinsic import frames_and_triangulation, vertex_areas
from get_core.geometry.pairs import Pairs
from get_core.geometry.sampling import edge_lengths, farthest_points, lifting_weights, tie_breaker
from get_core.mesh import Surface

PROFILE_RADII = (0.05, 0.1, 0.2, 0.4, 0.8)
PROFILE_SIZE = len(PROFILE_RADII) + 2
MEAN_DISTANCE = len(PROFILE_RADII)
"""Its column in the profile."""
MAX_SAMPLES = 8192
MAX_PAIRED = 256
"""The most coarse samples of a graph with `pairs`, whose cost is their number squared."""
_FADE = 0.2
"""A diffused vector that has kept less than about this share of its length fades out."""


@dataclass(frozen=True, kw_only=True)
class GraphSettings:
    """Radii are geodesic, on a surface of unit area. The coarse level has twice the radius.

    Args:
        samples: How many of the working mesh's vertices the network runs on, and at least one
            for each component.
        radius: Of a sample's neighbourhood. By default 0.2, and with over 1,024 samples so much
            less that each keeps as many neighbours.
        skin: Make one outer surface over an object that is in pieces.
        fill_holes: Close small holes.
        drop_floor: Set aside a floor or plinth that is a piece of its own.
        split_faces: Add vertices to a mesh whose faces are large.
        pairs: Also measure between all coarse samples, for global attention. There are then at
            most 256 of them, or one for each component.
    """

    samples: Annotated[int, Meta(ge=256, le=MAX_SAMPLES)] = 1024
    radius: Annotated[float, Meta(gt=0, le=2)] | None = None
    skin: bool = True
    fill_holes: bool = True
    drop_floor: bool = True
    split_faces: bool = False
    pairs: bool = False

    def __post_init__(self) -> None:
        check_fields(self)
        if self.radius is None:
            object.__setattr__(self, "radius", radius_for(self.samples))


def radius_for(samples: int, known: int = GraphSettings.samples, radius: float = 0.2) -> float:
    """The radius at which no sample has more neighbours than with `known` samples at `radius`.

    Up to 1,024 samples are cheap at any radius, so there it stays as it is.
    """
    return radius * math.sqrt(min(max(known, GraphSettings.samples) / samples, 1))


@dataclass(frozen=True, eq=False, repr=False)
class Sampled:
    """A surface's graph, in float64, and how it sits on the surface."""

    graph: Graph
    samples: Int[np.ndarray, " samples"]
    """The surface's vertex at each sample, in farthest-point order: any prefix is well spread."""
    lift: csr_array
    """Surface vertices × samples, rows summing to one."""
    frames: Float[np.ndarray, "vertices 3 3"]
    """The frame at every vertex of the surface."""

    def __repr__(self) -> str:
        return f"Sampled({len(self.samples)} samples of {len(self.frames)} vertices)"


def build_graph(
    surface: Surface,
    settings: GraphSettings,
    *,
    first: int | None = None,
    progress: Progress = silent,
) -> Sampled:
    """Sample a surface, from the vertex `first` if given, and measure between the samples."""
    progress("Sampling", 0.0)
    vertices = surface.vertices
    frames, triangulation = frames_and_triangulation(vertices, surface.faces)
    vertex_area = vertex_areas(vertices, surface.faces)
    bias = tie_breaker(vertices, frames[:, 2], vertex_area)
    if first is None:
        first = int(np.argmax(np.linalg.norm(vertices, axis=1) * bias))
    edges = edge_lengths(vertices, surface.faces)
    count = min(max(settings.samples, int(surface.component.max()) + 1), len(vertices))
    samples, gap = farthest_points(edges, count, first, bias)
    lift = lifting_weights(edges, samples, gap)
    area = lift.T @ vertex_area

    progress("Factoring the heat operators", 0.0)
    heat = HeatSolver(triangulation, len(vertices)).between(samples, samples, progress)
    positions, component = vertices[samples], surface.component[samples]
    # The affine log map averages the paths round a limb, so its length is no distance: length
    # and membership come from the heat method, which a chord bounds from below.
    distance = np.fmax((heat.distance + heat.distance.T) / 2, cdist(positions, positions))
    distance[component[:, None] != component] = np.inf
    np.fill_diagonal(distance, 0)

    quarter = -(-len(samples) // 4)
    kept = max(min(quarter, MAX_PAIRED) if settings.pairs else quarter, len(np.unique(component)))
    parent = np.argmin(distance[:, :kept] * bias[samples[:kept]], axis=1)
    parent[:kept] = np.arange(kept)
    radius = settings.radius
    assert radius is not None
    graph = Graph(
        fine=_level(heat, distance, area, radius),
        coarse=_level(heat, distance[:kept, :kept], np.bincount(parent, area), 2 * radius),
        coarse_sample=torch.arange(kept),
        parent=torch.from_numpy(parent),
        parent_angle=_transport_angle(heat, parent, np.arange(len(samples))),
        positions=torch.from_numpy(positions - surface.object_centre[component]),
        frames=torch.from_numpy(frames[samples]),
        profile=torch.from_numpy(shape_profile(distance, area)),
        pairs=_pairs(heat, distance[:kept, :kept]) if settings.pairs else None,
    )
    return Sampled(graph, samples, lift, frames)


def shape_profile(distance: np.ndarray, area: np.ndarray) -> Float[np.ndarray, "samples scalars"]:
    """How much surface lies near each sample at five radii, and its mean and RMS distance."""
    square = np.where(np.isfinite(distance), distance, 0) ** 2
    near = [
        np.log(np.maximum(1 - (distance / radius) ** 2, 0) ** 2 @ area / radius**2)
        for radius in PROFILE_RADII
    ]
    return np.stack([*near, 4 * np.sqrt(square) @ area, 4 * np.sqrt(square @ area)], axis=1)


def _transport_angle(heat: HeatFields, centre: np.ndarray, neighbour: np.ndarray) -> torch.Tensor:
    angle = -np.angle(heat.parallel[centre, neighbour])
    return torch.from_numpy(np.where(centre == neighbour, 0.0, angle))


def _pairs(heat: HeatFields, distance: np.ndarray) -> Pairs:
    count, joined = len(distance), np.isfinite(distance)
    apart = joined & (distance > 0)
    transport = np.where(apart, heat.parallel[:count, :count].conj(), joined)
    # The way from p to q is against the field that spreads from q, which needs no transport.
    direction = np.where(apart, -heat.radial[:count, :count].T, 0) / np.where(apart, distance, 1)
    tables = {
        "joined": joined,
        "distance": np.where(joined, distance, 0),
        "direction_angle": np.angle(direction),
        "direction_strength": np.tanh(np.abs(direction) / _FADE),
        "transport_angle": np.angle(transport),
        "transport_strength": np.tanh(np.abs(transport) / _FADE),
    }
    tensors = {name: torch.from_numpy(np.ascontiguousarray(x))[None] for name, x in tables.items()}
    return Pairs(place=torch.arange(count), **tensors)


def _level(heat: HeatFields, distance: np.ndarray, area: np.ndarray, radius: float) -> Level:
    centre, neighbour = (np.ascontiguousarray(x) for x in np.nonzero(distance < radius))
    transport_angle = _transport_angle(heat, centre, neighbour)
    direction = np.angle(heat.radial[centre, neighbour]) + transport_angle.numpy()
    log_map = distance[centre, neighbour, None] * np.c_[np.cos(direction), np.sin(direction)]
    return Level(
        offsets=torch.from_numpy(np.searchsorted(centre, np.arange(len(area) + 1))),
        centre=torch.from_numpy(centre),
        neighbour=torch.from_numpy(neighbour),
        log_map=torch.from_numpy(log_map),
        transport_angle=transport_angle,
        area=torch.from_numpy(area),
        mesh_index=torch.zeros(len(area), dtype=torch.int64),
        mesh_count=1,
        max_neighbours=int(np.bincount(centre).max()),
        radius=radius,
    )
