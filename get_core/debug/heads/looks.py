"""Where a head looks, from its recorded weights."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from get_core._support.brief import Brief
from get_core._support.head_figures import Discs
from get_core.analysis.recording import LayerTrace, Trace
from get_core.debug.heads.landmarks import landmarks
from get_core.debug.subject import array, check_index, named
from get_core.tasks import Prediction, judge

RINGS, SECTORS = 4, 12


@dataclass(frozen=True, eq=False, repr=False)
class Look(Brief):
    """Every figure is a mean over the surface, by area."""

    departure: float
    """The share of the weight that has moved from where uniform attention has it: 0 to 1."""
    reach: float
    """The mean distance looked at, over that of uniform attention. Under 1 is near."""
    directedness: float
    """The length of `head_directions`: 0 for no preferred side, about 1 for a single direction."""
    pattern: Float[np.ndarray, "rings sectors"]
    """Weight over uniform in the disc, turned so that the preferred direction is in sector 0."""
    crossing: float
    """The weight that goes to other parts, over that of uniform attention. NaN without parts."""
    parts: Float[np.ndarray, "classes classes"]
    """The share of all weight that goes from each part to each. Empty unless parts have names."""
    uniform_parts: Float[np.ndarray, "classes classes"]
    landmarks: Float[np.ndarray, "landmarks 3"]
    """For each of the `LANDMARKS`: its share of all weight, that share if uniform, and the share of
    the surface for which there is such a place. Empty for a local head."""


def mean_look(looks: list[Look]) -> Look:
    """A mesh of one part has no `crossing`, and does not count for it."""
    values = {x.name: [getattr(look, x.name) for look in looks] for x in fields(Look)}
    values["crossing"] = [x for x in values["crossing"] if np.isfinite(x)] or [np.nan]
    means: dict[str, Any] = {name: sum(each) / len(each) for name, each in values.items()}
    return Look(**means)


def head_directions(trace: Trace, layer: str, head: int) -> Float[np.ndarray, "samples 3"]:
    """The side that a head prefers at each sample, as a tangent vector in space.

    Its length is 0 for uniform attention, and about 1 if all weight lies in one direction. In a
    pooled layer the rows are those of `graph.coarse_sample`.

    Args:
        trace: What `record` gave.
        layer: The attention layer's path.
        head: The head's number.
    """
    call = named({x.name: x for x in trace.layers}, layer, "attention layer")
    check_index(head, call.weights.shape[1], f"the head of {layer}")
    frames = array(trace.graph.frames[trace.graph.coarse_sample if call.coarse else ...])
    direction = _discs(call).direction(array(call.weights[:, head]))[:, None]
    return direction.real * frames[:, 0] + direction.imag * frames[:, 1]


def looks_of(call: LayerTrace, prediction: Prediction) -> list[Look]:
    """One for each head. The parts are those that the model itself predicts."""
    discs, area = _discs(call), array(call.level.area)
    area, centre = area / area.sum(), call.level.centre.cpu().numpy()
    ends = _parts_at_ends(call, prediction)
    count = len(prediction.config.class_names) if ends is not None else 0
    even, looks = area[centre] * discs.uniform, []
    ring = (discs.lengths * RINGS / call.level.radius).astype(int).clip(max=RINGS - 1)
    usual, uniform_parts = area @ discs.distance(discs.uniform), _between_parts(ends, even, count)
    leads = landmarks(call.level) if call.is_global else np.zeros((0, len(centre)), bool)
    seeking = np.array([area @ (discs.total(x) > 0) for x in leads])
    for weights in array(call.weights).T:
        direction, shares = discs.direction(weights), area[centre] * weights
        look = Look(
            departure=float(area @ discs.departure(weights)),
            reach=float(area @ discs.distance(weights) / usual) if usual else 1.0,
            directedness=float(area @ np.abs(direction)),
            pattern=_pattern(ring, discs.angles - np.angle(direction)[centre], shares, even),
            crossing=_crossing(ends, shares, even),
            parts=_between_parts(ends, shares, count),
            uniform_parts=uniform_parts,
            landmarks=np.stack([leads @ shares, leads @ even, seeking], axis=1),
        )
        looks.append(look)
    return looks


def _discs(call: LayerTrace) -> Discs:
    level = call.level
    return Discs(level.offsets.cpu().numpy(), array(level.log_map) @ [1, 1j], array(call.uniform))


def _parts_at_ends(call: LayerTrace, prediction: Prediction) -> Int[np.ndarray, "2 edges"] | None:
    """The part at each edge's centre and at its neighbour."""
    if (parts := judge(prediction).sample_parts()) is None:
        return None
    if call.coarse:
        parts = parts[prediction.geometry.graph.coarse_sample.numpy()]
    return parts[np.array([call.level.centre.cpu().numpy(), call.level.neighbour.cpu().numpy()])]


def _pattern(
    ring: np.ndarray, angle: np.ndarray, shares: np.ndarray, even: np.ndarray
) -> np.ndarray:
    """The innermost ring is one cell, as the centre has no side."""
    sector = np.rint(angle * (SECTORS / (2 * np.pi))).astype(int) % SECTORS
    cell = ring * SECTORS + sector * (ring > 0)
    given, usual = (np.bincount(cell, x, RINGS * SECTORS) for x in (shares, even))
    pattern = np.divide(given, usual, out=np.ones_like(given), where=usual > 0)
    pattern[:SECTORS] = pattern[0]
    return pattern.reshape(RINGS, SECTORS)


def _crossing(ends: np.ndarray | None, shares: np.ndarray, even: np.ndarray) -> float:
    if ends is None or not (across := ends[0] != ends[1]).any():
        return np.nan
    return float(shares[across].sum() / even[across].sum())


def _between_parts(ends: np.ndarray | None, shares: np.ndarray, count: int) -> np.ndarray:
    if ends is None or not count:
        return np.zeros((0, 0))
    return np.bincount(ends[0] * count + ends[1], shares, count**2).reshape(count, count)
