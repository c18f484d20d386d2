"""Open a mesh and a model, and describe them to the window."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import dijkstra
from torch import nn

from get_core import geometry as graphs
from get_core._support.errors import InputError
from get_core._support.shipped import ASSETS
from get_core.analysis.recording import LayerTrace
from get_core.debug.subject import attention_layers
from get_core.geometry.sampling import edge_lengths, heaviest, lifting_weights
from get_core.kernels import TRANSPORT_RULES
from get_core.mesh.labels import find_labels
from get_core.nn import ModelConfig, ResidualBlock
from get_core.tasks import TASKS, Prediction
from get_core.tasks.classes.matching import OtherClassesError
from viewer.jobs import fields, own_mesh, parts
from viewer.jobs.store import Loaded, Store
from viewer.jobs.truth import read_truth
from viewer.results import Fields, Layer, Level, ModelInfo, Pairs, Rerun, Scene, Source, Values

MOST_REPAIR_MARKS = 1500
_BODY_LABELS = tuple(range(1, 9))


def open_suited(store: Store, source: Source, other: Source) -> Scene:
    """With the `other` model, if the mesh has no labels and is unlike what the first knows."""
    prediction = store.load(source).prediction
    geometry, familiar = prediction.geometry, prediction.familiar
    strange = familiar is not None and familiar.warnings(geometry.graph, prediction.sample_logits)
    labelled = find_labels(source.stamps[0][0], geometry.mesh)
    return open_scene(store, other if strange and not labelled else source, None)


def open_scene(store: Store, source: Source, labels: str | None) -> Scene:
    loaded = store.load(source)
    model, geometry, scene = loaded.model, loaded.geometry, _geometry_scene(loaded, source)
    if source.geometry_only:
        return scene

    truth, notice = None, ""
    path = labels or find_labels(source.stamps[0][0], geometry.mesh)
    if path and not labels and _for_other_classes(Path(path), model.config):
        path = None
    finite = bool(np.isfinite(loaded.prediction.sample_logits).all())
    store.progress("Reading the output", 0.0)
    hierarchy = parts.hierarchy(loaded.prediction)
    task = TASKS[model.config.task]
    if path and task.has_parts and (hierarchy or model.config.class_names):
        store.progress("Reading labels", 0.0)
        try:
            truth = read_truth(Path(path), loaded.prediction, strict=not labels)
        except OtherClassesError as error:
            notice = (
                f"{Path(path).name} is not scored against {source.model_name}: {error}. "
                "Press Label to see these labels, or to teach a model from them."
            )
        except InputError as error:
            if labels:
                raise
            # Nobody asked for this file, so it must not keep the mesh from opening.
            notice = f"Labels not used: {error}"
    elif labels:
        notice = f"Labels not used: {source.model} has no parts, as it {task.does}"

    store.progress("Recording attention", 0.0)
    calls = loaded.attention(geometry.graph)
    if any(call.is_global for call in calls):
        scene = replace(scene, pairs=_pairs(geometry))
    if loaded.prediction.decoded is not None:
        scene = replace(scene, to_sample_vertices=eye_array(len(scene.samples), format="csr"))
    return replace(
        scene,
        model=describe_model(loaded, source.model_name, calls),
        logits=np.nan_to_num(loaded.prediction.sample_logits, posinf=0, neginf=0),
        decoded=fields.decoded(loaded, loaded.prediction),
        hierarchy=hierarchy,
        values=fields.values(loaded, source, loaded.prediction, exact=False),
        layers=[describe_layer(call if finite else _blanked(call)) for call in calls],
        truth=truth,
        warnings=loaded.prediction.warnings if finite else (),
        notice=notice,
        finite=finite,
    )


def _geometry_scene(loaded: Loaded, source: Source) -> Scene:
    """All that is known before the network has run."""
    model, geometry = loaded.model, loaded.geometry
    surface, sampled, graph = geometry.surface, geometry.sampled, geometry.graph
    count = len(sampled.samples)
    nearest = heaviest(sampled.lift)
    nearest[sampled.samples] = np.arange(count)
    told = {repair.kind: repair.message for repair in surface.repairs}
    repairs = [repair for repair in surface.repairs if repair.kind not in ("skin", "floor")]
    repaired = np.unique(np.concatenate([[], *(x.vertices for x in repairs)])).astype(int)
    repaired = repaired[:: len(repaired) // MOST_REPAIR_MARKS + 1]
    shares = graph.fine.area.numpy() if model.config.area_weights else np.ones(count)
    unpool = eye_array(len(graph.coarse), format="csr")[graph.parent.numpy()]
    return Scene(
        source=source,
        name=geometry.mesh.name,
        model=describe_model(loaded, source.model_name, []),
        vertices=surface.vertices,
        faces=surface.faces,
        file_centre=surface.centre,
        file_scale=surface.scale,
        file_vertex=surface.file_vertex,
        nearest_sample=nearest,
        sample_of=_sample_of(geometry, nearest),
        samples=sampled.samples,
        frames=graph.frames.numpy(),
        lift=sampled.lift,
        to_sample_vertices=surface.to_file[geometry.sample_vertices] @ sampled.lift,
        fine=_level(graph.fine, np.arange(count), sampled.lift),
        coarse=_level(graph.coarse, graph.coarse_sample.numpy(), sampled.lift @ unpool),
        pairs=None,
        parent=graph.parent.numpy(),
        logits=np.zeros((count, 0)),
        decoded=None,
        hierarchy=None,
        values=Values(Fields(), (), Fields(), Fields(), {}, exact=False, remark=""),
        mean_weights=shares / shares.sum(),
        layers=[],
        truth=None,
        skin=told.get("skin", ""),
        working=loaded.working,
        own=loaded.own,
        floor_aside="floor" in told,
        floor=own_mesh.floor(geometry),
        left_out=own_mesh.separate_objects(geometry),
        notes=geometry.mesh.notes,
        repairs="; ".join(repair.message for repair in repairs),
        repaired=(geometry.mesh.vertices[repaired] - surface.centre) * surface.scale,
        outside_guessed=surface.outside_guessed,
        coarsened=surface.coarsened,
        components=int(surface.component.max()) + 1,
        warnings=(),
        notice="",
        finite=False,
    )


def rerun(store: Store, source: Source, labels: str | None, exact: bool, recorded: bool) -> Rerun:
    """For a scene whose inputs have changed. `labels` is the file that it has read."""
    loaded = store.load(source)
    prediction = loaded.prediction
    if not np.isfinite(prediction.sample_logits).all():
        raise InputError(f"{source.model_name}: its output is not finite with these inputs")
    calls = loaded.attention(loaded.geometry.graph) if recorded else None
    layers = None if calls is None else [describe_layer(call) for call in calls]
    return replace(describe_output(loaded, source, prediction, labels, exact), layers=layers)


def describe_output(
    loaded: Loaded, source: Source, prediction: Prediction, labels: str | None, exact: bool
) -> Rerun:
    """Any prediction of the loaded model on its mesh, without a record."""
    return Rerun(
        source=source,
        logits=prediction.sample_logits,
        decoded=fields.decoded(loaded, prediction),
        hierarchy=parts.hierarchy(prediction),
        values=fields.values(loaded, source, prediction, exact=exact),
        truth=read_truth(Path(labels), prediction) if labels else None,
        warnings=prediction.warnings,
        layers=None,
    )


def _for_other_classes(labels: Path, config: ModelConfig) -> bool:
    """The shipped bodies' labels would be matched by number to a model of anything."""
    return labels.is_relative_to(ASSETS) and config.class_labels not in ((), _BODY_LABELS)


def _sample_of(geometry: graphs.Geometry, nearest: np.ndarray) -> np.ndarray:
    """For each of the file's vertices: a sample that has it as its vertex, or else the nearest."""
    surface, vertices = geometry.surface, geometry.sample_vertices
    sample_of = nearest[heaviest(surface.to_file)].astype(np.int32)
    places = (geometry.mesh.vertices[vertices] - surface.centre) * surface.scale
    gaps = np.linalg.norm(surface.vertices[geometry.sampled.samples] - places, axis=1)
    closest_first = np.argsort(gaps, kind="stable")
    shared, first = np.unique(vertices[closest_first], return_index=True)
    sample_of[shared] = closest_first[first]
    return sample_of


def describe_model(loaded: Loaded, name: str, calls: list[LayerTrace]) -> ModelInfo:
    model, config, card = loaded.subject, loaded.model.config, loaded.model.card
    attention = attention_layers(model).values()
    notes = [card.get("description"), card.get("limits")]
    if config.tension:
        notes.append(
            f"Tension {config.tension:g} shortens the borders when triangles are labelled."
        )
    return ModelInfo(
        name=name,
        task=config.task,
        class_names=config.class_names,
        class_labels=config.class_labels,
        signals=config.signals,
        targets=config.targets,
        ideal_flow=fields.predicts_ideal_flow(config),
        reads_mesh=config.reads == "mesh",
        order=loaded.order,
        drifts=any(not layer.exact and layer.order > 1 for layer in attention),
        parameters=sum(parameter.numel() for parameter in model.parameters()),
        device=next((str(parameter.device) for parameter in model.parameters()), "cpu"),
        trained_on=str(card.get("trained_on") or ""),
        notes=_lines(notes),
        limits=_lines([card.get("limits")]),
        blocks=_blocks(model, calls),
        transport_rules=tuple(TRANSPORT_RULES),
        skin=loaded.own_settings.skin,
        fill_holes=loaded.own_settings.fill_holes,
        drop_floor=loaded.own_settings.drop_floor,
    )


def _lines(notes: list) -> str:
    lines = [line for note in notes for line in (note if isinstance(note, list) else [note])]
    return "\n".join(str(line) for line in lines if line)


def _blocks(model: nn.Module, calls: list[LayerTrace]) -> tuple[str, ...]:
    """The residual blocks, and the attention layers outside them that keep their input's shape."""
    blocks = [name for name, x in model.named_modules() if name and isinstance(x, ResidualBlock)]
    inside = tuple(f"{name}." for name in blocks)
    alone = [x for x in calls if x.inputs.shape == x.outputs.shape]
    return tuple(dict.fromkeys(blocks + [x.name for x in alone if not x.name.startswith(inside)]))


def _blanked(call: LayerTrace) -> LayerTrace:
    weights = call.uniform[:, None].expand_as(call.weights)
    return replace(call, weights=weights, outputs=call.outputs.new_zeros(call.outputs.shape))


def describe_layer(layer: LayerTrace) -> Layer:
    weights, uniform = layer.weights.cpu().numpy(), layer.uniform.cpu().numpy()
    received, entropy = layer.received().cpu().numpy(), layer.entropy().cpu().numpy()
    some = slice(None, None, len(weights) // 5000 + 1)
    ranges = {
        "weights": (0.0, _top(weights[some])),
        "received": _round_one(received),
        "entropy": (float(np.floor(10 * np.quantile(entropy, 0.01)) / 10), _top(entropy) + 0.1),
    }
    norms = layer.outputs.square().mean(1).sqrt().cpu().numpy()
    return Layer(
        layer.name,
        layer.coarse,
        layer.is_global,
        weights,
        uniform,
        received,
        entropy,
        norms,
        ranges,
    )


def _top(values: np.ndarray) -> float:
    return float(f"{np.quantile(values, 0.99):.2g}")


def _round_one(ratios: np.ndarray) -> tuple[float, float]:
    """A range that has 1 in its middle on a logarithmic scale."""
    top = np.quantile(ratios, 0.97)
    factor = next((x for x in (1.25, 2.0, 2.5, 4.0, 5.0) if x >= top), 10.0)
    return 1 / factor, factor


def _pairs(geometry: graphs.Geometry) -> Pairs:
    """A global head is spread over the surface by a smooth bump round each coarse sample."""
    graph, surface = geometry.graph, geometry.surface
    assert graph.pairs is not None
    sample, edges = graph.coarse_sample.numpy(), edge_lengths(surface.vertices, surface.faces)
    vertices = geometry.sampled.samples[sample]
    gaps = dijkstra(edges, indices=vertices, min_only=True)
    with np.errstate(divide="ignore"):  # A speck of an object may have no coarse sample.
        lift = lifting_weights(edges, vertices, gaps[np.isfinite(gaps)].max())
    strength = graph.pairs.transport_strength[graph.pairs.joined].numpy()
    return Pairs(**vars(_level(graph.global_level(), sample, lift)), transport_strength=strength)


def _level(level: graphs.Level, sample: np.ndarray, lift: csr_array) -> Level:
    return Level(
        sample=sample,
        offsets=level.offsets.numpy(),
        neighbour=level.neighbour.numpy(),
        log_map=level.log_map.numpy() @ [1, 1j],
        transport_angle=level.transport_angle.numpy(),
        radius=level.radius,
        lift=lift,
    )
