"""Whether torch is tracing or transforming the code that runs now."""

import torch


def is_transformed() -> bool:
    """Within `torch.func.grad`, `vmap` and the like, whose tensors must not outlive the call."""
    return torch._C._are_functorch_transforms_active()


def is_traced() -> bool:
    return torch.compiler.is_compiling() or is_transformed()
