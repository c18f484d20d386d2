"""Fill a step's LaTeX with live numbers and the theme's colours."""

import re
from collections.abc import Mapping

from viewer.theme import Theme

Numbers = Mapping[str, float | str]
_COLOURED = re.compile(r"@(\w+)\{((?:[^{}]|\{[^{}]*\})*)\}")


def fill(template: str, numbers: Numbers | None, theme: Theme) -> str:
    """`<name:format>` or `<-name:format>` becomes a number, or dots; `@colour{x}` colours x."""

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

    def colour(match: re.Match) -> str:
        code = bytes(round(255 * x) for x in getattr(theme, match[1])).hex()
        # MicroTeX sets what it colours as text, unless told otherwise.
        return rf"\textcolor{{#{code}}}{{${match[2]}$}}"

    return _COLOURED.sub(colour, re.sub(r"<(-?)(\w+):?([^>]*)>", number, template))
