"""What a state may hold, beyond what its annotations say."""

from operator import attrgetter

import numpy as np

from get_core._support.errors import InputError
from get_core._support.settings import LARGEST, brief
from viewer.results import Scene
from viewer.scene.camera import ZOOMS
from viewer.session import check_selection
from viewer.shell.views import VIEWS, attention, logmap
from viewer.shell.workspace import Workspace
from viewer.state import State
from viewer.tasks import segmentation
from viewer.theme import SCALES

Workspaces = dict[str, type[Workspace]]

_RANGES = {
    "scale": SCALES,
    "camera.target": (-1e4, 1e4),
    "camera.pitch": (-90, 90),
    "camera.zoom": ZOOMS,
    "pose.seed": (0, LARGEST),
    "pose.rotation": (-360, 360),
    "radius": logmap.RADII,
    "frame_count": (1, LARGEST),
    "carried": (0, 1),
    "column": (0, LARGEST),
}
_CHOICES = {
    "view": tuple(VIEWS),
    "attention_map": tuple(attention.MAPS),
    "segmentation_map": tuple(segmentation.MAPS | segmentation.LABELLED_MAPS),
}


def check_limits(state: State, workspaces: Workspaces) -> None:
    for name, (low, high) in _RANGES.items():
        value = attrgetter(name)(state)
        if value is not None and not low <= np.min(value) <= np.max(value) <= high:
            span = f"{low:g} or more" if high == LARGEST else f"from {low:g} to {high:g}"
            raise InputError(f"{name} must be {span}, not {brief(value)}")
    for name, choices in {"workspace": tuple(workspaces), **_CHOICES}.items():
        if (value := getattr(state, name)) not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {brief(value)}")
    for workspace in workspaces.values():
        workspace.check(state)


def check_against(state: State, scene: Scene) -> None:
    """What can be told only once the mesh and the model are open."""
    check_selection(state, scene)
    for name, value, count in (
        ("neighbour", state.neighbour, len(scene.sample_of)),
        ("pose.sample", state.pose.sample, len(scene.samples)),
    ):
        if value is not None and not 0 <= value < count:
            raise InputError(f"{name} {value} is out of range: {scene.name} has 0 to {count - 1}")
