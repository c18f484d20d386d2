"""A user's own module, from a script or from a function in a Python file."""

import pickle
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from get_core._support.factory import Factory
from get_core._support.quantities import Quantity
from get_core._support.shipped import locate
from get_core.geometry import Geometry, GraphSettings
from get_core.geometry.inputs import InputSpec
from get_core.mesh import Mesh
from get_core.mesh.signals import placed, read_signal
from get_core.nn import Model, as_model, load_model
from get_core.nn.models.checkpoint import needs_code
from get_core.nn.models.declared import declared_signals
from get_core.nn.models.mesh_network import reads_of
from get_core.nn.models.wrapping import AS_IT_IS, config_of
from viewer.jobs.inputs import supplied
from viewer.results import Source


def own_model(source: Source, mesh: Mesh, prepared: Callable[[GraphSettings], Geometry]) -> Model:
    """A plain module is tried on the mesh that is shown, and on no other."""
    assert source.pickled is not None
    subject, options = pickle.loads(source.pickled)
    module = subject.build() if isinstance(subject, Factory) else subject
    if config_of(module) and not options.get("targets"):
        return as_model(module)
    whole, kinds = dict(source.signals), options.get("signals", {})
    given = {key: x for key, x in supplied(source).items() if placed(key)[0] not in whole}
    given |= {f"{name}@mesh": values for name, values in whole.items()}
    wanted = tuple(_declared(mesh, name, kind, given) for name, kind in kinds.items())
    given = {key: values for key, values in given.items() if placed(key)[0] in kinds}
    settings = options.get("settings") or (
        AS_IT_IS if reads_of(module) == "mesh" else GraphSettings()
    )
    chosen: dict[str, Any] = dict(source.overrides)
    geometry = prepared(replace(settings, **chosen)).with_inputs(InputSpec(signals=wanted), given)
    model = as_model(module, **options | {"signals": None, "settings": None, "on": geometry})
    # The store takes these for the model's own, and then applies the overrides.
    model.config = replace(model.config, **asdict(settings))
    return model


def _declared(mesh: Mesh, name: str, kind: str | None, given: dict[str, Any]) -> Quantity:
    """The signal as it is found, unscaled."""
    stated = declared_signals({name: kind})[0].kind if kind else None
    signal = read_signal(mesh, name, stated, given)
    return Quantity(name=name, kind=signal.kind, on=signal.on, mean=(0.0,) * signal.values.shape[1])


def stored_model(source: Source, name: str) -> Model:
    """A file or a shipped model, with the code from the command if it is for that."""
    path, code = locate("model", name), source.code
    own = code is not None and (path.resolve() == code.weights or needs_code(path))
    return load_model(name, into=code.build() if code and own else None, device=source.device)
