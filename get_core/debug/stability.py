"""Checks that describe one surface another way: other frames, another pose, other triangles."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from torch import nn

from get_core.analysis.prediction import predict
from get_core.analysis.symmetry import moved
from get_core.debug.equivariance import Transformation, group_order, locate
from get_core.debug.findings import Finding, Severity
from get_core.errors import InputError
from get_core.geometry import Geometry, prepare
from get_core.mesh.coarsen import coarsen
from get_core.mesh.remesh import subdivide
from get_core.nn import Model
from get_core.nn.device import beside
from get_core.nn.wrapping import config_of
from get_core.progress import Progress, silent
from get_core.symmetries import Change, Symmetry, compare
from get_core.tasks import TASKS, Prediction

BROKEN = 1e-3
"""A layer's own relative error. Rounding in float32 gives about 1e-6."""
REMESHED_LABELS = 0.15


def broken_symmetry(runner: Model, base: Prediction) -> Iterator[Finding]:
    model, graph = runner.network, base.geometry.graph
    config, order = config_of(model), group_order(model)

    def trial(symmetry: Symmetry) -> tuple[Transformation, Change]:
        applied = Transformation(graph, symmetry, order, seed=0)
        after = moved(runner, base, applied.motion)
        return applied, compare(base.sample_logits, after.sample_logits)

    def placed(symmetry: Symmetry, what: str, severity: Severity) -> Iterator[Finding]:
        applied, change = trial(symmetry)
        errors = locate(model, applied, (beside(model, graph),), (beside(model, applied.after),))
        faulty = [x for x in errors if x.error > BROKEN]
        meant = [x.layer for x in faulty if _by_design(model, x.layer, symmetry)]
        if meant:
            message = f"this control breaks under {what} by design: {_effect(change, base)}"
            yield Finding(
                "warning", meant[0] if len(meant) == 1 else None, message, symmetry=symmetry
            )
        for fault in (x for x in faulty if x.layer not in meant):
            message = (
                f"{'it' if fault.layer else 'the forward() of the model'} breaks equivariance "
                f"under {what}: its own error is {fault.error:.1e}; {_effect(change, base)}"
            )
            # A fault that never reaches the output may be a tensor whose layout was misread.
            harmless = change.error < BROKEN / 100
            yield Finding(
                "warning" if harmless else severity, fault.layer or None, message, symmetry=symmetry
            )

    cyclic = f"gauge turns by multiples of 360°/{order}" if order > 1 else "gauge turns"
    findings = list(placed("cyclic_gauge", cyclic, "error"))
    yield from findings
    yield from placed("rotation", "rotations of the mesh", "error" if config else "warning")
    if findings or order == 1:
        return
    if config and config.exact and config.transport == "extension":
        yield from placed("any_gauge", "gauge turns by any angle", "error")
    elif (change := trial("any_gauge")[1]).error > BROKEN:
        effect = _effect(change, base)
        message = f"exact only for {cyclic}, as the paper's model is; for others {effect}"
        yield Finding("note", None, message, symmetry="any_gauge")


def _by_design(model: nn.Module, layer: str, symmetry: Symmetry) -> bool:
    """Whether the model's config asks for this layer to lack the symmetry."""
    config = config_of(model)
    if config is None:
        return False
    if symmetry == "rotation":
        return layer == "stem" and config.inputs == "xyz"
    if config.layer == "graph_attention":
        return layer == "stem"
    return config.transport == "none" and hasattr(model.get_submodule(layer), "transport")


def _effect(change: Change, base: Prediction) -> str:
    what = TASKS[base.config.task].sample_answers
    labels = f"{change.labels_changed:.1%} of {what} change"
    return f"the logits move by {change.error:.1e} of their norm and {labels}"


def remeshing(model: Model, base: Prediction, progress: Progress) -> Iterator[Finding]:
    try:
        how, other, logits = _remeshed(model, base.geometry, progress)
    except InputError as error:
        yield Finding("note", None, f"sensitivity to remeshing was not measured ({error})")
        return
    share, effect = TASKS[base.config.task].remeshing(base, other, logits)
    sensitive = share > REMESHED_LABELS
    verdict = "sensitive to" if sensitive else "stable under"
    message = f"{verdict} remeshing: when the mesh is {how}, {effect}"
    yield Finding("warning" if sensitive else "note", None, message)


def _remeshed(
    model: Model, base: Geometry, progress: Progress
) -> tuple[str, Prediction, np.ndarray]:
    """What was done, the prediction on the new mesh, and its logits at the old samples."""
    vertices, faces, samples = base.surface.vertices, base.surface.faces, base.sampled.samples

    def on(*mesh: np.ndarray) -> Prediction:
        settings = replace(base.settings, skin=False, drop_floor=False)
        geometry = prepare(mesh, settings, flip=base.flip, progress=progress)
        return predict(model, geometry)

    if len(vertices) < 2 * base.settings.samples:
        finer = on(*subdivide(vertices, faces))
        return "subdivided", finer, finer.vertex_logits[samples]
    sides = np.sort(np.c_[faces.ravel(), np.roll(faces, 1, axis=1).ravel()], axis=1)
    edges, uses = np.unique(sides, axis=0, return_counts=True)
    target = min(len(vertices) // 2, 2 * base.settings.samples)
    coarse = coarsen(vertices, faces, edges[uses == 1], target, silent)
    coarser = on(vertices[coarse.kept], coarse.faces)
    how = f"coarsened to {len(coarse.kept):,} vertices"
    return how, coarser, (coarse.to_fine @ coarser.vertex_logits)[samples]
