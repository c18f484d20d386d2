"""Check settings against the annotations of their dataclass with msgspec, and word its errors.

A range is part of the annotation: `Annotated[int, Meta(ge=1, le=31)]`.
"""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, TypeVar, get_type_hints

import msgspec
from msgspec import inspect

from get_core._support.errors import InputError

Settings = TypeVar("Settings")

_annotations: Callable[[type], dict[str, Any]] = cache(partial(get_type_hints, include_extras=True))
_MISFIT = re.compile(r"(?:Expected|Invalid) .*?(?: - at `\$(.*)`)?", re.DOTALL)


def from_mapping(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Build a dataclass that calls `check_fields`, and refuse any key that it does not have."""
    known = _annotations(kind)
    if unknown := [name for name in values if name not in known]:
        raise InputError(f"unknown setting {unknown[0]!r}; the settings are {', '.join(known)}")
    return decode(kind, values)


def check_fields(settings: Any) -> None:
    """Give each field of a frozen dataclass its annotated type, or refuse it."""
    for name, kind in _annotations(type(settings)).items():
        object.__setattr__(settings, name, decode(kind, getattr(settings, name), name))


def decode(kind: Any, value: Any, name: str = "") -> Any:
    """The value as the type `kind`. A dataclass passes over keys that it does not have."""
    value = msgspec.to_builtins(value, enc_hook=_plain)
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        if not (misfit := _MISFIT.fullmatch(str(error))):
            raise InputError(str(error).partition(" - at `$")[0]) from error
        wanted = inspect.type_info(kind)
        for key in re.findall(r"\.(\w+)", (misfit[1] or "").partition("[")[0]):
            fields = {field.name: field.type for field in getattr(wanted, "fields", ())}
            if key in fields:
                wanted, value, name = fields[key], value[key], f"{name}.{key}".lstrip(".")
        raise InputError(f"{name or 'it'} must be {_words(wanted)}, not {brief(value)}") from error


def read_json(text: str | bytes) -> Any:
    """A number that is not finite, or too large for NumPy, stays text and so fits no setting."""

    def number(kind: type, word: str) -> Any:
        return kind(word) if abs(float(word)) < 2**63 else word

    whole, real = partial(number, int), partial(number, float)
    return json.loads(text, parse_int=whole, parse_float=real, parse_constant=str)


def brief(value: Any) -> str:
    text = json.dumps(value, default=repr, ensure_ascii=False)
    return text if len(text) <= 40 else f"{text[:39]}…"


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, and tensors, count as Python's. All else fits no setting."""
    return value.tolist() if hasattr(value, "tolist") else {"object": repr(value)}


def _words(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType():
            return _words(kind.types[0])
        case inspect.IntType() | inspect.FloatType():
            number = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            limits = {"from": kind.ge, "above": kind.gt, "to": kind.le}
            return number + "".join(f" {word} {x:g}" for word, x in limits.items() if x is not None)
        case inspect.LiteralType():
            return f"one of {', '.join(map(str, kind.values))}"
        case inspect.TupleType():
            return f"a list of {len(kind.item_types)}, each {_words(kind.item_types[0])}"
        case inspect.CollectionType():
            return f"a list, with each entry {_words(kind.item_type)}"
    return {inspect.BoolType: "true or false", inspect.StrType: "text"}.get(type(kind), "a table")
