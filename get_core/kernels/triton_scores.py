"""Triton kernels for the attention weights α. A program takes one centre and one head.

`probes` holds the queries, then the keys, as samples × 2·heads × N, so that a query is read in one
piece. A tile is SPECTRUM Fourier coefficients × EDGES edges, with zeros beyond the N that exist.
Edges come last because Triton spreads threads along the first axis where it cannot tell which
addresses adjoin. `bases` is the Fourier matrix, then its transpose.

Every index that grows with the batch is 64 bits wide. Loops are `while` loops because Triton 3.6's
interpreter cannot take a loaded bound for `range` under NumPy 2.4.
"""

# ruff: noqa: ANN001, ANN201, ANN202
# mypy: allow-untyped-defs

import triton
import triton.language as tl

from get_core.kernels.edges import SCORE_FLOOR

_FLOOR = tl.constexpr(SCORE_FLOOR)


@triton.jit
def _turn(turns, edge, present, N: tl.constexpr, SPECTRUM: tl.constexpr):
    """Transport takes coefficient n to cos · its own value + sin · its partner's."""
    n = tl.arange(0, SPECTRUM)[:, None]
    wave = present[None, :] & (n > 0) & (n < N)
    at = (turns + edge * (N - 1))[None, :] + (n - 1) // 2
    cos, sin = tl.load(at, wave, 1.0), tl.load(at + N // 2, wave, 0.0)
    return cos, tl.where(n % 2 == 1, -sin, sin)


@triton.jit
def _partner(n):
    """The other coefficient of the same frequency; the mean is its own partner."""
    return tl.where(n % 2 == 1, n + 1, tl.maximum(n - 1, 0))


@triton.jit
def _spectrum(key, query, cos, sin, present, N: tl.constexpr, SPECTRUM: tl.constexpr):
    """The key plus each transported query."""
    n = tl.arange(0, SPECTRUM)[:, None]
    inside = present[None, :] & (n < N)
    own = tl.load(query[None, :] + n, inside, 0.0)
    other = tl.load(query[None, :] + _partner(n), inside, 0.0)
    return tl.load(key + n, n < N, 0.0) + (cos * own + sin * other)


@triton.jit
def _change_basis(rows, matrix, N: tl.constexpr, SPECTRUM: tl.constexpr):
    i, j = tl.arange(0, SPECTRUM)[:, None], tl.arange(0, SPECTRUM)[None, :]
    return tl.dot(rows, tl.load(matrix + i * N + j, (i < N) & (j < N), 0.0), input_precision="ieee")


@triton.jit
def scores_forward(
    offsets,
    neighbour,
    turns,
    weight,
    bases,
    probes,
    scores,
    totals,
    attention,
    N: tl.constexpr,
    HEADS: tl.constexpr,
    SQUARE: tl.constexpr,
    SPECTRUM: tl.constexpr,
    EDGES: tl.constexpr,
):
    """Writes `scores`, their sums over each neighbourhood, and the quotients α."""
    centre, head = tl.program_id(0).to(tl.int64), tl.program_id(1)
    start, stop = tl.load(offsets + centre), tl.load(offsets + centre + 1)
    key = probes + (centre * 2 * HEADS + HEADS + head) * N
    sums = tl.zeros((EDGES,), tl.float32)
    first = start
    while first < stop:
        edge = first + tl.arange(0, EDGES)
        present = edge < stop
        source = tl.load(neighbour + edge, present, 0)
        cos, sin = _turn(turns, edge, present, N, SPECTRUM)
        query = probes + (source * 2 * HEADS + head) * N
        spectrum = _spectrum(key, query, cos, sin, present, N, SPECTRUM)
        if SQUARE:
            # The Fourier matrix is orthogonal, so a sum of squares needs no change of basis.
            active = tl.sum(spectrum * spectrum, 0)
        else:
            values = _change_basis(tl.trans(spectrum), bases, N, SPECTRUM)
            # Not `maximum`, which would hide a NaN from the training loop.
            active = tl.sum(tl.where(values < 0, 0.0, values), 1)
        score = (active / N + _FLOOR) * tl.load(weight + source, present, 0.0)
        tl.store(scores + edge * HEADS + head, score, present)
        sums += score
        first += EDGES
    total = tl.sum(sums, 0)
    tl.store(totals + centre * HEADS + head, total)
    # A score may be read back by another thread than the one that wrote it.
    tl.debug_barrier()
    first = start
    while first < stop:
        edge = first + tl.arange(0, EDGES)
        at = edge * HEADS + head
        tl.store(attention + at, tl.load(scores + at, edge < stop, 0.0) / total, edge < stop)
        first += EDGES


@triton.jit
def scores_backward(
    offsets,
    neighbour,
    turns,
    weight,
    bases,
    probes,
    totals,
    attention,
    attention_grad,
    probes_grad,
    N: tl.constexpr,
    HEADS: tl.constexpr,
    SQUARE: tl.constexpr,
    SPECTRUM: tl.constexpr,
    EDGES: tl.constexpr,
):
    """Adds to `probes_grad`, which starts at zero."""
    centre, head = tl.program_id(0).to(tl.int64), tl.program_id(1)
    start, stop = tl.load(offsets + centre), tl.load(offsets + centre + 1)
    # Σ_q α_q ∂L/∂α_q, which the normalisation takes off every score's gradient.
    products = tl.zeros((EDGES,), tl.float32)
    first = start
    while first < stop:
        edge = first + tl.arange(0, EDGES)
        at = edge * HEADS + head
        alpha = tl.load(attention + at, edge < stop, 0.0)
        products += alpha * tl.load(attention_grad + at, edge < stop, 0.0)
        first += EDGES
    mean_slope = tl.sum(products, 0)
    share = 1.0 / (N * tl.load(totals + centre * HEADS + head))

    key = (centre * 2 * HEADS + HEADS + head) * N
    n = tl.arange(0, SPECTRUM)
    key_grad = tl.zeros((SPECTRUM, EDGES), tl.float32)
    first = start
    while first < stop:
        edge = first + tl.arange(0, EDGES)
        present = edge < stop
        source = tl.load(neighbour + edge, present, 0)
        cos, sin = _turn(turns, edge, present, N, SPECTRUM)
        query = (source * 2 * HEADS + head) * N
        spectrum = _spectrum(probes + key, probes + query, cos, sin, present, N, SPECTRUM)
        slope = tl.load(attention_grad + edge * HEADS + head, present, 0.0) - mean_slope
        slope = slope * share * tl.load(weight + source, present, 0.0)
        if SQUARE:
            grad = 2 * spectrum * slope[None, :]
        else:
            values = _change_basis(tl.trans(spectrum), bases, N, SPECTRUM)
            values_grad = tl.where(values > 0, slope[:, None], 0.0)
            grad = tl.trans(_change_basis(values_grad, bases + N * N, N, SPECTRUM))
        key_grad += grad
        other = tl.gather(grad, tl.broadcast_to(_partner(n)[:, None] % N, (SPECTRUM, EDGES)), 0)
        target = (probes_grad + query)[None, :] + n[:, None]
        inside = present[None, :] & (n[:, None] < N)
        tl.atomic_add(target, cos * grad - sin * other, inside, sem="relaxed")
        first += EDGES
    tl.store(probes_grad + key + n, tl.sum(key_grad, 1), n < N)
