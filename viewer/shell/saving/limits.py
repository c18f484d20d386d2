"""What a state may hold, beyond what its annotations say."""

from get_core._support.errors import InputError
from get_core._support.settings import brief
from viewer.results import Scene
from viewer.session import check_selection
from viewer.shell.views import VIEWS, attention
from viewer.shell.workspace import Workspace
from viewer.state import State
from viewer.tasks import segmentation

Workspaces = dict[str, type[Workspace]]

_CHOICES = {
    "view": tuple(VIEWS),
    "attention_map": tuple(attention.MAPS),
    "segmentation_map": tuple(segmentation.MAPS | segmentation.LABELLED_MAPS),
}


def check_limits(state: State, workspaces: Workspaces) -> None:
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
