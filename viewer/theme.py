"""Every colour and size of the viewer. Colours are sRGB from 0 to 1."""

# ruff: noqa: RUF009 (the defaults are tuples, so sharing them is safe)

from dataclasses import dataclass, replace

Colour = tuple[float, float, float]


def rgb(code: str) -> Colour:
    red, green, blue = (x / 255 for x in bytes.fromhex(code))
    return red, green, blue


@dataclass(frozen=True)
class Theme:
    """Sizes are in the pixels of a 1600 × 1000 window; `px` turns them into this window's."""

    scale: float = 1.0

    backdrop: Colour = rgb("272e3d")
    panel: Colour = rgb("12151c")
    well: Colour = rgb("1a1e28")
    control: Colour = rgb("272e3f")
    hovered: Colour = rgb("364059")
    chosen: Colour = rgb("28437a")
    accent: Colour = rgb("3873e8")
    accent_hovered: Colour = rgb("4f8cff")
    on_accent: Colour = rgb("ffffff")
    rule: Colour = rgb("2e3545")
    text: Colour = rgb("e6e9f0")
    muted: Colour = rgb("939cb0")
    good: Colour = rgb("45dc9a")
    caution: Colour = rgb("ffb84d")
    bad: Colour = rgb("ff6473")

    surface: Colour = rgb("dde1ec")
    ink: Colour = rgb("353b4b")
    outline: Colour = rgb("12151c")
    marker: Colour = rgb("ffffff")
    first_axis: Colour = rgb("ff4d5e")
    second_axis: Colour = rgb("1f8cff")
    vector: Colour = rgb("ffb000")
    far_vector: Colour = rgb("55607c")
    path: Colour = rgb("2be8ad")
    flipped: Colour = rgb("ff1fd0")
    disc: Colour = rgb("4f69ad")
    neighbour: Colour = rgb("8fa9e0")

    loaded_model: Colour = rgb("4db8ff")
    exact_model: Colour = rgb("45dc9a")
    gauge_control: Colour = rgb("ff6473")
    rotation_control: Colour = rgb("ffb84d")

    small: float = 15.5
    body: float = 17.5
    title: float = 25.0
    figure: float = 40.0

    sidebar: float = 306
    inspector: float = 366
    readout: float = 220
    padding: float = 15
    gap: float = 6
    row: float = 27
    rounding: float = 5

    def px(self, size: float) -> float:
        return size * self.scale

    def fitted(self, width: int, height: int) -> "Theme":
        """Scaled with the window, but never so small that it is hard to read."""
        return replace(self, scale=self.scale * max(min(width / 1600, height / 1000), 0.8))

    def role(self, role: str) -> Colour:
        """The colour of a `Reading`."""
        return {
            "loaded": self.loaded_model,
            "exact": self.exact_model,
            "gauge": self.gauge_control,
            "rotation": self.rotation_control,
        }[role]
