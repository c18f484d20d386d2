"""Look inside the model, as the user has edited it: heads, fields, kernels and attributions."""

from contextlib import AbstractContextManager
from dataclasses import asdict, replace

import numpy as np

from get_core import debug
from get_core._support.errors import InputError
from get_core._support.symmetries import Symmetry
from get_core.analysis.recording import Trace, record
from get_core.debug.channels import channel_rows
from get_core.debug.stability import BROKEN, by_design
from get_core.debug.subject import array, attention_layer
from get_core.nn import SelfAttention
from viewer.jobs.store import Loaded, Store
from viewer.results import Source
from viewer.state import Pose
from viewer.workspaces.debug.results import Breaks, Channel, Edits, Field, Glance, Influence, Kernel

KERNEL_POINTS = 170
ROSE_POINTS = 36


def edited(loaded: Loaded, edits: Edits) -> AbstractContextManager[None]:
    return debug.intervene(loaded.subject, debug.Intervention(**asdict(edits)))


def _trace(loaded: Loaded, edits: Edits, pose: Pose) -> Trace:
    """A real pass in the pose's gauge. The last two are kept, so that clicking about is quick."""
    key = edits, replace(pose, rotation=(0, 0, 0)) if pose.regauges else Pose()
    if (trace := loaded.traces.pop(key, None)) is None:
        graph = loaded.geometry.graph
        graph = graph.move(key[1].motion(len(graph.fine), loaded.order))
        with edited(loaded, edits):
            trace = record(loaded.subject, graph)
    loaded.traces = dict([*loaded.traces.items(), (key, trace)][-2:])
    return trace


def glance(
    store: Store, source: Source, edits: Edits, pose: Pose, sample: int, layer: int, head: int
) -> Glance:
    loaded = store.load(source)
    trace = _trace(loaded, edits, pose)
    points = [int(trace.graph.parent[sample]) if x.coarse else sample for x in trace.layers]
    weights = [
        x.weights[x.level.edges_of(point)].cpu().numpy()
        for x, point in zip(trace.layers, points, strict=True)
    ]
    call = trace.layers[layer]
    alone = replace(trace, layers=[call])  # Of a layer that is used twice, just this call.
    sums = debug.explain_head(loaded.subject, alone, call.name, head, points[layer])
    return Glance(weights, asdict(sums), attention_layer(loaded.subject, call.name).exact)


def field(
    store: Store, source: Source, edits: Edits, pose: Pose, module: str, number: int
) -> Field | Channel:
    """A module or a field that this model lacks gives way to the nearest that it has."""
    loaded = store.load(source)
    plain, trace = _trace(loaded, edits, Pose()), _trace(loaded, edits, pose)
    channels = debug.channel_counts(trace)
    found = channels | ({} if trace.graph.mesh else debug.field_counts(trace))
    if not (counts := {name: found[name] for name in trace.features if name in found}):
        raise InputError(f"no submodule of {source.model_name} gives values on the surface")
    module = module if module in counts else next(iter(counts))
    number = max(min(number, counts[module] - 1), 0)
    if module in channels:
        now, then = (
            np.nan_to_num(debug.vertex_channel(x, loaded.geometry, module, number))
            for x in (trace, plain)
        )
        rows = channel_rows(trace.features[module], trace.graph)
        assert rows is not None
        spreads = np.nan_to_num(array(rows).std(0))
        return Channel(counts, module, number, now, spreads, _moved(now, then))
    shown = debug.regular_field(trace, module, number)
    roses, values = shown.roses(ROSE_POINTS)
    before, _ = debug.regular_field(plain, module, number).roses(ROSE_POINTS)
    maps = shown.values, shown.norm(), shown.direction()
    return Field(counts, module, number, shown.samples, *maps, roses, values, _moved(roses, before))


def _moved(now: np.ndarray, before: np.ndarray) -> float:
    return float(np.linalg.norm(now - before) / max(float(np.linalg.norm(before)), 1e-30))


def kernel(store: Store, source: Source, layer: str, out_field: int, in_field: int) -> Kernel:
    model = store.load(source).subject
    if not isinstance(module := attention_layer(model, layer), SelfAttention):
        raise InputError(f"{layer} is a global layer, whose values have no kernel to show")
    outputs, inputs, _ = module.value_weight.shape
    fields = max(min(out_field, outputs - 1), 0), max(min(in_field, inputs - 1), 0)
    # A sunflower's seeds cover the disc evenly.
    seeds = np.arange(KERNEL_POINTS) + 0.5
    points = np.sqrt(seeds / KERNEL_POINTS) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * seeds)
    values = debug.value_kernel(model, layer, *fields, np.c_[points.real, points.imag])
    return Kernel(points, values, fields, (outputs, inputs))


def rollout(store: Store, source: Source, edits: Edits, sample: int | None) -> Influence:
    loaded = store.load(source)
    with edited(loaded, edits):
        return Influence(debug.rollout(loaded.model, loaded.geometry.graph, sample))


def gradients(
    store: Store, source: Source, edits: Edits, sample: int | None, target: int | None, steps: int
) -> Influence:
    loaded = store.load(source)
    model, graph = loaded.model, loaded.geometry.graph
    with edited(loaded, edits):
        found = debug.integrated_gradients(
            model, graph, sample, target, steps=steps, progress=store.progress
        )
    return Influence(
        found.values, found.target, found.change, found.completeness_error, found.explains
    )


def breaks(store: Store, source: Source, edits: Edits, symmetry: Symmetry, seed: int) -> Breaks:
    loaded = store.load(source)
    with edited(loaded, edits):
        found = debug.equivariance_errors(loaded.model, loaded.geometry.graph, symmetry, seed=seed)
    errors, samples = np.array([x.error for x in found]), np.array([x.samples for x in found])
    broken = [x.layer for x in found if x.error > BROKEN]
    meant = bool(broken) and all(by_design(loaded.subject, name, symmetry) for name in broken)
    return Breaks([x.layer for x in found], errors, samples, BROKEN, meant)
