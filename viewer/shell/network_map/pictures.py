"""Small pictures of what a head or a module computes on the mesh, as rows × columns × RGBA."""

from functools import lru_cache

import numpy as np

from viewer.results import Layer, Scene
from viewer.scene import Disc, Focus, marks
from viewer.scene.miniature import Miniature, miniature
from viewer.state import Camera, Pose
from viewer.widgets import Scale
from viewer.widgets.colours import blend

_TIP = "At 1× a place gets just its share of the surface. One scale serves all layers and heads."
RATIO = Scale("Attention α ÷ uniform", "inferno", 0.125, 8, "×", _TIP, logarithmic=True)
_SIZE = Scale("Size of the output over its mean", "viridis", 0, 2)


@lru_cache(maxsize=2)
def turned(scene: Scene, camera: Camera, pose: Pose) -> np.ndarray:
    """The vertices as the camera sees them."""
    return scene.vertices @ (camera.basis @ pose.matrix()).T


@lru_cache(maxsize=4)
def small_mesh(scene: Scene, camera: Camera, pose: Pose, size: tuple[int, int]) -> Miniature:
    return miniature(turned(scene, camera, pose), scene.faces, size)


def head_on_mesh(
    focus: Focus, small: Miniature, layer: Layer, disc: Disc, ratios: np.ndarray
) -> np.ndarray:
    """What the head cannot see is grey."""
    total, cover = (small.blend @ marks.spread(focus, layer, disc, ratios)).T
    colours = RATIO(total / cover.clip(min=1e-30))
    return small.image(blend(np.array(focus.theme.floor), colours, 3 * cover - 1))


def head_in_disc(places: np.ndarray, ratios: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Each pixel has its nearest neighbour's colour. `places` lie in the unit disc."""
    across, down = ((np.arange(x) + 0.5 - x / 2) / (min(size) / 2) for x in size)
    pixels, image = across - 1j * down[:, None], np.zeros((*size[::-1], 4), np.float32)
    inside = np.abs(pixels) < 1
    nearest = np.abs(pixels[inside, None] - places).argmin(1)
    opacity = ((1 - np.abs(pixels[inside])) * min(size) / 2).clip(max=1)
    image[inside] = np.c_[RATIO(ratios)[nearest], opacity]
    return image


def sizes_on_mesh(scene: Scene, small: Miniature, sizes: np.ndarray) -> np.ndarray:
    return small.image(_SIZE(small.blend @ (scene.lift @ sizes) / (sizes.mean() or 1)))
