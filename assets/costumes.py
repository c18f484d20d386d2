"""Hair, hats, ears, skirts and packs, added to a body as overlapping pieces, as artists do."""

from collections.abc import Iterator

import numpy as np
import trimesh
from rigging import HEAD, SHIN, THIGH, TORSO, UPPER_ARM, Figure, Skeleton

_BALL = trimesh.creation.icosphere(2)


def dressed(figure: Figure, random: np.random.Generator) -> tuple[Figure, bool]:
    """The figure with a random few of them, and whether it now wears a skirt."""
    skeleton = Skeleton(figure)
    pieces = [figure, *_headgear(skeleton, random), *_packs(skeleton, random)]
    if skirted := random.random() < 0.22:
        pieces.append(_skirt(skeleton, random))
    starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
    whole = Figure(
        np.concatenate([piece.vertices for piece in pieces]),
        np.concatenate([x.faces + start for x, start in zip(pieces, starts, strict=False)]),
        np.concatenate([piece.labels for piece in pieces]),
    )
    return whole, skirted


def _blob(centre: np.ndarray, radii: np.ndarray, label: int, roundness: float = 1.0) -> Figure:
    """An ellipsoid, which becomes a box as `roundness` falls to 0."""
    shape = np.sign(_BALL.vertices) * np.abs(_BALL.vertices) ** roundness
    return Figure(centre + radii * shape, _BALL.faces, np.full(len(shape), label))


def _box(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle and the half sides of the box that holds most of the points."""
    low, high = np.quantile(points, [0.03, 0.97], axis=0)
    return (low + high) / 2, (high - low) / 2


def _headgear(skeleton: Skeleton, random: np.random.Generator) -> Iterator[Figure]:
    draw, (middle, half) = random.uniform, _box(skeleton.points[HEAD, 0])
    if draw() < 0.25:  # A helmet, a mop of hair, or a head of another shape.
        half = half * draw([1.0, 0.8, 1.0], [1.8, 1.2, 1.5])
        middle = middle + half * [0, 0.15, 0]
        yield _blob(middle, half, HEAD, draw(0.4, 1))
    if draw() < 0.25:  # Long hair.
        length = draw(1, 1.8)
        radii = half * [draw(0.9, 1.35), length, draw(0.5, 0.9)]
        yield _blob(middle + half * [0, 0.9 - length, -0.5], radii, HEAD, draw(0.6, 1))
    if draw() < 0.15:  # A bun or a tail.
        radii = half * [0.45, draw(0.4, 1.1), 0.5]
        yield _blob(middle + half * [0, draw(-0.3, 0.8), -1.05], radii, HEAD)
    if draw() < 0.15:  # A hat with a brim.
        brim, width = middle + half * [0, draw(0.4, 0.7), 0], half[2] * draw(1.3, 2.6)
        yield _blob(brim, np.array([width, 0.012, width]), HEAD)
        yield _blob(
            brim + half * [0, 0.4, 0], half * [0.9, draw(0.5, 1.4), 0.8], HEAD, draw(0.5, 1.6)
        )
    if draw() < 0.25:  # Ears or horns.
        angle, radii = draw(0.2, 1.3), half * draw([0.2, 0.25, 0.12], [0.55, 0.7, 0.35])
        for side in (1, -1):
            place = middle + half * [side * np.cos(angle), np.sin(angle), 0]
            yield _blob(place, radii, HEAD, draw(0.8, 1.6))


def _packs(skeleton: Skeleton, random: np.random.Generator) -> Iterator[Figure]:
    draw, (middle, half) = random.uniform, _box(skeleton.points[TORSO, 0])
    if draw() < 0.15:
        radii = half * draw([0.5, 0.3, 0.5], [1, 0.7, 1])
        yield _blob(middle + half * [0, draw(0, 0.4), -1.1], radii, TORSO, draw(0.3, 0.8))
    if draw() < 0.15:  # Shoulder pads.
        radii = draw([0.06, 0.05, 0.06], [0.12, 0.1, 0.11])
        for side in (1, -1):
            bone = UPPER_ARM, side
            yield _blob(skeleton.joints[bone] + 0.05 * skeleton.axis(bone), radii, UPPER_ARM)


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
