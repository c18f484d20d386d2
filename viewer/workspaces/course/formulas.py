"""The course's LaTeX: its symbols, each with one meaning and one colour, and its live numbers."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from viewer.theme import Theme

Numbers = Mapping[str, float | str]
MATHS = re.compile(r"\$([^$]+)\$")
"""LaTeX within a sentence."""

_NUMBER = re.compile(r"<(-?)(\w+):?([^>]*)>")
_BRACED = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_COLOURED = re.compile(rf"@(\w+){_BRACED}")
_WORDS = r"\\(?:text|operatorname|mathrm|begin|end)\{[^{}]*\}"


@dataclass(frozen=True)
class Symbol:
    latex: str
    colour: str
    """The name of one of the theme's."""
    meaning: str

    @property
    def shown(self) -> str:
        """The LaTeX that stands before its meaning."""
        return r"\Vert\cdot\Vert" if self.latex == r"\Vert" else self.latex


@cache
def glossary() -> dict[str, Symbol]:
    text = Path(__file__).with_name("symbols.toml").read_text(encoding="utf-8")
    return {latex: Symbol(latex, *entry) for latex, entry in tomllib.loads(text).items()}


@cache
def _token() -> re.Pattern:
    """A number, a coloured part, words, a symbol of the glossary, a command or a letter."""
    longest_first = sorted(glossary(), key=len, reverse=True)
    known = [re.escape(x) + "(?![a-z])" * x.startswith("\\") for x in longest_first]
    others = [_NUMBER.pattern, _COLOURED.pattern, _WORDS]
    return re.compile("|".join([*others, *known, r"\\[A-Za-z]+", r"\\.", r"[^\W\d_]"]))


def tokens(latex: str) -> list[str]:
    return [match[0] for match in _token().finditer(latex)]


def symbols_in(formulas: Iterable[str]) -> list[Symbol]:
    found = {token for latex in formulas for token in tokens(latex)}
    return [symbol for latex, symbol in glossary().items() if latex in found]


def fill(template: str, numbers: Numbers | None, theme: Theme) -> str:
    """Colour the symbols and put in the numbers. `@colour{x}` colours anything else."""

    def coloured(latex: str, name: str) -> str:
        code = bytes(round(255 * x) for x in getattr(theme, name)).hex()
        # MicroTeX sets what it colours as text, unless told otherwise.
        return rf"\textcolor{{#{code}}}{{${latex}$}}"

    def symbol(match: re.Match) -> str:
        known = glossary().get(match[0])
        return coloured(match[0], known.colour) if known and known.colour != "text" else match[0]

    filled = with_numbers(_token().sub(symbol, template), numbers)
    return _COLOURED.sub(lambda match: coloured(match[2], match[1]), filled)


def with_numbers(template: str, numbers: Numbers | None) -> str:
    """`<name:format>` becomes a number and `<-name:format>` its negative, or else dots."""

    def number(match: re.Match) -> str:
        sign, name, form = match.groups()
        if numbers is None or name not in numbers:
            return r"\ldots"
        value = numbers[name]
        if isinstance(value, str):
            return value
        value = -value if sign else value
        if not form.endswith("e"):
            text = format(value, form)
            return text if float(text) else format(0, form)  # No minus sign on a zero.
        digits, power = format(value, form).split("e")
        return rf"{digits}\times10^{{{int(power)}}}" if value else "0"

    return _NUMBER.sub(number, template)


def with_wide_numbers(template: str) -> str:
    """As long as it will ever be, for planning its room."""
    return with_numbers(template, {match[2]: -188 for match in _NUMBER.finditer(template)})
