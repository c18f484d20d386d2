"""Hold every call into `get_core` against its jaxtyping annotations, in all tests.

jaxtyping's own import hook wraps a function before Numba sees it, so this wraps after importing.
"""

import functools
import importlib
import inspect
import pkgutil
import sys
import typing
from contextlib import suppress
from dataclasses import is_dataclass

import torch
from jaxtyping import AbstractArray, jaxtyped

import get_core


def install():
    for found in pkgutil.walk_packages(get_core.__path__, "get_core."):
        if "triton" not in found.name and not found.name.endswith(("__main__", "fused_gpu")):
            importlib.import_module(found.name)
    modules = [x for name, x in sys.modules.items() if name.startswith("get_core")]
    values = {id(x): x for module in modules for x in vars(module).values()}.values()
    ours = [x for x in values if str(getattr(x, "__module__", "")).startswith("get_core")]
    # Beside the modules' own names, a table may hold a function, to call it or to compare with it.
    tables = [vars(x) for x in modules] + [x for x in values if type(x) is dict]
    entries = [(table, key, x) for table in tables for key, x in table.items()]
    for table, key, value in entries:
        if inspect.isfunction(value) and str(value.__module__).startswith("get_core"):
            table[key] = _checked(value)
    for kind in filter(inspect.isclass, ours):
        for name, member in list(vars(kind).items()):
            if inspect.isfunction(member):
                made = name == "__init__" and is_dataclass(kind)
                setattr(kind, name, _checked(member, kind) if made else _checked(member))
            elif isinstance(member, property):
                setattr(kind, name, member.getter(_checked(member.fget)))
            elif isinstance(member, functools.cached_property):
                member.func = _checked(member.func)
            elif isinstance(member, staticmethod):
                setattr(kind, name, staticmethod(_checked(member.__func__)))


def _hints(owner):
    with suppress(NameError, TypeError):  # A type that is imported only for mypy.
        return {name: x for name, x in typing.get_type_hints(owner).items() if _has_shape(x)}
    return {}


def _has_shape(hint):
    is_array = inspect.isclass(hint) and issubclass(hint, AbstractArray)
    return is_array or any(map(_has_shape, typing.get_args(hint)))


def _fits(value, hint):
    parts, origin = typing.get_args(hint), typing.get_origin(hint)
    if not _has_shape(hint):
        return hint is not type(None) or value is None
    if origin is None:
        return isinstance(value, hint)
    if origin is tuple and parts[-1] is not ...:
        return all(map(_fits, value, parts))
    if origin in (typing.Union, type(int | None)):
        return any(_fits(value, part) for part in parts)
    return True


@functools.cache
def _checked(function, fields_of=None):
    if not (hints := _hints(fields_of or function)):
        return function
    signature = inspect.signature(function)

    def check(name, value):
        if name in hints and not _fits(value, hints[name]):
            found = f"{getattr(value, 'dtype', type(value))} {getattr(value, 'shape', '')}"
            where = f"{function.__module__}.{function.__qualname__}"
            raise AssertionError(f"{where}: {name} is {found}, and not {hints[name]}")

    @functools.wraps(function)
    def checking(*arguments, **options):
        if torch.compiler.is_compiling():
            return function(*arguments, **options)
        result = function(*arguments, **options)  # First, so that it can refuse bad input itself.
        with jaxtyped("context"):
            for name, value in signature.bind(*arguments, **options).arguments.items():
                check(name, value)
            check("return", result)
        return result

    return checking
