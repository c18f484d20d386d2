"""Everything that decides a model's shape and what it reads."""

from dataclasses import dataclass
from typing import Literal

from get_core.errors import InputError
from get_core.geometry import GraphSettings
from get_core.groups import check_order
from get_core.kernels import TRANSPORT_RULES
from get_core.settings import check_fields
from get_core.task_names import TaskName

TASK_OPTIONS: dict[str, TaskName] = {"hidden": "classification", "tension": "segmentation"}
"""The options that belong to one task, and must be 0 in any other."""


@dataclass(frozen=True, kw_only=True)
class ModelConfig:
    """The defaults are the paper's segmenter. docs/library.md describes each option."""

    class_names: tuple[str, ...]
    class_labels: tuple[int, ...] = ()
    """The number that each class has in label files; 0, 1, ... if not given."""
    task: TaskName = "segmentation"
    order: int = 9
    fields: int = 12
    heads: int = 2
    degree: int = 2
    exact: bool = False
    layer: Literal["attention", "convolution", "graph_attention"] = "attention"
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

    def __post_init__(self) -> None:
        sizes = {"order": (1, 31), "fields": (1, 256), "heads": (1, 32), "hidden": (0, 4096)}
        check_fields(self, **sizes, degree=(0, 4), tension=(0, 100))
        for option, task in TASK_OPTIONS.items():
            if getattr(self, option) and self.task != task:
                raise InputError(f"{option} is for {task}, and this is {self.task}")
        check_order(self.order)
        if not self.class_labels:
            object.__setattr__(self, "class_labels", tuple(range(len(self.class_names))))
        if not self.class_names or len(set(self.class_labels)) != len(self.class_names):
            raise InputError("class_names must not be empty, and each needs a label of its own")
        if self.fields % self.heads:
            raise InputError(f"{self.fields} fields cannot be shared among {self.heads} heads")
        if self.transport not in TRANSPORT_RULES:
            raise InputError(f"transport must be one of {', '.join(TRANSPORT_RULES)}")
        _ = self.graph_settings

    @property
    def graph_settings(self) -> GraphSettings:
        return GraphSettings(
            samples=self.samples,
            radius=self.radius,
            skin=self.skin,
            fill_holes=self.fill_holes,
            drop_floor=self.drop_floor,
        )

    @property
    def field_order(self) -> int:
        """Directions per field. Graph attention has plain channels: fields of the trivial group."""
        return 1 if self.layer == "graph_attention" else self.order
