"""The classes of a folder: their numbers, names and colours."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from get_core._support.errors import InputError
from get_core._support.palette import class_colours
from viewer.theme import Colour, rgb

MOST_CLASSES = 1000
_USUAL = [bytes(row).hex() for row in class_colours(61)]
COLOURS = [_USUAL[place] for place in (0, 1, 2, 8, 5, 11, 3, 6, 9, 4, 10, *range(12, 61))]
"""Those that look alike when pale come late, and the grey of a bare surface is left out."""
UNUSED = "(unused)"
"""The line of classes.txt for a number that no class has."""


@dataclass
class Class:
    label: int
    """Its number in label files."""
    name: str
    code: str
    """Its colour, as six hexadecimal digits."""
    borrowed: bool = False
    """Whether it came with a mesh's start, and so goes when nothing uses it."""

    def __post_init__(self) -> None:
        self.code = colour_code(self.code)
        if not 0 <= self.label < 2**31:
            raise InputError(f"a class cannot have the number {self.label}")

    @property
    def colour(self) -> Colour:
        return rgb(self.code)


@dataclass
class Classes:
    members: list[Class] = field(default_factory=list)
    """In the order of their numbers."""
    listed: str | None = None
    """What was last written to classes.txt. Any other text there is the user's."""
    by_line: bool = True
    """Whether line N of classes.txt names label N. Training reads this too."""

    def get(self, label: int) -> Class | None:
        return next((x for x in self.members if x.label == label), None)

    def find(self, name: str) -> Class | None:
        return next((x for x in self.members if x.name.casefold() == _tidy(name).casefold()), None)

    def named(self, name: str) -> Class:
        """The class of that name, which is added if need be."""
        free = min(set(range(len(self.members) + 1)) - {x.label for x in self.members})
        return self.find(name) or self._add(free, _tidy(name))

    def numbered(self, label: int) -> Class:
        """The class of that number, which is added if need be."""
        return self.get(label) or self._add(label, f"class {label}")

    def check_name(self, name: str, owner: Class | None = None) -> str:
        if not (name := _tidy(name)):
            raise InputError("A class needs a name.")
        if self.find(name) not in (None, owner):
            raise InputError(f"There is a class named {name} already.")
        return name

    def colours_of(self, labels: np.ndarray, none: Colour) -> np.ndarray:
        table = np.array([none, *(x.colour for x in self.members)], np.float32)
        return table[np.searchsorted([x.label for x in self.members], labels, "right")]

    def listing(self, used: Collection[int]) -> str:
        """classes.txt, for label files that hold the numbers `used`.

        A folder that came with other numbers has a line for just the used ones, in their order.
        """
        names = {x.label: x.name for x in self.members}
        if self.by_line and max(names) < MOST_CLASSES:
            return "".join(f"{names.get(label, UNUSED)}\n" for label in range(max(names) + 1))
        return "".join(f"{name}\n" for label, name in names.items() if label in used)

    def take_names(self, text: str, used: Collection[int]) -> None:
        """From a classes.txt, if it fits."""
        names = [_tidy(line) for line in text.splitlines() if line.strip()]
        if "\0" in text or all(name.isdecimal() for name in names):
            return
        labels: Iterable[int] = sorted(used) if len(used) == len(names) else ()
        if not used or ((self.by_line or 0 in used) and max(used) < len(names)):
            labels = range(len(names))
        for label, name in zip(labels, names, strict=False):
            if name != UNUSED:
                self.numbered(label).name = name

    def colour_as_elsewhere(self) -> None:
        """Give each class the colour that Explore, Debug and exports give it."""
        for member, colour in zip(self.members, class_colours(len(self.members)), strict=True):
            member.code = bytes(colour).hex()

    def restore(self, removed: Class) -> None:
        """Under its number, which is free, and with its name if that is free too."""
        if not self.find(removed.name):
            self.members = sorted([*self.members, removed], key=lambda x: x.label)

    def _add(self, label: int, name: str) -> Class:
        if len(self.members) == MOST_CLASSES:
            raise InputError(f"There can be no more than {MOST_CLASSES:,} classes.")
        taken = {x.code for x in self.members}
        code = next((x for x in COLOURS if x not in taken), COLOURS[label % len(COLOURS)])
        added = Class(label, name, code)
        self.members = sorted([*self.members, added], key=lambda x: x.label)
        return added


def colour_code(text: str) -> str:
    if not (match := re.fullmatch(r"#?([0-9a-f]{6})", text.strip().lower())):
        raise InputError(f"A colour is six hexadecimal digits, such as #56b4e9, not {text}")
    return match[1]


def _tidy(name: str) -> str:
    """One line, as it will be read back."""
    return " ".join(name.encode(errors="replace").decode().split())
