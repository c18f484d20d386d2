"""The lessons, read from `text/`. Imports nothing heavy. docs/course.md describes the format."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from get_core.errors import InputError


@dataclass(frozen=True, eq=False, kw_only=True)
class Step:
    title: str
    text: str
    task: str
    result: str
    """Shown once the task is done."""
    equations: list[str]
    exhibit: str
    controls: list[str] = field(default_factory=list)
    mesh: str
    model: str = "human"
    at: list[float] | None = None
    """The place to select, from the mesh's middle in units of its radius."""
    camera: dict[str, float] = field(default_factory=dict)
    """Yaw, pitch and zoom. With a zoom alone, the camera faces the selection."""
    clicks: int = 0
    """How many clicks on the surface the step keeps; with none, a click selects."""
    start: dict[str, Any] = field(default_factory=dict)
    solution: dict[str, Any]
    goal: dict[str, list[float]]
    """The range in which each of the exhibit's numbers must lie."""


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    number: int
    title: str
    summary: str
    steps: list[Step]


@cache
def lessons() -> dict[str, Lesson]:
    """By name, in order. A file is called NUMBER-NAME.toml."""
    found = {}
    paths = Path(__file__).with_name("text").glob("*.toml")
    for path in sorted(paths, key=lambda x: int(x.stem.split("-")[0])):
        number, name = path.stem.split("-", 1)
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        steps = [Step(**data["defaults"] | step) for step in data["steps"]]
        found[name] = Lesson(name, int(number), data["title"], data["summary"], steps)
    return found


def find(name: str, step: int) -> Step:
    if name not in lessons():
        raise InputError(f"there is no lesson {name!r}; the lessons are {', '.join(lessons())}")
    steps = lessons()[name].steps
    if not 0 <= step < len(steps):
        raise InputError(f"step {step} is out of range: {name} has steps 0 to {len(steps) - 1}")
    return steps[step]
