"""Run one model on one graph again and again, under changing gauges and rotations."""

import logging

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from get_core.geometry import Graph
from get_core.kernels.derived import frozen_weights
from get_core.nn import Model
from get_core.nn.models.device import on_device_of
from get_core.nn.models.wrapping import evaluating


class Replay:
    """The graph stays on the model's device. On CUDA the pass is captured once and replayed.

    It holds the model as it first ran: make a new `Replay` after changing weights or hooks.
    """

    def __init__(self, model: Model, graph: Graph) -> None:
        self._model, self._graph = model, on_device_of(model, graph)
        self._matrices: dict = {}
        like = self._graph.positions
        self._angles = like.new_zeros(len(like))
        self._rotation = torch.eye(3).to(like)
        self._captured: torch.cuda.CUDAGraph | None = None
        if like.is_cuda:
            self._capture()

    def __call__(
        self, angles: Float[np.ndarray, " samples"], rotation: Float[np.ndarray, "3 3"]
    ) -> Float[np.ndarray, "samples classes"]:
        """The logits at each sample, with the frames turned and the surface rotated."""
        self._angles.copy_(torch.tensor(angles))
        self._rotation.copy_(torch.tensor(rotation))
        if self._captured is None:
            return self._run().cpu().numpy()
        self._captured.replay()
        return self._output.cpu().numpy()

    def _run(self) -> Tensor:
        graph = self._graph.rotate(self._rotation).regauge(self._angles)
        with frozen_weights(self._matrices), evaluating(self._model):
            return self._model.outputs(graph)

    def _capture(self) -> None:
        """A module that waits for the device cannot be captured, and then runs as it is."""
        try:
            self._captured = self._record()
        except (RuntimeError, AssertionError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            logging.getLogger("get_core").warning("The pass could not be captured (%s)", cause)

    def _record(self) -> torch.cuda.CUDAGraph:
        with torch.cuda.device(self._angles.device):
            # Constants are uploaded and kernels compiled on a first run, which a capture forbids.
            side = torch.cuda.Stream()
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                self._run()
            torch.cuda.current_stream().wait_stream(side)
            captured = torch.cuda.CUDAGraph()
            # A capture that fails leaves its stream current, unless an outer context restores it.
            with torch.cuda.stream(side), torch.cuda.graph(captured):
                self._output = self._run()
        return captured
