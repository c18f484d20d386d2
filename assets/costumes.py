"""Hair, hats, hoods, ears, skirts and tunics, added as overlapping pieces, as artists do."""

from collections.abc import Iterator

import numpy as np
from pieces import blob, lathed
from rigging import FOOT, HEAD, SHIN, THIGH, TORSO, UPPER_ARM, Figure, Skeleton
from scipy.spatial.transform import Rotation


def dressed(
    skeleton: Skeleton, random: np.random.Generator, *, stubby: bool = False
) -> tuple[Figure, bool]:
    """The figure with a random few of them, and whether its legs are now covered.

    Long legs move a skirt with them. Stubby ones do not, so they get a tunic, which is torso.
    """
    pieces = [skeleton.figure, *_headgear(skeleton, random), *_packs(skeleton, random)]
    if covered := random.random() < (0.55 if stubby else 0.22):
        pieces += _tunic(skeleton, random) if stubby else [_skirt(skeleton, random)]
    elif random.random() < 0.15:
        pieces.append(_belly(skeleton, random))
    return Figure.joined(pieces), covered


def _box(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle and the half sides of the box that holds most of the points."""
    low, high = np.quantile(points, [0.03, 0.97], axis=0)
    return (low + high) / 2, (high - low) / 2


def _headgear(skeleton: Skeleton, random: np.random.Generator) -> Iterator[Figure]:
    draw, (middle, half) = random.uniform, _box(skeleton.points[HEAD, 0])
    large = half[1] > 0.22
    if draw() < (0.5 if large else 0.25):  # A helmet, a mop of hair, or a head of another shape.
        half = half * draw([1.0, 0.8, 1.0], 1.25 if large else [1.8, 1.2, 1.5])
        middle = middle + half * [0, 0.15, 0]
        yield blob(middle, half, HEAD, draw(0.4, 1))
    if draw() < 0.25:  # Long hair.
        length = draw(1, 1.25 if large else 1.8)
        radii = half * [draw(0.9, 1.35), length, draw(0.5, 0.9)]
        yield blob(middle + half * [0, 0.9 - length, -0.5], radii, HEAD, draw(0.6, 1))
    if draw() < 0.15:  # A bun or a tail.
        radii = half * [0.45, draw(0.4, 1.1), 0.5]
        yield blob(middle + half * [0, draw(-0.3, 0.8), -1.05], radii, HEAD)
    if draw() < 0.15:  # A hat with a brim.
        brim, width = (
            middle + half * [0, draw(0.4, 0.7), 0],
            half[2] * draw(1.3, 1.7 if large else 2.6),
        )
        yield blob(brim, np.array([width, 0.012, width]), HEAD)
        yield blob(
            brim + half * [0, 0.4, 0], half * [0.9, draw(0.5, 1.4), 0.8], HEAD, draw(0.5, 1.6)
        )
    if draw() < 0.25:  # Ears or horns.
        angle, radii = draw(0.2, 1.3), half * draw([0.2, 0.25, 0.12], [0.55, 0.7, 0.35])
        for side in (1, -1):
            place = middle + half * [side * np.cos(angle), np.sin(angle), 0]
            yield blob(place, radii, HEAD, draw(0.8, 1.6))
    elif draw() < 0.2:  # Long ears, anywhere from drooping to upright.
        radii = half[0] * draw([0.6, 0.18, 0.1], [1.1, 0.35, 0.22])
        ear = blob(np.array([0.8 * radii[0], 0, 0]), radii, HEAD, draw(0.8, 1.3))
        angle = draw(-0.7, 1.5)
        root = 0.85 * half * [np.cos(max(angle, 0.4) * 0.8), np.sin(max(angle, 0.4) * 0.8), 0]
        left = root + Rotation.from_euler("z", angle).apply(ear.vertices)
        for side in (1, -1):
            yield Figure(middle + left * [side, 1, 1], ear.faces[:, ::side], ear.labels)
    if draw() < 0.15:  # A hood, with a peak behind and a collar that hides the neck.
        radii = half * draw(1.1, 1.35, 3)
        yield blob(middle + half * [0, 0, -0.3], radii, HEAD, draw(0.8, 1.1))
        yield blob(middle + half * [0, draw(-0.3, 0.7), -1], radii * [0.5, 0.5, 0.8], HEAD, 1.5)
        collar = np.minimum(radii * [1.1, 0.45, 1], [0.3, 0.08, 0.25])
        yield blob(skeleton.joints[HEAD, 0], collar, TORSO)


def _packs(skeleton: Skeleton, random: np.random.Generator) -> Iterator[Figure]:
    draw, (middle, half) = random.uniform, _box(skeleton.points[TORSO, 0])
    if draw() < 0.15:
        radii = half * draw([0.5, 0.3, 0.5], [1, 0.7, 1])
        yield blob(middle + half * [0, draw(0, 0.4), -1.1], radii, TORSO, draw(0.3, 0.8))
    if draw() < 0.15:  # Shoulder pads.
        radii = draw([0.06, 0.05, 0.06], [0.12, 0.1, 0.11])
        for side in (1, -1):
            bone = UPPER_ARM, side
            yield blob(skeleton.joints[bone] + 0.05 * skeleton.axis(bone), radii, UPPER_ARM)


def _belly(skeleton: Skeleton, random: np.random.Generator) -> Figure:
    middle, half = _box(skeleton.points[TORSO, 0])
    radii = half * random.uniform([1.1, 0.65, 1.2], [1.6, 0.85, 1.9])
    return blob(middle + half * [0, -0.35, 0.15], radii, TORSO)


def _tunic(skeleton: Skeleton, random: np.random.Generator) -> list[Figure]:
    """From the chest to as low as the knees, at times with a belt and pouches."""
    draw, (middle, half) = random.uniform, _box(skeleton.points[TORSO, 0])
    hip, knee, ankle = (skeleton.joints[label, 1][1] for label in (THIGH, SHIN, FOOT))
    hem = max(hip - draw(0.3, 1.1) * (hip - knee), ankle + 0.06)
    hips = np.quantile(skeleton.points[THIGH, 1][:, 0], 0.97)
    along = np.linspace(0, 1, 16)
    heights = hem + along * (middle[1] + draw(0.3, 0.8) * half[1] - hem)
    wide = max(hips, half[0]) * draw(1.05, 1.4)
    radii = np.interp(along, [0, 0.45, 0.9, 1], [wide, wide * draw(0.85, 1), half[0], half[0] / 2])
    waist, depth = random.integers(3, 8), draw(0.7, 1)
    radii[waist : waist + 2] *= random.choice([1, draw(1.04, 1.1)])
    cloth = lathed(heights, radii, depth, TORSO, draw(0.65, 1))
    pieces = [Figure(cloth.vertices + middle * [0, 0, 1], cloth.faces, cloth.labels)]
    for angle in draw(0, 2 * np.pi, random.choice([0, 0, 1, 2, 3])):
        place = radii[waist] * np.array([np.cos(angle), 0, depth * np.sin(angle)])
        place += [0, heights[waist], middle[2]]
        pieces.append(blob(place, draw(0.04, 0.09, 3), TORSO, 0.5))
    return pieces


def _skirt(skeleton: Skeleton, random: np.random.Generator) -> Figure:
    """An open cone from the waist, labelled like the body at each height."""
    draw = random.uniform
    middle, half = _box(np.r_[skeleton.points[THIGH, 1], skeleton.points[THIGH, -1]])
    hip, knee = skeleton.joints[THIGH, 1][1], skeleton.joints[SHIN, 1][1]
    down, angle = np.mgrid[0:1:12j, 0 : 2 * np.pi : np.pi / 12].reshape(2, -1)
    height = hip + 0.08 - down * (0.08 + (hip - knee) * draw(0.4, 1.6))
    flare = 0.9 + np.sqrt(down) * 0.25 + down * draw(0, 0.7)
    ring = np.c_[half[0] * np.cos(angle), max(half[2], 0.7 * half[0]) * np.sin(angle)]
    x, z = (middle[[0, 2]] + flare[:, None] * ring).T
    upper = np.arange(len(down) - 24).reshape(-1, 24)
    a, b = upper.ravel(), np.roll(upper, -1, axis=1).ravel()
    faces = np.r_[np.c_[a, b, a + 24], np.c_[b, b + 24, a + 24]]
    labels = np.select([height > hip, height > knee], [TORSO, THIGH], SHIN)
    return Figure(np.c_[x, height, z], faces, labels)
