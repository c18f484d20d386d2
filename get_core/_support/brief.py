"""Short reprs for dataclasses that hold arrays."""

from dataclasses import fields
from typing import Any


class Brief:
    """For a dataclass with `repr=False`. An array shows its shape, and a long list its length."""

    def __repr__(self) -> str:
        names = [x.name for x in fields(self)]  # type: ignore[arg-type]
        parts = (f"{name}={_short(getattr(self, name))}" for name in names)
        return f"{type(self).__name__}({', '.join(parts)})"


def _short(value: Any) -> str:
    if getattr(value, "ndim", 0):
        return f"<{'×'.join(map(str, value.shape))}>"
    if isinstance(value, dict | list) and len(value) > 4:
        return f"<{len(value)} entries>"
    return f"{value:.3g}" if isinstance(value, float) else repr(value)
