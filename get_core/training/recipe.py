"""The settings of a training run, and the TOML file that holds them."""

import math
import os
import tomllib
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta

from get_core._support.errors import InputError
from get_core._support.nesting import parse_shallow
from get_core._support.settings import check_fields, from_mapping
from get_core._support.shipped import locate
from get_core._support.task_names import TaskName
from get_core.data import Dataset
from get_core.nn import ModelConfig
from get_core.tasks import TASKS
from get_core.tasks.base import Defaults

_Value = TypeVar("_Value")
_Count = Annotated[int, Meta(ge=0, le=10**9)]
_Share = Annotated[float, Meta(ge=0, le=1)]

_COPIES = 2
_FEWEST_GPU_STEPS, _MOST_GPU_EPOCHS = 800, 100
"""With half as many steps, 12 meshes a step ended a point below one mesh a step."""
_TEACHING = Defaults(
    batch=1, rate=0.02, most_epochs=240, steps=240, keep="last", optimiser="soap", bend=30.0
)


def defaults_for(task: TaskName, init: ModelConfig | None = None) -> Defaults:
    """A model of parts has only to learn their names, which takes few steps and all the meshes."""
    teaching = init is not None and (init.task, task) == ("parts", "segmentation")
    return _TEACHING if teaching else TASKS[task].defaults


def _or(own: _Value | None, default: _Value) -> _Value:
    return default if own is None else own


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The [train] table of a recipe. A zero or None is chosen to suit the task and the data.

    Args:
        epochs: An epoch draws as many meshes as there are. By default about 3,000 steps, in 10
            to 60 epochs (3 to 100 for fields, 3 to 200 for classifiers).
        batch: The meshes that each process takes in one step: 1, or 10 for a stock classifier. On
            a GPU a segmenter takes up to 12, and up to 100 epochs, for 800 steps.
        rate: The highest learning rate: 0.01, or 0.02 for classifiers.
        decay: "one_cycle" raises the rate and then lowers it smoothly. "steps" is the paper's:
            the rate falls to a tenth after 60% of the run, and halves again after 80%.
        weight_decay: Guards against overfitting. The gradient's norm is also clipped at 1.
        label_smoothing: Guards against overfitting too: 0.02 for segmenters, and otherwise 0.1.
        seed: Seeds the weights, the split and every random draw.
        keep: The epoch that becomes the model: the "best" on the validation meshes, or the
            "last". With "last", no meshes are held out unless you name them.
        validation: Patterns of file names to hold out.
        per_class: Train a classifier on this many meshes of each class, and validate on the rest.
        balance: Keeps a long series of similar meshes from crowding out the rest. At 0 every
            mesh is drawn equally often, and at 1 every series is. Not for classifiers.
        optimiser: "soap" (Vyas et al. 2024), or for classifiers "adamw". SOAP is Adam in the
            eigenvectors of each weight's gradients, and fits in fewer epochs.
        sources: A pattern of file names for each group of meshes that should get an equal share
            of the steps. A mesh belongs to the first that it matches; the rest form one more.
        average: The model is the mean of the weights over this last share of the steps, such as
            0.3. At 0 it is the weights as they stand.
    """

    epochs: _Count = 0
    batch: _Count = 0
    rate: Annotated[float, Meta(ge=0, le=1e9)] = 0.0
    decay: Literal["one_cycle", "steps"] = "one_cycle"
    weight_decay: _Share = 0.02
    label_smoothing: _Share | None = None
    seed: Annotated[int, Meta(ge=0, le=2**32)] = 0
    keep: Literal["best", "last"] | None = None
    validation: tuple[str, ...] = ()
    per_class: _Count = 0
    balance: _Share = 0.5
    optimiser: Literal["adamw", "soap"] | None = None
    sources: tuple[str, ...] = ()
    average: _Share = 0.0

    def __post_init__(self) -> None:
        check_fields(self)

    def resolved(
        self, task: TaskName, meshes: int, init: ModelConfig | None = None, *, gpu: bool = False
    ) -> "Schedule":
        """With defaults that give a small and a large data set a similar number of steps."""
        defaults = defaults_for(task, init)
        batch = self.batch or defaults.batch
        epochs = max(round(defaults.steps * batch / meshes), defaults.fewest_epochs)
        epochs = self.epochs or min(epochs, defaults.most_epochs)
        if gpu and defaults.gpu_batch and not self.batch:
            batch = min(defaults.gpu_batch, meshes)
            enough = min(math.ceil(_FEWEST_GPU_STEPS * batch / meshes), _MOST_GPU_EPOCHS)
            epochs = self.epochs or max(epochs, enough)
            batch = max(min(batch, epochs * meshes // _FEWEST_GPU_STEPS), 1)
        return replace(
            self,
            epochs=epochs,
            batch=batch,
            rate=self.rate or defaults.rate,
            keep=self.keep or defaults.keep,
            optimiser=self.optimiser or defaults.optimiser,
            label_smoothing=_or(self.label_smoothing, defaults.label_smoothing),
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
    """The [augment] table of a recipe. Frames always turn at random, and vectors follow the mesh.

    Args:
        copies: Remeshed copies of each mesh, which teach other resolutions: 2, or none for labels
            that are finer than the samples. At most 2,048 in all.
        deform: How strongly the copies are warped: 1, or 0 for fields, as a warped copy keeps
            its parts but not its physics.
        scale: Jitter of the size.
        mirror: Leave it off if your labels tell left from right, or your fields have a handedness.
        bend: Swing limbs by up to this many degrees.
        shift: Jitter of the origin.
        rotate: Matters only for a network that reads raw coordinates.
        subdivisions: Three in four copies of a coarse mesh are subdivided, up to this many times.
            A mesh is coarse if it has fewer vertices than twice the model's samples.
    """

    copies: Annotated[int, Meta(ge=0, le=64)] | None = None
    deform: Annotated[float, Meta(ge=0, le=3)] | None = None
    scale: Annotated[float, Meta(ge=0, le=0.9)] = 0.15
    mirror: bool = False
    bend: Annotated[float, Meta(ge=0, le=180)] | None = None
    shift: _Share = 0.02
    rotate: bool = False
    subdivisions: Annotated[int, Meta(ge=1, le=4)] = 1

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a run, with a field for each table of its TOML file.

    Args:
        model: Options of `ModelConfig`.
        train: The schedule.
        augment: The random changes to the meshes.
        card: Text for the model's card. The viewer shows `trained_on`, `description` and `limits`.
        units: The unit of each signal or target that has one, to show beside its values.
    """

    model: dict[str, Any] = field(default_factory=dict)
    train: Schedule = field(default_factory=Schedule)
    augment: Augmentation = field(default_factory=Augmentation)
    card: dict[str, Any] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    def resolved(
        self, task: TaskName, meshes: int, init: ModelConfig | None = None, *, gpu: bool = False
    ) -> "Recipe":
        defaults, own = defaults_for(task, init), self.augment
        augment = replace(
            own,
            copies=_or(own.copies, _COPIES),
            deform=_or(own.deform, defaults.deform),
            bend=_or(own.bend, defaults.bend),
        )
        train = self.train.resolved(task, meshes, init, gpu=gpu)
        return replace(self, train=train, augment=augment)

    def unset(self) -> dict[str, list[str]]:
        """The settings of [train] and [augment] that are left to the defaults.

        The seed is always the user's, as it tells one run from its repeats.
        """
        return {
            table: [
                x.name for x in fields(own) if vars(own)[x.name] == x.default and x.name != "seed"
            ]
            for table, own in (("train", self.train), ("augment", self.augment))
        }


_TABLES = {
    setting.name: table
    for table, kind in (("model", ModelConfig), ("train", Schedule), ("augment", Augmentation))
    for setting in fields(kind)
}
"""The table that each setting stands under."""


def own_recipe(dataset: Dataset) -> Recipe:
    """The data's `train.toml`, or else the defaults."""
    return read_recipe(path) if (path := dataset.root / "train.toml").is_file() else Recipe()


def read_recipe(path: str | os.PathLike[str]) -> Recipe:
    """Read and check the settings of a run.

    Args:
        path: A TOML file with any of the tables [model], [train], [augment], [card] and [units].
            Or a shipped recipe's name: "paper" for the paper's segmenter, or a shipped model's.
    """
    path = locate("recipe", path)
    try:
        tables = parse_shallow(tomllib.loads, path.read_text("utf-8-sig"))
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
