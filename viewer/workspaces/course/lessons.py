"""The lessons, read from `text/`. Imports nothing heavy. docs/course.md describes the format."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from get_core._support.errors import InputError
from viewer.workspaces.course.formulas import MATHS, Numbers, Symbol, symbols_in

Ranges = dict[str, list[float]]
"""The range in which each of some of an exhibit's numbers must lie."""


def within(ranges: Ranges, numbers: Numbers) -> bool:
    return all(low <= float(numbers.get(x, "nan")) <= high for x, (low, high) in ranges.items())


@dataclass(frozen=True)
class Hint:
    """What is said to a wrong answer."""

    say: str
    when: Ranges = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Step:
    title: str
    why: str = ""
    """Why we need the lesson; its first step says that."""
    text: str
    task: str
    result: str
    """Shown once the task is done."""
    equations: list[str]
    exhibit: str
    labels: str = ""
    """The symbols that only the figure or the legend shows, in LaTeX."""
    controls: list[str] = field(default_factory=list)
    mesh: str
    only: str = ""
    """Why it does not hold on any mesh, to end a sentence."""
    model: str = "human"
    former_model: str | None = None
    """The one that an older saved view of this step names."""
    at: list[float] | None = None
    """The place to select, from the mesh's middle in units of its radius."""
    keeps_selection: bool = False
    """Whether it goes on with the point and the neighbour of the step before."""
    camera: dict[str, float] = field(default_factory=dict)
    """Yaw, pitch and zoom. With a zoom alone, the camera faces the selection."""
    clicks: int = 0
    """How many clicks on the surface the step keeps; with none, a click selects."""
    start: dict[str, Any] = field(default_factory=dict)
    aims: Literal["turn", "guess"] | None = None
    """The angle of the `LessonState` that a drag round the selected point sets."""
    snap: float = 1.0
    """That angle is a multiple of this."""
    solution: dict[str, Any] = field(default_factory=dict)
    goal: Ranges
    hints: list[Hint] = field(default_factory=list)
    """These make the step a question. The first that fits a wrong answer is said."""
    hidden: list[str] = field(default_factory=list)
    """The numbers that would give the answer away."""

    @property
    def is_question(self) -> bool:
        return bool(self.hints)

    @property
    def sentences(self) -> list[str]:
        hints = (hint.say for hint in self.hints)
        return [self.why, self.text, self.task, self.result, *hints]

    @property
    def formulas(self) -> list[str]:
        return [*self.equations, self.labels, *MATHS.findall(" ".join(self.sentences))]

    @cached_property
    def symbols(self) -> list[Symbol]:
        return symbols_in(self.formulas)


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    number: int
    title: str
    summary: str
    steps: list[Step]


def _step(values: dict[str, Any]) -> Step:
    values["hints"] = [Hint(**hint) for hint in values.get("hints", [])]
    return Step(**values)


@cache
def lessons() -> dict[str, Lesson]:
    """By name, in order. A file is called NUMBER-NAME.toml."""
    found = {}
    paths = Path(__file__).with_name("text").glob("*.toml")
    for path in sorted(paths, key=lambda x: int(x.stem.split("-")[0])):
        number, name = path.stem.split("-", 1)
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        steps = [_step(data["defaults"] | step) for step in data["steps"]]
        found[name] = Lesson(name, int(number), data["title"], data["summary"], steps)
    return found


def find(name: str, step: int) -> Step:
    if name not in lessons():
        raise InputError(f"there is no lesson {name!r}; the lessons are {', '.join(lessons())}")
    steps = lessons()[name].steps
    if not 0 <= step < len(steps):
        raise InputError(f"step {step} is out of range: {name} has steps 0 to {len(steps) - 1}")
    return steps[step]
