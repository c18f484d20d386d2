"""Everything that decides a model's shape and what it reads."""

from dataclasses import dataclass
from typing import Literal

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
    "split_faces": ("regression",),
    "targets": ("regression",),
}
"""The options that belong to some tasks, and must keep their defaults in any other."""
DESCRIPTOR = 16
"""The outputs of a model for the task `parts`."""


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    """The defaults are the paper's segmenter. docs/library.md describes each option."""

    class_names: tuple[str, ...] = ()
    class_labels: tuple[int, ...] = ()
    """The number that each class has in label files; 0, 1, ... if not given."""
    task: TaskName = "segmentation"
    order: int = 9
    fields: int = 12
    heads: int = 2
    degree: int = 2
    exact: bool = False
    layer: Literal["attention", "convolution", "graph_attention", "unconstrained"] = "attention"
    inputs: Literal["local", "xyz"] = "local"
    profile: bool = False
    transport: str = "extension"
    area_weights: bool = True
    norm: Literal["mesh", "batch"] = "mesh"
    samples: int = 1024
    radius: float = 0.2
    hidden: int = 0
    tension: float = 0.0
    skin: bool = False
    fill_holes: bool = True
    drop_floor: bool = False
    split_faces: bool = False
    signals: tuple[Quantity, ...] = ()
    targets: tuple[Quantity, ...] = ()
    relief: bool = False
    detail: bool = False
    proportional_to: str = ""
    closed: bool = False
    space: bool = False
    fine_blocks: int = 2

    def __post_init__(self) -> None:
        sizes = {"order": (1, 31), "fields": (1, 256), "heads": (1, 32), "hidden": (0, 4096)}
        check_fields(self, **sizes, degree=(0, 4), tension=(0, 100), fine_blocks=(1, 4))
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
        _ = self.graph_settings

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
