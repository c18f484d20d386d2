"""What a user declares about a module's signals and outputs, and how its outputs are then read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast, get_args

from torch import Tensor

from get_core._support.errors import InputError
from get_core._support.quantities import Kind, Quantity

Form = Literal["scalar", "tangent", "local", "vector"]
"""Numbers that hold still, 2 or 3 coordinates in the sample's frame, or 3 in space."""
Declaration = Mapping[str, str] | Sequence[Quantity]

WIDTHS: dict[str, int] = {"tangent": 2, "local": 3, "vector": 3}
_FORMS = "'tangent' is 2 numbers in a sample's frame, 'local' 3 in that frame, 'vector' 3 in space"


@dataclass(frozen=True)
class Output:
    """A target, and the form in which a module gives it."""

    quantity: Quantity
    form: Form

    @staticmethod
    def of(quantity: Quantity) -> "Output":
        """As the library's own models give it: with vectors in space."""
        return Output(quantity, "vector" if quantity.turns else "scalar")

    @property
    def columns(self) -> int:
        return WIDTHS.get(self.form, self.quantity.columns)


def declared_signals(signals: Declaration) -> tuple[Quantity, ...]:
    if not isinstance(signals, Mapping):
        return _quantities(signals, "signals")
    kinds = _kinds(signals, get_args(Kind))
    return tuple(Quantity(name=name, kind=cast(Kind, kind)) for name, kind in kinds.items())


def declared_outputs(targets: Declaration) -> tuple[Output, ...]:
    if not isinstance(targets, Mapping):
        return tuple(map(Output.of, _quantities(targets, "targets")))
    outputs = []
    for name, kind in _kinds(targets, (*get_args(Kind), "local")).items():
        quantity = Quantity(name=name, kind=cast(Kind, "vector" if kind == "local" else kind))
        outputs.append(Output(quantity, cast(Form, kind if quantity.turns else "scalar")))
    return tuple(outputs)


def _kinds(declared: Mapping[str, str], known: tuple[str, ...]) -> dict[str, str]:
    kinds = {name: "colour" if kind == "color" else kind for name, kind in declared.items()}
    for name, kind in kinds.items():
        if kind not in known:
            raise InputError(f"the kind of {name!r} must be one of {', '.join(known)}: {kind!r}")
    return kinds


def _quantities(declared: Any, what: str) -> tuple[Quantity, ...]:
    if not isinstance(declared, Sequence) or not all(isinstance(x, Quantity) for x in declared):
        raise InputError(f"{what} must be a dict such as {{'wind': 'vector'}}, or Quantity objects")
    return tuple(declared)


def as_rows(tensor: Tensor) -> Tensor:
    """(rows, columns), from that, from (rows,), or from (rows, coordinates, fields)."""
    return tensor.mT.flatten(1) if tensor.ndim == 3 else tensor.reshape(len(tensor), -1)


def split_outputs(given: Any, outputs: Sequence[Output]) -> list[Tensor]:
    """The rows of each target, from a dict, a tuple, or one tensor with all side by side."""
    names, widths = [x.quantity.name for x in outputs], [x.columns for x in outputs]
    if isinstance(given, Mapping):
        if missing := [name for name in names if name not in given]:
            found = ", ".join(map(str, given))
            raise InputError(f"the module's output has no {missing[0]!r}, only {found}")
        given = [given[name] for name in names]
    if not isinstance(given, tuple | list):
        return list(_checked(given, " and ".join(names), sum(widths)).split(widths, dim=1))
    if len(given) != len(names):
        raise InputError(f"the module gives {len(given)} outputs, but {len(names)} are declared")
    return [_checked(*entry) for entry in zip(given, names, widths, strict=True)]


def _checked(given: Any, name: str, columns: int) -> Tensor:
    if not isinstance(given, Tensor) or not 1 <= given.ndim <= 3:
        found = tuple(given.shape) if isinstance(given, Tensor) else type(given).__name__
        raise InputError(f"the module must give {name} as rows of a tensor, not {found}")
    if (rows := as_rows(given)).shape[1] != columns:
        raise InputError(
            f"the module gives the shape {tuple(given.shape)} for {name}, but the declared "
            f"width is {columns}; {_FORMS}"
        )
    return rows
