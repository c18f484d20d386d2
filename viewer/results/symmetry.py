"""The outcome of a symmetry test."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from get_core._support.task_names import TaskName
from viewer.results.canvas import Spread
from viewer.results.record import Layer
from viewer.results.values import Fields
from viewer.state import Pose

if TYPE_CHECKING:  # It would add to the start-up time.
    from get_core.parts import Hierarchy

NO_TRANSPORT = "no transport"
"""The name of the control that is the loaded model with its transport switched off."""


@dataclass(frozen=True)
class Measurement:
    """How far one model's output moved. `role` is loaded, exact, gauge or rotation (controls)."""

    name: str
    role: str
    task: TaskName
    error: float
    flipped: int
    """The labels that changed or, for a model without classes, the rows that moved."""
    total: int


@dataclass(frozen=True, eq=False)
class Output:
    """What one pass gave. `Scene` explains each."""

    logits: np.ndarray
    decoded: Spread | None
    hierarchy: "Hierarchy | None"


@dataclass(frozen=True, eq=False)
class ControlPass:
    """A control whose answer is of the loaded model's kind, and is drawn on the same canvases."""

    measurement: Measurement
    before: Output
    after: Output
    positions: np.ndarray
    frames: np.ndarray
    """At its own samples, before the pose turns them."""


@dataclass(frozen=True, eq=False)
class SymmetryTest:
    """One real forward pass of each compared model on a posed graph; the loaded one first."""

    pose: Pose
    readings: list[Measurement]
    logits: np.ndarray
    decoded: Spread | None
    hierarchy: "Hierarchy | None"
    layers: list[Layer] | None
    predicted: Fields
    """Its vectors are rotated back, so they turn with the mesh on screen."""
    control: tuple[Fields, Fields] | None
    """Those of the same model without transport: as loaded, and in this pose."""
    control_pass: ControlPass | None = None
    """In place of `control`, for a model without fields."""
