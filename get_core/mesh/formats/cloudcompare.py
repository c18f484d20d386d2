"""CloudCompare saves a field that its user named `pressure` as the property `scalar_pressure`."""

from typing import Any

import numpy as np

_PREFIX = "scalar_"


class ScalarFields(dict[str, np.ndarray]):
    """Arrays, each listed once under the user's name, and found by the property's name too."""

    def __init__(self, properties: dict[str, np.ndarray]) -> None:
        self.properties = properties
        for name, values in properties.items():
            plain = name.removeprefix(_PREFIX)
            self[plain if plain and plain not in properties else name] = values

    def __missing__(self, name: str) -> np.ndarray:
        return self.properties[name]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.properties

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(name, self.properties.get(name, default))


def with_users_names(properties: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The properties of a PLY element, whichever program saved them."""
    prefixed = any(name.startswith(_PREFIX) for name in properties)
    return ScalarFields(properties) if prefixed else properties


def under_every_name(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A mesh's arrays, listed under each name that finds them."""
    return arrays | arrays.properties if isinstance(arrays, ScalarFields) else arrays
