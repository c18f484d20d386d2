"""Regular fields and value kernels, in forms that can be drawn."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from numpy.typing import ArrayLike
from torch import nn

from get_core._support.brief import Brief
from get_core._support.errors import InputError
from get_core.analysis.recording import Trace
from get_core.debug.subject import array, attention_layer, check_index, named
from get_core.kernels.edges import monomials
from get_core.nn import SelfAttention
from get_core.nn.hooks import has_method


@dataclass(frozen=True, eq=False, repr=False)
class RegularField(Brief):
    """One field on one level. No method's result depends on the frames."""

    values: Float[np.ndarray, "n order"]
    frames: Float[np.ndarray, "n 3 3"]
    samples: Int[np.ndarray, " n"]
    """The fine sample that each row belongs to."""

    def norm(self) -> Float[np.ndarray, " n"]:
        """The root mean square over directions."""
        return np.sqrt(np.mean(self.values**2, axis=1))

    def direction(self) -> Float[np.ndarray, "n 3"]:
        """The tangent vector to the peak of frequency 1, as long as that wave is high."""
        waves = self._waves()
        if waves.shape[1] == 1:
            return np.zeros((len(waves), 3))
        return self._in_space(waves[:, 1:2].conj())[:, 0]

    def roses(self, points: int = 48) -> tuple[Float[np.ndarray, "n points 3"], np.ndarray]:
        """Closed outlines, as offsets from each sample, and the field's value at each point.

        The radius is the magnitude of the field's Fourier series; the values give the sign.
        """
        if points < 3:
            raise InputError(f"a rose needs at least 3 points, not {points}")
        # Start towards an axis of space and not at e₁, or the points would slide with the gauge.
        rows, axis = np.arange(len(self.frames)), (np.abs(self.frames[:, 2, 0]) > 0.9).astype(int)
        start = np.arctan2(self.frames[rows, 1, axis], self.frames[rows, 0, axis])
        turns = np.exp(1j * (start[:, None] + 2 * np.pi * np.arange(points) / points))
        values = np.polynomial.polynomial.polyval(turns, self._waves().T[..., None], False).real
        return self._in_space(np.abs(values) * turns), values

    def _waves(self) -> np.ndarray:
        """The c_k with f(φ) = Re Σ c_k exp(ikφ)."""
        waves = np.fft.rfft(self.values, axis=1, norm="forward")
        waves[:, 1:] *= 2
        return waves

    def _in_space(self, tangents: np.ndarray) -> np.ndarray:
        return np.stack([tangents.real, tangents.imag], axis=-1) @ self.frames[:, :2]


def field_counts(trace: Trace) -> dict[str, int]:
    """The modules whose recorded output is regular fields, and how many fields each has.

    Args:
        trace: What `record` gave.
    """
    sizes = len(trace.graph.fine), len(trace.graph.coarse)
    return {
        name: x.shape[2]
        for name, x in trace.features.items()
        if x.ndim == 3 and len(x) in sizes and x.shape[1] % 2 and name not in trace.vectors
    }


def regular_field(trace: Trace, layer: str, field: int) -> RegularField:
    """One field of the output of any module in `field_counts`.

    Args:
        trace: What `record` gave.
        layer: The module's path.
        field: The field's number.
    """
    check_index(field, named(field_counts(trace), layer, "layer with regular fields"), "the field")
    values, graph = array(trace.features[layer][..., field]), trace.graph
    fine = len(values) == len(graph.fine)
    samples = np.arange(len(values)) if fine else graph.coarse_sample.cpu().numpy()
    return RegularField(values, array(graph.frames)[samples], samples)


def value_kernel(
    model: nn.Module, layer: str, out_field: int, in_field: int, points: ArrayLike
) -> Float[np.ndarray, "points out_direction in_direction"]:
    """The block of W_V(u) between two fields (Eq. 18).

    Args:
        model: The module that holds the layer.
        layer: The path of an attention layer that does not override `value`.
        out_field: The number of the output field.
        in_field: The number of the input field.
        points: Places in the unit disc, as u / radius, of the shape (n, 2).
    """
    module = attention_layer(model, layer)
    if not isinstance(module, SelfAttention):
        raise InputError(f"{layer} is a global layer, whose values have no kernel to show")
    if not has_method(module, "value", SelfAttention.value):
        raise InputError(f"{layer} has a `value` method of its own, so it has no kernel to show")
    matrices = array(module.value_matrices())
    check_index(out_field, matrices.shape[2], "the output field")
    check_index(in_field, matrices.shape[4], "the input field")
    disc = np.asarray(points, dtype=float)
    if disc.ndim != 2 or disc.shape[1] != 2:
        raise InputError(f"the points must have the shape (n, 2), not {disc.shape}")
    terms = array(monomials(torch.from_numpy(2 * disc), module.degree))
    return np.tensordot(terms, matrices[:, :, out_field, :, in_field], 1)
