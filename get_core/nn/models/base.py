"""What every model has, whatever its layers."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.geometry import Graph, Points
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.familiar import Familiar
from get_core.nn.pooling import GroupPool

Decoding = Callable[[Points], Tensor]


class Model(nn.Module):
    """Maps a graph to rows of output, and describes itself: `card` says what it was trained on.

    Args:
        config: The task, the classes or targets, and what the model reads.
    """

    familiar: Familiar | None = None
    """What its training shapes were like. Training sets it."""
    shipped_name: str | None = None
    """Set if it was loaded from a shipped file. A run knows its start by this."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.card: dict[str, Any] = {}

    @property
    def network(self) -> nn.Module:
        """The module within which layers are named: itself, or the one that `as_model` wrapped."""
        return self

    def outputs(self, graph: Graph) -> Float[Tensor, "samples outputs"]:
        """A row for each sample. If `forward` gives one for the mesh, every sample gets that."""
        rows = check_rows(self(graph), graph)
        return rows if len(rows) == len(graph.fine) else rows[graph.fine.mesh_index]

    def decoding(self, graph: Graph) -> Decoding:
        """With `detail` in the config: runs the network once, to give rows for any vertices."""
        raise NotImplementedError

    def features(self, graph: Graph) -> Float[Tensor, "samples features"]:
        """The invariant features: from the last `GroupPool`, or else into the last `nn.Linear`.

        A module that has neither on the fine samples gives its outputs.
        """
        pooled: list[Tensor] = []
        read: list[Tensor] = []
        with ExitStack() as hooks:
            for module in self.modules():
                if isinstance(module, GroupPool):
                    hook = module.register_forward_hook(lambda _, __, out: pooled.append(out))
                    hooks.enter_context(hook)
                elif isinstance(module, nn.Linear):
                    hook = module.register_forward_pre_hook(lambda _, args: read.extend(args))
                    hooks.enter_context(hook)
            outputs = self.outputs(graph)
        return [x for x in (outputs, *read, *pooled) if x.shape[:-1] == outputs.shape[:-1]][-1]


def check_rows(output: Any, graph: Graph) -> Tensor:
    counts = len(graph.fine), graph.fine.mesh_count
    if isinstance(output, Tensor) and output.ndim == 2 and len(output) in counts:
        return output
    found = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
    raise InputError(f"the model must return a row of logits per sample or per mesh, not {found}")
