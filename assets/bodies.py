"""Posed, evenly meshed bodies with part labels, from the Anny model. Y is up; they face +Z."""

import anny
import numpy as np
import pymeshlab
import trimesh
from anny.face_segmentation import get_face_segmentation_mask
from poses import Build, Pose
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

PARTS = ("head", "hand", "forearm", "upper arm", "torso", "thigh", "shin", "foot")

# Bones by the start of their names; all others are torso. As in the human benchmark, the head
# takes in most of the neck, and the torso the hips.
_BONES = {
    "head": ("head", "eye", "neck02", "neck03"),
    "hand": ("wrist", "finger", "metacarpal"),
    "forearm": ("lowerarm",),
    "upper arm": ("upperarm",),
    "thigh": ("upperleg02",),
    "shin": ("lowerleg",),
    "foot": ("foot", "toe"),
}
_SHARED = {"upperleg01": ("thigh", 0.4), "neck01": ("head", 0.6), "shoulder": ("upper arm", 0.3)}
_SKIN = ["body", "head", "hand.L", "hand.R", "foot.L", "foot.R"]
_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])

Body = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Vertices, triangles and a label from 1 to 8 per vertex."""
Joints = dict[str, np.ndarray]
"""Where each bone starts."""


class BodyMaker:
    """Holds the model, which takes minutes to build the first time."""

    def __init__(self) -> None:
        self.model = anny.Anny(skinning_method="lbs")
        self.bones = list(self.model.bone_labels)
        indices = self.model.vertex_bone_indices.numpy()
        self.weights = np.zeros((len(indices), len(self.bones)))
        rows = np.arange(len(indices))[:, None]
        np.add.at(self.weights, (rows, indices), self.model.vertex_bone_weights.numpy())
        self.part_weights = self.weights @ np.array([_shares(bone) for bone in self.bones])
        # A scan has no eye sockets and no inside of the mouth.
        self.skin = self.model.faces[get_face_segmentation_mask(self.model, _SKIN)].numpy()

    def fine(self, build: Build, pose: Pose, count: int = 7000) -> Body:
        """A body of about `count` evenly spread vertices."""
        posed = self._posed(build, pose)
        return self._labelled(_remeshed(posed, self.skin, count), posed)

    def coarse(self, build: Build, pose: Pose, count: int = 752) -> Body:
        """A body decimated to `count` vertices, as those of the human benchmark are."""
        posed = self._posed(build, pose)
        meshes = _remeshed(posed, self.skin, 4000)
        meshes.meshing_decimation_quadric_edge_collapse(
            targetfacenum=2 * count - 4, qualitythr=0.7, preservetopology=True, preservenormal=True
        )
        return self._labelled(meshes, posed)

    def _labelled(self, meshes: pymeshlab.MeshSet, posed: np.ndarray) -> Body:
        vertices, faces = meshes.current_mesh().vertex_matrix(), meshes.current_mesh().face_matrix()
        if not trimesh.Trimesh(vertices, faces, process=False).is_watertight:
            raise RuntimeError("the remeshed body is not closed")
        distance, nearest = KDTree(posed).query(vertices, k=4)
        parts = np.einsum("vk,vkp->vp", 1 / (distance + 1e-4), self.part_weights[nearest])
        return vertices, faces, parts.argmax(axis=1) + 1

    def rest(self, build: Build) -> tuple[np.ndarray, Joints]:
        """The template's vertices and joints, unposed."""
        output = self.model(phenotype_kwargs=build)
        joints = output["rest_bone_heads"][0].numpy() @ _Y_UP
        vertices = output["rest_vertices"][0].numpy() @ _Y_UP
        return vertices, dict(zip(self.bones, joints, strict=True))

    def skinned(self, rest: np.ndarray, joints: Joints, moves: dict[str, np.ndarray]) -> np.ndarray:
        """Linear blend skinning, with the lowest point on the ground."""
        linear, shift = np.empty((len(joints), 3, 3)), np.empty((len(joints), 3))
        for bone, parent in enumerate(self.model.bone_parents):
            above, offset = (linear[parent], shift[parent]) if parent >= 0 else (np.eye(3), 0)
            linear[bone] = above @ moves.get(self.bones[bone], np.eye(3))
            shift[bone] = (above - linear[bone]) @ joints[self.bones[bone]] + offset
        blended = (self.weights @ linear.reshape(-1, 9)).reshape(-1, 3, 3)
        posed = np.einsum("vij,vj->vi", blended, rest) + self.weights @ shift
        return posed - [0, posed[:, 1].min(), 0]

    def _posed(self, build: Build, pose: Pose) -> np.ndarray:
        rest, joints = self.rest(build)
        return self.skinned(rest, joints, bone_moves(pose, joints))


def _shares(bone: str) -> list[float]:
    """How a bone's skinning weight is shared among the parts."""
    whole = {start: (part, 1.0) for part, starts in _BONES.items() for start in starts}
    matches = (entry for start, entry in (whole | _SHARED).items() if bone.startswith(start))
    part, share = next(matches, ("torso", 1.0))
    return [share * (name == part) + (1 - share) * (name == "torso") for name in PARTS]


def bone_moves(pose: Pose, joints: Joints) -> dict[str, np.ndarray]:
    """Each bone's rotation matrix about its joint, in the axes of the rest pose."""

    def turn(axes: str, *degrees: float) -> Rotation:
        return Rotation.from_euler(axes, degrees, degrees=True)

    spine = turn("yx", pose.twist / 3, pose.lean / 3)
    neck = turn("yx", pose.look / 2, -pose.lean / 4)
    turns = dict.fromkeys(("spine04", "spine03", "spine02"), spine)
    turns |= {"neck01": neck, "neck03": neck}
    for side, sign, arm, leg in zip("LR", (1, -1), pose.arms, pose.legs, strict=True):
        shoulder, elbow, wrist, hip, ankle = (
            joints[f"{bone}.{side}"]
            for bone in ("upperarm01", "lowerarm01", "wrist", "upperleg01", "foot")
        )
        upper, lower = elbow - shoulder, wrist - elbow
        hinge = np.cross(upper, lower) / np.linalg.norm(np.cross(upper, lower))
        bent = np.arccos(upper @ lower / np.linalg.norm(upper) / np.linalg.norm(lower))
        aim = turn("yzx", sign * arm.roll, sign * arm.out, -arm.forward) * _hang(upper)
        # The shoulder rises with the arm, or the armpit would stretch.
        shrug = turn("yz", 0, sign * max(arm.out - 40, 0) / 4)
        turns[f"clavicle.{side}"] = shrug
        turns[f"upperarm01.{side}"] = shrug.inv() * aim
        turns[f"lowerarm01.{side}"] = Rotation.from_rotvec(hinge * (np.radians(arm.bend) - bent))
        aim = turn("yzx", sign * leg.roll, sign * leg.out, -leg.forward) * _hang(ankle - hip)
        turns[f"upperleg01.{side}"] = aim
        turns[f"lowerleg01.{side}"] = turn("xy", leg.bend, 0)
        turns[f"foot.{side}"] = turn("xz", leg.tip, sign * (6 - leg.out) / 2)
    return {bone: rotation.as_matrix() for bone, rotation in turns.items()}


def _hang(direction: np.ndarray) -> Rotation:
    """The least rotation that points `direction` straight down."""
    return Rotation.align_vectors([[0, -1, 0]], [direction])[0]


def closed(vertices: np.ndarray, faces: np.ndarray) -> pymeshlab.MeshSet:
    """The largest piece, with its holes filled."""
    meshes = pymeshlab.MeshSet()
    meshes.add_mesh(pymeshlab.Mesh(vertices, faces))
    meshes.meshing_remove_connected_component_by_face_number(mincomponentsize=len(faces) // 2)
    meshes.meshing_remove_unreferenced_vertices()
    meshes.meshing_close_holes(maxholesize=200, selfintersection=False, newfaceselected=False)
    return meshes


def _remeshed(vertices: np.ndarray, faces: np.ndarray, count: int) -> pymeshlab.MeshSet:
    meshes = closed(vertices, faces)
    meshes.meshing_surface_subdivision_loop(iterations=1, threshold=pymeshlab.PureValue(0.012))
    area = meshes.get_geometric_measures()["surface_area"]
    edge = np.sqrt(2 * area / (np.sqrt(3) * count))
    meshes.meshing_isotropic_explicit_remeshing(
        iterations=8,
        targetlen=pymeshlab.PureValue(edge),
        featuredeg=180,
        maxsurfdist=pymeshlab.PureValue(edge / 6),
    )
    return meshes
