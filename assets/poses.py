"""Builds and poses of the bodies. Angles are in degrees."""

from dataclasses import dataclass

import numpy as np

Build = dict[str, float]
"""Anny's shape parameters, each from 0 to 1."""


@dataclass(frozen=True)
class Limb:
    """An arm or a leg. With every angle zero it hangs straight down."""

    out: float
    forward: float = 0
    bend: float = 0
    """At the elbow or the knee."""
    roll: float = 0
    """About its own length; positive turns it outward."""
    tip: float = 0
    """At the ankle; positive points the toes."""


@dataclass(frozen=True)
class Pose:
    """Limbs are listed left first."""

    arms: tuple[Limb, Limb]
    legs: tuple[Limb, Limb]
    lean: float = 0
    twist: float = 0
    look: float = 0


def _build(gender: float, muscle: float, weight: float, age: float = 0.75) -> Build:
    return {"gender": gender, "muscle": muscle, "weight": weight, "age": age, "height": 0.45}


SHOWN: dict[str, tuple[Build, Pose]] = {
    "body": (
        _build(gender=0.1, muscle=0.75, weight=0.6),
        Pose(
            arms=(Limb(30, 2, 20, 15), Limb(27, 0, 15, 15)),
            legs=(Limb(7, 5, 7, 10, 2), Limb(5, 0, 2, 8)),
            look=6,
        ),
    ),
    "body-walking": (
        _build(gender=0.95, muscle=0.55, weight=0.55),
        Pose(
            arms=(Limb(20, -25, 20), Limb(20, 22, 42)),
            legs=(Limb(4, 24, 8, 4, 4), Limb(4, -14, 20, 4, -4)),
            lean=3,
            twist=8,
        ),
    ),
    "body-waving": (
        _build(gender=0.05, muscle=0.4, weight=0.95, age=0.9),
        Pose(
            arms=(Limb(30, 5, 25), Limb(92, 10, 68, 85)),
            legs=(Limb(9, 0, 3, 10), Limb(9, 3, 6, 12)),
            look=-12,
        ),
    ),
    "body-running": (
        _build(gender=0.7, muscle=0.85, weight=0.4),
        Pose(
            arms=(Limb(30, 35, 80), Limb(28, -40, 70)),
            legs=(Limb(5, -18, 45, 3, 25), Limb(7, 58, 70, 3, 10)),
            lean=12,
            twist=-10,
        ),
    ),
}


def random_body(random: np.random.Generator) -> tuple[Build, Pose]:
    """An adult of any build, in a pose that keeps the limbs apart."""
    draw = random.uniform
    build = _build(draw(0, 1), draw(0.2, 0.9), draw(0.2, 1), draw(0.7, 1))

    def arm() -> Limb:
        out = draw(30, 115)
        return Limb(out, draw(-25, 45), draw(5, 75), draw(0, 30) + out / 2)

    def leg() -> Limb:
        forward = draw(-20, 50)
        return Limb(draw(6, 22), forward, draw(0, 35) + max(forward, 0), draw(0, 10), draw(-5, 20))

    pose = Pose((arm(), arm()), (leg(), leg()), draw(-6, 18), draw(-20, 20), draw(-30, 30))
    return build | {"height": draw(0.3, 0.6)}, pose


def any_build(random: np.random.Generator) -> Build:
    """Anny's whole range, with one child in seven."""
    draw = random.uniform
    age = draw(0.55, 1) if draw() < 0.85 else draw(0.15, 0.55)
    build = _build(random.beta(0.6, 0.6), draw(), draw(), age)
    return build | {"height": draw(0.2, 0.75), "proportions": draw()}


def any_pose(random: np.random.Generator, *, standing: bool) -> Pose:
    """Limbs may touch or cross. Unless `standing`, the body may sit, squat or reach."""
    draw = random.uniform

    def arm() -> Limb:
        if standing:
            out = random.choice([draw(10, 30), draw(30, 95)])
            return Limb(out, draw(-15, 25), draw(0, 40), draw(0, 30) + draw(0, out / 2))
        out = draw(12, 160)
        return Limb(out, draw(-40, 90), draw(0, 120), draw(-20, 40) + out / 2)

    def leg() -> Limb:
        if standing:
            return Limb(draw(1, 12), draw(-12, 18), draw(0, 20), draw(0, 15), draw(-5, 20))
        forward = draw(-30, 95)
        bend = min(draw(0, 70) + draw(0, max(forward, 0)), 125)
        return Limb(draw(3, 32), forward, bend, draw(-5, 25), draw(-15, 45))

    arms, legs = (arm(), arm()), (leg(), leg())
    if draw() < 0.3:
        arms, legs = (arms[0], arms[0]), (legs[0], legs[0])
    lean = draw(-8, 12) if standing else draw(-15, 45)
    return Pose(arms, legs, lean, draw(-25, 25), draw(-40, 40))
