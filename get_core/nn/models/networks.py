"""The network of each task. The controls and ablations are options of these."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core._support.quantities import spans
from get_core._support.task_names import TaskName
from get_core.geometry import Graph, Level, Points
from get_core.nn.blocks import ResidualBlock
from get_core.nn.lift import tangential
from get_core.nn.linear import EquivariantLinear
from get_core.nn.models import detail
from get_core.nn.models.base import Decoding, Model
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.stem import Stem
from get_core.nn.pooling import GlobalPool, GroupPool, Pool, Unpool, mesh_means
from get_core.nn.space import SpaceLayer, space_kernels


class Blocks(nn.ModuleList):
    """Residual blocks in a row, on one level."""

    def forward(self, features: Tensor, level: Level) -> Tensor:
        for block in self:
            features = block(features, level)
        return features


def _blocks(config: ModelConfig, count: int) -> Blocks:
    return Blocks(
        ResidualBlock(
            config.fields,
            config.field_order,
            exact=config.exact,
            batch_norm=config.norm == "batch",
            area_weights=config.area_weights,
            heads=config.heads,
            degree=0 if config.layer == "graph_attention" else config.degree,
            scored=config.layer != "convolution",
            transport=config.transport,
        )
        for _ in range(count)
    )


class Segmenter(Model):
    """Blocks on the fine level, four on the coarse, and more on the fine joined with the skip.

    With `detail`, a light decoder then gives a row for any vertex.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.stem = Stem(config)
        fields, order = config.fields, config.field_order
        self.encoder = _blocks(config, config.fine_blocks)
        self.pool = Pool(transport=config.transport, area_weights=config.area_weights)
        self.middle = _blocks(config, 4)
        self.unpool = Unpool(transport=config.transport)
        self.join = EquivariantLinear(2 * fields, fields, order)
        self.decoder = _blocks(config, config.fine_blocks)
        if config.space:
            self.space = nn.ModuleList(SpaceLayer(fields, order) for _ in range(4))
        if config.detail:
            self.widen = EquivariantLinear(fields, detail.SCALARS, order)
            self.arrows = EquivariantLinear(fields, detail.VECTORS, order, target="local")
        self.group_pool = GroupPool(exact=config.exact)
        if config.detail:
            self.detail = detail.Detail(config)
        self.head = nn.Linear(*head_shape(config)[::-1])
        if config.exact:  # Its features are larger, so the usual head would start far too sure.
            nn.init.normal_(self.head.weight, std=0.04)

    def forward(self, graph: Graph, points: Points | None = None) -> Float[Tensor, "rows outputs"]:
        """A row for each sample or, with `detail`, for each of the `points` if they are given."""
        if not self.config.detail:
            return self.head(self.group_pool(self._fields(graph)))
        return self.decoding(graph)(_own_points(graph) if points is None else points)

    def decoding(self, graph: Graph) -> Decoding:
        fields = self._fields(graph)
        scalars, local = self.group_pool(self.widen(fields)), self.arrows(fields)

        def decode(points: Points) -> Tensor:
            features, vectors = self.detail(scalars, local, graph, points)
            return self._rows(features, vectors, points)

        return decode

    def _rows(self, features: Tensor, vectors: Tensor, points: Points) -> Tensor:
        return self.head(features)

    def _fields(self, graph: Graph) -> Tensor:
        kernels = space_kernels(graph) if self.config.space else []

        def through_space(stage: int, features: Tensor) -> Tensor:
            return self.space[stage](features, graph, kernels) if kernels else features

        skip = through_space(1, self.encoder(through_space(0, self.stem(graph)), graph.fine))
        coarse = self.middle(self.pool(skip, graph), graph.coarse)
        joined = self.join(torch.cat([skip, self.unpool(coarse, graph)], dim=2))
        return through_space(3, self.decoder(through_space(2, joined), graph.fine))


class Regressor(Segmenter):
    """Its rows hold the standardised targets side by side, with vectors in space.

    A target for the whole mesh is the mean of the samples' outputs, and is the same in every row.
    """

    def decoding(self, graph: Graph) -> Decoding:
        decode, targets = super().decoding(graph), self.config.targets
        if all(x.on != "mesh" for x in targets):
            return decode
        means = mesh_means(decode(_own_points(graph)), graph.fine, area_weights=True)

        def with_means(points: Points) -> Tensor:
            own, whole = decode(points), means[graph.fine.mesh_index[points.nearest]]
            parts = [(whole if x.on == "mesh" else own)[:, span] for x, span in spans(targets)]
            return torch.cat(parts, dim=1)

        return with_means

    def _rows(self, features: Tensor, vectors: Tensor, points: Points) -> Tensor:
        scalars, flat = self.head(features), tangential(vectors, points.normals[:, :, None])
        parts, scalar, vector = [], 0, 0
        for target in self.config.targets:
            if target.turns:
                parts.append((flat if target.kind == "tangent" else vectors)[:, :, vector])
                vector += 1
            else:
                parts.append(scalars[:, scalar : scalar + target.columns])
                scalar += target.columns
        return torch.cat(parts, dim=1)


def _own_points(graph: Graph) -> Points:
    if graph.points is None:
        raise InputError(
            "the graph lacks the vertices that this model decodes; "
            "use get_core.geometry_for(model, mesh).graph"
        )
    return graph.points


def head_shape(config: ModelConfig) -> tuple[int, int]:
    """The outputs and inputs of the last linear map. Vectors do not pass through it."""
    outputs = max(config.outputs - 3 * sum(x.turns for x in config.targets), 1)
    features = detail.output_features(config) if config.detail else config.hidden or config.fields
    return outputs, features


class Classifier(Model):
    """One block, group pooling, the mean over the surface and a linear map (supplement D.2).

    With `hidden`, each sample's pooled fields first pass through a layer of that many ReLUs.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.stem = Stem(config)
        self.encoder = _blocks(config, 1)
        self.group_pool = GroupPool(exact=config.exact)
        self.hidden: nn.Module = nn.Identity()
        if config.hidden:
            self.hidden = nn.Sequential(nn.Linear(config.fields, config.hidden), nn.ReLU())
        self.head = nn.Linear(*head_shape(config)[::-1])
        self.global_pool = GlobalPool(area_weights=config.area_weights)

    def evidence(self, graph: Graph) -> Float[Tensor, "samples classes"]:
        """Each sample's vote. The head is linear, so the logits are exactly their mean."""
        scalars = self.group_pool(self.encoder(self.stem(graph), graph.fine))
        return self.head(self.hidden(scalars))

    def outputs(self, graph: Graph) -> Float[Tensor, "samples classes"]:
        return self.evidence(graph)

    def forward(self, graph: Graph) -> Float[Tensor, "meshes classes"]:
        return self.global_pool(self.evidence(graph), graph.fine)


_NETWORKS: dict[TaskName, type[Model]] = {
    "segmentation": Segmenter,
    "classification": Classifier,
    "regression": Regressor,
    "parts": Segmenter,
}


def is_built_in(module: nn.Module) -> bool:
    """Whether `build_model` makes this class of network from the module's config."""
    return isinstance(module, Model) and type(module) is _NETWORKS[module.config.task]


def build_model(config: ModelConfig) -> Model:
    """An untrained model for the config's task."""
    return _NETWORKS[config.task](config)
