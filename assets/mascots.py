"""Dolls and mascots made of a few round pieces, with no neck, waist or fingers to go by."""

import numpy as np
from pieces import blob, lathed
from rigging import FOOT, FOREARM, HAND, HEAD, SHIN, THIGH, TORSO, UPPER_ARM, Figure
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation


def mascot(random: np.random.Generator) -> Figure:
    """Its trunk is anything from a pear to a barrel or a wedge, and its arms are held out."""
    draw = random.uniform
    hip, trunk, width = draw(0.28, 0.8), draw(0.55, 0.9), draw(0.24, 0.4)
    depth, pear = draw(0.7, 1), draw(-0.25, 0.5)
    outline = PchipInterpolator(
        [0, 0.06, 0.3, 0.6, 0.88, 1],
        [draw(0.3, 1), 0.9 + pear / 2, 1 + pear, draw(0.9, 1.1), 0.9 - pear / 3, draw(0.35, 0.7)],
    )
    along = np.linspace(0, 1, 18)
    body = lathed(hip - 0.05 + trunk * along, width * outline(along), depth, TORSO, draw(0.65, 1))
    head = draw(0.22, 0.58) * draw([0.9, 0.85, 0.85], [1.15, 1.1, 1.05])
    centre = np.array([0, hip - 0.05 + trunk + head[1] * draw(0.6, 0.97), draw(-0.03, 0.06)])
    pieces = [body, blob(centre, head, HEAD, draw(0.55, 1))]
    if draw() < 0.6:  # A nose or a snout.
        radii = head * draw(0.12, 0.45) * draw(0.7, 1.3, 3)
        pieces.append(blob(centre + head * [0, draw(-0.4, 0), 0.95], radii, HEAD))

    thick = width * draw(0.2, 0.42)
    arm = _arm(draw(0.32, 0.65), thick, random)
    shoulder = [width * outline(0.8) * 0.8, hip - 0.05 + trunk * draw(0.72, 0.85), 0]
    lift = Rotation.from_euler("z", draw(60, 95), degrees=True)
    left = [Figure(lift.apply(arm.vertices) + shoulder, arm.faces, arm.labels)]
    thick = width * draw(0.24, 0.44)
    leg = _leg(hip, thick, random)
    left.append(
        Figure(leg.vertices + np.array([thick * draw(1.1, 1.5), 0, 0]), leg.faces, leg.labels)
    )
    right = [Figure(x.vertices * [-1, 1, 1], x.faces[:, ::-1], x.labels) for x in left]
    return Figure.joined(pieces + left + right).upright()


def _limb(ends: np.ndarray, radius: float, upper: int, random: np.random.Generator) -> Figure:
    """A tube between two heights, whose lower half has the label that follows `upper`."""
    heights = np.linspace(*ends, 14)
    radii = PchipInterpolator(np.linspace(0, 1, 5), random.uniform(0.8, 1.15, 5))
    taper = np.linspace(random.uniform(0.7, 1.2), 1, 14)
    tube = lathed(heights, radius * taper * radii(np.linspace(0, 1, 14)), 1, upper)
    lower = FOREARM if upper == UPPER_ARM else SHIN
    joint = ends[0] + random.uniform(0.42, 0.5) * np.ptp(ends)
    return Figure(tube.vertices, tube.faces, np.where(tube.vertices[:, 1] > joint, upper, lower))


def _arm(length: float, radius: float, random: np.random.Generator) -> Figure:
    """Hanging from the origin, and ending in a ball or a mitten."""
    draw = random.uniform
    hand = radius * draw(0.9, 1.6) * draw([0.65, 0.9, 0.9], [1, 1.35, 1.1])
    centre = np.array([0, -length - 0.6 * hand[1], 0])
    pieces = [
        _limb(np.array([-length, 0]), radius, UPPER_ARM, random),
        blob(centre, hand, HAND, draw(0.6, 1)),
    ]
    if draw() < 0.6:  # A thumb.
        pieces.append(blob(centre + hand * [0, 0.2, 0.9], hand * [0.45, 0.35, 0.6], HAND))
    return Figure.joined(pieces)


def _leg(hip: float, radius: float, random: np.random.Generator) -> Figure:
    """Standing on the origin."""
    draw = random.uniform
    foot = np.array([radius * draw(0.9, 1.15), draw(0.05, 0.09), radius * draw(1.2, 2)])
    shoe = blob(np.array([0, foot[1], foot[2] - radius]), foot, FOOT, draw(0.45, 0.9))
    return Figure.joined(
        [_limb(np.array([1.6 * foot[1], hip + 0.04]), radius, THIGH, random), shoe]
    )
