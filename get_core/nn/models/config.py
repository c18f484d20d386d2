"""Everything that decides a model's shape and what it reads."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from get_core._support.errors import InputError
from get_core._support.quantities import Quantity
from get_core._support.settings import check_fields
from get_core._support.task_names import TaskName
from get_core.geometry import GraphSettings
from get_core.geometry.inputs import InputSpec
from get_core.groups import check_order
from get_core.kernels import TRANSPORT_RULES

TASK_OPTIONS: dict[str, tuple[TaskName, ...]] = {
    "class_names": ("segmentation", "classification"),
    "hidden": ("classification",),
    "tension": ("segmentation",),
    "detail": ("segmentation", "regression", "parts"),
    "space": ("segmentation", "regression", "parts"),
    "fine_blocks": ("segmentation", "regression", "parts"),
    "global_blocks": ("segmentation", "regression", "parts"),
    "split_faces": ("regression",),
    "targets": ("regression",),
    "linear": ("regression",),
}
"""The options that belong to some tasks, and must keep their defaults in any other."""
DESCRIPTOR = 16
"""The outputs of a model for the task `parts`."""


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    """What a model predicts, what it reads, and its size. The defaults are the paper's segmenter.

    A recipe's [model] table takes the same options.

    Args:
        class_names: In the order of the model's outputs.
        class_labels: The number that each class has in label files; 0, 1, ... if not given.
        task: "segmentation", "classification", "regression" or "parts".
        order: N, the directions of a regular field. It is odd, and at most 31.
        fields: The regular fields of each layer. Classifiers train with 9.
        heads: The attention heads that share them. Classifiers train with 3.
        degree: The order of the value kernel's Taylor series, up to 4.
        exact: Equivariant for every angle, and not only for multiples of 360° / N.
        layer: "attention"; "convolution", with uniform weights; or the controls
            "graph_attention" and "unconstrained", which are not equivariant.
        inputs: "local" coordinates, or the control "xyz", which reads raw ones.
        profile: Also read how much surface lies near each sample.
        transport: "extension", "interpolation", "truncation" or "none".
        area_weights: Weight attention, pooling and norms by each sample's area.
        norm: Take the norms' statistics for each "mesh", or each "batch" as classifiers do.
        samples: How many points the network runs on, from 256 to 8,192.
        radius: Of a neighbourhood, on a surface of unit area. By default 0.2, and with over 1,024
            samples so much less that each keeps as many neighbours.
        hidden: For classifiers: this many ReLUs at each sample, before the last layer.
        tension: For segmenters: how strongly borders between faces' labels shorten, up to 100.
        skin: Make one outer surface over an object that is in pieces.
        fill_holes: Close small holes.
        drop_floor: Set aside a floor or plinth.
        split_faces: For fields: split the faces of a low-poly mesh, without changing its shape.
        signals: A `Quantity` for each input. Training sets them from the data.
        targets: The same for each target.
        relief: Also read how the full mesh bends round each place, at three scales.
        detail: End in a decoder that runs at every vertex. Models of fields always have it.
        linear: For fields: add a linear map of the inputs, which training fits before its first
            step. It is on for a new model that has inputs.
        proportional_to: Names an input that is one vector for the whole mesh. The model reads
            only its direction, and measures all other vectors in multiples of its length.
        closed: Warn of an open mesh.
        space: Add four layers by which samples act on each other across gaps.
        fine_blocks: Residual blocks on the fine level, before and after the four coarse ones.
        global_blocks: This many blocks of attention across the whole shape, up to 12, take the
            place of the four coarse ones. They are ours and not the paper's.
        global_fields: The regular fields of those blocks.
        global_heads: The heads that share them.
        global_scores: From "content", direction and distance, or for a control "distance" alone.
        pairs: Measure between all coarse samples. A model with `global_blocks` always does.
        reads: "mesh" for a network of your own that takes vertices and faces. `as_model` sets it.
        gives: What such a network gives a row for: "vertices" or "faces". `as_model` sets it too.
    """

    class_names: tuple[str, ...] = ()
    class_labels: tuple[int, ...] = ()
    task: TaskName = "segmentation"
    order: Annotated[int, Meta(ge=1, le=31)] = 9
    fields: Annotated[int, Meta(ge=1, le=256)] = 12
    heads: Annotated[int, Meta(ge=1, le=32)] = 2
    degree: Annotated[int, Meta(ge=0, le=4)] = 2
    exact: bool = False
    layer: Literal["attention", "convolution", "graph_attention", "unconstrained"] = "attention"
    inputs: Literal["local", "xyz"] = "local"
    profile: bool = False
    transport: str = "extension"
    area_weights: bool = True
    norm: Literal["mesh", "batch"] = "mesh"
    samples: int = GraphSettings.samples
    radius: float | None = GraphSettings.radius
    hidden: Annotated[int, Meta(ge=0, le=4096)] = 0
    tension: Annotated[float, Meta(ge=0, le=100)] = 0.0
    skin: bool = GraphSettings.skin
    fill_holes: bool = GraphSettings.fill_holes
    drop_floor: bool = GraphSettings.drop_floor
    split_faces: bool = GraphSettings.split_faces
    signals: tuple[Quantity, ...] = ()
    targets: tuple[Quantity, ...] = ()
    relief: bool = False
    detail: bool = False
    linear: bool = False
    proportional_to: str = ""
    closed: bool = False
    space: bool = False
    fine_blocks: Annotated[int, Meta(ge=1, le=4)] = 2
    global_blocks: Annotated[int, Meta(ge=0, le=12)] = 0
    global_fields: Annotated[int, Meta(ge=1, le=256)] = 64
    global_heads: Annotated[int, Meta(ge=1, le=32)] = 4
    global_scores: Literal["content", "distance"] = "content"
    pairs: bool = GraphSettings.pairs
    reads: Literal["graph", "mesh"] = "graph"
    gives: Literal["vertices", "faces"] = "vertices"

    def __post_init__(self) -> None:
        check_fields(self)
        for option, tasks in TASK_OPTIONS.items():
            if getattr(self, option) != getattr(ModelConfig, option) and self.task not in tasks:
                raise InputError(f"{option} is for {' or '.join(tasks)}, and this is {self.task}")
        self._check_quantities()
        check_order(self.order)
        if not self.class_labels:
            object.__setattr__(self, "class_labels", tuple(range(len(self.class_names))))
        if not self.outputs or len(set(self.class_labels)) != len(self.class_names):
            raise InputError("class_names must not be empty, and each needs a label of its own")
        if self.fields % self.heads:
            raise InputError(f"{self.fields} fields cannot be shared among {self.heads} heads")
        if self.transport not in TRANSPORT_RULES:
            raise InputError(f"transport must be one of {', '.join(TRANSPORT_RULES)}")
        if self.global_blocks:
            self._check_global_blocks()
        object.__setattr__(self, "radius", self.graph_settings.radius)

    def _check_global_blocks(self) -> None:
        if self.field_order < 3:
            raise InputError("global_blocks needs an equivariant layer and an order of at least 3")
        if self.global_fields % self.global_heads:
            shares = f"{self.global_fields} global_fields among {self.global_heads} global_heads"
            raise InputError(f"cannot share {shares}")
        object.__setattr__(self, "pairs", True)

    def _check_quantities(self) -> None:
        if self.task == "regression":
            if not self.targets:
                raise InputError("regression needs targets")
            object.__setattr__(self, "detail", True)
        names = [x.name for x in self.signals + self.targets]
        if len(set(names)) < len(names):
            raise InputError("each of the signals and targets needs a name of its own")
        whole = [x.name for x in self.signals if x.turns and x.on == "mesh"]
        if self.proportional_to not in ("", *whole):
            raise InputError("proportional_to must name an input that is one vector for the mesh")

    @property
    def outputs(self) -> int:
        """The columns of a row of output: logits, the targets side by side, or a descriptor."""
        if self.task == "parts":
            return DESCRIPTOR
        return len(self.class_names) + sum(x.columns for x in self.targets)

    @property
    def input_spec(self) -> InputSpec:
        return InputSpec(
            signals=self.signals,
            relief=self.relief,
            detail=self.detail,
            space=self.space,
            proportional_to=self.proportional_to,
            combed=self.combed,
            reads=self.reads,
        )

    @property
    def graph_settings(self) -> GraphSettings:
        return GraphSettings(
            samples=self.samples,
            radius=self.radius,
            skin=self.skin,
            fill_holes=self.fill_holes,
            drop_floor=self.drop_floor,
            split_faces=self.split_faces,
            pairs=self.pairs,
        )

    @property
    def plain_channels(self) -> bool:
        """Whether features are mere numbers, which no rule ties to the frames."""
        return self.layer in ("graph_attention", "unconstrained")

    @property
    def combed(self) -> bool:
        """Whether the network is given frames that follow one direction field."""
        return self.layer == "unconstrained"

    @property
    def field_order(self) -> int:
        """Directions per field. Plain channels are fields of the trivial group."""
        return 1 if self.plain_channels else self.order
