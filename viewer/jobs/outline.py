"""Find the stages of any network, from one recorded pass."""

import numpy as np

from get_core import debug
from get_core.analysis.recording import Trace, record
from get_core.debug.channels import channel_rows
from get_core.debug.subject import array
from get_core.geometry import Geometry
from viewer.jobs.store import Store
from viewer.results import Source
from viewer.results.outline import Stage

_FEWEST = 3
"""A network with fewer stages is shown a level deeper."""


def stages(store: Store, source: Source) -> list[Stage]:
    loaded = store.load(source)
    trace = record(loaded.subject, loaded.geometry.graph)
    modules, attention = dict(loaded.subject.named_modules()), [x.name for x in trace.layers]
    run = [x for x in trace.features if x and x in modules]
    paths = _outermost([x for x in run if not any(_inside(y, x) for y in attention)])
    while len(paths) < _FEWEST and not attention:
        deeper = [x for x in run if any(_inside(x, y) for y in paths)]
        if not deeper:
            break
        paths = _outermost(
            [x for x in run if x in deeper or not any(_inside(y, x) for y in deeper)]
        )
    found, level = [], _level(trace, len(trace.graph.fine))
    for path in [*paths, *dict.fromkeys(x for x in attention if x not in paths)]:
        sizes = _sizes(trace, loaded.geometry, path)
        level = level if sizes is None else _level(trace, len(trace.features[path]))
        block = max((x for x in run if _inside(path, x)), key=len, default=None)
        calls: list[int | None] = [n for n, x in enumerate(attention) if x == path]
        kind = type(modules[path]).__name__
        found += [Stage(path, kind, block, level, call, sizes) for call in calls or [None]]
    return found


def _inside(path: str, outer: str) -> bool:
    return path.startswith(f"{outer}.")


def _outermost(paths: list[str]) -> list[str]:
    return [x for x in paths if not any(_inside(x, other) for other in paths)]


def _level(trace: Trace, rows: int) -> str:
    fine, coarse = len(trace.graph.fine), len(trace.graph.coarse)
    if trace.graph.mesh is not None:
        return "the mesh's own vertices"
    return f"{coarse:,} pooled" if rows == coarse != fine else f"{fine:,} samples"


def _sizes(trace: Trace, geometry: Geometry, path: str) -> np.ndarray | None:
    graph, output = trace.graph, trace.features.get(path)
    if output is None:
        return None
    if graph.mesh is None and path in debug.field_counts(trace):
        rows = output.flatten(1)
        rows = rows if len(rows) == len(graph.fine) else rows[graph.parent]
    elif (channels := channel_rows(output, graph)) is not None:
        rows = channels if graph.mesh is None else channels[geometry.sample_vertices]
    else:
        return None
    return np.nan_to_num(array(rows.float().square().mean(1).sqrt()), posinf=0)
