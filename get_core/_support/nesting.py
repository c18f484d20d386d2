"""A limit on how deeply a user's data may nest, well short of where Python's recursion ends."""

from collections.abc import Callable
from typing import Any

from get_core._support.errors import InputError

MAX_DEPTH = 32
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"


def parse_shallow(parse: Callable[[str], Any], text: str) -> Any:
    """What a JSON or TOML parser makes of the text, unless its lists and tables nest too deeply."""
    try:
        parsed = parse(text)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    level = [parsed]
    for _ in range(MAX_DEPTH + 1):
        groups = [x.values() if type(x) is dict else x for x in level if type(x) in (dict, list)]
        if not groups:
            return parsed
        level = [value for group in groups for value in group]
    raise InputError(TOO_DEEP)
