"""Typeset equations, and other pictures made of pixels."""

import os
import tempfile
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, lru_cache, singledispatch
from pathlib import Path
from typing import Any

import numpy as np

from viewer.theme import Colour
from viewer.widgets.controls import Ui
from viewer.widgets.gui import imgui, ps
from viewer.widgets.layout import Rect
from viewer.widgets.painter import packed

LOCALE = "en_US.UTF-8"
_textures: dict[str, tuple[Hashable, int]] = {}


def texture(slot: str, key: Hashable, pixels: Callable[[], np.ndarray]) -> Any:
    """RGBA from 0 to 1, made and uploaded when `key` changes. Use a slot once in a frame."""
    if slot not in _textures or _textures[slot][0] != key:
        ps.add_color_alpha_image_quantity(slot, pixels(), enabled=False)
        _textures[slot] = key, ps.get_quantity_buffer(slot, "colors").get_texture_native_id()
    return imgui.ImTextureRef(_textures[slot][1])


@singledispatch
def tiles(
    ui: Ui,
    slot: str,
    key: Hashable,
    strip: Callable[[], np.ndarray],
    count: int,
    cells: Mapping[int, Rect],
    turn: float,
) -> None:
    """Some of a `texture`'s row of squares, each in its cell and turned counter-clockwise."""
    image = texture(slot, key, strip)
    square = np.exp(1j * turn) * np.array([-1 + 1j, 1 + 1j, 1 - 1j, -1 - 1j]) / 2
    for place, cell in cells.items():
        corners = complex(*cell.centre) + cell.width * square.conj()
        low, high = place / count, (place + 1) / count
        within = (low, 0), (high, 0), (high, 1), (low, 1)
        ui.list.AddImageQuad(image, *((z.real, z.imag) for z in corners), *within)


@cache
def typesetter() -> Any:
    """MicroTeX, or None if it cannot have the one locale that it insists on."""
    import imgui_bundle
    from imgui_bundle import imgui_microtex as tex

    fonts = Path(imgui_bundle.__file__).parent / "assets" / "fonts" / "latex"
    tex.init(str(fonts / "latinmodern-math.clm1"), str(fonts / "latinmodern-math.otf"))

    def works() -> bool:
        try:
            tex.render(r"x\text{x}", 12)
        except RuntimeError:
            return False
        return True

    if works():
        return tex
    # It loads the locale once, so another UTF-8 locale need only stand in for a moment.
    before = os.environ.get("LOCPATH")
    for known in sorted(Path("/usr/lib/locale").glob("*.[uU][tT][fF]*8")):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, LOCALE).symlink_to(known)
            os.environ["LOCPATH"] = folder
            mended = works()
        del os.environ["LOCPATH"]
        if before is not None:
            os.environ["LOCPATH"] = before
        if mended:
            return tex
    return None


@lru_cache(maxsize=32)
def typeset(latex: str, size: int, colour: Colour) -> np.ndarray:
    """Rows × columns × RGBA bytes."""
    formula = typesetter().render(rf"\displaystyle {latex}", size, packed(colour))
    return np.array(formula.pixels_as_array())


def equations(ui: Ui, lines: Sequence[str], rect: Rect) -> None:
    """Lines of LaTeX, centred one above the other, and made smaller if they would not fit."""
    theme = ui.theme
    if typesetter() is None:
        advice = f"Equations cannot be typeset until the locale {LOCALE} is installed."
        ui.write(rect.centre, advice, theme.caution, anchor=(0.5, 0.5), wrap=rect.width)
        return
    density = imgui.GetIO().DisplayFramebufferScale[1] or 1.0
    size, gap = round(density * ui.px(theme.title)), density * ui.px(theme.gap)
    while True:
        images = [typeset(line, size, theme.text) for line in lines]
        height = (sum(len(image) + gap for image in images) - gap) / density
        room = min(rect.height / height, *(density * rect.width / x.shape[1] for x in images))
        if room >= 1 or size <= 6:
            break
        size = max(int(size * room), 6)
    top = rect.centre[1] - height / 2
    for row, (line, image) in enumerate(zip(lines, images, strict=True)):
        down, across = image.shape[0] / density, image.shape[1] / density
        x, y = round(rect.centre[0] - across / 2), round(top)
        place = ui.places[f"equation:{row}"] = Rect(x, y, x + across, y + down)
        key = line, size, theme.text
        ui.list.AddImage(texture(f"equation {row}", key, _unit(image)), place[:2], place[2:])
        ui.texts.append(line)
        top += down + gap / density


def _unit(image: np.ndarray) -> Callable[[], np.ndarray]:
    return lambda: image / np.float32(255)
