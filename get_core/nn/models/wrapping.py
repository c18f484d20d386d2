"""Run any module as a `Model`: with a task, classes or targets, signals and graph settings."""

import inspect
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any, Literal

import torch
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core._support.quantities import spans
from get_core._support.task_names import TaskName
from get_core.geometry import Geometry, Graph, GraphSettings, Points, prepare
from get_core.geometry.inputs import InputSpec
from get_core.kernels.precision import full_precision
from get_core.nn.attention import SelfAttention
from get_core.nn.global_attention import GlobalAttention
from get_core.nn.lift import interpolate, interpolate_tangents
from get_core.nn.linear import EquivariantLinear
from get_core.nn.models.base import Decoding, Model, check_rows
from get_core.nn.models.config import DESCRIPTOR, ModelConfig
from get_core.nn.models.declared import (
    Declaration,
    Output,
    declared_outputs,
    declared_signals,
    split_outputs,
)
from get_core.nn.models.device import on_device_of
from get_core.nn.models.mesh_network import MeshNetwork, call, elements_of, reads_of
from get_core.nn.models.probing import probe_graph
from get_core.nn.pooling import mesh_means

AS_IT_IS = GraphSettings(skin=False, drop_floor=False)
"""For a network that reads the whole file, the working mesh is only what results are drawn on."""


class _Wrapped(Model):
    def __init__(self, module: nn.Module, config: ModelConfig, forms: tuple[Output, ...]) -> None:
        super().__init__(config)
        self.model, self.forms = module, forms

    @property
    def network(self) -> nn.Module:
        return self.model

    def forward(self, graph: Graph, points: Points | None = None) -> Tensor:
        if points is not None:
            return self.decoding(graph)(points)
        if not self.forms:
            return self.model(graph)
        parts = zip(split_outputs(self.model(graph), self.forms), self.forms, strict=True)
        return torch.cat([_in_space(rows, output, graph) for rows, output in parts], dim=1)

    def decoding(self, graph: Graph) -> Decoding:
        rows = self.outputs(graph)

        def decode(points: Points) -> Tensor:
            if points is graph.points:
                return rows
            blurred = interpolate(rows, points)
            for target, columns in spans(self.config.targets):
                if target.kind == "tangent" and target.on != "mesh":
                    carried = interpolate_tangents(rows[:, columns, None], graph, points)
                    blurred[:, columns] = carried[..., 0]
            return blurred

        return decode


def wrap(module: nn.Module, config: ModelConfig, forms: tuple[Output, ...]) -> Model:
    """As `as_model`, where all about the module is known already."""
    return (MeshNetwork if config.reads == "mesh" else _Wrapped)(module, config, forms)


def _in_space(rows: Tensor, output: Output, graph: Graph) -> Tensor:
    """One target as a `Regressor` gives it."""
    level, whole = graph.fine, output.quantity.on == "mesh"
    in_frame = output.form in ("tangent", "local")
    if len(rows) == level.mesh_count and whole and not in_frame:
        return rows[level.mesh_index]
    if len(rows) != len(level):
        advice = "only a 'scalar' or a 'vector' may have one row for the mesh"
        raise InputError(
            f"the module gives {len(rows)} rows of {output.quantity.name}, but there are "
            f"{len(level)} samples; {advice if in_frame else 'try as_model(..., on=mesh)'}"
        )
    if in_frame:
        rows = (rows[:, :, None] * graph.frames[:, : output.columns]).sum(1)
    return mesh_means(rows, level, area_weights=True)[level.mesh_index] if whole else rows


def as_model(
    module: nn.Module,
    *,
    reads: Literal["graph", "mesh"] | None = None,
    task: TaskName | None = None,
    class_names: Sequence[str] = (),
    class_labels: Sequence[int] = (),
    settings: GraphSettings | None = None,
    signals: Declaration | None = None,
    targets: Declaration = (),
    on: Any = None,
) -> Model:
    """Give any module what a shipped model has: a task, classes or targets, and settings.

    The result shares the module's layers and weights. A `Model` is returned as it is.

    Args:
        module: It runs once, to show what it gives a row for.
        reads: "graph" calls `module(graph)`, for a row for each sample or one for the mesh.
            "mesh" calls `module(vertices, faces)` with the file's own coordinates and triangles,
            for a row for each vertex or face, or one for the mesh. By default it is "mesh" if
            `forward` needs two arguments.
        task: By default regression if there are `targets`, classification if the module gives one
            row for the mesh, and otherwise segmentation.
        class_names: In the order of the module's logits.
        class_labels: The number that each class has in label files; 0, 1, ... if not given.
        settings: How the graph is made.
        signals: The kind of each input by name, or `Quantity` objects. They are in
            `graph.signals`. A mesh network gets them as keywords, with a row for each vertex.
        targets: The kind of each output by name: "scalar", "colour", "tangent" (2 numbers in the
            sample's frame), "local" (3 in that frame) or "vector" (3 in space). Or `Quantity`
            objects, with vectors in space. The module gives them side by side, or as a tuple or
            a dict. Without targets, its rows are logits.
        on: The mesh, `Geometry` or `Graph` to run on, if the module fails on a small test surface.
            A `Geometry` also supplies the `settings` and `signals` that are not given.
    """
    module = getattr(module, "_orig_mod", module)  # Hooks cannot reach into a compiled module.
    if isinstance(module, Model):
        return module
    if (config := config_of(module)) and not targets and signals is None:
        return wrap(module, config, outputs_of(module))
    outputs, spec = declared_outputs(targets), InputSpec()
    if isinstance(on, Geometry):
        settings, spec = settings or on.settings, on.inputs.spec if on.inputs else spec
    if signals is not None:
        spec = InputSpec(signals=declared_signals(signals))
    if task == "regression" and not outputs:
        raise InputError("regression needs targets, such as targets={'velocity': 'tangent'}")
    if reads not in (None, "graph", "mesh"):
        raise InputError(f"`reads=` must be 'graph' or 'mesh', not {reads!r}")
    of_mesh = (reads or reads_of(module)) == "mesh"
    if of_mesh:
        spec = InputSpec(signals=spec.signals, detail=True, reads="mesh")
    settings = with_pairs(settings or (AS_IT_IS if of_mesh else GraphSettings()), module)
    graph = on_device_of(module, _graph_to_try(on, settings, spec))
    needed = of_mesh or not (outputs or (task and class_names))
    given, gives = _try(module, graph, own=on is not None, needed=needed), "vertices"

    if graph.mesh is not None:
        given, gives = _as_on_samples(given, outputs, graph, task)
    if outputs:
        task = task or "regression"
        outputs = outputs if given is None else _placed(given, outputs, graph)
    elif given is not None:
        task, class_names = _classes(given, graph, task, class_names)
    if task == "classification":
        spec = replace(spec, detail=False, space=False)
    config = ModelConfig(
        task=task or "segmentation",
        class_names=tuple(class_names),
        class_labels=tuple(class_labels),
        targets=tuple(x.quantity for x in outputs),
        gives="faces" if gives == "faces" else "vertices",
        **{name: x for name, x in vars(spec).items() if name != "combed"},
        **asdict(settings),
    )
    if (order := group_order(module)) > 1:  # The gauge tests turn frames by its multiples.
        config = replace(config, order=order)
    return wrap(module, config, outputs)


def group_order(model: nn.Module) -> int:
    """The N that the model's layers share; 1 if they have no regular fields."""
    layers = (x for x in model.modules() if isinstance(x, SelfAttention | EquivariantLinear))
    return math.gcd(*(x.order for x in layers if x.order > 1)) or 1


def _as_on_samples(
    given: Any, outputs: tuple[Output, ...], graph: Graph, task: TaskName | None
) -> tuple[Any, str]:
    """A stand-in for a mesh network's output with rows as on a graph, and what its rows are on."""
    assert graph.mesh is not None
    if any(x.form in ("tangent", "local") for x in outputs):
        raise InputError("a mesh network has no frames; declare its vectors as 'vector', in space")
    if not outputs and not (isinstance(given, Tensor) and given.ndim == 2):
        found = tuple(given.shape) if isinstance(given, Tensor) else type(given).__name__
        raise InputError(f"the network must give rows of logits, or have `targets=`; not {found}")
    parts = split_outputs(given, outputs) if outputs else [given]
    places = {elements_of(rows, graph.mesh) for rows in parts} - {"mesh"}
    if None in places or len(places) > 1 or (places and task == "classification"):
        raise InputError(
            f"the network gives {' and '.join(str(len(x)) for x in parts)} rows on {graph.mesh!r}, "
            "but must give one for each vertex, for each face or, to classify, for the mesh"
        )
    rows = tuple(x if len(x) == 1 else x[:1].expand(len(graph.fine), -1) for x in parts)
    return rows if outputs else rows[0], "faces" if "faces" in places else "vertices"


def with_pairs(settings: GraphSettings, module: nn.Module) -> GraphSettings:
    """With the tables of all pairs, if the module has a layer that reads them."""
    needed = any(isinstance(x, GlobalAttention) for x in module.modules())
    return replace(settings, pairs=True) if needed else settings


def _graph_to_try(on: Any, settings: GraphSettings, spec: InputSpec) -> Graph:
    if isinstance(on, Graph):
        return on
    if isinstance(on, Geometry) and on.settings != settings:
        on = prepare(on.mesh, settings, flip=on.flip)
    elif on is not None and not isinstance(on, Geometry):
        on = prepare(on, settings)
    return probe_graph(spec, on)


def _try(module: nn.Module, graph: Graph, *, own: bool, needed: bool) -> Any:
    """The module's output. None if it cannot run on the test surface, and need not."""
    counts = (len(graph.fine),), (1,)
    if graph.mesh is not None:
        names = [*graph.mesh.signals.scalars, *graph.mesh.signals.vectors]
        try:
            inspect.signature(module.forward).bind(None, None, **dict.fromkeys(names))
        except TypeError as error:
            raise InputError(
                f"{type(module).__name__} is given vertices, faces and the inputs {names}, but its "
                f"forward() does not fit ({error}); name in the data the `inputs=` that it takes"
            ) from error
    try:
        with evaluating(module):
            given = call(module, graph)
        if (
            not own
            and graph.mesh is None
            and isinstance(given, Tensor)
            and given.shape[:1] not in counts
        ):
            raise InputError(f"it gives the shape {tuple(given.shape)} on {graph!r}")
        return given
    except Exception as error:
        if own:
            raise
        if not needed:
            return None
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{type(module).__name__} fails on a small test surface ({cause}); give as_model "
            "the signals= that it reads, or on= a mesh that it runs on"
        ) from error


def _placed(given: Any, outputs: tuple[Output, ...], graph: Graph) -> tuple[Output, ...]:
    """A target with one row is the whole mesh's."""
    placed = []
    for rows, output in zip(split_outputs(given, outputs), outputs, strict=True):
        if len(rows) == graph.fine.mesh_count:
            output = replace(output, quantity=replace(output.quantity, on="mesh"))
            _in_space(rows, output, graph)  # It refuses a form that needs a frame.
        placed.append(output)
    return tuple(placed)


def _classes(
    given: Any, graph: Graph, task: TaskName | None, names: Sequence[str]
) -> tuple[TaskName, Sequence[str]]:
    if isinstance(given, Mapping | tuple):
        raise InputError("the module gives several outputs; declare them with as_model's targets=")
    rows, count = check_rows(given, graph).shape
    if task == "parts":
        if count != DESCRIPTOR:
            raise InputError(f"a descriptor of parts has {DESCRIPTOR} numbers, not {count}")
        return task, names
    if names and len(names) != count:
        raise InputError(f"the model has {count} classes, but {len(names)} are named")
    task = task or ("classification" if rows == graph.fine.mesh_count else "segmentation")
    return task, names or [f"class {i}" for i in range(count)]


def config_of(module: nn.Module) -> ModelConfig | None:
    config = getattr(module, "config", None)
    return config if isinstance(config, ModelConfig) else None


def network_of(module: nn.Module) -> nn.Module:
    """The module that `as_model` wrapped, or else this one."""
    return module.network if isinstance(module, Model) else module


def outputs_of(module: nn.Module) -> tuple[Output, ...]:
    """The declared targets, in the forms in which `network_of(module)` gives them."""
    if isinstance(module, _Wrapped | MeshNetwork):
        return module.forms
    config = config_of(module)
    return tuple(map(Output.of, config.targets if config else ()))


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Evaluation mode without gradients or TF32; every module's own mode comes back afterwards."""
    modes = [(module, module.training) for module in model.modules()]
    if any(training for _, training in modes):  # Setting a module's attribute is slow.
        model.eval()
    try:
        with torch.no_grad(), full_precision():
            yield
    finally:
        for module, training in modes:
            if module.training != training:
                module.training = training
