"""Gauge equivariant attention across the whole shape. It is ours, and not in the paper.

Its values are fields of the type `local`: a tangent vector, which is transported, and a scalar.
"""

import math

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.geometry import Graph, Pairs
from get_core.geometry.shared import shared
from get_core.kernels import TRANSPORT_RULES
from get_core.nn.linear import EquivariantLinear
from get_core.nn.pooling import sample_weights

Scores = Float[Tensor, "meshes size heads size"]
"""For each p and head, a number for each q, laid out as `Pairs` is."""

KEY_SIZE = 24
_KNOTS, _FARTHEST = 12, 2.0
_STEEPEST = 16.0
_BIAS_GAIN = 4.0
"""Lets the bias move by several units in a short training."""
_LENGTH_SCALE = 4.0
"""Brings lengths on a surface of unit area to order one."""
_PLACE_FIELDS = 3


class GlobalAttention(nn.Module):
    """Attention from each coarse sample to all others of its object, exact for every angle.

    It maps regular fields to regular fields, on a graph made with `GraphSettings(pairs=True)`.
    Override `score` to change it. A forward hook on `query`, `key`, `look`, `value`, `scores`,
    `weights` or `head_outputs` sees that step's result, and may replace it.

    Args:
        in_fields: The number of fields that it takes.
        out_fields: The number that it gives. Each head has its share of as many values.
        order: N, the directions of a field. It must be odd, and at least 3.
        heads: The number of heads.
        scored: False scores by distance alone, without `query`, `key`, `look` or `score`.
        transport: The rule that turns vectors: a name in `kernels.TRANSPORT_RULES`.
        area_weights: Whether a sample counts by its area.
    """

    exact = True

    def __init__(
        self,
        in_fields: int,
        out_fields: int,
        order: int,
        *,
        heads: int = 4,
        scored: bool = True,
        transport: str = "extension",
        area_weights: bool = True,
    ) -> None:
        super().__init__()
        if heads < 1 or out_fields % heads:
            raise InputError(f"{out_fields} fields cannot be shared among {heads} heads")
        if order < 3:
            raise InputError(f"global attention needs an order of at least 3, not {order}")
        self.order, self.heads = order, heads
        self.transport, self.area_weights = transport, area_weights
        self.uniform_heads: tuple[int, ...] = ()  # `debug.intervene` sets these to score alike.
        self.query = self.key = self.look = None
        if scored:
            keys = heads * KEY_SIZE
            self.query = EquivariantLinear(in_fields, keys, order, target="scalar")
            self.key = EquivariantLinear(in_fields, keys, order, target="scalar", bias=False)
            self.look = EquivariantLinear(in_fields, heads, order, target="local", bias=False)
            with torch.no_grad():  # So that each head starts near its bias.
                self.query.weight.mul_(0.2)
                self.look.weight.mul_(0.2)
        self.knots = nn.Parameter(torch.zeros(heads, _KNOTS))
        self.value = EquivariantLinear(in_fields, out_fields, order, target="local", bias=False)
        gathered = out_fields + heads * _PLACE_FIELDS
        self.mix = EquivariantLinear(gathered, out_fields, order, source="local")
        # These do nothing, and are there to be hooked.
        self.scores, self.weights, self.head_outputs = nn.Identity(), nn.Identity(), nn.Identity()

    def forward(
        self, features: Float[Tensor, "coarse order in_fields"], graph: Graph
    ) -> Float[Tensor, "coarse order out_fields"]:
        pairs = _pairs_of(graph)
        if len(features) != len(graph.coarse):
            raise InputError(
                f"global attention takes a row for each of the {len(graph.coarse)} coarse samples, "
                f"not {len(features)} rows; use Pool first"
            )

        def by_head(fields: Tensor) -> Float[Tensor, "meshes size heads dimension head_fields"]:
            return pairs.by_mesh(fields.unflatten(2, (self.heads, -1)).transpose(1, 2))

        if self.query is None or self.key is None or self.look is None:
            scores = self.distance_bias(pairs)
        else:
            query, key = (by_head(x(features))[:, :, :, 0] for x in (self.query, self.key))
            scores = self.score(query, key, by_head(self.look(features))[..., :2, 0], pairs)
        weights = self.weights(self._softmax(self.scores(scores), graph, pairs))

        values = self._mean_values(weights, by_head(self.value(features)), pairs)
        looked_at = (weights @ places(graph).mT).unflatten(3, (_PLACE_FIELDS, 3)).mT
        heads = pairs.by_sample(torch.cat([values, looked_at], dim=4))
        return self.mix(self.head_outputs(heads).transpose(1, 2).flatten(2))

    def score(
        self,
        query: Float[Tensor, "meshes size heads features"],
        key: Float[Tensor, "meshes size heads features"],
        look: Float[Tensor, "meshes size heads 2"],
        pairs: Pairs,
    ) -> Scores:
        """query(p) · key(q) / √24 + ⟨look(p), direction of q⟩ + bias(distance), for a softmax.

        A score may have any sign, and must not change when a frame turns.

        Args:
            query: Scalars of each sample as the centre p.
            key: Scalars of each sample as the q that is looked at.
            look: A tangent vector at p, in its frame: the way that the head prefers.
            pairs: The distances, directions and transport.
        """
        content = torch.einsum("mphf,mqhf->mphq", query / math.sqrt(KEY_SIZE), key)
        return content + look @ pairs.direction + self.distance_bias(pairs)

    def distance_bias(self, pairs: Pairs) -> Scores:
        """A learned, piecewise linear function of √distance, less a fixed slope times distance.

        The slopes run from flat to steep, so that the heads start at different scales.
        """
        steps = torch.arange(_KNOTS, dtype=self.knots.dtype, device=self.knots.device)
        share = torch.linspace(0, 1, self.heads, dtype=steps.dtype, device=steps.device)
        at_knots = _FARTHEST * (steps / (_KNOTS - 1)).square()
        table = _BIAS_GAIN * self.knots - _STEEPEST * share[:, None].square() * at_knots
        hats = _hats(pairs)
        return table.expand(*hats.shape[:2], -1, -1) @ hats

    def turns(self, pairs: Pairs) -> Float[Tensor, "meshes size 2 size"]:
        """The complex number that takes a vector at q into p's frame, faded by its strength."""
        return _turns(pairs, self.transport, self.order)

    def _softmax(self, scores: Scores, graph: Graph, pairs: Pairs) -> Scores:
        """Weights in proportion to area × exp(score), over the samples that are joined to p."""
        meshes, size, _ = pairs.joined.shape
        if scores.shape != (wanted := (meshes, size, self.heads, size)):
            found = tuple(scores.shape)
            raise InputError(
                f"scores must have the shape (meshes, p, heads, q) = {wanted}, not {found}"
            )
        if self.uniform_heads:
            scores = scores.clone()
            scores[:, :, list(self.uniform_heads)] = 0
        return (scores + _prior(graph, self.area_weights)).softmax(3)

    def _mean_values(
        self, weights: Scores, values: Float[Tensor, "meshes size heads 3 fields"], pairs: Pairs
    ) -> Float[Tensor, "meshes size heads 3 fields"]:
        """Σ weight × value, with each vector taken into the centre's frame."""
        cos, sin = self.turns(pairs).split(1, dim=2)

        def mean(weights: Tensor, values: Tensor) -> Tensor:
            return torch.einsum("mphq,mqhif->mphif", weights, values)

        vectors, scalars = values.split([2, 1], dim=3)
        quarter_turned = torch.stack([-vectors[:, :, :, 1], vectors[:, :, :, 0]], dim=3)
        carried = mean(weights * cos, vectors)
        carried = carried + mean(weights * sin, quarter_turned)
        return torch.cat([carried, mean(weights, scalars)], dim=3)


@shared
def places(graph: Graph) -> Float[Tensor, "meshes size 9 size"]:
    """Where q lies from p, as three `local` fields.

    They are the direction with the distance, the log map with the chord's length, and the chord.
    """
    pairs = _pairs_of(graph)
    positions = pairs.by_mesh(graph.positions[graph.coarse_sample]).mT.contiguous()
    frames = pairs.by_mesh(graph.frames[graph.coarse_sample])
    chord = _LENGTH_SCALE * (positions[:, None] - positions.mT[..., None])
    length = (chord.square().sum(2, keepdim=True) + 1e-6).sqrt()
    direction, distance = pairs.direction, _LENGTH_SCALE * pairs.distance[:, :, None]
    return torch.cat([direction, distance, distance * direction, length, frames @ chord], dim=2)


@shared
def _hats(pairs: Pairs) -> Float[Tensor, "meshes size knots size"]:
    """Each knot's share in each pair's bias."""
    position = (pairs.distance / _FARTHEST).clamp(1e-12, 1).sqrt() * (_KNOTS - 1)
    steps = torch.arange(_KNOTS, dtype=position.dtype, device=position.device)
    return (1 - (position[:, :, None] - steps[:, None]).abs()).relu()


@shared
def _turns(pairs: Pairs, rule: str, order: int) -> Float[Tensor, "meshes size 2 size"]:
    angle = pairs.transport_angle
    parts = TRANSPORT_RULES[rule](angle.flatten(), order)[..., 0]
    return torch.stack([x.view_as(angle) * pairs.transport_strength for x in parts.T], dim=2)


@shared
def _prior(graph: Graph, area_weights: bool) -> Float[Tensor, "meshes size 1 size"]:
    """The log of q's area. Not −∞ where nothing joins, which would fill the padding with NaN."""
    pairs = _pairs_of(graph)
    area = pairs.by_mesh(sample_weights(graph.coarse, area_weights))
    return torch.where(pairs.joined, area.clamp(min=1e-30).log()[:, None], -1e30)[:, :, None]


def _pairs_of(graph: Graph) -> Pairs:
    if not isinstance(graph, Graph):
        raise InputError("global attention takes the whole graph, and not one of its levels")
    if graph.pairs is None:
        raise InputError(
            "the graph lacks the pairs that global attention reads; use "
            "get_core.geometry_for(model, mesh).graph, or give your own settings "
            "`pairs=True`"
        )
    return graph.pairs
