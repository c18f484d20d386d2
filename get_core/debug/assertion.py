"""A test that users apply to their own layers and models."""

import inspect
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import torch
from torch import nn

from get_core._support.errors import InputError
from get_core._support.symmetries import Symmetry
from get_core.debug.equivariance import Declared, deviation, locate, typed_outputs
from get_core.debug.subject import input_spec_of
from get_core.debug.transformation import TensorType, Transformation
from get_core.geometry import Graph
from get_core.groups import check_order
from get_core.nn.models.declared import (
    WIDTHS,
    Declaration,
    Form,
    declared_outputs,
    declared_signals,
)
from get_core.nn.models.device import on_device_of
from get_core.nn.models.mesh_network import needs_layers
from get_core.nn.models.probing import probe_graph
from get_core.nn.models.wrapping import evaluating, group_order, network_of, outputs_of

_TYPES = ("regular", *get_args(Form))
_CAUSES = {
    "cyclic_gauge": "Look for a bias or weight that differs by direction, a transport angle that "
    "is missing or has the wrong sign, or coordinates that are read as scalars.",
    "any_gauge": "ReLU, the maximum over directions and the paper's kernels commute only with "
    "multiples of 2π/N; build the layers with exact=True, or test cyclic_gauge.",
    "rotation": "Look for a use of graph.positions or graph.frames in place of "
    "graph.local_coordinates, a vector signal that is not read with graph.local, or an output "
    "that is declared as a vector in space and is not.",
}


def assert_equivariant(
    module: nn.Module,
    *,
    fields: int | None = None,
    order: int | None = None,
    input_type: TensorType | None = None,
    output_type: TensorType | Declaration | None = None,
    signals: Declaration | None = None,
    symmetry: Symmetry = "cyclic_gauge",
    graph: Graph | None = None,
    coarse: bool = False,
    tolerance: float = 1e-4,
    seed: int = 0,
) -> None:
    """Raise an `AssertionError` that names the faulty part, unless the module has the symmetry.

    The types of tensors are "regular", "scalar", "tangent", "local" and "vector".

    Args:
        module: A model, which is called as `module(graph)`, or a layer. A layer gets random
            features, and then the graph if its `forward` has a parameter of that name, or the level
            if it needs a second argument.
        fields: The number of a layer's input fields. Leave it out for a model.
        order: The N of regular fields; by default that of the library's layers inside, or 9.
        input_type: Of a layer's features, whose shape is (samples, coordinates, fields).
        output_type: One type, or targets as `as_model` takes them; a `Model` declares its own.
            With neither, an output of the shape (samples, N, fields) is regular, (samples, 3,
            fields) local, and (samples, channels) scalar.
        signals: As `as_model` takes them. Without a `graph`, these and all that a `Model` reads are
            made up.
        symmetry: "cyclic_gauge", "any_gauge" or "rotation".
        graph: By default, a small test surface.
        coarse: Run a layer on the coarse level.
        tolerance: The largest relative error that passes.
        seed: Of the random features and the random symmetry.
    """
    if fields is None and input_type is None:  # A layer takes two arguments too.
        needs_layers(module, "assert_equivariant")
    declared, spec = _declared(module, output_type), input_spec_of(module)
    module = network_of(module)
    title = type(module).__name__
    if signals is not None:
        spec = replace(spec, signals=declared_signals(signals))
    if input_type is not None:
        _check_type(input_type, "input_type")
        fields = 1 if fields is None else fields
    if fields is not None and fields < 1:
        raise InputError(f"fields must be at least 1, not {fields}")
    if order is None:
        order = group_order(module)
        if order == 1 and not any(hasattr(x, "order") for x in module.modules()):
            order = 9
    check_order(order)
    change = Transformation(graph or probe_graph(spec), symmetry, order, seed)
    graphs = on_device_of(module, change.before), on_device_of(module, change.after)

    def calls() -> tuple[tuple, tuple]:
        """New tensors each time, as a layer may work in place."""
        if fields is None:
            return (graphs[0],), (graphs[1],)
        rows = len(graphs[0].coarse if coarse else graphs[0].fine)
        kind = input_type or "regular"
        width = (WIDTHS | {"regular": order, "scalar": 1})[kind]
        noise = np.random.default_rng(seed).normal(size=(rows, width, fields))
        features = torch.from_numpy(noise).to(graphs[0].positions)
        before, after = (_context(module, x, coarse) for x in graphs)
        return (features, *before), (change(features.clone(), kind), *after)

    with evaluating(module):
        first, second = (_call(module, arguments) for arguments in calls())
    firsts, seconds = (typed_outputs(x, declared, change) for x in (first, second))
    if not firsts or (not isinstance(declared, tuple) and not isinstance(first, torch.Tensor)):
        found = tuple(first.shape) if isinstance(first, torch.Tensor) else type(first).__name__
        if isinstance(declared, str):
            raise InputError(f"{title} gives {found}, which cannot have the type {declared!r}")
        raise InputError(
            f"{title} must return one tensor of the shape (samples, {order}, fields), "
            f"(samples, 3, fields) or (samples, channels), not {found}; or give its output_type="
        )
    if not all(x.isfinite().all() for x, _ in firsts):
        raise AssertionError(f"{title} puts out NaN or infinity, so its symmetry cannot be tested.")
    pairs = zip(firsts, seconds, strict=True)
    error = max(deviation("", now, then, kind, change).error for (then, kind), (now, _) in pairs)
    if error <= tolerance:
        return
    parts = sorted(locate(module, change, *calls(), declared), key=lambda part: -part.error)
    faulty = [part for part in parts if part.error > tolerance][:5] or parts[:1]
    lines = [
        f"{title} is not equivariant under {symmetry} (N = {order}): its output is off by "
        f"{error:.1e} of its norm, and the tolerance is {tolerance:.1e}.",
        "Each part's own error, on correctly transformed input:",
        *(f"  {part.layer or title + '.forward'}: {part.error:.1e}" for part in faulty),
        _CAUSES[symmetry],
    ]
    raise AssertionError("\n".join(lines))


def _check_type(name: str, option: str) -> None:
    if name not in _TYPES:
        raise InputError(f"{option} must be one of {', '.join(_TYPES)}, not {name!r}")


def _declared(module: nn.Module, output_type: TensorType | Declaration | None) -> Declared:
    if isinstance(output_type, str):
        _check_type(output_type, "output_type")
        return output_type
    return (outputs_of(module) if output_type is None else declared_outputs(output_type)) or None


def _context(module: nn.Module, graph: Graph, coarse: bool) -> tuple:
    """What a layer takes after its features."""
    later = list(inspect.signature(module.forward).parameters.values())[1:]
    if later and later[0].name == "graph":
        return (graph,)
    if later and (later[0].name == "level" or later[0].default is inspect.Parameter.empty):
        return (graph.coarse if coarse else graph.fine,)
    return ()


def _call(module: nn.Module, arguments: tuple) -> Any:
    try:
        return module(*arguments)
    except (AttributeError, IndexError, RuntimeError, TypeError) as error:
        given = arguments[0]
        what, advice = "a graph", "for a layer, give its number of input fields as fields="
        if not isinstance(given, Graph):
            what, advice = f"features of the shape {tuple(given.shape)}", "check fields and order"
        cause = str(error).partition("\n")[0]
        raise InputError(f"{type(module).__name__} fails on {what} ({cause}); {advice}") from error
