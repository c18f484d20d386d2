"""JSON values into dataclasses, checked against their annotations."""

import json
from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from get_core.errors import InputError

LARGEST = 2**63
"""No number of a view comes near it, and NumPy takes no larger integer."""
_NAMES = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    NoneType: "null",
    list: "a list",
}


def decode(kind: Any, value: Any, name: str = "") -> Any:
    """A missing field takes its default, and one that `kind` no longer has is passed over."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        errors = []
        for part in parts:
            try:
                return decode(part, value, name)
            except InputError as error:
                errors.append(error)
        raise errors[0]
    if origin is Literal:
        if any(type(value) is type(part) and value == part for part in parts):
            return value
    elif origin in (tuple, list) and isinstance(value, list):
        if origin is list or parts[-1] is ...:
            parts = parts[:1] * len(value)
        if len(parts) == len(value):
            return origin(decode(x, value[n], f"{name}[{n}]") for n, x in enumerate(parts))
    elif origin is dict and isinstance(value, dict):
        return {key: decode(parts[1], entry, f"{name}.{key}") for key, entry in value.items()}
    elif isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        return _build(kind, value, f"{name}." if name else "")
    elif kind in (int, float) and type(value) in (int, kind):
        if abs(value) < LARGEST:
            return kind(value)
    elif type(value) is kind:
        return value
    raise InputError(f"{name or 'the state'} must be {_describe(kind)}, not {brief(value)}")


def brief(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 40 else f"{text[:39]}…"


def _build(kind: Any, values: dict[str, Any], prefix: str) -> Any:
    hints, found = get_type_hints(kind), {}
    for field in fields(kind):
        if field.name in values:
            found[field.name] = decode(hints[field.name], values[field.name], prefix + field.name)
        elif field.default is MISSING and field.default_factory is MISSING:
            raise InputError(f"{prefix}{field.name} is missing")
    return kind(**found)


def _describe(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return "one of " + ", ".join(map(str, parts))
    if origin is tuple:
        return "a list" if parts[-1] is ... else f"a list of {len(parts)}"
    return _NAMES.get(origin or kind, "an object")
