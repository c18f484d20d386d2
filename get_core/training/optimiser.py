"""The optimisers: AdamW, and SOAP (Vyas et al. 2024), which is Adam in a rotated basis.

A kernel's coefficients have strongly correlated gradients, as its Taylor terms and its input
fields overlap. SOAP turns each axis of a weight to the eigenvectors of its gradients' covariance
along that axis. No axis here is long, so that costs little beside a pass over a mesh.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, distributed, nn

State = dict[str, Tensor]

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
        stale = []
        for group in self.param_groups:
            alike: dict[torch.Size, list[Tensor]] = {}
            for weight in group["params"]:
                if weight.grad is not None:
                    alike.setdefault(weight.shape, []).append(weight)
            if not alike:
                continue
            gradients = [torch.stack([x.grad for x in weights]) for weights in alike.values()]  # type: ignore[misc]
            states = [self.state[weights[0]] for weights in alike.values()]
            directions = [x for stack in _directions(gradients, states) for x in stack]
            stepped = [weight for weights in alike.values() for weight in weights]
            torch._foreach_mul_(stepped, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(stepped, directions, alpha=-group["lr"])
            for gradient, state in zip(gradients, states, strict=True):
                _gather_covariances(gradient, state)
            stale += [x for x in states if _axes(x) and int(x["step"]) % _REFRESH == 0]
        if stale:
            _refresh(stale)


def _begin(gradient: Tensor, state: State) -> None:
    state["step"] = torch.zeros(())
    state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
    for axis in _axes(state):
        eye = torch.eye(gradient.shape[axis], dtype=gradient.dtype, device=gradient.device)
        eye = eye.repeat(len(gradient), 1, 1)
        state[f"basis{axis}"], state[f"covariance{axis}"] = eye, torch.zeros_like(eye)


def _axes(state: State) -> range:
    """Those of the stack that are turned. A vector of weights takes Adam's own step."""
    count = state["mean"].ndim
    return range(1, count) if count > 2 else range(0)


def _directions(gradients: list[Tensor], states: list[State]) -> list[Tensor]:
    """Adam's step for each stack of gradients, in bases that have not yet seen them."""
    for gradient, state in zip(gradients, states, strict=True):
        if not state:
            _begin(gradient, state)
    steps = [int(state["step"].add_(1)) for state in states]
    bases = [[state[f"basis{axis}"] for axis in _axes(state)] for state in states]
    means, squares = ([state[name] for state in states] for name in ("mean", "square"))
    turned = list(map(_turn, gradients, bases))
    torch._foreach_lerp_(means, gradients, 1 - _BETAS[0])
    torch._foreach_lerp_(squares, torch._foreach_mul(turned, turned), 1 - _BETAS[1])
    spreads = torch._foreach_div(squares, [1 - _BETAS[1] ** step for step in steps])
    torch._foreach_sqrt_(spreads)
    torch._foreach_add_(spreads, 1e-8)
    torch._foreach_mul_(spreads, [1 - _BETAS[0] ** step for step in steps])
    scaled = torch._foreach_div(list(map(_turn, means, bases)), spreads)
    return [_turn(x, [basis.mT for basis in own]) for x, own in zip(scaled, bases, strict=True)]


def _gather_covariances(gradient: Tensor, state: State) -> None:
    for axis in _axes(state):
        rows = gradient.movedim(axis, 1).flatten(2)
        state[f"covariance{axis}"].baddbmm_(rows, rows.mT, beta=_BETAS[1], alpha=1 - _BETAS[1])


def _refresh(states: list[State]) -> None:
    """Find all new bases on the host, with one transfer each way."""
    old = [state[f"covariance{axis}"] for state in states for axis in _axes(state)]
    sizes, joined = [x.numel() for x in old], torch.cat([x.flatten() for x in old])
    found = [
        torch.linalg.eigh(flat.view(like.shape)).eigenvectors.flatten()
        for flat, like in zip(joined.nan_to_num().cpu().double().split(sizes), old, strict=True)
    ]
    joined.copy_(torch.cat(found).float())
    if distributed.is_initialized():  # Machines that round otherwise would drift apart.
        distributed.broadcast(joined, src=0)
    parts = iter(joined.split(sizes))
    for state in states:
        bases = [state[f"basis{axis}"] for axis in _axes(state)]
        fresh = [next(parts).view(basis.shape) for basis in bases]
        # Each new direction inherits the variance of the old ones, by its share of each.
        shares = [(basis.mT @ new).square() for basis, new in zip(bases, fresh, strict=True)]
        state["square"] = _turn(state["square"], shares)
        torch._foreach_copy_(bases, fresh)


def _turn(stack: Tensor, matrices: list[Tensor]) -> Tensor:
    """Multiply each axis of each member by that member's matrix for the axis.

    Each product moves the first axis to the end, so all come round again without a copy.
    """
    turned = stack
    for matrix in matrices:
        turned = torch.bmm(turned.reshape(*matrix.shape[:2], -1).mT, matrix)
    return turned.view(stack.shape)
