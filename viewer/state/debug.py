"""The debugging workspace's part of the state. Plain data."""

from dataclasses import dataclass
from typing import Literal

from get_core._support.symmetries import Symmetry

ToolName = Literal[
    "find", "errors", "similar", "drill", "features", "attribute", "intervene", "symmetry",
    "compare", "training", "diagnose",
]  # fmt: skip
Split = Literal["train", "val", "test"]
SurfaceMap = Literal["parts", "truth", "errors"]
Glyph = Literal["roses", "norm", "direction"]
Method = Literal["rollout", "gradients"]
Difference = Literal["parts", "marked", "distance"]
Heads = tuple[tuple[str, int], ...]
"""Pairs of an attention layer's path and the number of one of its heads."""


@dataclass
class DebugState:
    tool: ToolName = "find"
    surface: SurfaceMap = "errors"
    """Without labels, the predicted parts are shown."""

    data_path: str | None = None
    split: Split | None = None
    """None takes the first of test, val and train that has meshes."""
    ignore_label: int | None = None
    scoring: bool = True
    open_worst: bool = False
    """Open the worst mesh, once, when all have been scored."""
    cell: tuple[int, int] | None = None
    """Of the confusion matrix: the true class and the predicted one."""
    kind: str | None = None
    """The kind of error that meshes are listed by. None is the commonest."""

    subject_path: str | None = None
    """Where many subjects share a mesh, the file of the one that is open."""
    shared_mesh_path: str | None = None
    """That mesh. The subject counts only while it is the open one."""

    training_path: str | None = None
    """Where similar places are looked for. None is the model's own data, or the open data."""
    similar_label: str | None = None
    """Show only the similar places that have this label."""

    module: str | None = None
    """Whose fields or channels are shown. None is the selected attention layer."""
    field: int = 0
    glyph: Glyph = "roses"
    in_field: int = 0
    in_direction: int = 0

    method: Method = "rollout"
    steps: int = 8

    muted_heads: Heads = ()
    uniform_heads: Heads = ()
    muted_blocks: tuple[str, ...] = ()
    transport: str | None = None
    mark_changes: bool = True
    ranking: bool = False

    symmetry: Symmetry = "cyclic_gauge"
    seed: int = 0
    suspect: str | None = None
    """The module whose equivariance error is drawn. None is the worst."""

    compare_path: str | None = None
    difference: Difference = "marked"

    run_path: str | None = None
    follow: bool = True
    """Load each new checkpoint of the run."""

    def set_subject(self, mesh: str, subject: str | None) -> None:
        self.shared_mesh_path, self.subject_path = subject and mesh, subject

    def subject_on(self, mesh: str) -> str | None:
        return self.subject_path if mesh == self.shared_mesh_path else None

    @property
    def channel(self) -> str:
        """What the names of this tool's channels start with."""
        return f"debug/{self.tool}/"
