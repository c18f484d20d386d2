"""Match the names in a user's labels to a model's classes, and tell namesakes apart."""

import re
from collections import Counter
from collections.abc import Iterable

from get_core._support.errors import InputError


def class_index(name: str, class_names: tuple[str, ...]) -> int | None:
    """The class of that name or, failing that, of that name in any case and with any spacing."""
    exact = [index for index, own in enumerate(class_names) if own == name]
    found = exact or [index for index, own in enumerate(class_names) if _plain(own) == _plain(name)]
    if len(found) > 1:
        raise InputError(
            f"the model has {len(found)} classes named {name!r}, so the labels must be numbers"
        )
    return found[0] if found else None


def listed_indices(names: Iterable[str], class_names: tuple[str, ...]) -> list[int | None]:
    """The class that each name of a classes.txt means. Only numbers tell namesakes apart."""
    plain, ours = list(map(_plain, names)), list(map(_plain, class_names))
    return [ours.index(x) if ours.count(x) == plain.count(x) == 1 else None for x in plain]


def has_name(name: str, class_names: tuple[str, ...]) -> bool:
    return _plain(name) in map(_plain, class_names)


def describe_class(label: int, name: str) -> str:
    """`6 (tail)`, or `6` for a class that has no name of its own."""
    return f"{label} ({name})" if is_named(label, name) else str(label)


def is_named(label: int, name: str) -> bool:
    return name not in (str(label), f"class {label}")


def distinct_names(class_names: tuple[str, ...]) -> tuple[str, ...]:
    """Two classes named arm become `arm (1)` and `arm (2)`."""
    counts, names = Counter(class_names), []
    for name in class_names:
        own, number = name, 0
        while counts[name] > 1 and (own in counts or own in names):
            number += 1
            own = f"{name} ({number})"
        names.append(own)
    return tuple(names)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())
