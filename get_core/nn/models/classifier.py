"""The paper's network for classification."""

from jaxtyping import Float
from torch import Tensor, nn

from get_core.geometry import Graph
from get_core.nn.attention import SelfAttention
from get_core.nn.models.base import Model
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.stem import Stem
from get_core.nn.models.unet import make_blocks
from get_core.nn.pooling import GlobalPool, GroupPool


class Classifier(Model):
    """One block, group pooling, the mean over the surface and a linear map (supplement D.2).

    With `hidden`, each sample's pooled fields first pass through a layer of that many ReLUs.

    Args:
        config: Its sizes and classes.
        attention: The class of its attention layers.
    """

    def __init__(self, config: ModelConfig, attention: type[SelfAttention] = SelfAttention) -> None:
        super().__init__(config)
        self.stem = Stem(config)
        self.encoder = make_blocks(config, 1, attention)
        self.group_pool = GroupPool(exact=config.exact)
        self.hidden: nn.Module = nn.Identity()
        if config.hidden:
            self.hidden = nn.Sequential(nn.Linear(config.fields, config.hidden), nn.ReLU())
        self.head = nn.Linear(config.hidden or config.fields, config.outputs)
        self.global_pool = GlobalPool(area_weights=config.area_weights)

    def evidence(self, graph: Graph) -> Float[Tensor, "samples classes"]:
        """Each sample's vote. The head is linear, so the logits are exactly their mean."""
        scalars = self.group_pool(self.encoder(self.stem(graph), graph.fine))
        return self.head(self.hidden(scalars))

    def outputs(self, graph: Graph) -> Float[Tensor, "samples classes"]:
        return self.evidence(graph)

    def forward(self, graph: Graph) -> Float[Tensor, "meshes classes"]:
        return self.global_pool(self.evidence(graph), graph.fine)
