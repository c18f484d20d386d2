"""Products in full float32, for whatever is measured.

TF32, which NVIDIA's containers turn on, rounds each factor to three digits. That would pass for a
fault of the kernels, or for a broken symmetry.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch


def _switches() -> list[Any]:
    backends: Any = torch.backends
    return [backends.cuda.matmul, backends.mkldnn.matmul]


def uses_tf32() -> bool:
    """Whether products on a CUDA GPU do, outside `full_precision`."""
    return torch.backends.cuda.matmul.fp32_precision == "tf32"


@contextmanager
def full_precision() -> Iterator[None]:
    """Torch has an old and a new switch, and refuses to read the old one once they disagree."""
    old, new = "highest", [x.fp32_precision for x in _switches()]
    with suppress(RuntimeError):
        old = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("highest")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(old)
        for switch, value in zip(_switches(), new, strict=True):
            switch.fp32_precision = value
