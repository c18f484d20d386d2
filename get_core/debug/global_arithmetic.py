"""The arithmetic of one global head at one sample, pair by pair."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from get_core._support.brief import Brief
from get_core.analysis.recording import LayerTrace
from get_core.debug.subject import array
from get_core.geometry import Graph
from get_core.nn import GlobalAttention
from get_core.nn.global_attention import KEY_SIZE, places


@dataclass(frozen=True, eq=False, repr=False)
class GlobalArithmetic(Brief):
    """A row for each coarse sample q that is joined to the centre. Vectors are in its frame.

    Terms that a head lacks, being uniform or scored by distance alone, are zero.
    """

    neighbour: Int[np.ndarray, " pairs"]
    distance: Float[np.ndarray, " pairs"]
    direction: Float[np.ndarray, "pairs 2"]
    """The way to q. It is shorter than 1 where several geodesics lead there."""
    turn: Float[np.ndarray, "pairs 2"]
    """The complex number that transports a vector from q. It is shorter than 1 there too."""
    query: Float[np.ndarray, " features"]
    """The centre's, which all its pairs share."""
    key: Float[np.ndarray, "pairs features"]
    look: Float[np.ndarray, " 2"]
    terms: dict[str, Float[np.ndarray, " pairs"]] | None
    """"content" is query · key / √24, "direction" is look · direction, and "distance" the bias.

    None if the score is made in another way.
    """
    score: Float[np.ndarray, " pairs"]
    """The sum of the terms, or what a layer's own `score` or a hook gives."""
    area: Float[np.ndarray, " pairs"]
    """All ones in a layer without area weights."""
    weight: Float[np.ndarray, " pairs"]
    """exp(score) × area, over the sum of that product."""
    value: Float[np.ndarray, "pairs 3 head_fields"]
    """Each field is a transported vector and a scalar. The last three say where q lies."""
    output: Float[np.ndarray, "3 head_fields"]
    """The sum of weight × value."""


@torch.no_grad()
def global_arithmetic(
    module: GlobalAttention,
    call: LayerTrace,
    graph: Graph,
    steps: dict[str, Tensor],
    head: int,
    sample: int,
) -> GlobalArithmetic:
    """The layer is set up as in that call, and `steps` has the result of each submodule."""
    pairs = graph.pairs
    assert pairs is not None
    neighbour = call.level.neighbour[call.level.edges_of(sample)].cpu().numpy()
    place, size = pairs.place.cpu().numpy(), pairs.joined.shape[1]
    mesh, row = divmod(int(place[sample]), size)

    def of_pairs(table: Tensor) -> np.ndarray:
        return np.moveaxis(array(table[mesh, row]), -1, 0)[place[neighbour] % size]

    def of_head(step: str) -> Float[np.ndarray, "coarse dimension head_fields"]:
        return np.split(array(steps[step]), module.heads, axis=2)[head]

    query, key, look = np.zeros(KEY_SIZE), np.zeros((len(neighbour), KEY_SIZE)), np.zeros(2)
    score = bias = np.zeros(len(neighbour))
    if head not in call.uniform_heads:
        score, bias = (of_pairs(x)[:, head] for x in (steps["scores"], module.distance_bias(pairs)))
        if "key" in steps:
            query, key = of_head("query")[sample, 0], of_head("key")[neighbour, 0]
            look = of_head("look")[sample, :2, 0]
    direction = of_pairs(pairs.direction)
    content = key @ query / math.sqrt(KEY_SIZE)
    terms = {"content": content, "direction": direction @ look, "distance": bias}

    turn = of_pairs(module.turns(pairs))
    x, y, scalars = of_head("value")[neighbour].swapaxes(0, 1)
    carried = (x + 1j * y) * (turn @ [1, 1j])[:, None]
    where = of_pairs(places(graph)).reshape(-1, 3, 3).swapaxes(1, 2)
    value = np.concatenate([np.stack([carried.real, carried.imag, scalars], 1), where], axis=2)
    weight = of_pairs(steps["weights"])[:, head]
    return GlobalArithmetic(
        neighbour=neighbour,
        distance=of_pairs(pairs.distance),
        direction=direction,
        turn=turn,
        query=query,
        key=key,
        look=look,
        terms=terms if np.allclose(sum(terms.values()), score, 1e-4, 1e-4) else None,
        score=score,
        area=array(call.level.area)[neighbour] if module.area_weights else np.ones(len(neighbour)),
        weight=weight,
        value=value,
        output=np.tensordot(weight, value, 1),
    )
