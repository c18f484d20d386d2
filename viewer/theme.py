"""Every colour and size of the viewer. Colours are sRGB from 0 to 1."""

# ruff: noqa: RUF009 (the defaults are tuples, so sharing them is safe)

from dataclasses import dataclass

Colour = tuple[float, float, float]
Size = tuple[float, float]

ROOMY: Size = (1600, 900)
"""In a theme's units: the least room that a window from 1280 × 720 up has by default."""
TIGHT: Size = (1280, 720)
"""The same in presenter mode."""


def rgb(code: str) -> Colour:
    red, green, blue = (x / 255 for x in bytes.fromhex(code))
    return red, green, blue


def suited_scale(width: float, height: float) -> float:
    """It follows the window, but is never so small that text is hard to read."""
    return max(min(width / 1600, height / 1000), 0.8)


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
    accent: Colour = rgb("326be0")
    accent_hovered: Colour = rgb("4f8cff")
    on_accent: Colour = rgb("ffffff")
    rule: Colour = rgb("2e3545")
    text: Colour = rgb("e6e9f0")
    muted: Colour = rgb("b3bbcc")
    good: Colour = rgb("45dc9a")
    caution: Colour = rgb("ffb84d")
    bad: Colour = rgb("ff6473")

    surface: Colour = rgb("dde1ec")
    floor: Colour = rgb("8b8f98")
    ink: Colour = rgb("353b4b")
    outline: Colour = rgb("12151c")
    marker: Colour = rgb("ffffff")
    first_axis: Colour = rgb("ff4d5e")
    second_axis: Colour = rgb("1f8cff")
    vector: Colour = rgb("ffb000")
    far_vector: Colour = rgb("55607c")
    path: Colour = rgb("2be8ad")
    flipped: Colour = rgb("ff1fd0")
    wind: Colour = rgb("5fd4ff")
    disc: Colour = rgb("4f69ad")
    neighbour: Colour = rgb("8fa9e0")

    loaded_model: Colour = rgb("4db8ff")
    exact_model: Colour = rgb("45dc9a")
    gauge_control: Colour = rgb("ff6473")
    rotation_control: Colour = rgb("ffb84d")

    small: float = 16.2
    body: float = 17.5
    title: float = 25.0
    figure: float = 40.0

    switcher: float = 41
    """The height of the workspaces' tabs, which are as wide as the sidebar."""
    sidebar: float = 306
    inspector: float = 366
    readout: float = 220
    map: float = 204
    padding: float = 15
    gap: float = 6
    row: float = 27
    rounding: float = 5

    def px(self, size: float) -> float:
        return size * self.scale

    def role(self, role: str) -> Colour:
        """The colour of a `Measurement`."""
        return {
            "loaded": self.loaded_model,
            "exact": self.exact_model,
            "gauge": self.gauge_control,
            "rotation": self.rotation_control,
        }[role]


LIGHT = Theme(
    backdrop=rgb("ffffff"),
    panel=rgb("f1f3f7"),
    well=rgb("ffffff"),
    control=rgb("dde2ec"),
    hovered=rgb("c9d1e1"),
    chosen=rgb("b3ccfb"),
    accent=rgb("2560d6"),
    accent_hovered=rgb("1c4fb8"),
    rule=rgb("ccd2de"),
    text=rgb("141822"),
    muted=rgb("414a5c"),
    good=rgb("087a48"),
    caution=rgb("a35a00"),
    bad=rgb("cf2238"),
    surface=rgb("d5dae6"),
    first_axis=rgb("d01f35"),
    second_axis=rgb("0b63cc"),
    vector=rgb("a85c00"),
    path=rgb("007a56"),
    flipped=rgb("cc00a3"),
    wind=rgb("0873a1"),
    disc=rgb("8fa9e0"),
    neighbour=rgb("4f69ad"),
    loaded_model=rgb("0b63cc"),
    exact_model=rgb("087a48"),
    gauge_control=rgb("cf2238"),
    rotation_control=rgb("a35a00"),
)
THEMES = {"dark": Theme(), "light": LIGHT}
