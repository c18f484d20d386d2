"""The tile sizes and grid of each Triton kernel, for one shape of layer.

They are fixed rather than autotuned: tuning makes the host wait, which a CUDA graph forbids.
"""

from functools import cache
from typing import Any, NamedTuple

from torch import Tensor
from triton import cdiv, next_power_of_2

from get_core.kernels import triton_moments, triton_scores

_SHORTEST = 16
"""`tl.dot` sums over no fewer elements."""


class Launch(NamedTuple):
    kernel: Any
    blocks: tuple[int, ...]
    """The grid after its first axis, which is the samples: only that one may exceed 65,535."""
    constants: dict[str, int]
    warps: int

    def __call__(self, samples: int, *tensors: Tensor) -> None:
        self.kernel[samples, *self.blocks](*tensors, **self.constants, num_warps=self.warps)


class Plan(NamedTuple):
    scores_forward: Launch
    scores_backward: Launch
    moments_forward: Launch
    moments_backward: Launch


@cache
def plan(order: int, fields: int, heads: int, terms: int, square: bool) -> Plan:
    spectrum = _tile(order, 32)
    scores = {"N": order, "HEADS": heads, "SQUARE": square, "SPECTRUM": spectrum}
    scores |= {"EDGES": 512 // spectrum}

    all_rows, all_columns = heads * terms, (order // 2 + 1) * fields
    rows, columns = _tile(all_rows, 32), _tile(all_columns, 64)
    blocks = cdiv(all_columns, columns), cdiv(all_rows, rows)
    # The backward kernel unrolls its heads and terms; more of them would spill registers.
    group = max(size for size in (1, 2, 3, 4) if heads % size == 0 and size * terms <= 18)
    moments = {"N": order, "FIELDS": fields, "HEADS": heads, "TERMS": terms}
    moments |= {"COLUMNS": columns, "EDGES": 16}
    return Plan(
        Launch(triton_scores.scores_forward, (heads,), scores, 4),
        Launch(triton_scores.scores_backward, (heads,), scores, 4),
        Launch(triton_moments.moments_forward, blocks, moments | {"ROWS": rows}, 4),
        Launch(
            triton_moments.moments_backward,
            (blocks[0], heads // group),
            moments | {"GROUP": group},
            4,
        ),
    )


def _tile(size: int, most: int) -> int:
    return min(max(next_power_of_2(size), _SHORTEST), most)
