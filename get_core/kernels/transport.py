"""Ways to turn a regular field by an angle that is not a multiple of 2π/N.

Each commutes with cyclic shifts, so it multiplies every frequency by one complex number. A rule
maps angles and N to those numbers, for the frequencies 1 to (N − 1) / 2.
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from get_core.groups import fourier_matrix
from get_core.kernels.constants import constant

Turns = Float[Tensor, "edges 2 frequencies"]
"""Real parts, then imaginary parts."""


def extension(angle: Float[Tensor, " edges"], order: int) -> Turns:
    """The paper's rule (Eq. 14): frequency k turns by kθ."""
    frequency = torch.arange(1, order // 2 + 1, dtype=angle.dtype, device=angle.device)
    phase = angle[:, None] * frequency
    return torch.stack([phase.cos(), phase.sin()], dim=1)


def truncation(angle: Float[Tensor, " edges"], order: int) -> Turns:
    """The nearest whole shift."""
    step = 2 * math.pi / order
    return extension((angle / step).round() * step, order)


def interpolation(angle: Float[Tensor, " edges"], order: int) -> Turns:
    """A linear blend of the two nearest shifts, which shrinks the field."""
    step = 2 * math.pi / order
    below = (angle / step).floor()
    share = (angle / step - below)[:, None, None]
    return torch.lerp(extension(below * step, order), extension((below + 1) * step, order), share)


def no_transport(angle: Float[Tensor, " edges"], order: int) -> Turns:
    """Coordinates are copied from frame to frame."""
    return extension(torch.zeros_like(angle), order)


TRANSPORT_RULES: dict[str, Callable[[Tensor, int], Turns]] = {
    "extension": extension,
    "interpolation": interpolation,
    "truncation": truncation,
    "none": no_transport,
}


def turn_spectrum(
    spectrum: Float[Tensor, "... order fields"], turns: Float[Tensor, "... 2 frequencies"]
) -> Float[Tensor, "... order fields"]:
    """Apply a rule's numbers to fields in the Fourier basis."""
    mean, waves = spectrum.split([1, spectrum.shape[-2] - 1], dim=-2)
    x, y = waves.unflatten(-2, (turns.shape[-1], 2)).unbind(-2)
    cos, sin = turns.unsqueeze(-1).unbind(-3)
    turned = torch.stack([cos * x - sin * y, sin * x + cos * y], dim=-2)
    return torch.cat([mean, turned.flatten(-3, -2)], dim=-2)


def transport(
    field: Float[Tensor, "n order fields"], angle: Float[Tensor, " n"], rule: str = "extension"
) -> Float[Tensor, "n order fields"]:
    """Turn regular fields by any angles (Eq. 14).

    `transport(features[level.neighbour], level.transport_angle)` gives each neighbour's fields in
    its centre's frame.

    Args:
        field: Regular fields, with a row for each angle.
        angle: In radians, counter-clockwise.
        rule: A name in `TRANSPORT_RULES`. The default is the paper's.
    """
    order = field.shape[1]
    numbers = TRANSPORT_RULES[rule](angle, order).flatten(1).to(field.dtype)
    matrices = pad(numbers, (1, 0), value=1) @ constant(field, _turn_basis, order)
    return matrices.unflatten(1, (order, order)) @ field


def _turn_basis(order: int) -> np.ndarray:
    """The matrices that 1, each real part and each imaginary part multiply, flattened."""
    fourier = fourier_matrix(order)
    mean, cos, sin = fourier[:1], fourier[1::2], fourier[2::2]

    def outer(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left[:, :, None] * right[:, None]

    real, imaginary = outer(cos, cos) + outer(sin, sin), outer(sin, cos) - outer(cos, sin)
    return np.concatenate([outer(mean, mean), real, imaginary]).reshape(order, -1)
