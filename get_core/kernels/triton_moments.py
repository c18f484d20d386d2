"""Triton kernels for the moments Σ_q α_pq m_t(u_pq) ρ(θ_pq) f_q.

A program takes one centre and COLUMNS columns, and walks the edges EDGES at a time. A column is one
frequency of one field: a plane vector (x, y) that transport turns, with y = 0 at frequency zero.

`triton_scores` says why edges are a tile's last axis, indices are wide and loops are `while` loops.
"""

# ruff: noqa: ANN001, ANN201, ANN202
# mypy: allow-untyped-defs

import triton
import triton.language as tl


@triton.jit
def _columns(N: tl.constexpr, FIELDS: tl.constexpr, COLUMNS: tl.constexpr):
    """Each column's frequency, field and coefficient of x, and whether it has an x and a y."""
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[:, None]
    frequency = column // FIELDS
    has_x = frequency <= N // 2
    has_y = has_x & (frequency > 0)
    return frequency, column % FIELDS, tl.maximum(2 * frequency - 1, 0), has_x, has_y


@triton.jit
def _turn(turns, edge, frequency, wave, N: tl.constexpr):
    at = turns + edge * (N - 1) + (frequency - 1)
    return tl.load(at, wave, 1.0), tl.load(at + N // 2, wave, 0.0)


@triton.jit
def moments_forward(
    offsets,
    neighbour,
    turns,
    monomials,
    packed,
    attention,
    moments,
    N: tl.constexpr,
    FIELDS: tl.constexpr,
    HEADS: tl.constexpr,
    TERMS: tl.constexpr,
    COLUMNS: tl.constexpr,
    ROWS: tl.constexpr,
    EDGES: tl.constexpr,
):
    """A product of rows × edges by edges × columns, where a row is one monomial of one head."""
    WIDTH: tl.constexpr = FIELDS + 2 * HEADS
    centre = tl.program_id(0).to(tl.int64)
    frequency, field, n, has_x, has_y = _columns(N, FIELDS, COLUMNS)
    row = tl.program_id(2) * ROWS + tl.arange(0, ROWS)[:, None]
    head, term = row // TERMS, row % TERMS
    sum_x, sum_y = tl.zeros((ROWS, COLUMNS), tl.float32), tl.zeros((ROWS, COLUMNS), tl.float32)
    first, stop = tl.load(offsets + centre), tl.load(offsets + centre + 1)
    while first < stop:
        edge = first + tl.arange(0, EDGES)[None, :]
        present = edge < stop
        at = packed + tl.load(neighbour + edge, present, 0) * (N * WIDTH) + (n * WIDTH + field)
        x, y = tl.load(at, present & has_x, 0.0), tl.load(at + WIDTH, present & has_y, 0.0)
        cos, sin = _turn(turns, edge, frequency, present & has_y, N)
        used = present & (head < HEADS)
        mixing = tl.load(attention + edge * HEADS + head, used, 0.0)
        mixing *= tl.load(monomials + edge * TERMS + term, used, 0.0)
        sum_x = tl.dot(mixing, tl.trans(cos * x - sin * y), sum_x, input_precision="ieee")
        sum_y = tl.dot(mixing, tl.trans(sin * x + cos * y), sum_y, input_precision="ieee")
        first += EDGES
    block = head.to(tl.int64) * tl.num_programs(0) + centre
    target = moments + (block * TERMS + term) * (N * FIELDS) + tl.trans(n * FIELDS + field)
    tl.store(target, sum_x, (head < HEADS) & tl.trans(has_x))
    tl.store(target + FIELDS, sum_y, (head < HEADS) & tl.trans(has_y))


@triton.jit
def moments_backward(
    offsets,
    neighbour,
    turns,
    monomials,
    packed,
    attention,
    moments_grad,
    attention_grad,
    packed_grad,
    N: tl.constexpr,
    FIELDS: tl.constexpr,
    HEADS: tl.constexpr,
    TERMS: tl.constexpr,
    COLUMNS: tl.constexpr,
    GROUP: tl.constexpr,
    EDGES: tl.constexpr,
):
    """Adds to `attention_grad` and to the value fields of `packed_grad`, which start at zero.

    A program takes GROUP heads. Atomic additions need no reverse edges; gathering instead would
    read a centre's `moments_grad`, which is heads × terms times as large, once per edge. There is
    no `tl.dot`: the terms are too few, and a sum over columns would collide in shared memory banks.
    """
    WIDTH: tl.constexpr = FIELDS + 2 * HEADS
    SIZE: tl.constexpr = N * FIELDS
    centre = tl.program_id(0).to(tl.int64)
    frequency, field, n, has_x, has_y = _columns(N, FIELDS, COLUMNS)
    first, stop = tl.load(offsets + centre), tl.load(offsets + centre + 1)
    while first < stop:
        edge = first + tl.arange(0, EDGES)[None, :]
        present = edge < stop
        with_x, with_y = present & has_x, present & has_y
        at = tl.load(neighbour + edge, present, 0) * (N * WIDTH) + (n * WIDTH + field)
        x, y = tl.load(packed + at, with_x, 0.0), tl.load(packed + at + WIDTH, with_y, 0.0)
        cos, sin = _turn(turns, edge, frequency, with_y, N)
        x, y = cos * x - sin * y, sin * x + cos * y
        grad_x, grad_y = tl.zeros_like(x), tl.zeros_like(y)
        for member in tl.static_range(GROUP):
            head = tl.program_id(2) * GROUP + member
            block = head.to(tl.int64) * tl.num_programs(0) + centre
            upstream = moments_grad + block * (TERMS * SIZE) + (n * FIELDS + field)
            pull_x, pull_y = tl.zeros_like(x), tl.zeros_like(y)
            for term in tl.static_range(TERMS):
                monomial = tl.load(monomials + edge * TERMS + term, present, 0.0)
                pull_x += monomial * tl.load(upstream + term * SIZE, has_x, 0.0)
                pull_y += monomial * tl.load(upstream + (term * SIZE + FIELDS), has_y, 0.0)
            slope = tl.sum(pull_x * x + pull_y * y, 0, keep_dims=True)
            tl.atomic_add(attention_grad + edge * HEADS + head, slope, present, sem="relaxed")
            alpha = tl.load(attention + edge * HEADS + head, present, 0.0)
            grad_x += alpha * pull_x
            grad_y += alpha * pull_y
        tl.atomic_add(packed_grad + at, cos * grad_x + sin * grad_y, with_x, sem="relaxed")
        tl.atomic_add(packed_grad + at + WIDTH, cos * grad_y - sin * grad_x, with_y, sem="relaxed")
        first += EDGES
