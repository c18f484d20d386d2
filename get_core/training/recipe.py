"""The settings of a training run, and the TOML file that holds them."""

import math
import os
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal

from get_core._support.errors import InputError
from get_core._support.nesting import parse_shallow
from get_core._support.settings import check_fields, from_mapping
from get_core._support.task_names import TaskName
from get_core.nn import ModelConfig
from get_core.tasks import TASKS
from get_core.tasks.base import Defaults

_FEWEST_EPOCHS = 3
_TEACHING = Defaults(
    batch=1, rate=0.02, most_epochs=240, steps=240, keep="last", optimiser="soap", bend=30.0
)


def defaults_for(task: TaskName, init: ModelConfig | None = None) -> Defaults:
    """A model of parts has only to learn their names, which takes few steps and all the meshes."""
    teaching = init is not None and (init.task, task) == ("parts", "segmentation")
    return _TEACHING if teaching else TASKS[task].defaults


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The [train] table. A zero or None leaves the choice to `resolved`. See docs/training.md."""

    epochs: int = 0
    batch: int = 0
    rate: float = 0.0
    decay: Literal["one_cycle", "steps"] = "one_cycle"
    weight_decay: float = 0.02
    label_smoothing: float = 0.1
    seed: int = 0
    keep: Literal["best", "last"] | None = None
    validation: tuple[str, ...] = ()
    per_class: int = 0
    balance: float = 0.5
    optimiser: Literal["adamw", "soap"] | None = None
    sources: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        whole, share = (0, 2**31), (0, 1)
        check_fields(
            self,
            **dict.fromkeys(("epochs", "batch", "rate", "seed", "per_class"), whole),
            **dict.fromkeys(("weight_decay", "label_smoothing", "balance"), share),
        )

    def resolved(self, task: TaskName, meshes: int, init: ModelConfig | None = None) -> "Schedule":
        """With defaults that give a small and a large data set a similar number of steps."""
        defaults = defaults_for(task, init)
        batch = self.batch or defaults.batch
        epochs = max(round(defaults.steps * batch / meshes), _FEWEST_EPOCHS)
        return replace(
            self,
            epochs=self.epochs or min(epochs, defaults.most_epochs),
            batch=batch,
            rate=self.rate or defaults.rate,
            keep=self.keep or defaults.keep,
            optimiser=self.optimiser or defaults.optimiser,
        )

    def rate_at(self, done: float) -> float:
        """The learning rate when this share of the steps is done."""
        if self.decay == "steps":
            return self.rate * (1 if done < 0.6 else 0.1 if done < 0.8 else 0.05)
        warm = 0.1
        if done < warm:
            return self.rate * (0.04 + 0.96 * done / warm)
        return self.rate * (1 + math.cos(math.pi * (done - warm) / (1 - warm))) / 2


@dataclass(frozen=True, kw_only=True)
class Augmentation:
    """The [augment] table. Gauges are always random."""

    copies: int = 2
    deform: float | None = None
    """None leaves it to the task: a deformed copy keeps its parts, but not its physics."""
    scale: float = 0.15
    mirror: bool = False
    bend: float | None = None
    shift: float = 0.02
    rotate: bool = False
    subdivisions: int = 1

    def __post_init__(self) -> None:
        check_fields(
            self,
            copies=(0, 64),
            deform=(0, 3),
            scale=(0, 0.9),
            bend=(0, 180),
            shift=(0, 1),
            subdivisions=(1, 4),
        )


@dataclass(frozen=True, kw_only=True)
class Recipe:
    model: dict[str, Any] = field(default_factory=dict)
    """Options of `ModelConfig`."""
    train: Schedule = field(default_factory=Schedule)
    augment: Augmentation = field(default_factory=Augmentation)
    card: dict[str, Any] = field(default_factory=dict)
    """Text for the model's card, such as `trained_on`, `description`, `terms` and `limits`."""
    units: dict[str, str] = field(default_factory=dict)
    """The unit of each signal or target that has one, to show beside its values."""

    def resolved(self, task: TaskName, meshes: int, init: ModelConfig | None = None) -> "Recipe":
        defaults, own = defaults_for(task, init), self.augment
        augment = replace(
            own,
            deform=defaults.deform if own.deform is None else own.deform,
            bend=defaults.bend if own.bend is None else own.bend,
        )
        return replace(self, train=self.train.resolved(task, meshes, init), augment=augment)


_TABLES = {
    setting.name: table
    for table, kind in (("model", ModelConfig), ("train", Schedule), ("augment", Augmentation))
    for setting in fields(kind)
}
"""The table that each setting stands under."""


def read_recipe(path: str | os.PathLike[str]) -> Recipe:
    try:
        tables = parse_shallow(tomllib.loads, Path(path).read_text("utf-8-sig"))
        for name, table in tables.items():
            if not isinstance(table, dict):
                home = (
                    f"[{_TABLES[name]}]"
                    if name in _TABLES
                    else "[model], [train], [augment], [card] or [units]"
                )
                raise InputError(f"{name} must stand under {home}")
            for setting in table:
                if name not in ("card", "units") and _TABLES.get(setting, name) != name:
                    raise InputError(
                        f"{setting} must stand under [{_TABLES[setting]}], not [{name}]"
                    )
        if not all(isinstance(text, str) for text in tables.get("card", {}).values()):
            raise InputError("every entry of [card] must be text")
        tables["train"] = from_mapping(Schedule, tables.get("train", {}))
        tables["augment"] = from_mapping(Augmentation, tables.get("augment", {}))
        return from_mapping(Recipe, tables)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
    except ValueError as error:  # Ours, the decoder's or the parser's.
        raise InputError(f"{path}: {error}") from error
