"""Random athletes, busts, birds, fish, insects and octopuses, whose parts flow into each other."""

import numpy as np
from numpy.random import Generator
from sketching import X, Y, Z, ball, blade, spread, wander
from solids import Part, box, chain, lathe, rod, unit


def _muscle(rng: Generator, start: np.ndarray, end: np.ndarray, radii: np.ndarray) -> Part:
    """One segment of a limb. Its bulges have creases that are no borders."""
    belly = start + rng.uniform(0.3, 0.5) * (end - start)
    thickest = radii.mean() * rng.uniform(1.05, 1.4)
    solids = chain([start, belly, end], [radii[0], thickest, radii[1]])
    for _ in range(rng.integers(3)):
        shift = 0.45 * thickest * unit(rng.normal(size=3))
        solids.append(rod(belly + shift, (belly + start) / 2 + shift, 0.7 * thickest))
    return Part(solids, spread(rng, 0.004, 0.02), spread(rng, 0.003, 0.015))


def athlete(rng: Generator) -> list[Part]:
    """A muscular figure, whose limbs have three parts each."""
    girth, half, flat = rng.uniform(0.085, 0.17), rng.uniform(0.09, 0.13), rng.uniform(0.6, 0.9)
    radii = girth * np.array([rng.uniform(0.85, 1.05), rng.uniform(0.7, 1), rng.uniform(1, 1.25)])
    trunk = chain([-half * Y, 0 * Y, half * Y], radii, flat=flat, across=Z)
    for _ in range(rng.integers(1, 5)):  # Pairs of muscles, before and behind.
        at = np.array([0.4 * girth, rng.uniform(-1.2, 1.2) * half, 0.5 * flat * girth])
        size, face = girth * rng.uniform(0.35, 0.55), rng.choice([-1, 1])
        trunk += [ball(at * [side, 1, face], size) for side in (-1, 1)]
    size = rng.uniform(0.05, 0.085)
    skull = (half + radii[2] + size * rng.uniform(0.5, 1.3)) * Y + 0.02 * Z
    head = [rod(skull, skull + size * np.array([0, -0.55, rng.uniform(0.3, 0.9)]), size, size / 2)]
    neck = rod(half * Y, skull, size * rng.uniform(0.65, 0.9), size * 0.6)
    parts = [Part([*trunk, neck], inner_blend=spread(rng, 0.008, 0.04)), Part(head, 0.015)]
    for up, length in ((1, rng.uniform(0.14, 0.2)), (-1, rng.uniform(0.16, 0.25))):
        root = girth * rng.uniform(0.33, 0.45) if up > 0 else girth * rng.uniform(0.45, 0.56)
        widths = (root * np.array([1, rng.uniform(0.55, 0.75), rng.uniform(0.36, 0.5)])).clip(0.014)
        for side in (-1, 1):
            start = np.array([side * (0.95 * radii[2] if up > 0 else 0.55 * girth), 0, 0])
            start += up * (half + 0.35 * girth) * Y
            heading = [side, rng.normal(-0.2, 0.6), 0] if up > 0 else [0.3 * side, -1, 0]
            heading = heading + rng.normal(0, [0.08, 0.1, 0.3])
            points = wander(rng, start, heading, 2 * length, 2, rng.uniform(0.05, 0.5))
            parts += [_muscle(rng, *points[i : i + 2], widths[i : i + 2]) for i in (0, 1)]
            along = unit(points[2] - points[1]) if up > 0 else unit([0.2 * side, -0.35, 1])
            start, across = points[2] + 1.2 * widths[2] * along, np.cross(along, rng.normal(size=3))
            tip = start + rng.uniform(0.04, 0.08) * along
            end = rod(start, tip, 1.55 * widths[2], flat=0.62, across=across if up > 0 else Y)
            parts.append(Part([end], 0.012))
    return parts


def bust(rng: Generator) -> list[Part]:
    """A head with a nose, ears and often hair, on a neck, shoulders and a stand."""
    size, blend = rng.uniform(0.17, 0.22), spread(rng, 0.01, 0.05)
    chin = size * np.array([0, -rng.uniform(0.7, 0.95), rng.uniform(0.35, 0.55)])
    face = [rod(0 * Y, chin, size, 0.45 * size, flat=rng.uniform(0.78, 0.92))]
    for x, y, z, bulge in ((0.35, -0.35, 0.55, 0.3), (0.3, 0.15, 0.72, 0.22), (0, -0.7, 0.78, 0.2)):
        face += [ball(size * np.array([side * x, y, z]), bulge * size) for side in (-1, 1)]
    parts = [Part(face, inner_blend=spread(rng, 0.015, 0.05))]
    tip = size * np.array([0, -0.35, rng.uniform(0.95, 1.1)])
    parts.append(Part([rod(0.85 * size * Z, tip, 0.08 * size, 0.16 * size)], 0.015))
    for side in (-1, 1) if rng.random() < 0.7 else ():
        ear = size * np.array([0.84 * side, -0.15, 0])
        parts.append(Part([rod(ear, ear - 0.12 * size * Y, 0.2 * size, flat=0.6)], 0.008))
    if rng.random() < 0.75:
        crown, reach = size * np.array([0, 0.25, -0.22]), size * rng.uniform(0.88, 1.02)
        curls = [unit(rng.normal(size=3) + 1.5 * unit(crown)) for _ in range(rng.choice([0, 50]))]
        hair = [ball(crown + 0.82 * reach * x, reach * rng.uniform(0.15, 0.3)) for x in curls]
        parts.append(Part([ball(crown, reach, 0.92), *hair], 0.004, 0.008))
    base = size * np.array([0, -rng.uniform(1.6, 2.1), -0.25])
    width = size * rng.uniform(0.45, 0.6)
    parts.append(Part([lathe(base, -0.4 * size * Y, [1.15 * width, width, width])], blend))
    if rng.random() < 0.75:
        wide, base = size * rng.uniform(0.3, 1.3) * X, base - 0.45 * size * Y
        parts.append(Part([rod(base - wide, base + wide, size * rng.uniform(0.6, 0.8))], 2 * blend))
        base = base - 0.5 * size * Y
    if rng.random() < 0.6:
        tall, wide = size * rng.uniform(0.3, 0.8), size * rng.uniform(0.65, 1)
        round_stand = lathe(base - tall * Y, base + 0.02 * Y, wide * rng.uniform(0.75, 1.1, 3))
        square = box(base - 0.45 * tall * Y, [wide, 0.55 * tall, wide], 0.1)
        parts.append(Part([round_stand if rng.random() < 0.5 else square], 0.005))
    return parts


def bird(rng: Generator) -> list[Part]:
    girth, blend = rng.uniform(0.06, 0.12), spread(rng, 0.015, 0.06)
    parts = [Part(chain([-0.2 * Z, 0 * Z, 0.1 * Z], girth * np.array([0.45, 1, 0.85])))]
    size = girth * rng.uniform(0.45, 0.65)
    neck = wander(rng, 0.12 * Z, [0, rng.uniform(0, 0.8), 1], rng.uniform(0.12, 0.3), 2, 0.15)
    beak = rod(neck[2], neck[2] + rng.uniform(1.6, 3) * size * unit([0, -0.3, 1]), size / 2, 0.008)
    head = [*chain(neck, [1.2 * size, 0.8 * size, size]), beak]
    parts.append(Part(head, blend, 0.01))
    lift, bend, chord = rng.normal(0.25, 0.4), rng.normal(-0.25, 0.3), rng.uniform(0.08, 0.15)
    spans = [[1, lift, rng.uniform(0, 0.3)], [1, lift + bend, -rng.uniform(0.1, 0.7)]]
    span, taper = rng.uniform(0.17, 0.3), rng.uniform(0.2, 0.7)
    for side in (-1, 1):
        root = girth * np.array([0.9 * side, 0.4, 0])
        inner, outer = (span * unit(x) * [side, 1, 1] for x in spans)
        wing = [
            blade(root, inner, chord, 1, 0.02, np.cross(inner, Z)),
            blade(root + inner, outer, chord, taper, 0.02, np.cross(outer, Z)),
        ]
        parts.append(Part(wing, blend, 0.004))
    fan = blade(-0.24 * Z, -rng.uniform(0.06, 0.2) * Z, 0.045, rng.uniform(0.7, 2), 0.013, Y)
    parts.append(Part([fan], blend))
    for side in (-1, 1) if rng.random() < 0.4 else ():
        hip = girth * np.array([0.4 * side, -0.7, -0.5])
        leg = wander(rng, hip, [0, -1, -rng.uniform(0, 1.5)], rng.uniform(0.1, 0.25), 2, 0.2)
        parts.append(Part(chain(leg, [0.025, 0.013, 0.014])))
    return parts


def fish(rng: Generator) -> list[Part]:
    girth, flat, blend = rng.uniform(0.09, 0.2), rng.uniform(0.45, 1), spread(rng, 0.008, 0.04)
    spine = [z * Z + rng.normal(0, 0.012, 3) for z in (-0.42, -0.15, 0.1, 0.36)]
    radii = np.array([0.035, 0.75 * girth, girth, girth * rng.uniform(0.25, 0.6)])
    parts = [Part(chain(spine, radii, flat=flat), inner_blend=0.004)]
    lobes, across = (X, Y) if rng.random() < 0.35 else (Y, X)
    reach, sweep = rng.uniform(0.07, 0.16), rng.uniform(0.05, 0.13)
    tail = [
        blade(spine[0], x * reach * lobes - sweep * Z, 0.055, 0.5, 0.02, across) for x in (-1, 1)
    ]
    parts.append(Part(tail, blend, 0.004))
    fins = [(0.0, Y), (0.17, unit([1, -0.5, 0])), (0.17, unit([-1, -0.5, 0]))]
    for z, out in [*fins, (-0.22, -Y), (-0.25, Y)][: rng.integers(3, 6)]:
        root = z * Z + 0.85 * np.interp(z, [x[2] for x in spine], radii) * out * [flat, 1, 1]
        span = rng.uniform(0.07, 0.16) * unit(out - rng.uniform(0.3, 1) * Z)
        fin = blade(root, span, rng.uniform(0.04, 0.075), 0.5, 0.019, np.cross(out, Z))
        parts.append(Part([fin], blend))
    return parts


def crawler(rng: Generator) -> list[Part]:
    """An insect of two or three segments, or an octopus."""
    blend, width = spread(rng, 0.006, 0.04), rng.uniform(0.016, 0.03)
    if rng.random() < 0.35:
        size = rng.uniform(0.1, 0.17)
        parts = [Part([rod(0 * Y, rng.uniform(0, 0.25) * Y, size, size * rng.uniform(0.9, 1.3))])]
        for angle in np.linspace(0, 2 * np.pi, rng.integers(5, 9), endpoint=False):
            out = np.array([np.cos(angle), -0.5, np.sin(angle)])
            arm = wander(rng, 0.7 * size * out, out, rng.uniform(0.35, 0.6), 5, 0.25)
            parts.append(Part(chain(arm, np.linspace(1.7 * width, 0.014, 6)), 2 * blend))
        return parts
    chest, belly, size = rng.uniform(0.055, 0.09), rng.uniform(0.08, 0.16), rng.uniform(0.05, 0.09)
    skull, rear = (0.07 + 0.8 * (chest + size)) * Z, -(0.07 + 0.8 * (chest + belly)) * Z
    parts = [
        Part([rod(-0.07 * Z, 0.07 * Z, chest)]),
        Part([rod(rear, rear - rng.uniform(0, 0.15) * Z, belly, 0.7 * belly)], blend),
        Part([rod(skull, skull + 0.04 * Z, size, 0.7 * size)], blend),
    ]
    reach, legs = rng.uniform(0.14, 0.24), np.linspace(-1, 1, rng.choice([3, 3, 4]))
    for side in (-1, 1):
        for z in legs:
            hip = np.array([0.7 * side * chest, -0.01, 0.08 * z])
            knee = hip + reach * unit([side, rng.uniform(0, 0.6), 0.8 * z])
            foot = knee + 1.2 * reach * unit([0.6 * side, -1, rng.normal(0.4 * z, 0.15)])
            parts.append(Part(chain([hip, knee, foot], [width, width, 0.014]), blend))
        heading = unit([0.6 * side, 0.8, 0.8])
        feeler = wander(rng, skull + 0.8 * size * heading, heading, reach, 2, 0.3)
        parts.append(Part(chain(feeler, [0.015] * 3), blend))
    return parts


CREATURES = [athlete, bust, bird, athlete, fish, crawler]
