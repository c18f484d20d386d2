"""What a state may hold, beyond what its annotations say."""

from get_core._support.errors import InputError
from get_core._support.settings import brief
from viewer.results import Scene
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


def check_selection(state: State, scene: Scene) -> None:
    """Refuse a vertex, layer or head that the scene does not have."""

    def check(name: str, value: int | None, count: int, owner: str, plural: str) -> None:
        if value is not None and not 0 <= value < count:
            raise InputError(
                f"{name} {value} is out of range: {owner} has {plural} 0 to {count - 1}"
            )

    check("vertex", state.vertex, len(scene.sample_of), scene.name, "vertices")
    if not scene.layers:
        return
    check("layer", state.layer, len(scene.layers), scene.model.name, "layers")
    heads = scene.layers[state.layer or 0].weights.shape[1]
    check("head", state.head, heads, scene.model.name, "heads")


def check_against(state: State, scene: Scene) -> None:
    """What can be told only once the mesh and the model are open."""
    check_selection(state, scene)
    for name, value, count in (
        ("neighbour", state.neighbour, len(scene.sample_of)),
        ("pose.sample", state.pose.sample, len(scene.samples)),
    ):
        if value is not None and not 0 <= value < count:
            raise InputError(f"{name} {value} is out of range: {scene.name} has 0 to {count - 1}")
