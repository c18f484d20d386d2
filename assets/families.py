"""Random creatures, hands, aircraft, furniture, vessels and gadgets, each as a list of parts.

A shape is about one unit across.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation
from sketching import X, Y, Z, blade, spread, wander
from solids import Part, Solid, box, chain, lathe, rod, unit


def _head(rng: Generator, at: np.ndarray, size: float, facing: np.ndarray) -> list[Part]:
    snout = at + facing * size * rng.uniform(0.8, 2.2)
    skull = [rod(at, snout, size, size * rng.uniform(0.4, 0.8), flat=rng.uniform(0.75, 1.05))]
    for _ in range(rng.integers(4)):  # Cheeks, brows and jaws belong to the head.
        bump = at + rng.uniform() * (snout - at) + 0.45 * size * unit(rng.normal(size=3))
        skull.append(rod(bump, bump, size * rng.uniform(0.3, 0.6)))
    parts = [Part(skull, spread(rng, 0.01, 0.05), 0.02)]
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        out = np.array([rng.uniform(0.3, 1.2), rng.uniform(0.2, 1.2), rng.uniform(-0.6, 0.2)])
        length, width = size * rng.uniform(0.6, 1.6), max(size * rng.uniform(0.18, 0.35), 0.014)
        flat = max(rng.uniform(0.5, 1), 0.012 / width)
        for side in (-1, 1):
            heading = unit(out * [side, 1, 1])
            points = wander(rng, at + 0.75 * size * heading, heading, length, 2, 0.25)
            parts.append(Part(chain(points, [width, 1.1 * width, 0.012], flat=flat, across=Z)))
    return parts


def beast(rng: Generator) -> list[Part]:
    """A level trunk on four legs, or on two or six, sometimes with wings."""
    half, girth, flat = rng.uniform(0.14, 0.3), rng.uniform(0.1, 0.2), rng.uniform(0.7, 1.05)
    spine = [z * half * Z + rng.normal(0, 0.015) * Y for z in (-1, 0, 1)]
    radii = girth * rng.uniform(0.8, 1.15, 3)
    trunk = chain(spine, radii, flat=flat)
    for _ in range(rng.integers(4)):  # Humps and shoulders.
        hump = spine[rng.integers(3)] + 0.5 * girth * unit(rng.normal(size=3))
        trunk.append(rod(hump, hump, girth * rng.uniform(0.5, 0.75)))
    parts = [Part(trunk, inner_blend=0.03)]
    reach, thigh = rng.uniform(0.15, 0.5), girth * rng.uniform(0.28, 0.52)
    ankle, blend = max(thigh * rng.uniform(0.25, 0.6), 0.015), spread(rng, 0.015, 0.07)
    for z in np.linspace(-1, 1, rng.choice([1, 2, 2, 2, 2, 2, 2, 3])):
        splay, hip = abs(rng.normal(0, 0.25)), rng.uniform(0.45, 0.7) * girth * flat
        for side in (-1, 1):
            start = z * half * Z + side * hip * X - girth * rng.uniform(0.2, 0.5) * Y
            heading = [side * splay, -1, rng.normal(0, 0.25)]
            points = wander(rng, start, heading, reach + 0.5 * girth, 4, 0.2)
            sizes = [thigh, (thigh + ankle) / 2 * rng.uniform(0.8, 1.2), 1.3 * ankle, ankle, ankle]
            foot = points[-1] + rng.uniform(0, 2.5) * ankle * Z
            leg = [*chain(points, sizes), rod(points[-1], foot, ankle * rng.uniform(1, 1.6))]
            parts.append(Part(leg, blend, 0.004))
    rise, size = unit([rng.normal(0, 0.15), rng.uniform(0, 1.4), 1]), girth * rng.uniform(0.4, 0.65)
    nape = spine[2] + 0.3 * girth * Y
    if rng.random() < 0.8:
        points = wander(rng, nape, rise, 0.7 * girth + rng.uniform(0.12, 0.3), 2, 0.2)
        base, top = girth * rng.uniform(0.5, 0.8), size * rng.uniform(0.65, 0.95)
        neck = chain(points, [base, (base + top) / 2.1, top], flat=rng.uniform(0.65, 1))
        parts.append(Part(neck, spread(rng, 0.02, 0.08)))
        skull = points[-1]
    else:
        size *= 1.3
        skull = nape + rise * (0.7 * girth + 0.4 * size)
    parts += _head(rng, skull, size, unit([rng.normal(0, 0.2), rng.uniform(-1.3, 0.1), 1]))
    if rng.random() < 0.75:
        start, heading = spine[0] + radii[0] * unit([0, 0.6, -1]) * 0.85, [0, rng.normal(-0.3), -1]
        points = wander(rng, start, heading, rng.uniform(0.1, 0.45), 4, 0.3)
        parts.append(Part(chain(points, spread(rng, 0.018, 0.04) * rng.uniform(0.7, 1.3, 5))))
    if rng.random() < 0.12:
        span, chord = np.array([0.55, rng.uniform(0, 0.4), -0.1]), rng.uniform(0.08, 0.16)
        for side in (-1, 1):
            root, across = (0.5 * Y + side * X) * 0.7 * girth, np.cross(span * [side, 1, 1], Z)
            parts.append(Part([blade(root, span * [side, 1, 1], chord, 0.6, 0.022, across)]))
    return parts


def doll(rng: Generator) -> list[Part]:
    """An upright figure, from a plump toy to a lanky one."""
    plump, flat = rng.random() < 0.6, rng.uniform(0.65, 1)
    girth = rng.uniform(0.2, 0.3) if plump else rng.uniform(0.11, 0.17)
    half = rng.uniform(0.01, 0.08) if plump else rng.uniform(0.08, 0.16)
    top, blend = girth * rng.uniform(0.85, 1.1), spread(rng, 0.004, 0.05)
    parts = [Part([rod(-half * Y, half * Y, girth, top, flat=flat, across=Z)])]
    size = girth * rng.uniform(0.5, 0.85)
    skull = (half + top + size * rng.uniform(0.4, 0.9)) * Y + rng.normal(0, 0.015, 3)
    nose = skull + size * rng.uniform(0.3, 0.85) * Z
    head = [rod(skull, skull, size, flat=rng.uniform(0.85, 1.15)), rod(nose, nose, 0.35 * size)]
    parts.append(Part(head, blend, 0.02))
    ear, ears = size * rng.uniform(0.28, 0.48), rng.random() < 0.7
    for side in (-1, 1) if ears else ():
        heading = unit([side * rng.uniform(0.7, 1.1), 1, 0])
        start = skull + heading * (size + 0.3 * ear)
        end = start + heading * ear * rng.choice([0, 0, 0.5, 2.5])
        parts.append(Part([rod(start, end, ear, flat=rng.uniform(0.5, 0.9), across=Z)], blend))
    for up, out in ((1, [1, rng.normal(0.2, 0.4), 0.2]), (-1, [rng.uniform(0.35, 0.9), -1, 0.2])):
        width = girth * rng.uniform(0.24, 0.42) * (1.15 if up < 0 else 1)
        length = rng.uniform(0.22, 0.38) if plump else rng.uniform(0.45, 0.7)
        end, stump = width * rng.uniform(0.5, 1.2), plump and rng.random() < 0.5
        for side in (-1, 1):
            heading = unit(np.multiply(out, [side, 1, 1]) + rng.normal(0, [0.1, 0.2, 0.35]))
            start = up * half * Y + 0.6 * girth * unit(np.multiply(out, [side, 1, 1]))
            if stump:
                limb = [lathe(start, start + heading * length, [width, end], edge=0.015)]
            else:
                points = wander(rng, start, heading, length, 2, 0.1 if plump else 0.4)
                limb = chain(points, [width, (width + end) / 2, end])
            parts.append(Part(limb, blend))
    return parts


def hand(rng: Generator) -> list[Part]:
    wide, long, thick = rng.uniform(0.17, 0.23), rng.uniform(0.18, 0.26), rng.uniform(0.05, 0.085)
    wrist, count = -(long + rng.uniform(0, 0.25)) * Y, rng.choice([3, 4, 4, 4, 4, 4])
    ball = -0.6 * wide * X - 0.4 * long * Y + 0.03 * Z
    palm = [box([0, 0, 0], [wide, long, thick], rng.uniform(0.7, 1))]
    if rng.random() < 0.75:
        palm.append(rod(ball, -0.8 * long * Y, thick * rng.uniform(1, 1.5)))
        arm = wide * rng.uniform(0.5, 0.7)
        stump = lathe(-0.5 * long * Y, wrist, [0.8 * arm, 0.8 * arm, arm], edge=0.02)
        palm.append(stump if rng.random() < 0.6 else rod([0, -0.7 * long, 0], wrist, arm))
    parts, blend = [Part(palm, inner_blend=0.08)], spread(rng, 0.008, 0.035)
    width, fan, curl = wide / count * rng.uniform(0.75, 0.98), rng.uniform(0.12, 0.45), rng.random()
    for x in np.linspace(-1, 1, count):
        points = [(wide - width) * x * X + (0.85 - 0.12 * abs(x)) * long * Y]
        angle, step = 0.0, rng.uniform(0.05, 0.3) if rng.random() < 0.8 else 0.8 * curl
        length = rng.uniform(0.36, 0.5) * (1 - 0.2 * abs(x))
        for share in (0.45, 0.3, 0.25):
            angle += step
            points.append(
                points[-1] + share * length * unit([fan * x, np.cos(angle), np.sin(angle)])
            )
        radii = width * np.linspace(1, rng.uniform(0.6, 0.9), 4) * rng.uniform(0.93, 1.07, 4)
        parts.append(Part(chain(points, radii), blend))
    start = -0.85 * wide * X + rng.uniform(-0.55, 0) * long * Y + 0.03 * Z
    heading = [-1, rng.uniform(0.3, 1.6), rng.uniform(0, 0.9)]
    points = wander(rng, start, heading, rng.uniform(0.28, 0.42), 3, 0.15)
    radii = width * np.linspace(rng.uniform(1.15, 1.6), 0.85, 4)
    return [*parts, Part(chain(points, radii), spread(rng, 0.02, 0.09))]


def flier(rng: Generator) -> list[Part]:
    """An aircraft, bird or fish: a spindle with blades."""
    girth, blend = rng.uniform(0.045, 0.1), spread(rng, 0.006, 0.04)
    body = [z * Z for z in (-0.48, -0.15, 0.25, 0.46)]
    radii = girth * np.array([rng.uniform(0.3, 0.6), 0.95, 1, rng.uniform(0.3, 0.8)])
    hull = chain(body, radii, flat=rng.uniform(0.75, 1.15))
    if rng.random() < 0.4:
        hull.append(rod(0.5 * girth * Y + 0.1 * Z, 0.5 * girth * Y + 0.25 * Z, 0.65 * girth))
    parts, thick = [Part(hull, inner_blend=0.004)], rng.uniform(0.016, 0.03)

    def pair(root: np.ndarray, span: float, chord: float, squared: bool) -> None:
        sweep, lift, taper = rng.uniform(0, 0.8), rng.uniform(-0.05, 0.2), rng.uniform(0.45, 0.85)
        for side in (-1, 1):
            along = span * np.array([side, lift, 0 if squared else -sweep])
            across = unit(np.cross(along, Z))
            wing = blade(root + side * 0.02 * X, along, chord, taper, thick, across)
            if squared:
                axes = np.array([unit(along), across, Z])
                wing = box(root + along / 2, [span / 2, 0.65 * thick, 0.8 * chord], 1, axes)
            parts.append(Part([wing], blend))

    root = rng.uniform(-0.5, 0.5) * girth * Y + rng.uniform(0, 0.2) * Z
    pair(root, rng.uniform(0.35, 0.6), rng.uniform(0.075, 0.16), rng.random() < 0.25)
    if rng.random() < 0.9:
        pair(-0.41 * Z, rng.uniform(0.14, 0.22), rng.uniform(0.045, 0.07), rng.random() < 0.2)
    if rng.random() < 0.85:
        fin = np.array([0, rng.uniform(0.11, 0.19), -rng.uniform(0, 0.13)])
        parts.append(Part([blade(-0.39 * Z, fin, rng.uniform(0.05, 0.08), 0.7, thick, X)], blend))
    for side in (-1, 1) if rng.random() < 0.2 else ():
        pod = root + side * (girth + 0.1) * X - 0.035 * Y
        parts.append(Part([lathe(pod - 0.06 * Z, pod + 0.12 * Z, [0.025, 0.035, 0.03])], blend))
    return parts


def furniture(rng: Generator) -> list[Part]:
    """A chair, bench, stool or table."""
    wide, deep = rng.uniform(0.2, 0.3) * rng.choice([1, 1, 1, 1.6]), rng.uniform(0.19, 0.28)
    thick, tall, bar = spread(rng, 0.016, 0.05), rng.uniform(0.3, 0.55), spread(rng, 0.015, 0.032)
    rounding, blend, square = rng.uniform(0.3, 1), spread(rng, 0.005, 0.04), rng.random() < 0.3

    def beam(start: np.ndarray, end: np.ndarray, radius: float = bar) -> Solid:
        if not square:
            return rod(start, end, radius, radius * rng.uniform(0.85, 1))
        along = unit(end - start)
        side = unit(np.cross(along, X if abs(along[0]) < 0.5 else Z))
        half = [np.linalg.norm(end - start) / 2, radius, radius]
        return box((start + end) / 2, half, 0.5, np.array([along, side, np.cross(along, side)]))

    seat, inset = box([0, 0, 0], [wide, thick, deep], rounding), rng.uniform(0, 0.04) + bar
    if rng.random() < 0.2:
        wide = deep = 0.8 * deep
        seat = lathe(-thick * Y, thick * Y, [1.35 * deep] * 2, edge=thick / 2)
    parts, splay = [Part([seat])], rng.choice([0, 0.1, 0.25]) * rng.random()
    tops = [np.array([x * (wide - inset), 0, z * (deep - inset)]) for x in (-1, 1) for z in (-1, 1)]
    feet = [top * (1 + 3 * splay) - tall * Y for top in tops]
    if rng.random() < 0.12:
        parts.append(Part([rod([0, 0, 0], -tall * Y, 1.6 * bar)], blend))
        foot = lathe(-(tall + 0.04) * Y, -tall * Y, [0.8 * deep, 0.7 * deep])
        parts.append(Part([foot], blend))
    else:
        parts += [Part([beam(top, foot)], blend) for top, foot in zip(tops, feet, strict=True)]
        rungs = [(0, 1), (2, 3), (0, 2), (1, 3)][: rng.choice([0, 0, 0, 0, 2, 4])]
        ends = [0.4 * top + 0.6 * foot for top, foot in zip(tops, feet, strict=True)]
        parts += [Part([beam(ends[a], ends[b], 0.85 * bar)], blend) for a, b in rungs]
    if rng.random() < 0.2:
        return parts
    up, height = unit([0, 1, -rng.uniform(0, 0.3)]), rng.uniform(0.35, 0.55)
    axes, base = np.array([X, up, np.cross(X, up)]), -(deep - inset) * Z
    board = height / 2 if rng.random() < 0.2 else rng.uniform(0.04, 0.13)
    centre = base + (height - board) * up
    half = [wide * rng.uniform(0.95, 1.1), board, bar * rng.uniform(0.9, 1.5)]
    parts.append(Part([box(centre, half, rounding, axes)], blend))
    for x in np.linspace(-1, 1, rng.choice([2, 2, 2, 3, 4, 5, 6])) if board < height / 2 else ():
        foot = base + x * (wide - inset) * X
        parts.append(Part([beam(foot, foot + (height - 1.7 * board) * up, 0.9 * bar)], blend))
    for side in (-1, 1) if rng.random() < 0.2 else ():
        back, front = base + side * (wide - inset) * X + 0.2 * up, tops[2 + side]
        parts.append(Part(chain([back, front + 0.2 * Y, front], [bar] * 3), blend))
    return parts


def vessel(rng: Generator) -> list[Part]:
    """A vase, jug, pot or cup."""
    height, belly = rng.uniform(0.4, 0.8), rng.uniform(0.17, 0.36)
    levels, blend = np.linspace(0, 1, 48), spread(rng, 0.006, 0.05)
    cup, widest = rng.random() < 0.2, rng.uniform(0.3, 0.7)
    bottom, top = (
        belly * rng.uniform(0.3, 0.8),
        belly * rng.uniform(*(0.8, 1) if cup else (0.25, 0.6)),
    )
    ends = np.where(levels < widest, bottom, top)
    sweep = np.where(levels < widest, 1 - levels / widest, (levels - widest) / (1 - widest))
    radii = np.sqrt(belly**2 - (belly**2 - ends**2) * sweep ** rng.uniform(1.5, 2.6))
    wall = rng.uniform(0.035, 0.06) if cup else 0
    parts = [Part([lathe([0, 0, 0], height * Y, radii, wall=wall, edge=spread(rng, 0.005, 0.04))])]
    if not cup and rng.random() < 0.75:
        neck = rng.uniform(0.12, 0.5)
        knots = top * np.array(
            [1, rng.uniform(0.6, 0.95), rng.uniform(0.7, 1), rng.uniform(0.8, 1.8)]
        )
        profile = PchipInterpolator([0, 0.35, 0.7, 1], knots)(levels)
        solid = lathe((height - 0.02) * Y, (height + neck) * Y, profile, edge=0.012)
        parts.append(Part([solid], blend))
    elif not cup and rng.random() < 0.7:
        knob = (height + 0.05) * Y
        parts.append(Part([rod(height * Y, knob, 0.025, rng.uniform(0.035, 0.06))], blend))
    if rng.random() < 0.45:
        stem, foot = rng.uniform(0.06, 0.2), bottom * rng.uniform(1, 1.7)
        profile = PchipInterpolator([0, 0.25, 0.7, 1], [foot, foot, 0.7 * bottom, 0.8 * bottom])
        parts.append(Part([lathe(-stem * Y, 0.02 * Y, profile(levels))], blend))

    def on_wall(level: float, out: np.ndarray) -> np.ndarray:
        return level * height * Y + (np.interp(level, levels, radii) - 0.015) * out

    count, width = rng.choice([0, 1, 1, 2, 2, 3]), spread(rng, 0.018, 0.04)
    low, high, reach = rng.uniform(0.2, 0.6), rng.uniform(0.8, 0.97), rng.uniform(0.1, 0.22)
    for angle in 2 * np.pi * np.arange(count) / max(count, 1):
        out, along = np.cos(angle) * X + np.sin(angle) * Z, np.linspace(0, 1, 10)[:, None]
        bulge = np.sin(np.pi * along) ** 0.6 * reach * (out + 0.8 * along * Y)
        points = (1 - along) * on_wall(low, out) + along * on_wall(high, out) + bulge
        parts.append(Part(chain(points, [width] * 10), blend))
    if count < 2 and not cup and rng.random() < 0.5:
        points = wander(rng, on_wall(0.45, -X), [-1, 0.6, 0], rng.uniform(0.2, 0.35), 3, 0.2)
        parts.append(Part(chain(points, np.linspace(rng.uniform(0.05, 0.08), 0.025, 4)), blend))
    return parts


def gadget(rng: Generator) -> list[Part]:
    """Any solids, each stuck onto an earlier one. Some shapes are a single solid."""
    parts: list[Part] = []
    anchors, blend = [(np.zeros(3), 0.0)], spread(rng, 0.004, 0.05)
    for number in range(rng.integers(1, 9)):
        axes = Rotation.random(random_state=rng).as_matrix()
        if rng.random() < 0.5:
            axes = np.roll(np.eye(3), rng.integers(3), axis=0) * rng.choice([-1, 1])
        size = spread(rng, 0.035, 0.13) if number else rng.uniform(0.12, 0.25)
        anchor, depth = anchors[rng.integers(len(anchors)) if number == 0 else 1]
        if number > 2 and rng.random() < 0.4:
            anchor, depth = anchors[-1]
        start, length = anchor + 0.6 * depth * axes[0], rng.uniform(0.15, 0.5) + 0.4 * depth
        end, kind = start + length * axes[0], rng.integers(5)
        if kind == 0:
            half = [length / 2, size * rng.uniform(0.7, 1.6), size * rng.uniform(0.45, 1)]
            solids = [box((start + end) / 2, half, rng.uniform(0.05, 0.8), axes)]
        elif kind == 1:
            solids = [lathe(start, end, size * rng.uniform(0.4, 1.2, 2))]
        elif kind == 2:
            end = start + size * rng.choice([0, 1, 2]) * axes[0]
            solids = [rod(end, end, 1.5 * size, flat=spread(rng, 0.35, 2), across=axes[1])]
        elif kind == 3:
            turns = np.linspace(0, 2 * np.pi, 25)[:, None]
            ring = start + length / 2 * ((1 - np.cos(turns)) * axes[0] + np.sin(turns) * axes[1])
            solids, end = chain(ring, [max(0.4 * size, 0.02)] * 25), ring[12]
        else:
            points = wander(rng, start, axes[0], 1.3 * length, 4, 0.3)
            solids, end = chain(points, np.linspace(size, 0.5 * size, 5)), points[-1]
        parts.append(Part(solids, blend))
        anchors.append((end, 0.4 * size) if number or kind > 2 else ((start + end) / 2, size))
    return parts


def textbook(rng: Generator) -> list[Part]:
    """One plain solid: an ellipsoid, a ring, a cone, a cylinder, a capsule or a box."""
    kind, turns = rng.integers(7), np.linspace(0, 2 * np.pi, 65)[:, None]
    if kind < 2:
        solids = [
            rod([0, 0, 0], [0, 0, 0], 0.4, flat=float(np.exp(rng.normal(0, 0.1 + 0.6 * kind))))
        ]
    elif kind == 2:
        ring = 0.4 * (np.cos(turns) * X + np.sin(turns) * Z)
        solids = chain(ring, [rng.uniform(0.06, 0.25)] * 65)
    elif kind < 5:
        solids = [lathe([0, 0, 0], rng.uniform(0.3, 1.2) * Y, [0.4, 0.4 if kind == 3 else 0.01])]
    elif kind == 5:
        solids = [rod([0, 0, 0], rng.uniform(0.1, 1) * Y, 0.2, rng.uniform(0.08, 0.2))]
    else:
        solids = [box([0, 0, 0], rng.uniform(0.1, 0.4, 3), rng.uniform(0.02, 0.6))]
    return [Part(solids)]


FAMILIES: list[Callable[[Generator], list[Part]]] = [
    *(beast, doll, hand, flier, furniture, vessel, gadget),
    *(beast, furniture, vessel),
]
"""Those that vary most come twice."""
