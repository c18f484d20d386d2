"""Lets the mesh fill its room more closely than its bounding sphere would."""

from functools import lru_cache

import numpy as np

from viewer.results import Scene
from viewer.scene.camera import close_fit
from viewer.shell.context import Context
from viewer.state import UPRIGHT, Pose, Vector
from viewer.tasks.inputs import ARROW_REACH
from viewer.widgets import Rect


def fill(context: Context, area: Rect) -> None:
    if context.focus is None or (picture := context.stage.picture) is None:
        return
    scene, state = context.focus.scene, context.state
    # In a film of a rotation, the mesh must keep its size.
    steady = context.bare and state.pose.rotates
    girth = scene.radius if steady else girth_of(scene, state.camera.up, state.pose.rotation)
    # The arrows of the wind stand outside the mesh.
    reach = ARROW_REACH if "steered" in picture.marks else 1
    context.easing.fit = close_fit(scene.radius, girth, area) / reach


@lru_cache(maxsize=1)
def girth_of(scene: Scene, up: str, rotation: Vector) -> float:
    """The rotated mesh's radius about the up axis."""
    level = UPRIGHT[up][::2] @ Pose(rotation=rotation).matrix()
    return float(np.linalg.norm((scene.vertices - scene.middle) @ level.T, axis=1).max())
