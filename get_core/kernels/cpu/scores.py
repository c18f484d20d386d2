"""The attention scores of one centre and their gradients, with one edge in each lane."""

from typing import NamedTuple

from get_core._support.simd import (
    Array,
    Index,
    Sum,
    Value,
    as_float,
    loop,
    smaller,
    splat,
    vector,
    where_positive,
)
from get_core.kernels.cpu.algebra import add_columns, load_columns, to_directions, to_spectrum
from get_core.kernels.cpu.launch import LANES
from get_core.kernels.cpu.rows import Shape
from get_core.kernels.edges import SCORE_FLOOR


class Inputs(NamedTuple):
    """`packed`, the same as `rows.arrange` lays it out, and the table of edges."""

    packed: Array
    values: Array
    queries: Array
    offsets: Array
    neighbour: Array
    weight: Array
    monomials: Array
    turns: Array


class _Lanes:
    """The edges from `first` on. Lanes past the centre's last edge repeat that one."""

    def __init__(self, s: Shape, x: Inputs, centre: Value, head: Index, first: Value) -> None:
        stop = x.offsets[centre + 1]
        edges = [smaller(first + lane, stop - 1) for lane in range(LANES)]
        neighbours = [x.neighbour[edge] for edge in edges]
        self.present = as_float(stop - first) - vector(range(LANES))
        """Positive in the lanes that count."""
        self.weight = vector([x.weight[sample] for sample in neighbours])
        self.queries = [(sample * s.heads + head) * s.query for sample in neighbours]
        turns = load_columns([x.turns + edge * (s.order - 1) for edge in edges], s.order - 1)
        self.turns = list(zip(turns[: s.frequencies], turns[s.frequencies :], strict=True))

        query = load_columns([x.queries + at for at in self.queries], s.order)
        key = x.packed + _key(s, centre, head)
        self.summed = [query[0] + key[0]]
        """The spectrum of the key plus the transported query."""
        for k, (cos, sin) in enumerate(self.turns):
            a, b, at = query[2 * k + 1], query[2 * k + 2], (2 * k + 1) * s.width
            self.summed += [key[at] + cos * a - sin * b, key[at + s.width] + sin * a + cos * b]


def _key(s: Shape, centre: Value, head: Index) -> Value:
    return centre * (s.order * s.width) + (s.fields + s.heads) + head


def score(s: Shape, x: Inputs, centre: Value, head: Index, scores: Array) -> Value:
    """Write the weighted scores of the centre's edges (Eq. 20), and return their sum."""
    start, total = x.offsets[centre], Sum(splat(0, LANES))
    for first in loop(start, x.offsets[centre + 1], LANES):
        lanes = _Lanes(s, x, centre, head, first)
        if s.square:  # The Fourier basis is orthogonal, so it keeps the sum of squares.
            terms = [part * part for part in lanes.summed]
        else:
            terms = [where_positive(part, part) for part in to_directions(lanes.summed)]
        mean = sum(terms[1:], terms[0]) * (1 / s.order)
        found = where_positive(lanes.present, (mean + SCORE_FLOOR) * lanes.weight)
        scores[first - start] = found
        total.add(found)
    return total.value.total()


def pull_back(
    s: Shape,
    x: Inputs,
    centre: Value,
    head: Index,
    slopes: Array,
    mean_slope: Value,
    total: Value,
    query_gradient: Array,
    packed_gradient: Array,
) -> None:
    """From the `slopes` ∂L/∂α, add to the queries' gradient and write the centre's key's.

    The normalisation takes their `mean_slope`, Σ α ∂L/∂α, off every score's gradient.
    """
    start, key = x.offsets[centre], [Sum(splat(0, LANES)) for _ in range(s.order)]
    share = splat((2 if s.square else 1) / s.order, LANES) / total
    for first in loop(start, x.offsets[centre + 1], LANES):
        lanes = _Lanes(s, x, centre, head, first)
        slope = (slopes.load(first - start, LANES) - mean_slope) * lanes.weight * share
        slope = where_positive(lanes.present, slope)
        if s.square:
            pulls = [part * slope for part in lanes.summed]
        else:
            pulls = to_spectrum([where_positive(x, slope) for x in to_directions(lanes.summed)])
        for part, pull in zip(key, pulls, strict=True):
            part.add(pull)
        back = [pulls[0]]
        for (cos, sin), a, b in zip(lanes.turns, pulls[1::2], pulls[2::2], strict=True):
            back += [cos * a + sin * b, cos * b - sin * a]
        add_columns([query_gradient + at for at in lanes.queries], back)
    for n, part in enumerate(key):
        packed_gradient[_key(s, centre, head) + n * s.width] = part.value.total()
