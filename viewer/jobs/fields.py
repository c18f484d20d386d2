"""A model's inputs, its predicted fields and their truth, where the window draws them."""

from collections.abc import Sequence

import numpy as np

from get_core._support.errors import InputError
from get_core._support.quantities import Domain, Quantity, spans
from get_core.mesh.signals import Signal, read_quantity
from get_core.nn import ModelConfig
from get_core.tasks import Prediction
from get_core.tasks.regression.scores import against
from viewer.jobs.inputs import defaults, own_names, supplied
from viewer.jobs.store import Loaded
from viewer.results import Fields, Source, Spread, Values


def predicts_ideal_flow(config: ModelConfig) -> bool:
    targets = {(x.name, x.kind, x.columns) for x in config.targets if x.on != "mesh"}
    known = {("velocity", "tangent", 3), ("pressure", "scalar", 1)}
    return config.closed and config.proportional_to == "wind" and bool(targets) and targets <= known


def decoded(loaded: Loaded, prediction: Prediction) -> Spread | None:
    return None if prediction.decoded is None else _rows(loaded, prediction)


def predicted(loaded: Loaded, prediction: Prediction) -> Fields:
    result, targets = Fields(), prediction.config.targets
    if not targets:
        return result
    rows = _rows(loaded, prediction)
    samples, working = prediction.in_units(rows.samples), prediction.in_units(rows.working)
    own = None if rows.own is None else prediction.in_units(rows.own)
    for target, span in spans(targets):
        if target.on == "mesh":
            result.whole[target.name] = samples[0, span]
        else:
            part = None if own is None else own[:, span]
            _add(result, loaded, target, Spread(samples[:, span], working[:, span], part))
    return result


def of_other_model(loaded: Loaded, prediction: Prediction) -> Fields:
    """Another model's targets, on the loaded one's samples and canvases."""
    signals = {}
    for target in prediction.config.targets:
        on: Domain = "mesh" if target.on == "mesh" else "vertices"
        rows = np.reshape(prediction.values(on)[target.name], (-1, target.columns))
        signals[target.name] = Signal(rows, on, target.kind)
    return _fields(loaded, prediction.config.targets, signals)


def true_values(loaded: Loaded, source: Source, *, exact: bool) -> dict[str, np.ndarray]:
    """The truth on screen, as `get_core.debug` takes it."""
    read = loaded.geometry.inputs.signals if loaded.geometry.inputs else {}
    found = _exact(loaded, read["wind"].values[0]) if exact else _own_truth(loaded, source, read)
    return {f"{name}@{signal.on}": signal.values for name, signal in found[0].items()}


def values(loaded: Loaded, source: Source, prediction: Prediction, *, exact: bool) -> Values:
    geometry, config = loaded.geometry, loaded.model.config
    read = geometry.inputs.signals if geometry.inputs else {}
    guessed = tuple(defaults(source, config, geometry.mesh))
    if exact:
        (signals, truth), remark = _exact(loaded, read["wind"].values[0]), ""
    else:
        signals, remark = _own_truth(loaded, source, read)
        truth = _fields(loaded, config.targets, signals)
    errors = {name: _relative_error(prediction, name, x) for name, x in signals.items()}
    return Values(
        inputs=_fields(loaded, config.signals, read),
        defaults=guessed,
        predicted=predicted(loaded, prediction),
        truth=truth,
        errors={name: error for name, error in errors.items() if np.isfinite(error)},
        exact=exact,
        remark=remark,
    )


def _spread(loaded: Loaded, at_file: np.ndarray, working: np.ndarray | None = None) -> Spread:
    working = at_file[loaded.working.file_vertex] if working is None else working
    own = None if loaded.own is None else at_file[loaded.own.file_vertex]
    return Spread(working[loaded.geometry.sampled.samples], working, own)


def _rows(loaded: Loaded, prediction: Prediction) -> Spread:
    """A skin's or a split face's vertices are not the file's, so there the samples are spread."""
    samples, spread = (
        prediction.sample_logits,
        _spread(loaded, prediction.filled_logits("vertices")),
    )
    added = loaded.geometry.surface.skinned or loaded.geometry.surface.split
    return Spread(samples, loaded.working.lift @ samples if added else spread.working, spread.own)


def _add(fields: Fields, loaded: Loaded, quantity: Quantity, spread: Spread) -> None:
    fields.surface[quantity.name] = spread
    if quantity.turns:
        fields.streamlines[quantity.name] = loaded.tracer(spread.working)


def _fields(loaded: Loaded, quantities: Sequence[Quantity], signals: dict[str, Signal]) -> Fields:
    """An input that is the same everywhere counts as the whole mesh's."""
    result, targets = Fields(), loaded.model.config.targets
    for quantity in (x for x in quantities if x.name in signals):
        signal = signals[quantity.name]
        if (quantity.on if quantity in targets else signal.on) == "mesh":
            result.whole[quantity.name] = signal.values[0]
        else:
            _add(
                result, loaded, quantity, _spread(loaded, signal.at_vertices(loaded.geometry.mesh))
            )
    return result


def _exact(loaded: Loaded, wind: np.ndarray) -> tuple[dict[str, Signal], Fields]:
    solved = {
        "velocity": loaded.flow.velocity(wind),
        "pressure": loaded.flow.pressure(wind)[:, None],
    }
    signals, truth = {}, Fields()
    for target in (x for x in loaded.model.config.targets if x.name in solved):
        at_file = loaded.geometry.surface.to_file @ solved[target.name]
        signals[target.name] = Signal(at_file, "vertices", target.kind)
        _add(truth, loaded, target, _spread(loaded, at_file, solved[target.name]))
    return signals, truth


def _own_truth(
    loaded: Loaded, source: Source, read: dict[str, Signal]
) -> tuple[dict[str, Signal], str]:
    """The mesh's signals of the targets' names. They hold only for the mesh's own inputs."""
    mesh, config, given = loaded.geometry.mesh, loaded.model.config, supplied(source)
    own = own_names(source, mesh) if config.targets else set()
    if not (targets := [x for x in config.targets if x.name in own]):
        return {}, ""
    remark = ""
    try:
        for quantity in config.signals:
            name = quantity.name
            if name not in own:
                remark = f"The mesh does not say which {name} its truth is for."
            elif not np.allclose(read_quantity(mesh, quantity, given).values, read[name].values):
                return {}, f"The mesh's own truth is for another {name}."
        return {x.name: read_quantity(mesh, x, given) for x in targets}, remark
    except InputError as error:
        return {}, f"Truth not used: {error}"


def _relative_error(prediction: Prediction, name: str, truth: Signal) -> float:
    """L2 by area over the known elements, as `get-core eval` has it."""
    found = against(prediction, name, truth)
    if found is None or not found[1].mean_square:
        return np.nan
    error, moments = found
    return float(np.sqrt(error / moments.mean_square))
