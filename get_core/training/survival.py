"""Check that the truth survives the way to the working mesh and back, and choose a way that does.

A skin hides what lies inside it, and a floor that is set aside is never seen. Whatever a network
learns, it cannot be right there. Nor can it be on labels that are much finer than its samples.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from get_core._support.progress import Progress
from get_core._support.quantities import Quantity
from get_core.data import Dataset, Example
from get_core.geometry import GraphSettings
from get_core.geometry.sampling import edge_lengths, farthest_points, lifting_weights
from get_core.mesh import Mesh, Surface, make_surface
from get_core.mesh.signals import read_quantity
from get_core.mesh.topology import areas
from get_core.nn import ModelConfig
from get_core.tasks.segmentation.resolution import TOO_FINE, lost_share, there_and_back, way_to

_STEPS = {"drop_floor": ("floor", "Setting floors aside"), "skin": ("skin", "Making a skin")}
"""Each setting that can hide truth, the kind of repair that shows it at work, and its name."""
_ENOUGH = 24
"""Meshes on which a step was at work. A skin takes a second, so no more are looked at."""
_MOST_OF_ONE, _MOST_ON_AVERAGE = 0.25, 0.08
"""How much a step may lose of any one class or target, and of all of them on average."""
_IN_ONE_PIECE = 0.9
"""If the largest piece has this share of the area, a skin joins little, and may lose nothing."""
_WORTH_A_WARNING = 0.5
_MESHES_FOR_RESOLUTION = 6
_MOST_FOR_DETAIL = 0.15
"""The decoder puts borders between the samples. Labels that lose more need more samples."""
_MOST_CHOSEN_SAMPLES = 4096


class _Tally:
    """For each class, its IoU after the way there and back. For a target, 1 − its error."""

    def __init__(self, dataset: Dataset) -> None:
        self._classes, self._targets = dataset.class_names, dataset.targets
        self._names = [*self._classes, *(x.name for x in self._targets)]
        self._lost, self._whole = np.zeros((2, len(self._names)))

    def add(self, example: Example, mesh: Mesh, carry: csr_array) -> None:
        """`carry` takes values from where the network has them to the file's vertices."""
        if self._classes:
            self._add_classes(example, mesh, carry)
        for index, target in enumerate(self._targets, len(self._classes)):
            self._add_target(index, target, mesh, carry)

    def kept(self) -> dict[str, float]:
        seen = np.flatnonzero(self._whole)
        lost = self._lost[seen] / self._whole[seen]
        lost = np.sqrt(lost).clip(max=1) if self._targets else lost
        return {self._names[i]: 1 - x for i, x in zip(seen, lost.tolist(), strict=True)}

    def _add_classes(self, example: Example, mesh: Mesh, carry: csr_array) -> None:
        known, count = example.classes >= 0, len(self._classes)
        way, area = way_to(mesh, carry, example.on, known)
        truth = example.classes[known]
        back = there_and_back(way, area, truth)
        wrong = (back != truth) | (way.sum(1) == 0)
        taken = np.bincount(back, area * (back != truth) * (way.sum(1) > 0), count)
        self._lost += np.bincount(truth, area * wrong, count) + taken
        self._whole += np.bincount(truth, area, count) + taken

    def _add_target(self, index: int, target: Quantity, mesh: Mesh, carry: csr_array) -> None:
        signal = read_quantity(mesh, target)
        known = np.isfinite(signal.values).all(1)
        if signal.on == "mesh" or not known.any():
            return
        way, area = way_to(mesh, carry, signal.on, known)
        truth = signal.values[known] - area @ signal.values[known]
        there = way.T @ (truth * area[:, None]) / (way.T @ area).clip(1e-300)[:, None]
        self._lost[index] += area @ np.square(way @ there - truth).sum(1)
        self._whole[index] += area @ np.square(truth).sum(1)


def _from_working(surface: Surface) -> csr_array:
    return csr_array(surface.to_file * ~surface.left_out[:, None])


def _from_samples(surface: Surface, count: int) -> csr_array:
    """A skin has so many vertices that a hidden one may have its own. It has no sample, though."""
    edges, size = edge_lengths(surface.vertices, surface.faces), len(surface.vertices)
    samples, gap = farthest_points(edges, min(count, size), 0, np.ones(size))
    return _from_working(surface) @ lifting_weights(edges, samples, gap)


def _largest_share(surface: Surface) -> float:
    pieces = np.bincount(
        surface.component[surface.faces[:, 0]], areas(surface.vertices, surface.faces)
    )
    return float(pieces.max() / pieces.sum())


def _surface(mesh: Mesh, settings: GraphSettings) -> Surface:
    return make_surface(
        mesh, skin=settings.skin, fill_holes=settings.fill_holes, drop_floor=settings.drop_floor
    )


def choose_settings(
    dataset: Dataset,
    training: Sequence[Example],
    settings: GraphSettings,
    fixed: Collection[str],
    progress: Progress,
) -> tuple[dict[str, bool], list[str]]:
    """The steps to turn off, of those that the user has not `fixed`, and sentences on all that."""
    examples = [x for x in training if x.on != "mesh"]
    order = np.random.default_rng(0).permutation(len(examples))
    steps = [name for name in _STEPS if getattr(settings, name)]
    # With and without each step, on the meshes that it changes.
    tallies = {name: (_Tally(dataset), _Tally(dataset)) for name in steps}
    counts, overall, whole = dict.fromkeys(steps, 0), _Tally(dataset), []
    for done, example in enumerate(examples[i] for i in order):
        progress("Checking that the truth survives", done / len(examples))
        mesh = example.load()
        surface = _surface(mesh, settings)
        overall.add(example, mesh, _from_working(surface))
        for name in steps:
            if any(repair.kind == _STEPS[name][0] for repair in surface.repairs):
                counts[name] += 1
                without = _surface(mesh, replace(settings, **{name: False}))  # type: ignore[arg-type]
                whole += [_largest_share(without)] * (name == "skin")
                for tally, one in zip(tallies[name], (surface, without), strict=True):
                    tally.add(example, mesh, _from_samples(one, settings.samples))
        if sum(counts.values()) >= _ENOUGH:
            break

    chosen: dict[str, bool] = {}
    notes = []
    for name in (x for x in steps if counts[x]):
        before, after = (tally.kept() for tally in tallies[name])
        losses = {what: after.get(what, 1) - kept for what, kept in before.items()} or {"": 0}
        worst = max(losses, key=losses.__getitem__)
        needless = name == "skin" and np.mean(whole) > _IN_ONE_PIECE
        mean = np.mean([*losses.values()])
        if losses[worst] > _MOST_OF_ONE or mean > (0 if needless else _MOST_ON_AVERAGE):
            loss = (
                f"{_STEPS[name][1]} keeps only {before[worst]:.0%} of {worst!r}, "
                f"against {after.get(worst, 1):.0%} with `{name}=False`"
            )
            chosen |= {} if name in fixed else {name: False}
            notes.append(f"warning: {loss}" if name in fixed else f"{loss}, so it is turned off")
    if chosen:
        changed = replace(settings, **chosen)  # type: ignore[arg-type]
        more, last = choose_settings(dataset, training, changed, fixed, progress)
        return chosen | more, list(dict.fromkeys(notes + last))
    poor = {what: x for what, x in overall.kept().items() if x < _WORTH_A_WARNING}
    if poor:
        worst = min(poor, key=poor.__getitem__)
        notes.append(
            f"warning: only {poor[worst]:.0%} of {worst!r} survives the way to the working mesh "
            "and back, so the model cannot learn it well"
        )
    return chosen, notes


def choose_resolution(
    training: Sequence[Example], config: ModelConfig, fixed: Collection[str]
) -> tuple[dict[str, Any], list[str]]:
    """The options that a segmenter needs for labels this fine, of those that are not `fixed`."""
    if config.task != "segmentation" or (config.detail and config.signals):
        return {}, []  # The decoder reads signals at every vertex, however few the samples are.
    order = np.random.default_rng(0).permutation(len(training))[:_MESHES_FOR_RESOLUTION]
    meshes = [(training[i], training[i].load()) for i in order]
    if all(mesh.vertex_count <= config.samples for _, mesh in meshes):
        return {}, []
    surfaces = [_surface(mesh, config.graph_settings) for _, mesh in meshes]

    def lost_at(samples: int) -> float:
        shares = [
            lost_share(mesh, _from_samples(surface, samples), example.on, example.classes)
            for (example, mesh), surface in zip(meshes, surfaces, strict=True)
        ]
        return float(np.mean(shares))

    if (lost := lost_at(samples := config.samples)) < TOO_FINE:
        return {}, []
    cause = f"{samples:,} samples are too few for these labels, and lose {lost:.0%} of their area"
    chosen: dict[str, Any] = {}
    if config.detail and not config.relief and "relief" not in fixed:
        chosen["relief"] = True
    most = _MOST_FOR_DETAIL if config.detail else TOO_FINE
    while lost > most and "samples" not in fixed and 2 * samples <= _MOST_CHOSEN_SAMPLES:
        chosen["samples"] = samples = 2 * samples
        lost = lost_at(samples)
    if chosen:
        options = ", ".join(f"{name} = {str(x).lower()}" for name, x in chosen.items())
        return chosen, [f"{cause}, so the model gets {options}"]
    remedy = "more samples" if config.detail else "more samples or detail = true"
    return {}, [f"warning: {cause}; train a new model with {remedy} under [model]"] * (lost > most)
