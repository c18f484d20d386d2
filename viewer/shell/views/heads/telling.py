"""Choose the head that shows most, from the record that the window already has."""

import numpy as np

from get_core._support.head_figures import Discs
from viewer.results import Layer, Scene
from viewer.scene import Focus

_NEAR = 0.2
"""A global head tells less by the weight that it moves to places nearer than this."""


def discs_of(scene: Scene, layer: Layer) -> Discs:
    """In the frames as loaded."""
    level = scene.level_of(layer)
    return Discs(level.offsets, level.log_map, layer.uniform)


def choose_head(focus: Focus) -> None:
    """The one that is furthest from uniform, unless one has been chosen."""
    state, scene, chosen = focus.state, focus.scene, focus.state.heads.chosen_head
    if focus.session.opening:  # The scene on screen is about to go.
        return
    if chosen and chosen[0] != scene.source.model and chosen[1:] == (state.layer, state.head):
        state.layer = state.head = None
    if state.layer is None or state.head is None:
        free = state.layer is None and state.head is None
        departures = {
            (number, head): departure
            for number, layer in enumerate(scene.layers)
            if state.layer is None or number == focus.layer
            for head, departure in enumerate(_departures(scene, layer))
            if state.head is None or head == focus.head
        }
        state.layer, state.head = max(departures, key=departures.__getitem__)
        state.heads.chosen_head = (scene.source.model, state.layer, state.head) if free else None


def open_head(focus: Focus, layer: int, head: int) -> None:
    state = focus.state
    state.layer, state.head, state.heads.overview = layer, head, False


def _departures(scene: Scene, layer: Layer) -> list[float]:
    """Rounded, so that of heads which are all uniform the first wins."""
    discs, area = discs_of(scene, layer), scene.mean_weights
    area = np.bincount(scene.parent, area) if layer.coarse else area
    moved = (discs.total(_gained(layer, discs, head)) for head in range(layer.weights.shape[1]))
    return [round(float(area @ x), 4) for x in moved]


def _gained(layer: Layer, discs: Discs, head: int) -> np.ndarray:
    """What each edge has over its uniform weight. Round a point, that sums to its departure."""
    gained = (layer.weights[:, head] - layer.uniform).clip(0)
    return gained * (discs.lengths / _NEAR).clip(max=1) if layer.is_global else gained
