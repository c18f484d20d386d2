"""The process that `proof.py` starts: `python -m get_core.kernels.trial DEVICE BACKEND SHAPE`.

It prints the fused path's largest error in outputs and gradients, and each path's seconds.
"""

import json
import math
import sys
import time
from collections.abc import Sequence

import torch
from torch import Tensor

from get_core.geometry import Level
from get_core.kernels import Backend, attend, edge_table, use_backend
from get_core.kernels.precision import full_precision
from get_core.kernels.proof import LayerShape

SAMPLES, MOST_NEIGHBOURS, REPEATS = 1024, 200, 5


def random_level(neighbours: Sequence[int]) -> Level:
    """A level with this many neighbours at each sample. They repeat, and are not mutual."""
    counts = torch.tensor(neighbours)
    generator, samples, edges = torch.Generator().manual_seed(0), len(counts), int(counts.sum())
    return Level(
        offsets=torch.cat([counts.new_zeros(1), counts.cumsum(0)]),
        centre=torch.arange(samples).repeat_interleave(counts),
        neighbour=torch.randint(samples, (edges,), generator=generator),
        log_map=0.3 * torch.rand(edges, 2, generator=generator) - 0.15,
        transport_angle=7 * torch.rand(edges, generator=generator),
        area=(0.5 + torch.rand(samples, generator=generator)) / samples,
        mesh_index=counts.new_zeros(samples),
        mesh_count=1,
        max_neighbours=int(counts.max()),
        radius=0.2,
    )


@full_precision()
def run_trial(device: str, backend: Backend, shape: LayerShape) -> dict[str, float]:
    order, fields, heads, terms, square = shape
    degree = (math.isqrt(8 * terms + 1) - 3) // 2
    level = random_level([1 + i % MOST_NEIGHBOURS for i in range(SAMPLES)]).to(device)
    edges = edge_table(level, order=order, degree=degree, rule="extension", area_weights=True)
    generator = torch.Generator().manual_seed(1)
    packed = torch.randn(SAMPLES, order, fields + 2 * heads, generator=generator)
    packed = packed.to(device).requires_grad_()

    def results() -> list[Tensor]:
        """Each gradient stands alone, so that the large cannot hide an error in the small."""
        moments, attention = attend(packed, edges, heads, "square" if square else "relu")
        (gradient,) = torch.autograd.grad(moments.sin().sum(), packed)
        return [moments.detach(), attention, *gradient.split([fields, 2 * heads], dim=-1)]

    def measure(path: Backend) -> tuple[list[Tensor], float]:
        times = []
        with use_backend(path):
            for _ in range(REPEATS):
                started, found = time.perf_counter(), results()
                found[-1].sum().item()  # Waits for the device.
                times.append(time.perf_counter() - started)
        return found, min(times)

    (wanted, plain), (found, fused) = measure("plain"), measure(backend)
    errors = [(x - y).norm() / y.norm() for x, y in zip(found, wanted, strict=True)]
    return {"error": float(torch.stack(errors).max()), "plain": plain, "fused": fused}


if __name__ == "__main__":
    layer = LayerShape(*json.loads(sys.argv[3]))
    print(json.dumps(run_trial(sys.argv[1], sys.argv[2], layer)))  # type: ignore[arg-type]
