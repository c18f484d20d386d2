"""Equivariant layers, the models built from them, and checkpoints."""

from get_core.geometry import Graph, Level, Pairs
from get_core.kernels import transport
from get_core.nn.attention import SelfAttention
from get_core.nn.blocks import ResidualBlock
from get_core.nn.global_attention import GlobalAttention
from get_core.nn.global_block import GlobalBlock
from get_core.nn.lift import interpolate, interpolate_tangents
from get_core.nn.linear import EquivariantLinear
from get_core.nn.messages import normalise, sum_at_centres
from get_core.nn.models.base import Model
from get_core.nn.models.checkpoint import load_model, save_model
from get_core.nn.models.classifier import Classifier
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.networks import build_model
from get_core.nn.models.regressor import Regressor
from get_core.nn.models.unet import Segmenter
from get_core.nn.models.wrapping import as_model
from get_core.nn.pointwise import Activation, FieldNorm
from get_core.nn.pooling import GlobalPool, GroupPool, Pool, Unpool

__all__ = [
    "Activation",
    "Classifier",
    "EquivariantLinear",
    "FieldNorm",
    "GlobalAttention",
    "GlobalBlock",
    "GlobalPool",
    "Graph",
    "GroupPool",
    "Level",
    "Model",
    "ModelConfig",
    "Pairs",
    "Pool",
    "Regressor",
    "ResidualBlock",
    "Segmenter",
    "SelfAttention",
    "Unpool",
    "as_model",
    "build_model",
    "interpolate",
    "interpolate_tangents",
    "load_model",
    "normalise",
    "save_model",
    "sum_at_centres",
    "transport",
]
