"""Where each stage, head, block and level lies on the map."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from viewer.results import Scene
from viewer.results.outline import Stage
from viewer.widgets import Rect

_ROW, _DROP, _GAP = 19, 12, 3
"""The height of a row of names, how much lower a pooled stage lies, and the gap between stages."""
_UNITS = 25, 64
"""The least and the most width of a disc. If the map does not fit so, it scrolls."""
_BEAD = 0.26


@dataclass(frozen=True)
class Tile:
    """One head, or a stage that has none."""

    stage: Stage
    head: int | None
    rect: Rect
    is_bead: bool = False
    """Too small for a picture."""


@dataclass(frozen=True, eq=False)
class Layout:
    """In pixels from the map's upper left corner."""

    width: float
    cards: list[tuple[Stage, Rect]]
    tiles: list[Tile]
    blocks: list[tuple[str, Rect]]
    levels: list[tuple[str, Rect]]


@lru_cache(maxsize=2)
def lay_out(
    scene: Scene, stages: tuple[Stage, ...], size: tuple[float, float], scale: float
) -> Layout:
    shares = np.array([_share(scene, x) for x in stages])
    gap, row, drop = (scale * x for x in (_GAP, _ROW, _DROP))
    unit = (size[0] - gap * len(stages) - 1) / shares.sum()
    unit = np.clip(unit, *np.multiply(_UNITS, scale))
    rights = np.cumsum(unit * shares + gap).tolist()
    foot = size[1] - 2 * row - 10 * scale * (rights[-1] > size[0])
    cards, tiles = [], []
    for stage, share, right in zip(stages, shares.tolist(), rights, strict=True):
        top = drop * ("pooled" in stage.level)
        card = Rect(right - gap - unit * share, top, right - gap, top + foot - drop - gap)
        if share == _BEAD:
            card = card.inset(0, 0.3 * card.height, 0, 0.3 * card.height)
        cards.append((stage, card))
        if stage.layer is None:
            tiles.append(Tile(stage, None, card, share == _BEAD))
        else:
            tiles += _heads(scene, stage, stage.layer, card.inset(0, row, 0, 0))

    def spans(names: list[str], top: float) -> list[tuple[str, Rect]]:
        runs = (list(x) for _, x in groupby(zip(names, cards, strict=True), lambda x: x[0]))
        return [(x[0][0], Rect(x[0][1][1].left, top, x[-1][1][1].right, top + row)) for x in runs]

    blocks = spans([x.block or x.path for x in stages], foot)
    return Layout(rights[-1], cards, tiles, blocks, spans([x.level for x in stages], foot + row))


def _share(scene: Scene, stage: Stage) -> float:
    """Its width, in those of a disc."""
    if stage.layer is None:
        return _BEAD if stage.sizes is None or (stage.block and scene.layers) else 0.9
    layer = scene.layers[stage.layer]
    heads = layer.weights.shape[1]
    return max(0.6 * heads, 1) if layer.is_global else float(np.ceil(heads / 3))


def _heads(scene: Scene, stage: Stage, number: int, room: Rect) -> list[Tile]:
    layer = scene.layers[number]
    count = layer.weights.shape[1]
    columns = -(-count // (2 if layer.is_global else 3))
    rows, tiles = -(-count // columns), []
    for head in range(count):
        y, x = divmod(head, columns)
        corners = room.at(x / columns, y / rows), room.at((x + 1) / columns, (y + 1) / rows)
        tiles.append(Tile(stage, head, Rect(*corners[0], *corners[1])))
    return tiles
