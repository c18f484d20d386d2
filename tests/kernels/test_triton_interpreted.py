"""The Triton kernels against the plain path, in Triton's interpreter.

Triton chooses between interpreting and compiling when it is imported, so the comparisons run in a
process of their own: this file, as a script.
"""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch

from get_core.kernels import use_backend
from get_core.nn import SelfAttention
from tests.cuda.cases import attend_results, check_operators, random_level, relative_error

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not find_spec("triton") and not (sys.platform == "linux" and os.environ.get("CI")),
        reason="needs Triton",
    ),
]

# Neighbours of each sample, N, fields, heads, degree and score.
CASES = {
    "trivial group": ((1, 3, 2), 1, 5, 1, 0, "relu"),
    "trivial group, square": ((2, 3), 1, 1, 2, 2, "square"),
    "odd fields and heads": ((4, 1, 3), 3, 7, 3, 1, "relu"),
    "several tiles of neighbours": ((70, 32, 1), 9, 12, 2, 2, "relu"),
    "several tiles, square": ((33, 16, 2), 9, 9, 3, 2, "square"),
    "several blocks of rows and columns": ((17, 2), 17, 9, 3, 4, "relu"),
    "largest order": ((3, 2), 31, 3, 1, 3, "square"),
    "most fields": ((2, 3), 3, 256, 1, 0, "relu"),
    "several groups of heads": ((2, 2), 3, 2, 8, 1, "square"),
}
LAYERS = {"paper": {}, "exact": {"exact": True}, "shrinking": {"transport": "interpolation"}}


def layer_results(options, compiled=False):
    torch.manual_seed(0)
    layer, level = SelfAttention(3, 4, 5, heads=2, **options), random_level((3, 5, 1, 4))
    features = torch.randn(len(level), 5, 3, requires_grad=True)
    run = torch.compile(layer, fullgraph=True, backend="aot_eager") if compiled else layer
    output = run(features, level)
    inputs = {"features": features, **dict(layer.named_parameters())}
    gradients = torch.autograd.grad(output, list(inputs.values()), torch.randn(output.shape))
    return {"output": output, **dict(zip(inputs, gradients, strict=True))}


def compare(compute, *arguments):
    with use_backend("plain"):
        expected = compute(*arguments)
    with use_backend("triton"):
        found = compute(*arguments)
    return {name: relative_error(found[name], expected[name]) for name in expected}


@pytest.fixture(scope="module")
def errors():
    result = subprocess.run(
        [sys.executable, "-m", "tests.kernels.test_triton_interpreted"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"TRITON_INTERPRET": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("case", [*CASES, *LAYERS, "compiled"])
def test_outputs_and_gradients_match_the_plain_path(errors, case):
    assert len(errors[case]) >= 4
    assert all(error < 1e-5 for error in errors[case].values()), errors[case]


if __name__ == "__main__":
    table = {name: compare(attend_results, *case) for name, case in CASES.items()}
    table |= {name: compare(layer_results, options) for name, options in LAYERS.items()}
    table["compiled"] = compare(layer_results, {}, True)
    check_operators("triton", (2, 3), 3, 2, 1, 1)
    print(json.dumps(table))
