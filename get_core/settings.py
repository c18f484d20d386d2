"""Check settings that come from a user's file against the dataclass that holds them."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from get_core.errors import InputError

Settings = TypeVar("Settings")


def from_mapping(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Build a dataclass from JSON or TOML values, naming any key that is unknown or missing."""
    known = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    for name in values:
        if name not in known:
            raise InputError(f"unknown setting {name!r}; the settings are {', '.join(known)}")
    for name, field in known.items():
        if name not in values and field.default is MISSING and field.default_factory is MISSING:
            raise InputError(f"the setting {name!r} is missing")
    return kind(**values)


def check_fields(settings: Any, **bounds: tuple[float, float]) -> None:
    """Check each field of a frozen dataclass against its annotation and its closed range."""
    for field in fields(settings):
        name, value = field.name, getattr(settings, field.name)
        if isinstance(value, list):
            object.__setattr__(settings, name, value := tuple(value))
        if not _fits(value, field.type):
            raise InputError(f"{name} must be {_describe(field.type)}, not {value!r}")
        if name in bounds and not bounds[name][0] <= value <= bounds[name][1]:
            low, high = bounds[name]
            raise InputError(f"{name} must be from {low:g} to {high:g}, not {value!r}")


def _fits(value: Any, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if get_origin(kind) is tuple:
        return isinstance(value, tuple) and all(_fits(x, get_args(kind)[0]) for x in value)
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    return type(value) is kind


def _describe(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return "one of " + ", ".join(get_args(kind))
    if get_origin(kind) is tuple:
        return f"a list, each entry {_describe(get_args(kind)[0])}"
    return {int: "a whole number", float: "a number", bool: "true or false", str: "text"}[kind]
