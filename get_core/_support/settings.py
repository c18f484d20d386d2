"""Check settings from a user's file or program against the dataclass that holds them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from get_core._support.errors import InputError

Settings = TypeVar("Settings")

LARGEST = 2**63
"""No setting comes near it, and NumPy takes no larger integer."""
_WORDS = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    NoneType: "null",
    list: "a list",
}
_annotations: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def from_mapping(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Build a dataclass from JSON or TOML values, and refuse any key that it does not have."""
    known = _annotations(kind)
    for name in values:
        if name not in known:
            raise InputError(f"unknown setting {name!r}; the settings are {', '.join(known)}")
    return _build(kind, values, "")


def check_fields(settings: Any, **bounds: tuple[float, float]) -> None:
    """Check each field of a frozen dataclass against its annotation and its closed range."""
    for name, kind in _annotations(type(settings)).items():
        value = decode(kind, getattr(settings, name), name)
        object.__setattr__(settings, name, value)
        if name in bounds and value is not None and not bounds[name][0] <= value <= bounds[name][1]:
            low, high = bounds[name]
            raise InputError(f"{name} must be from {low:g} to {high:g}, not {value:g}")


def decode(kind: Any, value: Any, name: str = "") -> Any:
    """The value as the type `kind`. A dataclass passes over keys that it does not have."""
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
    elif origin in (tuple, list) and isinstance(value, tuple | list):
        if origin is list or parts[-1] is ...:
            parts = parts[:1] * len(value)
        if len(parts) == len(value):
            return origin(decode(x, value[n], f"{name}[{n}]") for n, x in enumerate(parts))
    elif origin is dict and isinstance(value, dict):
        return {key: decode(parts[1], entry, f"{name}.{key}") for key, entry in value.items()}
    elif is_dataclass(kind) and isinstance(value, dict):
        return _build(kind, value, f"{name}." if name else "")
    elif kind in (int, float) and type(value) in (int, kind):
        if abs(value) < LARGEST:
            return kind(value)
    elif kind is Any or type(value) is kind:
        return value
    raise InputError(f"{name or 'the state'} must be {_describe(kind)}, not {brief(value)}")


def brief(value: Any) -> str:
    text = json.dumps(value, default=repr, ensure_ascii=False)
    return text if len(text) <= 40 else f"{text[:39]}…"


def _build(kind: Any, values: Mapping[str, Any], prefix: str) -> Any:
    found = {}
    for field in fields(kind):
        name = field.name
        if name in values:
            found[name] = decode(_annotations(kind)[name], values[name], prefix + name)
        elif field.default is MISSING and field.default_factory is MISSING:
            raise InputError(f"{prefix}{name} is missing")
    return kind(**found)


def _describe(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return "one of " + ", ".join(map(str, parts))
    if origin is tuple:
        return "a list" if parts[-1] is ... else f"a list of {len(parts)}"
    return _WORDS.get(origin or kind, "an object")
