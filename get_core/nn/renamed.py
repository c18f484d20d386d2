"""The names under which earlier releases stored weights."""

from torch import Tensor


def with_current_names(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Before version 0.2, an attention layer's `value_weight` was called `value`."""

    def current(name: str) -> str:
        in_attention = f"{name.removesuffix('value')}mix.weight" in tensors
        return f"{name}_weight" if name.endswith(".value") and in_attention else name

    return {current(name): tensor for name, tensor in tensors.items()}
