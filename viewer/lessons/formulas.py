"""Fill a step's LaTeX with live numbers and the theme's colours."""

import re
from collections.abc import Mapping

from viewer.theme import Theme

Numbers = Mapping[str, float | str]
_COLOURED = re.compile(r"@(\w+)\{((?:[^{}]|\{[^{}]*\})*)\}")


def fill(template: str, numbers: Numbers | None, theme: Theme) -> str:
    """`<name:format>` becomes a number, or dots until there is one; `@colour{x}` colours x."""

    def number(match: re.Match) -> str:
        if numbers is None or match[1] not in numbers:
            return r"\ldots"
        value = numbers[match[1]]
        if isinstance(value, str):
            return value
        if not match[2].endswith("e"):
            text = format(value, match[2])
            return text if float(text) else format(0, match[2])  # No minus sign on a zero.
        digits, power = format(value, match[2]).split("e")
        return rf"{digits}\times10^{{{int(power)}}}" if value else "0"

    def colour(match: re.Match) -> str:
        code = bytes(round(255 * x) for x in getattr(theme, match[1])).hex()
        # MicroTeX sets what it colours as text, unless told otherwise.
        return rf"\textcolor{{#{code}}}{{${match[2]}$}}"

    return _COLOURED.sub(colour, re.sub(r"<(\w+):?([^>]*)>", number, template))
