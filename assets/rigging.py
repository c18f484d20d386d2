"""New proportions and poses for any labelled body, from a skeleton that its labels imply.

A body stands upright on y = 0, faces +Z and is 1.7 tall. Labels run from 1 to 8.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from get_core._support.files import atomic_write
from get_core.mesh import as_mesh, write_ply

HEAD, HAND, FOREARM, UPPER_ARM, TORSO, THIGH, SHIN, FOOT = range(1, 9)
_PARENT = {
    HEAD: TORSO,
    UPPER_ARM: TORSO,
    FOREARM: UPPER_ARM,
    HAND: FOREARM,
    THIGH: TORSO,
    SHIN: THIGH,
    FOOT: SHIN,
}
_BLEND = 0.035
"""How far a bone's pull reaches into the next part."""

Bone = tuple[int, int]
"""A label, and a side: 1 for +X, −1 for −X, and 0 for the head and the torso."""
_BONES: list[Bone] = [(TORSO, 0), (HEAD, 0)]
_BONES += [(label, side) for side in (1, -1) for label in _PARENT if label != HEAD]


@dataclass(frozen=True)
class Figure:
    vertices: np.ndarray
    faces: np.ndarray
    labels: np.ndarray
    """One for each vertex."""

    @staticmethod
    def joined(pieces: Sequence["Figure"]) -> "Figure":
        starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
        return Figure(
            np.concatenate([piece.vertices for piece in pieces]),
            np.concatenate([x.faces + start for x, start in zip(pieces, starts, strict=False)]),
            np.concatenate([piece.labels for piece in pieces]),
        )

    def upright(self) -> "Figure":
        """Standing on y = 0, and 1.7 tall."""
        vertices = self.vertices - [0, self.vertices[:, 1].min(), 0]
        return Figure(vertices * 1.7 / vertices[:, 1].max(), self.faces, self.labels)

    def write(self, path: Path) -> None:
        """The labels go first, so a mesh that exists has them."""
        with atomic_write(path.with_suffix(".txt")) as file:
            np.savetxt(file, self.labels, fmt="%d")
        write_ply(path, as_mesh((self.vertices.astype(np.float32), self.faces)))

    def scatter(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Points spread by area, each with the label that weighs most in its triangle."""
        mesh = trimesh.Trimesh(self.vertices, self.faces, process=False)
        random = np.random.default_rng(0)
        chosen = random.choice(len(self.faces), count, p=mesh.area_faces / mesh.area)
        weights, corners = random.dirichlet(np.ones(3), count), self.faces[chosen]
        votes = np.einsum("pc,pcl->pl", weights, np.eye(9)[self.labels[corners]])
        return np.einsum("pc,pcx->px", weights, self.vertices[corners]), votes.argmax(1)


def _bone_of(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    numbers = np.zeros((9, 3), dtype=int)
    for number, (label, side) in enumerate(_BONES):
        numbers[label, [side] if side else [1, -1]] = number
    return numbers[labels, np.where(points[:, 0] > 0, 1, -1)]


def _parent(bone: Bone) -> Bone:
    label = _PARENT[bone[0]]
    return label, 0 if label == TORSO else bone[1]


class Skeleton:
    """Each bone's points, and the joint where it meets its parent."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        points, labels = figure.scatter(12_000)
        number = _bone_of(points, labels)
        self.points = {bone: points[number == index] for index, bone in enumerate(_BONES)}
        self.joints = {_BONES[0]: self.points[_BONES[0]].mean(0)}
        for bone in _BONES[1:]:
            distance = KDTree(self.points[_parent(bone)]).query(self.points[bone])[0]
            self.joints[bone] = self.points[bone][distance <= distance.min() + 0.02].mean(0)

    def axis(self, bone: Bone) -> np.ndarray:
        """The unit vector from a bone's joint along the bone."""
        if bone[1] == 0:
            return np.array([0.0, 1.0, 0.0])
        along = self.points[bone].mean(0) - self.joints[bone]
        return along / np.linalg.norm(along)

    def size(self, bone: Bone) -> np.ndarray:
        """A bone's length, and its mean width."""
        offsets = self.points[bone] - self.points[bone].mean(0)
        along = offsets @ self.axis(bone)
        across = np.linalg.norm(offsets - np.outer(along, self.axis(bone)), axis=1)
        return np.array([np.ptp(np.quantile(along, [0.02, 0.98])), 2 * np.quantile(across, 0.7)])


def reshaped(
    skeleton: Skeleton, stretches: dict[Bone, np.ndarray], turns: dict[Bone, Rotation]
) -> Figure:
    """Stretch each bone about its joint, and turn it together with all that hangs on it."""
    figure, vertices = skeleton.figure, skeleton.figure.vertices
    own = _bone_of(vertices, figure.labels)
    moved, total = np.zeros_like(vertices), np.zeros(len(vertices))
    turn, linear, joint = {}, {}, {}
    for index, bone in enumerate(_BONES):
        turn[bone], joint[bone] = turns.get(bone, Rotation.identity()), skeleton.joints[bone]
        near = [index, *(n for n, other in enumerate(_BONES) if n and _parent(other) == bone)]
        if index:
            parent = _parent(bone)
            turn[bone] = turn[parent] * turn[bone]
            joint[bone] = joint[parent] + linear[parent] @ (joint[bone] - skeleton.joints[parent])
            near.append(_BONES.index(parent))
        linear[bone] = turn[bone].as_matrix() @ stretches.get(bone, np.eye(3))
        distance = KDTree(skeleton.points[bone]).query(vertices, distance_upper_bound=0.12)[0]
        weight = np.where(own == index, 1, np.isin(own, near) * np.exp(-((distance / _BLEND) ** 2)))
        offsets = vertices - skeleton.joints[bone]
        moved += weight[:, None] * (joint[bone] + offsets @ linear[bone].T)
        total += weight
    return Figure(moved / total[:, None], figure.faces, figure.labels)


def any_proportions(
    skeleton: Skeleton, strength: float, random: np.random.Generator
) -> dict[Bone, np.ndarray]:
    """At strength 1, heads up to three times the size, and limbs down to half the length."""
    draw = random.uniform
    bulk, legs, arms = draw(-0.3, 0.7), draw(-0.7, 0.1), draw(-0.45, 0.25)
    arm_girth, head, hand = bulk + draw(-0.2, 0.35), draw(-0.1, 1.1), draw(-0.2, 0.7)
    # The logarithms of each part's length and girth.
    sizes = {
        HEAD: (head, head),
        TORSO: (draw(-0.4, 0.15), 0.8 * bulk),
        UPPER_ARM: (arms, arm_girth),
        FOREARM: (arms, arm_girth),
        HAND: (hand, (hand + arm_girth) / 1.6),
        THIGH: (legs, 0.7 * bulk),
        SHIN: (legs, bulk),
        FOOT: (draw(-0.6, 0.3), bulk / 2),
    }
    factors = {
        label: np.exp(strength * np.array(size) + random.normal(0, 0.08, 2))
        for label, size in sizes.items()
    }
    return _stretches(skeleton, factors)


def chibi_proportions(skeleton: Skeleton, random: np.random.Generator) -> dict[Bone, np.ndarray]:
    """Whatever the body was: a head up to as tall as all the rest, on short and thick limbs."""
    draw = random.uniform
    head, trunk, leg, arm = draw(0.5, 1.15), draw(0.5, 0.75), draw(0.13, 0.32), draw(0.18, 0.32)
    arms, legs, hand = draw(0.14, 0.25), draw(0.17, 0.27), draw(0.9, 1.4)
    # Each part's length and width.
    sizes = {
        HEAD: (head, head * draw(0.85, 1.15)),
        TORSO: (trunk, draw(0.42, 0.68)),
        UPPER_ARM: (arm, arms),
        FOREARM: (arm, arms * draw(0.85, 1.2)),
        HAND: (draw(0.14, 0.26), arms * hand),
        THIGH: (leg, legs),
        SHIN: (leg * draw(0.7, 1), legs * draw(0.8, 1.1)),
        FOOT: (draw(0.22, 0.34), legs * draw(0.8, 1.1)),
    }
    factors = {
        label: np.array(size) / skeleton.size((label, 0 if label in (HEAD, TORSO) else 1))
        for label, size in sizes.items()
    }
    return _stretches(skeleton, factors)


def _stretches(skeleton: Skeleton, factors: dict[int, np.ndarray]) -> dict[Bone, np.ndarray]:
    """From the factors of each part's length and girth."""
    stretches = {}
    for bone in _BONES:
        (length, girth), along = factors[bone[0]], np.outer(*[skeleton.axis(bone)] * 2)
        stretches[bone] = length * along + girth * (np.eye(3) - along)
    return stretches


def arms_out(skeleton: Skeleton) -> dict[Bone, Rotation]:
    """Straight, and to the sides."""
    turns = {}
    for side in (1, -1):
        upper, lower = skeleton.axis((UPPER_ARM, side)), skeleton.axis((FOREARM, side))
        turns[UPPER_ARM, side] = Rotation.align_vectors([[side, 0, 0]], [upper])[0]
        turns[FOREARM, side] = Rotation.align_vectors([upper], [lower])[0]
    return turns


def any_turns(
    skeleton: Skeleton, stride: float, random: np.random.Generator, lowest: float = 12
) -> dict[Bone, Rotation]:
    """Arms at least `lowest` degrees from hanging, and legs that swing by up to `stride`."""
    draw = random.uniform

    def turn(axes: str, *degrees: float) -> Rotation:
        return Rotation.from_euler(axes, degrees, degrees=True)

    turns = {(HEAD, 0): turn("yx", draw(-25, 25), draw(-10, 10))}
    out, alike = draw(lowest, 100), draw() < 0.6
    for side in (1, -1):
        arm = skeleton.axis((UPPER_ARM, side))
        aim = turn("zx", side * (out if alike else draw(lowest, 130)), -draw(-20, 40)).apply(
            [0, -1, 0]
        )
        turns[UPPER_ARM, side] = Rotation.align_vectors([aim], [arm])[0]
        hinge = np.cross(arm, [0, 0, 1])
        bend = np.radians(draw(0, 20 if alike else 80))
        turns[FOREARM, side] = Rotation.from_rotvec(bend * hinge / np.linalg.norm(hinge))
        turns[THIGH, side] = turn("zx", side * draw(-0.08, 0.35) * stride, draw(-1, 0.5) * stride)
        turns[SHIN, side] = turn("xy", draw(0, 1.2) * stride, 0)
    return turns
