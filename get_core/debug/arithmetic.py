"""The arithmetic of one head at one sample, edge by edge (Eq. 5, 18 and 20)."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import nn

from get_core._support.brief import Brief
from get_core.analysis.recording import Trace
from get_core.debug.subject import array, attention_layer, check_index, named
from get_core.groups import fourier_matrix
from get_core.kernels import SCORE_FLOOR, transport
from get_core.kernels.edges import monomials


@dataclass(frozen=True, eq=False, repr=False)
class HeadArithmetic(Brief):
    """A row for each edge of the centre, with fields as values at the N directions."""

    neighbour: Int[np.ndarray, " edges"]
    log_map: Float[np.ndarray, "edges 2"]
    transport_angle: Float[np.ndarray, " edges"]
    key: Float[np.ndarray, " order"]
    """The centre's, which all its edges share."""
    query: Float[np.ndarray, "edges order"]
    """In the neighbour's frame."""
    transported_query: Float[np.ndarray, "edges order"]
    score: Float[np.ndarray, " edges"]
    """The mean of ReLU(key + transported query), or of its square, plus `SCORE_FLOOR`."""
    area: Float[np.ndarray, " edges"]
    """All ones in a layer without area weights."""
    weight: Float[np.ndarray, " edges"]
    """Score × area, over the sum of that product."""
    value: Float[np.ndarray, "edges order head_fields"]
    """W_V(u) applied to the neighbour's transported fields."""
    output: Float[np.ndarray, "order head_fields"]
    """The sum of weight × value."""


def explain_head(
    model: nn.Module, trace: Trace, layer: str, head: int, sample: int
) -> HeadArithmetic:
    """Redo a recorded head in float64. `sample` counts within the layer's own level.

    The transport rule is read from the layer, so call this under the trace's intervention.
    """
    module = attention_layer(model, layer)
    level = named({x.name: x.level for x in trace.layers}, layer, "recorded layer")
    check_index(head, module.heads, "the head")
    check_index(sample, len(level), "the sample")
    edges = level.edges_of(sample)
    neighbour = level.neighbour[edges].cpu().numpy()
    log_map, angle = array(level.log_map[edges]), array(level.transport_angle[edges])

    # What the layer packed, rather than its input, so that the numbers follow interventions.
    packed = fourier_matrix(module.order).T @ array(trace.features[f"{layer}.packed"])
    fields = packed.shape[2] - 2 * module.heads
    key, sources = packed[sample, :, fields + module.heads + head], packed[neighbour]
    carried = array(transport(torch.from_numpy(sources), torch.from_numpy(angle), module.transport))
    summed = key + carried[..., fields + head]
    score = (summed.clip(0) if module.score == "relu" else summed**2).mean(1) + SCORE_FLOOR
    area = array(level.area)[neighbour] if module.area_weights else np.ones(len(neighbour))
    weight = score * area / (score @ area)

    terms = array(monomials(torch.from_numpy(log_map * 2 / level.radius), module.degree))
    matrices = np.split(array(module.value_matrices()), module.heads, axis=2)[head]
    value = np.einsum("et,tiojf,ejf->eio", terms, matrices, carried[..., :fields], optimize=True)
    return HeadArithmetic(
        neighbour=neighbour,
        log_map=log_map,
        transport_angle=angle,
        key=key,
        query=sources[..., fields + head],
        transported_query=carried[..., fields + head],
        score=score,
        area=area,
        weight=weight,
        value=value,
        output=np.tensordot(weight, value, 1),
    )
