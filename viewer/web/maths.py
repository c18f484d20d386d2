"""The course's LaTeX as MathML, which browsers typeset themselves."""

import base64
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from latex2mathml.converter import convert

from viewer.theme import Theme
from viewer.web.markup import Markup, joined
from viewer.workspaces.course.formulas import MATHS, Numbers, fill

_FONT = "imgui_bundle/assets/fonts/latex/latinmodern-math.otf"


def formula(latex: str, numbers: Numbers | None, theme: Theme, display: str = "block") -> Markup:
    # The dollars that `fill` puts in are for MicroTeX alone.
    return _mathml(fill(latex, numbers, theme).replace("$", ""), display)


def prose(text: str, theme: Theme) -> Markup:
    """A sentence with formulas between dollars."""
    parts = enumerate(MATHS.split(text))
    return joined(*(formula(x, None, theme, "inline") if n % 2 else x for n, x in parts))


@cache
def _mathml(latex: str, display: str) -> Markup:
    return Markup(convert(latex, display=display).replace("\\%", "%"))


def font_face() -> str:
    """The window's font for equations, as few phones have one."""
    path = Path(str(distribution("imgui-bundle").locate_file(_FONT)))
    font = base64.b64encode(path.read_bytes()).decode()
    return f'@font-face{{font-family:Equations;src:url("data:font/otf;base64,{font}")}}'
