"""One HTML file, with its style, script and data inside it."""

import json
import os
import re
from dataclasses import fields
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.outputs import write_output
from viewer.theme import Theme
from viewer.web.markup import Markup, css, tag
from viewer.web.pack import Json, Pack

SUFFIX = ".html"
_STATIC = Path(__file__).with_name("static")
_IMPORT = re.compile(r'^import [^;]* from "\./([\w.]+)";\n', re.MULTILINE)
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data:; font-src data:"
)
"""With it the browser itself refuses any request to the network."""


class Page:
    """A web page in one file. A notebook shows it, and `html` is its text."""

    def __init__(self, html: str) -> None:
        self.html = html

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write it. Without `overwrite`, a file that the viewer did not write is kept."""
        if Path(path).suffix.lower() != SUFFIX:
            raise InputError(f"{os.fspath(path)}: the name must end in {SUFFIX}")
        with write_output(Path(path), "export", overwrite=overwrite) as file:
            file.write(self.html.encode())

    def _repr_html_(self) -> str:
        # A frame keeps each page's styles and names from the notebook's, and from other pages'.
        style = "width:100%;height:640px;border:0"
        return tag("iframe", srcdoc=self.html, sandbox="allow-scripts", style=style, title="Viewer")

    def __repr__(self) -> str:
        return f"<Page of {len(self.html) / 1e6:.1f} MB>"


def document(
    name: str, title: str, body: Markup, theme: Theme, pack: Pack, first: Json, style: str = ""
) -> Page:
    """`name` is that of its script and style in `static/`, and `first` the script's first data."""
    colours = {x.name: getattr(theme, x.name) for x in fields(theme)}
    colours = {key: css(value) for key, value in colours.items() if isinstance(value, tuple)}
    variables = ";".join(f"--{key.replace('_', '-')}:{value}" for key, value in colours.items())
    sheets = [f":root{{{variables}}}", style, _read("shared.css"), _read(f"{name}.css")]
    # Base64 and numbers only, so no name of a user's can end the script that holds them.
    data = json.dumps({"first": pack.later(first), "pieces": pack.pieces})
    return Page(
        f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
{tag("title", title)}
<style>{"".join(sheets)}</style>
<body>
{tag("noscript", "The figures on this page need JavaScript.")}
{body}
<script type="application/json" id="pack">{data}</script>
<script type="module">{_script(f"{name}.js", set())}</script>
</body>
</html>
"""
    )


def _script(name: str, included: set[str]) -> str:
    """A module after those that it imports, as one. So no two may declare the same name."""
    if name in included:
        return ""
    included.add(name)
    text = _read(name)
    imported = [_script(other, included) for other in _IMPORT.findall(text)]
    return "".join(imported) + _IMPORT.sub("", text)


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
