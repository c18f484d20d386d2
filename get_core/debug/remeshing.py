"""The check that gives one surface other triangles, and carries its signals along."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.analysis.prediction import predict
from get_core.debug.findings import Finding
from get_core.geometry import Geometry, prepare
from get_core.geometry.intrinsic import vertex_areas
from get_core.mesh.coarsen import coarsen
from get_core.mesh.remesh import subdivide
from get_core.nn import Model
from get_core.tasks import Prediction, judge

SENSITIVE = 0.15
"""The share of the answer that may change."""
NOT_MEASURED = "sensitivity to remeshing was not measured"


def remeshing(model: Model, base: Prediction, progress: Progress) -> Iterator[Finding]:
    # A user's module may hold data of this very mesh, and then fail in any way on another.
    expected = InputError if model.network is model else Exception
    try:
        how, other, rows = _remeshed(model, base.geometry, progress)
    except expected as error:
        cause = str(error).partition("\n")[0]
        if not isinstance(error, InputError):
            cause = f"the module fails on a remeshed copy: {cause}"
        yield Finding("note", None, f"{NOT_MEASURED} ({cause})")
        return
    before, rows = _at_samples(base, rows)
    share, effect = judge(replace(base, sample_logits=before)).remeshing(other, rows)
    sensitive = share > SENSITIVE
    verdict = "sensitive to" if sensitive else "stable under"
    message = f"{verdict} remeshing: when the mesh is {how}, {effect}"
    yield Finding("warning" if sensitive else "note", None, message)


def _at_samples(base: Prediction, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The old rows and the new, from the new ones at the old working vertices.

    Decoded rows hold details that other triangles cannot show, so both are averaged by area.
    """
    surface, sampled = base.geometry.surface, base.geometry.sampled
    if base.decoded is None:
        return base.sample_logits, rows[sampled.samples]
    shares = csr_array(sampled.lift.T * vertex_areas(surface.vertices, surface.faces))
    return _means(shares, base.decoded[surface.file_vertex]), _means(shares, rows)


def _means(shares: csr_array, values: np.ndarray) -> np.ndarray:
    return shares @ values / shares.sum(1)[:, None].clip(1e-300)


def _remeshed(
    model: Model, base: Geometry, progress: Progress
) -> tuple[str, Prediction, np.ndarray]:
    """What was done, the prediction on the new mesh, and its rows at the old working vertices."""
    vertices, faces = base.surface.vertices, base.surface.faces

    def on(mesh: tuple[np.ndarray, np.ndarray], shares: csr_array) -> Prediction:
        settings = replace(base.settings, skin=False, drop_floor=False)
        if model.config.reads == "mesh":  # It may well depend on the file's units and origin.
            mesh = mesh[0] / base.surface.scale + base.surface.centre, mesh[1]
        geometry = prepare(mesh, settings, flip=base.flip, progress=progress)
        return predict(model, geometry, signals=_carried(base, shares))

    if len(vertices) < 2 * base.settings.samples:
        mesh = subdivide(vertices, faces)
        corners = mesh[1][: 3 * len(faces)]  # Each is an old vertex and two new ones beside it.
        shares = csr_array((np.ones(corners.size), (corners.ravel(), corners[:, 0].repeat(3))))
        finer = on(mesh, shares)
        return "subdivided", finer, finer.filled_logits("vertices")[: len(vertices)]
    sides = np.sort(np.c_[faces.ravel(), np.roll(faces, 1, axis=1).ravel()], axis=1)
    edges, uses = np.unique(sides, axis=0, return_counts=True)
    target = min(len(vertices) // 2, 2 * base.settings.samples)
    coarse = coarsen(vertices, faces, edges[uses == 1], target, silent)
    shares = csr_array(coarse.to_fine.T * vertex_areas(vertices, faces))
    coarser = on((vertices[coarse.kept], coarse.faces), shares)
    how = f"coarsened to {len(coarse.kept):,} vertices"
    return how, coarser, coarse.to_fine @ coarser.filled_logits("vertices")


def _carried(base: Geometry, shares: csr_array) -> dict[str, np.ndarray]:
    """The signals on a new mesh. `shares` weighs the working vertices for each of the new ones."""
    given = {}
    for name, signal in (base.inputs.signals if base.inputs else {}).items():
        if signal.on == "mesh":
            given[f"{name}@mesh"] = signal.values
        else:
            working = np.nan_to_num(signal.at_vertices(base.mesh))[base.surface.file_vertex]
            given[f"{name}@vertices"] = _means(shares, working)
    return given
