"""Random coarse bodies with clothes, hair and fists, whose faces know their place on the template.

Lengths are in metres, on a body scaled to a height of 1.7.
"""

from dataclasses import dataclass

import numpy as np
import trimesh
from bodies import PARTS, BodyMaker, Joints, bone_moves, closed
from fusing import fused
from poses import any_build, any_pose
from proportions import stylised
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from scipy.special import expit

KINDS = ("standing", "moving", "fused")
"""A fused body is one surface wherever it touches itself, as in a scan."""
_FACES = 1500
_GIRTH = {"forearm": 0.003, "upper arm": 0.004, "torso": 0.007, "thigh": 0.006, "shin": 0.004}


@dataclass(frozen=True)
class Person:
    vertices: np.ndarray
    faces: np.ndarray
    from_template: csr_array
    """Faces × the template's vertices, rows summing to one."""


def person(
    maker: BodyMaker, kind: str, random: np.random.Generator, *, cartoon: bool = False
) -> Person:
    rest, joints = maker.rest(any_build(random))
    scale = 1.7 / np.ptp(rest[:, 1])
    rest, joints = scale * rest, {bone: scale * joint for bone, joint in joints.items()}
    depth = _clothes(maker, rest, joints, random) + _hair(maker, rest, joints, random)
    rest += depth[:, None] * _normals(rest, maker.skin)
    if cartoon:
        rest, joints = stylised(maker, rest, joints, random)
    standing = kind == "standing" or (kind == "fused" and random.random() < 0.5)
    moves = bone_moves(any_pose(random, standing=standing), joints)
    for bone, move in _extremities(joints, random).items():
        moves[bone] = moves.get(bone, np.eye(3)) @ move
    posed = maker.skinned(rest, joints, moves)

    meshes = closed(posed, maker.skin)
    if kind == "fused":
        mesh, cell = meshes.current_mesh(), random.uniform(0.009, 0.013)
        meshes = closed(*fused(mesh.vertex_matrix(), mesh.face_matrix(), cell))
    meshes.meshing_decimation_quadric_edge_collapse(
        targetfacenum=_FACES,
        qualitythr=random.uniform(0.1, 0.6),
        preservetopology=True,
        preservenormal=True,
    )
    vertices, faces = meshes.current_mesh().vertex_matrix(), meshes.current_mesh().face_matrix()
    return Person(vertices, faces, _from_template(vertices, faces, posed, maker.skin))


def _clothes(
    maker: BodyMaker, rest: np.ndarray, joints: Joints, random: np.random.Generator
) -> np.ndarray:
    """How far each vertex stands out: each part's girth, and at times a suit and shoes."""
    draw, part = random.uniform, dict(zip(PARTS, maker.part_weights.T, strict=True))
    depth = sum(part[name] * random.normal(0, spread) for name, spread in _GIRTH.items())
    if draw() < 0.4:
        left = np.c_[np.abs(rest[:, 0]), rest[:, 1:]]
        sleeve = draw(0.1, 0.55) - np.linalg.norm(left - joints["upperarm01.L"], axis=1)
        waist = rest[:, 1] - joints["upperleg01.L"][1] - draw(-0.06, 0.14)
        hem = rest[:, 1] - joints["foot.L"][1] - random.choice([draw(0.02, 0.08), draw(0.1, 0.65)])
        in_sleeve, over_waist, over_hem = expit(np.array([sleeve, waist, hem]) / 0.008)
        shirt = part["torso"] * over_waist + (part["forearm"] + part["upper arm"]) * in_sleeve
        trousers = (part["torso"] + part["thigh"] + part["shin"]) * (1 - over_waist) * over_hem
        depth += draw(0.003, 0.022) * shirt + draw(0.003, 0.025) * trousers
    return depth + (draw() < 0.4) * draw(0.004, 0.012) * part["foot"]


def _hair(
    maker: BodyMaker, rest: np.ndarray, joints: Joints, random: np.random.Generator
) -> np.ndarray:
    """At times a cap on the top and back of the head, with a bun."""
    draw, head = random.uniform, rest - joints["head"]
    skull = maker.weights[:, [maker.bones.index(bone) for bone in ("head", "neck03")]].sum(1)
    scalp = skull * expit((0.05 + 1.5 * (head[:, 1] - 0.05).clip(0) - head[:, 2]) / 0.012)
    bun = np.exp(-np.square(head - [0, draw(-0.03, 0.09), draw(-0.14, -0.07)]).sum(1) / 0.008)
    return (draw() < 0.4) * scalp * (draw(0.005, 0.025) + draw(0, 0.05) * bun)


def _extremities(joints: Joints, random: np.random.Generator) -> dict[str, np.ndarray]:
    """Other sizes of head, hands and feet; bent wrists and curled fingers."""
    hand, foot, head = np.exp(random.normal(0, [0.1, 0.1, 0.08]))
    moves = {"head": head * np.eye(3)}
    for side, sign in zip("LR", (1, -1), strict=True):
        moves[f"foot.{side}"] = foot * np.eye(3)
        moves[f"wrist.{side}"] = hand * Rotation.from_rotvec(random.normal(0, 0.25, 3)).as_matrix()
        knuckles = joints[f"finger2-1.{side}"] - joints[f"finger5-1.{side}"]
        angle = sign * random.choice([random.uniform(-0.1, 0.3), random.uniform(0, 1.2)])
        curl = Rotation.from_rotvec(angle * knuckles / np.linalg.norm(knuckles)).as_matrix()
        moves |= {f"finger{finger}-{bone}.{side}": curl for finger in "2345" for bone in "123"}
    return moves


def _normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    return trimesh.Trimesh(vertices, faces, process=False).vertex_normals


def _from_template(
    vertices: np.ndarray, faces: np.ndarray, posed: np.ndarray, skin: np.ndarray
) -> csr_array:
    """The four nearest vertices of each face. Normals count, so touching limbs are told apart."""
    mesh, used = trimesh.Trimesh(vertices, faces, process=False), np.unique(skin)
    tree = KDTree(np.c_[posed, 0.02 * _normals(posed, skin)][used])
    distance, nearest = tree.query(np.c_[mesh.triangles_center, 0.02 * mesh.face_normals], k=4)
    weights = (distance + 1e-3) ** -2
    weights /= weights.sum(1, keepdims=True)
    entries = weights.ravel(), used[nearest].ravel(), 4 * np.arange(len(faces) + 1)
    return csr_array(entries, shape=(len(faces), len(posed)))
