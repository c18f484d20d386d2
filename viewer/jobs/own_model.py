"""A user's own module, from a script or from a function in a Python file."""

import importlib.util
import pickle
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from torch import nn

from get_core.errors import InputError
from get_core.geometry import Geometry, GraphSettings
from get_core.geometry.inputs import Reading
from get_core.mesh import Mesh
from get_core.mesh.signals import placed, read_signal
from get_core.nn import Model, as_model
from get_core.nn.declared import declared_signals
from get_core.nn.wrapping import config_of
from viewer.jobs.inputs import supplied
from viewer.results import Factory, Source


def own_model(source: Source, mesh: Mesh, prepared: Callable[[GraphSettings], Geometry]) -> Model:
    """A plain module is tried on the mesh that is shown, and on no other."""
    assert source.pickled is not None
    subject, options = pickle.loads(source.pickled)
    module = _built(subject) if isinstance(subject, Factory) else subject
    if config_of(module) and not options.get("targets"):
        return as_model(module)
    given, kinds = supplied(source) | dict(source.signals), dict(options.get("signals", {}))
    for name in [name for name, kind in kinds.items() if kind is None]:
        kinds[name] = read_signal(mesh, name, given=given).kind
    wanted = declared_signals(kinds)
    given = {key: values for key, values in given.items() if placed(key)[0] in kinds}
    settings = options.get("settings") or GraphSettings()
    chosen: dict[str, Any] = dict(source.overrides)
    geometry = prepared(replace(settings, **chosen)).reading(Reading(signals=wanted), given)
    model = as_model(module, **options | {"signals": None, "settings": None, "on": geometry})
    # The store takes these for the model's own, and then applies the overrides.
    model.config = replace(model.config, **asdict(settings))
    return model


def _built(factory: Factory) -> nn.Module:
    """The file is imported, so what it keeps under `__main__` does not run."""
    path, name = factory.path, f"{factory.path.name}:{factory.function}"
    spec = importlib.util.spec_from_file_location(f"get_viewer_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    script = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        spec.loader.exec_module(script)
        function = getattr(script, factory.function, None)
        module = function() if callable(function) else None
    except (Exception, SystemExit) as error:
        raise InputError(" ".join(f"{name}: {type(error).__name__}: {error}".split())) from error
    if not callable(function):
        raise InputError(f"{path.name} has no function {factory.function!r}")
    if not isinstance(module, nn.Module):
        raise InputError(f"{name} must return an nn.Module, not a {type(module).__name__}")
    return module
