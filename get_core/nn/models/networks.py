"""Which network a config describes. The controls and ablations are options of these."""

from collections.abc import Callable

from torch import nn

from get_core.nn.attention import SelfAttention
from get_core.nn.models.base import Model
from get_core.nn.models.classifier import Classifier
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.detail import output_features
from get_core.nn.models.detailed import DetailedSegmenter
from get_core.nn.models.regressor import Regressor
from get_core.nn.models.spatial import SpaceSegmenter
from get_core.nn.models.unet import Segmenter, scalar_outputs

Network = Callable[[ModelConfig, type[SelfAttention]], Model]

_NETWORKS: dict[str, Network] = {"classification": Classifier, "regression": Regressor}
"""Any other task takes a segmenter's rows."""


def build_model(config: ModelConfig, *, attention: type[SelfAttention] = SelfAttention) -> Model:
    """An untrained model for the config's task.

    Args:
        config: The task, the sizes and the options.
        attention: The class of every attention layer: `SelfAttention`, or your subclass of it.
    """
    return _network(config)(config, attention)


def _network(config: ModelConfig) -> Network:
    if config.task in _NETWORKS:
        return _NETWORKS[config.task]
    if config.detail:
        return DetailedSegmenter
    return SpaceSegmenter if config.space else Segmenter


def is_built_in(module: nn.Module) -> bool:
    """Whether `build_model` makes this class of network from the module's config."""
    return isinstance(module, Model) and type(module) is _network(module.config)


def head_shape(config: ModelConfig) -> tuple[int, int]:
    """The outputs and inputs of the last linear map, without building the model."""
    features = output_features(config) if config.detail else config.hidden or config.fields
    return scalar_outputs(config), features
