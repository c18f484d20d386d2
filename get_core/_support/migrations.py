"""Bring what earlier releases stored to today's form. No other code knows of old formats.

Every table here is about releases that are past, and never grows for a new model.
"""

from typing import Any

_RENAMED = dict.fromkeys(("human-plus", "human-cartoon", "human-long"), "human-exact")

_MODEL_1 = {"skin": False, "drop_floor": False}
"""What a config in format 1 means by leaving these out. Its other gaps take today's defaults."""

_RUN_1 = {
    "train": {"optimiser": "adamw", "sources": []},
    "augment": {"subdivisions": 1},
}

_FINGERPRINTS = {
    "flow": [21340.0684],
    "human": [24173.1855, 5180.4429],
    "human-exact": [24143.068, 3192.0508, 3187.7216, 4350.5594, 5051.2445],
    "human-gat": [16878.9085],
    "human-naive": [10511.4876],
    "human-xyz": [19367.5155],
    "parts": [12390.1123],
    "shrec11": [4741.0164, 6073.4539],
    "shrec11-exact": [4035.4897],
}
"""Runs in formats 1 and 2 knew a shipped model by the sum of its weights' sizes, not by name."""


def shipped_name(stored: str) -> str:
    """Today's name of the shipped model or mesh that a saved view names."""
    return _RENAMED.get(stored, stored)


def model_config(config: dict[str, Any], version: int) -> dict[str, Any]:
    return _MODEL_1 | config if version == 1 else config


def model_tensors(tensors: dict[str, Any]) -> dict[str, Any]:
    """Before format 3, an attention layer's `value_weight` was called `value`."""

    def current(name: str) -> str:
        in_attention = f"{name.removesuffix('value')}mix.weight" in tensors
        return f"{name}_weight" if name.endswith(".value") and in_attention else name

    return {current(name): tensor for name, tensor in tensors.items()}


def run_description(description: dict[str, Any]) -> dict[str, Any]:
    if (version := description["format"]) > 2:
        return description
    init = description.get("init")
    return (
        description
        | {table: implied | description[table] for table, implied in _RUN_1.items()}
        | {"model": model_config(description["model"], version)}
        | {"init": next((name for name, known in _FINGERPRINTS.items() if init in known), init)}
    )


def view_state(state: Any, version: int) -> Any:
    """Before version 3, the viewer did not choose a head by itself. Before version 4, the lessons
    `attention` and `values` were one."""
    if version > 3 or not isinstance(state, dict):
        return state
    state = state if version > 2 else {"layer": 0, "head": 0} | state
    if not isinstance(lesson := state.get("lesson"), dict):
        return state
    moved = {"attention:4": "values:0", "attention:5": "values:1", "attention:6": "attention:4"}
    if place := moved.get(f"{lesson.get('name')}:{lesson.get('step')}"):
        lesson = lesson | {"name": place.split(":")[0], "step": int(place.split(":")[1])}
    if isinstance(done := lesson.get("done"), list):
        lesson = lesson | {"done": [moved.get(str(x), x) for x in done]}
    return state | {"lesson": lesson}
