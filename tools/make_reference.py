"""Write docs/reference.md from the signatures and docstrings of the public names."""

import importlib
import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
PACKAGES = ("get_core", "get_core.training", "get_core.nn", "get_core.debug", "get_core.mesh")
PACKAGES += ("get_core.groups", "get_core.kernels", "viewer")
HEAD = """# Reference

Every public function and class, under the first package that exports it.
`python tools/make_reference.py` makes this page from the docstrings.
"""


def public() -> Iterator[tuple[str, str, Any]]:
    """Each function and class, with its package and its name."""
    seen = []
    for package in map(importlib.import_module, PACKAGES):
        for name in sorted(package.__all__, key=str.lower):
            value = getattr(package, name)
            ours = getattr(value, "__module__", "").startswith(("get_core", "viewer"))
            if ours and (inspect.isclass(value) or inspect.isfunction(value)) and value not in seen:
                seen.append(value)
                yield package.__name__, name, value


def arguments(value: Any) -> list[inspect.Parameter]:
    if inspect.isclass(value) and issubclass(value, Exception):
        return []
    return [x for x in inspect.signature(value).parameters.values() if x.name != "self"]


def described(value: Any) -> tuple[str, dict[str, str]]:
    """The docstring's text, and what its `Args:` say of each argument."""
    text, _, rest = (inspect.getdoc(value) or "").partition("\nArgs:\n")
    section, _, after = rest.partition("\n\n")
    entries = re.findall(r"^    \**(\w+): (.*(?:\n        .*)*)", section, re.MULTILINE)
    return f"{text}\n{after}".strip(), {name: " ".join(words.split()) for name, words in entries}


def _call(name: str, value: Any) -> str:
    def shown(argument: inspect.Parameter) -> inspect.Parameter:
        default = argument.default
        if default is not argument.empty and not isinstance(
            default, int | float | str | tuple | None
        ):
            default = ...
        return argument.replace(annotation=argument.empty, default=default)

    signature = inspect.Signature([shown(x) for x in arguments(value)])
    return f"`{name}{str(signature).replace('=Ellipsis', '=...')}`"


def _members(kind: type) -> Iterator[str]:
    """Its documented methods and properties, with those of its subclasses if it is a base."""
    kinds, found = [kind], {}
    if kind.__name__ == "Prediction":
        for one in kinds:
            kinds += [x for x in one.__subclasses__() if x not in kinds]
    for name, member in (entry for one in kinds for entry in vars(one).items()):
        member = getattr(member, "__func__", member)
        method = inspect.isfunction(member)
        if not name.startswith("_") and (method or isinstance(member, property | cached_property)):
            summary = " ".join((member.__doc__ or "").partition("\n\n")[0].split())
            found.setdefault(name, f"{_call(name, member) if method else f'`{name}`'} {summary}")
    return (f"- {line.strip()}" for line in found.values())


def page() -> str:
    parts, current = [HEAD], None
    for package, name, value in public():
        if package != current:
            parts.append(f"## `{(current := package)}`\n")
        text, words = described(value)
        parts += [f"### {name}\n", f"{_call(name, value)}\n", f"{text}\n"]
        if words:
            parts.append("".join(f"- `{key}`: {x}\n" for key, x in words.items()))
        if inspect.isclass(value) and (members := list(_members(value))):
            parts += ["Members:\n", "".join(f"{line}\n" for line in members)]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
