"""Where each of a model's inputs comes from: the user, a script, the mesh, or a default."""

import pickle
from typing import Any

from get_core.mesh import Mesh
from get_core.mesh.signals import placed, read_quantity, signal_names
from get_core.nn import ModelConfig
from viewer.results import Source


def supplied(source: Source) -> dict[str, Any]:
    return {} if source.arrays is None else pickle.loads(source.arrays)


def own_names(source: Source, mesh: Mesh) -> set[str]:
    """The signals that come with the mesh, or from the script that showed it."""
    return {*signal_names(mesh), *(placed(key)[0] for key in supplied(source))}


def defaults(source: Source, config: ModelConfig, mesh: Mesh) -> dict[str, tuple[float, ...]]:
    """For the whole mesh's inputs that nobody gave: the training mean, or a vector along x."""
    wanted = [x for x in config.signals if x.on == "mesh" and x.name not in dict(source.signals)]
    own = own_names(source, mesh) if wanted else set()
    return {x.name: (x.scale[0], 0, 0) if x.turns else x.mean for x in wanted if x.name not in own}


def given_signals(source: Source, config: ModelConfig, mesh: Mesh) -> dict[str, Any]:
    """What goes before the mesh's own signals. One that is missing or wrong is refused here."""
    names, whole = [x.name for x in config.signals], dict(source.signals)
    whole |= defaults(source, config, mesh)
    given = {key: x for key, x in supplied(source).items() if placed(key)[0] not in whole}
    given |= {f"{name}@mesh": values for name, values in whole.items() if name in names}
    for quantity in config.signals:
        # Against the mesh's own, so that a refusal lists no default among the signals found.
        read_quantity(mesh, quantity, given if quantity.name in whole else supplied(source))
    return {key: values for key, values in given.items() if placed(key)[0] in names}
