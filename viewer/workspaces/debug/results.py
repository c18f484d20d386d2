"""What the debugging jobs take and send back. As in `viewer.results`, no torch comes along."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from viewer.results import Fields, Rerun, Scene, Source
from viewer.state.debug import DebugState, Heads, Split

if TYPE_CHECKING:
    from get_core.parts import Hierarchy

EYES = 96
"""From how many sides a `Landing` is looked at."""


@dataclass(frozen=True)
class TrueFields:
    """Stands for the true values on screen: the mesh's own signals, or the exact flow."""

    exact: bool


Known = str | int | TrueFields
"""What is true of a mesh: the path of its label file, a classifier's class, or its fields."""
Answer = Known | None


@dataclass(frozen=True)
class Edits:
    """The fields of a `get_core.debug.Intervention`."""

    muted_heads: Heads = ()
    uniform_heads: Heads = ()
    muted_blocks: tuple[str, ...] = ()
    transport: str | None = None

    @staticmethod
    def of(debug: DebugState, scene: Scene) -> "Edits":
        """Those that fit the scene's model; the others were made for an earlier one."""
        heads = {layer.name: layer.weights.shape[1] for layer in scene.layers}
        muted, uniform = (
            tuple((name, head) for name, head in chosen if 0 <= head < heads.get(name, 0))
            for chosen in (debug.muted_heads, debug.uniform_heads)
        )
        blocks = tuple(name for name in debug.muted_blocks if name in scene.model.blocks)
        return Edits(muted, uniform, blocks, debug.transport if scene.layers else None)

    @property
    def count(self) -> int:
        parts = self.muted_heads, self.uniform_heads, self.muted_blocks
        return sum(map(len, parts)) + bool(self.transport)


@dataclass(frozen=True, eq=False)
class Listed:
    """A mesh of a data set."""

    name: str
    path: str
    subject: str | None
    labels: str | None
    """These two are a subject's own files, where many share the mesh."""

    def is_of(self, source: Source) -> bool:
        return (self.path, self.subject) == (source.mesh, source.subject_path)


@dataclass(frozen=True)
class Row(Listed):
    """One scored mesh. Classes are indices into the model's."""

    error: float
    """The share that is wrong; for fields the relative error, and for parts the Rand error."""
    cells: dict[tuple[int, int], int]
    """Its counts in the confusion matrix, by true and predicted class."""
    swapped: tuple[int, int] | None
    kinds: dict[str, float]
    """For a segmenter, the share of its area in each kind of error."""


@dataclass(frozen=True, eq=False)
class Survey:
    """A split of a data set, as far as it has been scored. The worst mesh comes first."""

    name: str
    split: Split
    sizes: dict[Split, int]
    done: int
    rows: list[Row]
    confusion: np.ndarray
    """Empty for a model without classes."""
    accuracy: float | None
    errors: dict[str, float]
    """For such a model, what `get-core eval` reports, by name."""
    left_out: str
    """What became of the truth on objects that the model did not see, if there is any."""
    elements: str
    kinds: dict[str, float]
    """The mean of the rows'."""
    stamps: dict[Path, int]
    """The data's label files and folders, with the times at which they had last been written."""

    @property
    def total(self) -> int:
        return self.sizes[self.split]


@dataclass(frozen=True, eq=False)
class Landing:
    """A vertex of the file to take the user to."""

    vertex: int
    point: np.ndarray
    eyes: np.ndarray
    """Points all round the mesh from which nothing hides it. Both are measured from its middle."""
    left_out: bool = False
    """Whether it is on an object that the model did not see."""

    @property
    def in_the_open(self) -> bool:
        """If not, it is hidden, or deep in a fold."""
        return len(self.eyes) >= EYES / 4


@dataclass(frozen=True, eq=False)
class Mistakes:
    worst: Landing | None
    in_cell: np.ndarray
    """Whether each of the file's vertices is in the chosen cell of the confusion matrix."""


@dataclass(frozen=True, eq=False)
class Kinds:
    """A `get_core.debug.ErrorKinds`, ready to draw."""

    shares: dict[str, float]
    remedies: dict[str, str]
    largest: dict[str, Landing]
    vertices: np.ndarray
    """The kind at each of the file's vertices."""


@dataclass(frozen=True, eq=False)
class Likeness(Listed):
    """A `get_core.debug.Place`, with a picture in RGBA bytes that has the place at `mark`."""

    vertex: int
    sample: int
    label: str | None
    similarity: float
    pixels: np.ndarray
    mark: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Similar:
    data: str
    meshes: int
    split: str
    class_names: tuple[str, ...]
    labels: dict[str, float]
    """The similarity of the best place with each label, the highest first."""
    label: str | None
    """The one that `places` are limited to."""
    places: list[Likeness]


@dataclass(frozen=True, eq=False)
class Outcome:
    """The output under some edits, against that of the model as loaded."""

    output: Rerun | None
    """None without edits."""
    scores: tuple[float, float] | None
    """Before and after: the accuracy or, for fields, the relative error."""
    changed: float
    """The share of the file's vertices whose class changed, or the output's relative change."""


@dataclass(frozen=True, eq=False)
class Glance:
    """The weights of every layer round one sample, as neighbours × heads, and one head's sums.

    `sums` has the fields of a `get_core.debug.HeadArithmetic`.
    """

    weights: list[np.ndarray]
    sums: dict[str, np.ndarray]
    squares: bool
    """Whether the score takes a square in place of the ReLU."""


@dataclass(frozen=True, eq=False)
class Channel:
    """One plain channel of one module. `Field` explains the first three."""

    counts: dict[str, int]
    module: str
    number: int
    values: np.ndarray
    """At the file's vertices."""
    spreads: np.ndarray
    """The standard deviation of each of the module's channels."""
    moved: float
    """Its relative change since the frames turned."""


@dataclass(frozen=True, eq=False)
class Field:
    """One regular field of one module, with a row for each of `samples`."""

    counts: dict[str, int]
    """The number of regular fields or plain channels of every module that puts out either."""
    module: str
    number: int
    samples: np.ndarray
    values: np.ndarray
    norm: np.ndarray
    direction: np.ndarray
    roses: np.ndarray
    rose_values: np.ndarray
    moved: float
    """How far the turned frames have moved the roses in space, relative to their size."""


@dataclass(frozen=True, eq=False)
class Kernel:
    """W_V(u) between two fields, as points × output directions × input directions."""

    points: np.ndarray
    values: np.ndarray
    fields: tuple[int, int]
    counts: tuple[int, int]
    """Both are for the output and then the input."""


@dataclass(frozen=True, eq=False)
class Influence:
    """Each sample's part in an output. Rollout has no `target`, and its `change` is 1."""

    values: np.ndarray
    target: int | None = None
    change: float = 1.0
    completeness_error: float = 0.0
    explains: str = ""


@dataclass(frozen=True, eq=False)
class Breaks:
    """Each module's own equivariance error, in the order in which they finish."""

    modules: list[str]
    errors: np.ndarray
    samples: np.ndarray
    limit: float
    """Above this a module counts as broken."""
    meant: bool
    """Whether the config asks for all that is broken, as a control's does."""


@dataclass(frozen=True, eq=False)
class SecondModel:
    """A second model on the same mesh. Arrays have a row for each drawn vertex, or each sample."""

    name: str
    class_names: tuple[str, ...]
    logits: np.ndarray
    sample_logits: tuple[np.ndarray, np.ndarray]
    """Of the first model and of this one, at the file's vertex of each of the first's samples."""
    mesh_logits: tuple[np.ndarray, np.ndarray]
    matched: dict[int, int]
    left_out: np.ndarray
    differs: np.ndarray
    distance: np.ndarray
    sample_distance: np.ndarray
    differing: float
    """The share of the file's vertices."""
    score: float | None
    """As in `Outcome`."""
    predicted: Fields
    hierarchy: "Hierarchy | None"
    """This and the last lie on the first model's surface."""


@dataclass(frozen=True)
class Report:
    """A diagnosis. Each finding has the fields of a `get_core.debug.Finding`."""

    findings: list[dict]
    verdict: str
    unscored: str
    json: dict
    """As `get-core diagnose --json` prints it, with the checks and the score."""


@dataclass(frozen=True)
class History:
    """A training run so far."""

    name: str
    planned: int | None
    metrics: list[dict]
    checkpoints: dict[int, str]
    epochs: dict[str, int]
    """The epoch of each checkpoint and of the kept model, by the file's real path."""
