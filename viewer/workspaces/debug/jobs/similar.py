"""The similar places in the training meshes, each with a small picture."""

from functools import lru_cache

import numpy as np

from get_core._support.palette import class_colours
from get_core.analysis.prediction import geometry_for
from get_core.data import Example
from get_core.debug.similar import Place, PlaceIndex
from viewer.jobs.store import Store
from viewer.jobs.thumbnail import Cloud, strew, thumbnail
from viewer.results import Source
from viewer.workspaces.debug.jobs.data import listed, open_data
from viewer.workspaces.debug.results import Likeness, Similar

SHOWN = 6
_UNLABELLED = (150, 155, 168)
_kept: dict[tuple, PlaceIndex] = {}
"""The last index, by its model and data."""


def places(
    store: Store,
    source: Source,
    data: tuple[str, int | None, float],
    sample: int,
    label: str | None,
    up: list[float],
) -> Similar:
    """With a `label` that some place has, only such places are listed."""
    loaded = store.load(source)
    config, key = loaded.model.config, (source.network, data)
    dataset = open_data(store, config.task, config.targets, *data)[0]
    split = "train" if any(x.labelled for x in dataset.splits["train"]) else dataset.scored_split
    if key not in _kept:
        _kept.clear()
        _cloud.cache_clear()
        _kept[key] = PlaceIndex(loaded.model, dataset, split)
    index = _kept[key]
    found = index.like_sample(loaded.geometry, sample, store.progress)
    labels: dict[str, float] = {}
    for place in found:
        if place.label is not None:
            labels.setdefault(place.label, place.similarity)
    label = label if label in labels else None
    shown: list[Likeness] = []
    for place in [x for x in found if label in (None, x.label)][:SHOWN]:
        store.progress("Drawing the places", len(shown) / SHOWN)
        shown.append(_likeness(index, place, np.array(up)))
    meshes = len(index.examples)
    return Similar(dataset.name, meshes, split, index.class_names, labels, label, shown)


@lru_cache(maxsize=48)
def _cloud(index: PlaceIndex, example: Example) -> tuple[Cloud, np.ndarray, np.ndarray]:
    """A mesh in the colours of its labels, and the position and normal of each sample."""
    geometry = geometry_for(index.model, example.load())
    surface, sampled = geometry.surface, geometry.sampled
    palette = np.array([*class_colours(len(index.class_names)), _UNLABELLED])
    colours = palette[index.working_classes(example, geometry)]
    cloud = strew(surface.vertices, surface.faces, colours)
    return cloud, surface.vertices[sampled.samples], geometry.graph.frames[:, 2].numpy()


def _likeness(index: PlaceIndex, place: Place, up: np.ndarray) -> Likeness:
    example, sample = place.example, place.sample
    cloud, positions, normals = _cloud(index, example)
    pixels, mark = thumbnail(cloud, positions[sample], normals[sample], up)
    where = *listed(example), place.vertex, sample
    return Likeness(*where, place.label, place.similarity, pixels, mark)
