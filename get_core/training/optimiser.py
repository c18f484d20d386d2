"""The optimisers: AdamW, and SOAP (Vyas et al. 2024), which is Adam in a rotated basis.

A kernel's coefficients have strongly correlated gradients, as its Taylor terms and its input
fields overlap. SOAP turns each axis of a weight to the eigenvectors of its gradients' covariance
along that axis. No axis here is long, so that costs little beside a pass over a mesh.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, distributed, nn

_BETAS = (0.9, 0.99)
_REFRESH = 10
"""Steps between updates of the bases."""


def make_optimiser(
    model: nn.Module, weight_decay: float, kind: str = "adamw"
) -> torch.optim.Optimizer:
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": weight_decay},
        {"params": [p for p in model.parameters() if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return Soap(groups) if kind == "soap" else torch.optim.AdamW(groups, betas=_BETAS, fused=True)


class Soap(torch.optim.Optimizer):
    """Weights of one shape are stacked and stepped together; the first of them holds the state."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 1e-3, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            alike: dict[torch.Size, list[Tensor]] = {}
            for weight in group["params"]:
                if weight.grad is not None:
                    alike.setdefault(weight.shape, []).append(weight)
            for weights in alike.values():
                gradient = torch.stack([weight.grad for weight in weights])  # type: ignore[misc]
                directions = _direction(gradient, self.state[weights[0]])
                for weight, direction in zip(weights, directions, strict=True):
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(direction, alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    """Adam's step for a stack of gradients, in bases that have not yet seen these gradients."""
    axes = range(1, gradient.ndim) if gradient.ndim > 2 else range(0)
    if not state:
        state["step"] = torch.zeros(())
        state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
        for axis in axes:
            eye = torch.eye(gradient.shape[axis]).to(gradient).repeat(len(gradient), 1, 1)
            state[f"basis{axis}"], state[f"covariance{axis}"] = eye, torch.zeros_like(eye)
    step, bases = int(state["step"].add_(1)), [state[f"basis{axis}"] for axis in axes]
    mean = state["mean"].lerp_(gradient, 1 - _BETAS[0]) / (1 - _BETAS[0] ** step)
    square = state["square"].lerp_(_turn(gradient, bases).square(), 1 - _BETAS[1])
    turned = _turn(mean, bases) / ((square / (1 - _BETAS[1] ** step)).sqrt() + 1e-8)
    direction = _turn(turned, [basis.mT for basis in bases])
    for axis, basis in zip(axes, bases, strict=True):
        rows = gradient.movedim(axis, 1).flatten(2)
        covariance = state[f"covariance{axis}"].lerp_((rows @ rows.mT).nan_to_num(), 1 - _BETAS[1])
        if step % _REFRESH == 0:
            fresh = torch.linalg.eigh(covariance.cpu().double()).eigenvectors.float().to(basis)
            if distributed.is_initialized():  # Machines that round otherwise would drift apart.
                distributed.broadcast(fresh := fresh.contiguous(), src=0)
            # Each new direction inherits the variance of the old ones, by its share of each.
            square.copy_(_along(square, axis, (basis.mT @ fresh).square()))
            basis.copy_(fresh)
    return direction


def _turn(stack: Tensor, bases: list[Tensor]) -> Tensor:
    for axis, basis in enumerate(bases, start=1):
        stack = _along(stack, axis, basis)
    return stack


def _along(stack: Tensor, axis: int, matrices: Tensor) -> Tensor:
    """Multiply one axis of each member of the stack by that member's matrix."""
    moved = stack.movedim(axis, -1)
    return (moved.flatten(1, -2) @ matrices).view(moved.shape).movedim(-1, axis)
