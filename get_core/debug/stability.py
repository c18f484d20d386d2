"""The check that describes one surface another way: in other frames, or in another pose."""

from collections.abc import Iterator

from torch import nn

from get_core._support.quantities import rotated
from get_core._support.symmetries import Change, Symmetry
from get_core.analysis.prediction import infer
from get_core.debug.equivariance import locate
from get_core.debug.findings import Finding, Severity
from get_core.debug.transformation import Transformation
from get_core.nn import Model
from get_core.nn.models.device import on_device_of
from get_core.nn.models.wrapping import config_of, group_order, outputs_of
from get_core.tasks import TASKS, Prediction

BROKEN = 1e-3
"""A layer's own relative error. Rounding in float32 gives about 1e-6."""


def broken_symmetry(runner: Model, base: Prediction) -> Iterator[Finding]:
    model, graph, task = runner.network, base.geometry.graph, TASKS[base.config.task]
    config, order, declared = config_of(model), group_order(model), outputs_of(runner) or None

    def trial(symmetry: Symmetry) -> tuple[Transformation, Change]:
        applied = Transformation(graph, symmetry, order, seed=0)
        back = applied.motion.rotation.T
        after = rotated(infer(runner, applied.after), base.config.targets, back)
        return applied, task.compare(base.config, base.sample_logits, after)

    def placed(symmetry: Symmetry, what: str, severity: Severity) -> Iterator[Finding]:
        applied, change = trial(symmetry)
        before, after = ((on_device_of(model, x),) for x in (graph, applied.after))
        errors = locate(model, applied, before, after, declared)
        faulty = [x for x in errors if x.error > BROKEN]
        meant = [x.layer for x in faulty if by_design(model, x.layer, symmetry)]
        if meant:
            message = f"this control breaks under {what} by design: {task.describe_move(change)}"
            if config and config.combed and symmetry != "rotation":
                message += (
                    ". Its kernels are unconstrained, so it needs frames that follow the direction "
                    "field that it was trained with; predict and eval give it those"
                )
            yield Finding(
                "warning", meant[0] if len(meant) == 1 else None, message, symmetry=symmetry
            )
        for fault in (x for x in faulty if x.layer not in meant):
            message = (
                f"{'it' if fault.layer else 'the forward() of the model'} breaks equivariance "
                f"under {what}: its own error is {fault.error:.1e}; {task.describe_move(change)}"
            )
            if not (config or declared or fault.layer) and base.config.outputs in (2, 3, 4):
                message += ". If its output holds a vector, declare that with as_model's targets="
            # A fault that never reaches the output may be a tensor whose layout was misread.
            harmless = change.error < BROKEN / 100
            yield Finding(
                "warning" if harmless else severity, fault.layer or None, message, symmetry=symmetry
            )

    if base.config.reads == "mesh":  # It has no frames, and its layers declare no types.
        if (change := trial("rotation")[1]).error > BROKEN:
            message = (
                f"the output changes under rotations of the mesh: {task.describe_move(change)}. "
                "That matters unless all your meshes are posed alike"
            )
            yield Finding("warning", None, message, symmetry="rotation")
        return
    cyclic = f"gauge turns by multiples of 360°/{order}" if order > 1 else "gauge turns"
    findings = list(placed("cyclic_gauge", cyclic, "error"))
    yield from findings
    promised = config or any(x.turns for x in base.config.targets)
    yield from placed("rotation", "rotations of the mesh", "error" if promised else "warning")
    if findings or order == 1:
        return
    if config and config.exact and config.transport == "extension":
        yield from placed("any_gauge", "gauge turns by any angle", "error")
    elif (change := trial("any_gauge")[1]).error > BROKEN:
        effect = task.describe_move(change)
        message = f"exact only for {cyclic}, as the paper's model is; for others {effect}"
        yield Finding("note", None, message, symmetry="any_gauge")


def by_design(model: nn.Module, layer: str, symmetry: Symmetry) -> bool:
    """Whether the model's config asks for this layer to lack the symmetry."""
    config = config_of(model)
    if config is None:
        return False
    if symmetry == "rotation":
        return layer == "stem" and config.inputs == "xyz"
    if config.combed:
        return layer in ("stem", "stem.reader") or hasattr(model.get_submodule(layer), "degree")
    if config.plain_channels:
        return layer in ("stem", "stem.reader")
    return config.transport == "none" and hasattr(model.get_submodule(layer), "transport")
