"""The Triton kernels compile for real GPUs, which takes no GPU."""

import os
import re
import subprocess
import sys

import pytest

if not (sys.platform == "linux" and os.environ.get("CI")):
    pytest.importorskip("triton")

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from get_core.kernels.triton_plan import Plan, plan

pytestmark = pytest.mark.slow

SHARED_BYTES = 48 * 1024
"""What every CUDA device gives a program."""


def compile_for(launch, architecture):
    """As at run time, where torch's tensors are aligned to 16 bytes."""
    names = launch.kernel.arg_names
    types = dict.fromkeys(names, "*fp32") | {"offsets": "*i64", "neighbour": "*i64"}
    types |= dict.fromkeys(launch.constants, "constexpr")
    pointers = [i for i, name in enumerate(names) if name not in launch.constants]
    aligned = {(i,): [["tt.divisibility", 16]] for i in pointers}
    return triton.compile(
        ASTSource(launch.kernel, types, launch.constants, aligned),
        target=GPUTarget("cuda", architecture, 32),
        options={"num_warps": launch.warps},
    )


@pytest.mark.parametrize("kernel", Plan._fields)
@pytest.mark.parametrize(
    ("architecture", "shape"),
    [
        pytest.param(90, (9, 12, 2, 6, False), id="sm_90-segmenter"),
        pytest.param(90, (1, 3, 1, 1, True), id="sm_90-smallest"),
        pytest.param(80, (31, 256, 32, 15, False), id="sm_80-largest"),
    ],
)
def test_kernel_fits_and_keeps_float32(kernel, architecture, shape, tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    compiled = compile_for(getattr(plan(*shape), kernel), architecture)
    assert f".target sm_{architecture}" in compiled.asm["ptx"]
    assert compiled.metadata.shared <= SHARED_BYTES
    assert not re.search(r"mma\.|\.tf32", compiled.asm["ptx"]), "tensor cores round to TF32"

    binary = tmp_path / "kernel.cubin"
    binary.write_bytes(compiled.asm["cubin"])
    command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", binary]
    assert " STACK:0 " in subprocess.check_output(command, text=True), "registers spill"
