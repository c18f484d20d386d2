import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

SCRIPT = """
import torch
from get_core.nn import SelfAttention
from tests.cuda.cases import random_level

torch.manual_seed(0)
layer, level = SelfAttention(12, 12, 9, heads=2), random_level([70] * 20).to("cpu", torch.float32)
features = torch.randn(len(level), 9, 12, requires_grad=True)
output = layer(features, level)
output.square().sum().backward()
print(output.flatten().tolist(), features.grad.flatten().tolist())
"""


def test_fresh_and_cached_kernels_round_alike(tmp_path):
    """A first run compiles the kernels, and its resumption loads them."""

    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "GET_BACKEND": "numba"}
        return subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment)

    fresh = run()
    assert list(tmp_path.rglob("*.nbc"))
    same = run() == fresh  # Spares pytest a diff of thousands of numbers.
    assert same
