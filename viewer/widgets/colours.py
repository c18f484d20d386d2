"""Perceptually even colour maps, and scales that carry their own legend."""

from dataclasses import dataclass

import numpy as np

from get_core._support.palette import class_colours
from viewer.theme import rgb


def _stops(codes: str) -> np.ndarray:
    return np.array([rgb(code) for code in codes.split()])


def _hues() -> np.ndarray:
    """A circle of constant lightness and chroma in Oklab, starting at red."""
    hue = np.radians(np.linspace(20, 380, 25))
    lab = np.c_[np.full(25, 0.72), 0.12 * np.cos(hue), 0.12 * np.sin(hue)]
    cones = (lab @ [[1, 1, 1], [0.3963, -0.1056, -0.0895], [0.2158, -0.0639, -1.2915]]) ** 3
    mixing = [[4.0767, -1.2684, -0.0042], [-3.3077, 2.6098, -0.7034], [0.231, -0.3413, 1.7076]]
    return (cones @ mixing).clip(0, 1) ** (1 / 2.2)


# Inferno starts above its black, which would vanish on a dark panel.
MAPS = {
    "inferno": _stops("2c0b57 57106e 842069 b1325a d84c3e f37819 fcae12 f4df53 fcffa4"),
    "viridis": _stops("440154 472d7b 3b528b 2c728e 21918c 28ae80 5ec962 addc30 fde725"),
    "diverging": _stops("2166ac 67a9cf d1e5f0 f2f2f2 fddbc7 ef8a62 b2182b"),
    "hues": _hues(),
}


@dataclass(frozen=True)
class Scale:
    title: str
    colour_map: str
    low: float
    high: float
    unit: str = ""
    tip: str = ""
    logarithmic: bool = False

    def share(self, values: np.ndarray) -> np.ndarray:
        """How far along the colour bar each value lies."""
        values = np.clip(np.nan_to_num(values), self.low, self.high)
        if self.logarithmic:
            return np.log(values / self.low) / np.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low or 1)

    def steps(self, count: int) -> np.ndarray:
        """Values evenly spread along the colour bar."""
        return (np.geomspace if self.logarithmic else np.linspace)(self.low, self.high, count)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        stops = MAPS[self.colour_map]
        place = self.share(values) * (len(stops) - 1)
        return np.stack([np.interp(place, range(len(stops)), x) for x in stops.T], axis=-1)


def top_of(values: np.ndarray, share: float) -> float:
    """A round end for a scale that holds this share of the values."""
    return float(f"{np.quantile(values, share):.2g}") or 1.0


def palette(count: int) -> np.ndarray:
    return class_colours(count) / 255


def blend(under: np.ndarray, over: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return under + (over - under) * cover.clip(0, 1)[:, None]


def digits_for(largest: float, spread: float) -> int:
    """The significant digits that tell numbers apart which differ by `spread`; at least three."""
    if not 0 < spread < largest:
        return 3
    return min(3 + int(np.log10(largest / spread)), 12)
