"""Random pliers, turned machine parts and hand tools, whose parts often meet in a mere step."""

import numpy as np
from numpy.random import Generator
from sketching import X, Y, Z, blade, spread
from solids import Part, box, chain, lathe, rod, unit


def pliers(rng: Generator) -> list[Part]:
    """A hinge with two jaws and two handles, which as on scissors may end in rings."""
    hub, thick, opened = rng.uniform(0.05, 0.09), rng.uniform(0.022, 0.04), rng.uniform(0.12, 0.5)
    disc = lathe(-thick * Z, thick * Z, [hub, hub], edge=0.008)
    plate = box(0 * Z, [0.9 * hub, 1.15 * hub, thick], rng.uniform(0.2, 0.8))
    parts, blend = [Part([disc if rng.random() < 0.6 else plate])], spread(rng, 0.005, 0.035)
    jaw, grip, width = rng.uniform(0.14, 0.35), rng.uniform(0.4, 0.65), rng.uniform(0.022, 0.04)
    bow, tip, ringed = rng.uniform(0, 0.35), rng.uniform(0.25, 0.7), rng.random() < 0.25
    for side in (-1, 1):
        root, along = hub * np.array([0.5 * side, 1.1, 0]), unit([side * opened, 1, 0])
        parts.append(Part([blade(root, jaw * along, 0.52 * hub, tip, thick, Z)], blend))
        points = [root * [1, -0.9, 1]]
        for turn in (1, 0.3, -0.4, -0.8):
            points.append(points[-1] + grip / 4 * unit([side * (opened + turn * bow), -1, 0]))
        handle = chain(points, width * np.array([0.85, 1, 1.15, 1.15, 1]))
        if ringed:
            turns = np.linspace(0, 2 * np.pi, 17)[:, None]
            ring = points[2] + 0.07 * (side * (1 - np.cos(turns)) * X + 1.4 * np.sin(turns) * Y)
            handle = [*handle[:2], *chain(ring, [0.8 * width] * 17)]
        parts.append(Part(handle, blend))
    return parts


def turned(rng: Generator) -> list[Part]:
    """Discs, shafts and cones on one axis. Each step is a part."""
    count, squat = rng.integers(2, 8), rng.random() < 0.4
    lengths = np.exp(rng.normal(0, 0.6, count))
    levels = np.r_[0, lengths.cumsum()] / lengths.sum() * (0.45 if squat else 0.9)
    radius, edge = rng.uniform(0.12, 0.4 if squat else 0.22), spread(rng, 0.002, 0.008)
    parts = []
    for low, high in zip(
        levels + 0.03 * np.arange(count + 1), np.diff(levels) + 0.03, strict=False
    ):
        taper = rng.uniform(0.6, 1) if rng.random() < 0.15 else 1
        ends = (low - 0.008) * Y, (high + 0.008) * Y
        step = lathe(*ends, [radius, taper * radius], edge=edge)
        if rng.random() < 0.12:
            step = box(sum(ends) / 2, [radius, (high - low) / 2 + 0.008, radius], 0.1)
        parts.append(Part([step], edge))
        grows = radius < 0.08 or (radius < 0.28 and rng.random() < 0.45)
        radius *= spread(rng, 1.2, 2) ** (1 if grows else -1)
    return parts


def implement(rng: Generator) -> list[Part]:
    """A handle with a blade, a hammer's head or a bowl, and sometimes a guard between."""
    width, length, blend = (
        rng.uniform(0.025, 0.055),
        rng.uniform(0.25, 0.7),
        spread(rng, 0.003, 0.02),
    )
    parts = [Part([lathe(-length * Y, 0.02 * Y, width * rng.uniform(0.85, 1.15, 4))])]
    if (kind := rng.integers(3)) == 0:
        chord, reach = rng.uniform(0.05, 0.13), rng.uniform(0.2, 0.55)
        head = blade(0.7 * chord * Y, reach * Y, chord, rng.uniform(0.4, 1), 0.024, Z)
    elif kind == 1:
        size, reach = width * rng.uniform(1.3, 2.2), rng.uniform(0.1, 0.22)
        head = box(0.8 * size * Y + rng.uniform(0, 0.06) * X, [reach, size, size], rng.random())
    else:
        size = rng.uniform(0.13, 0.25)
        centre = 0.92 * size * Y
        head = lathe(centre - 0.5 * size * Z, centre + 0.06 * Z, [0.8 * size, size], wall=0.03)
    parts.append(Part([head], blend))
    if kind == 0 and rng.random() < 0.6:
        reach = rng.uniform(0.06, 0.16) * X
        parts.append(Part([rod(-reach, reach, 0.9 * width)], blend))
    return parts


TOOLS = [pliers, turned, implement, turned]
