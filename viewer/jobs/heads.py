"""Survey every attention head, on the open mesh or on a data set."""

import re
from functools import lru_cache
from pathlib import Path
from typing import get_args

import numpy as np

from get_core.debug import HeadProfile, HeadSurvey
from get_core.debug.heads.collection import Collection, collect
from get_core.debug.heads.survey import Measured, Tour, survey_mesh
from get_core.tasks import GroundTruth, judge
from viewer.jobs import fields
from viewer.jobs.store import Store
from viewer.results import Source
from viewer.results.heads import DataOverview, HeadRow, Overview
from viewer.state.heads import Column


def on_mesh(
    store: Store, source: Source, labels: str | None, exact: bool, one_by_one: bool
) -> Overview:
    """Against the truth on screen: the file of `labels`, the `exact` flow or the mesh's own."""
    loaded = store.load(source)
    truth: GroundTruth | None = None
    if labels is not None:
        truth = judge(loaded.prediction).read_labels(Path(labels))
    elif loaded.model.config.targets:
        values = fields.true_values(loaded, source, exact=exact)
        truth = values if any(np.isfinite(x).any() for x in values.values()) else None
    measured = _measured(source, labels, labels and Path(labels).stat().st_mtime_ns, exact)
    return _overview(
        survey_mesh(loaded.model, loaded.prediction, truth, one_by_one, store.progress, measured)
    )


@lru_cache(maxsize=4)
def _measured(*subject: object) -> Measured:
    """Outlives a cancelled job, so that the next one goes on where that stopped."""
    return {}


def on_data(
    store: Store, source: Source, data: tuple[str, float], split: str | None, done: int
) -> DataOverview:
    """Survey one mesh beyond the first `done`. `data` is a path, and when the user opened it."""
    tour = _tour(store, source, data, split)
    while tour.done <= done < len(tour.paths):
        tour.advance(True, store.progress)
    nothing_yet = not tour.surveys and tour.done < len(tour.paths)
    return DataOverview(
        overview=None if nothing_yet else _overview(tour.survey()),
        name=tour.collection.name,
        split=tour.split,
        sizes={name: len(paths) for name, paths in tour.collection.splits.items()},
        done=tour.done,
    )


@lru_cache(maxsize=1)
def _collection(store: Store, source: Source, data: tuple[str, float]) -> Collection:
    return collect(data[0], store.load(source).model.config, store.progress)


@lru_cache(maxsize=3)
def _tour(store: Store, source: Source, data: tuple[str, float], split: str | None) -> Tour:
    """Meshes with a truth bring their own inputs. Others get those on screen, such as the wind."""
    loaded, collection = store.load(source), _collection(store, source, data)
    signals = {}
    if not collection.examples and (inputs := loaded.geometry.inputs):
        whole = (x.name for x in loaded.model.config.signals if x.on == "mesh")
        signals = {f"{name}@mesh": inputs.signals[name].values[0] for name in whole}
    return Tour(loaded.model, collection, split, signals)


def _overview(survey: HeadSurvey) -> Overview:
    rows, judged = list(map(_row, survey.heads)), bool(np.isfinite(survey.error))
    return Overview(rows, survey.sentence, survey.meshes, judged, survey.notes)


def _gist(head: HeadProfile) -> str:
    """The sentence's first clause. Only one that names a class can have such marks inside it."""
    if (finds := head.finds) and head.sentence.startswith(gist := f"Finds {finds[0]}"):
        return gist
    return re.split(r"[,;:.]", head.sentence)[0]


def _row(head: HeadProfile) -> HeadRow:
    figures = {name: getattr(head, name) for name in get_args(Column) if name != "layer"}
    return HeadRow(
        layer=head.layer,
        head=head.head,
        sentence=head.sentence,
        gist=_gist(head),
        figures={name: value for name, value in figures.items() if np.isfinite(value)},
        pattern=head.pattern,
        parts=head.parts,
        uniform_parts=head.uniform_parts,
    )
