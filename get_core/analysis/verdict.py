"""What the figures of `check` mean, in sentences."""

from get_core._support.symmetries import Change
from get_core.mesh import Surface
from get_core.nn import Model, ModelConfig
from get_core.tasks import TASKS

_ROUNDING = 1e-4
"""Relative changes of the output up to here come from float32."""
_WORDS = {
    "cyclic_gauge": "cyclic gauges",
    "any_gauge": "arbitrary gauges",
    "rotation": "rotation",
    "translation": "translation",
    "scale": "scaling",
    "renumbering": "renumbering",
}


def verdict(model: Model, surface: Surface, changes: dict[str, Change]) -> list[str]:
    """First whether the output held still, then the cause of each change."""
    config = model.config
    moved = {name: x for name, x in changes.items() if not x.error <= _ROUNDING}
    untested = ["Gauges were not tested, as this network reads no frames."] * (
        config.reads == "mesh"
    )
    if not moved:
        return ["The output holds still: every change is of the size of rounding.", *untested]
    worst = max(change.labels_changed for change in moved.values())
    effect = TASKS[config.task].describe_change(worst)
    sentences = [f"The output moves under {_listed(list(moved))}; {effect}."]
    if untested:
        cause = "It reads the file's own coordinates, so any invariance must come from its code."
        return [*sentences, cause, *untested]
    explained: set[str] = set()
    if resampled := [name for name, change in moved.items() if change.resampled]:
        sentences.append(f"Under {_listed(resampled)} {_resampling(surface)}")
        explained |= set(resampled)
    for names, cause in _by_design(config) if model.network is model else _of_own(config, moved):
        if moved.keys() & names:
            sentences.append(cause)
            explained |= names
    if faults := [name for name in moved if name not in explained]:
        sentences.append(
            f"Nothing in the model's design explains the change under {_listed(faults)}. "
            "`get-core diagnose` finds the layer at fault."
        )
    return sentences


def _resampling(surface: Surface) -> str:
    if surface.skinned or surface.coarsened:
        made = "skin" if surface.skinned else "coarser working mesh"
        return f"the {made} came out a little differently, so the network read other samples."
    return (
        "the network read other samples: the shape's symmetry makes its samples ambiguous, as "
        "several points tie for each place. That is no fault of the model."
    )


def _by_design(config: ModelConfig) -> list[tuple[set[str], str]]:
    """The trials that a model of this design is expected to fail, and why."""
    any_frames = {"any_gauge", "renumbering"}
    causes = []
    if config.combed:
        cause = "This model is a control that works only in frames along its own direction field."
        causes.append(({"cyclic_gauge", "any_gauge"}, cause))
    elif config.plain_channels or config.transport == "none":
        cause = "This model is a control that depends on the gauge by design."
        causes.append(({"cyclic_gauge", "rotation", *any_frames}, cause))
    elif not config.exact or config.transport != "extension":
        cause = (
            f"This model is exact only for turns by multiples of 360°/{config.order}. It is "
            "expected to drift under arbitrary gauges and renumbering, which picks new frames."
        )
        causes.append((any_frames, cause))
    if config.inputs == "xyz":
        causes.append(({"rotation"}, "This model is a control that reads raw coordinates."))
    return causes


def _of_own(config: ModelConfig, moved: dict[str, Change]) -> list[tuple[set[str], str]]:
    """A user's module has none of the config's options, so only the figures can speak for it."""
    if "cyclic_gauge" in moved or "any_gauge" not in moved:
        return []
    cause = (
        f"It holds still only for turns by multiples of 360°/{config.order}, as layers without "
        "exact=True do. Renumbering picks new frames, so it may move the output too."
    )
    return [({"any_gauge", "renumbering"}, cause)]


def _listed(names: list[str]) -> str:
    *first, last = (_WORDS[name] for name in names)
    return f"{', '.join(first)} and {last}" if first else last
