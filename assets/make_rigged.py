"""Label more of Quaternius's rigged characters from their skin weights, for `make_characters.py`.

Each is written in its bind pose, beside a text file with a label for each vertex.
"""

import argparse
from pathlib import Path

import numpy as np
from rigging import FOOT, FOREARM, HAND, HEAD, SHIN, THIGH, TORSO, UPPER_ARM, Figure

from get_core.mesh.formats.gltf_data import GltfData

FILES = {
    "mech-george": "mech_pack/George.glb",
    "mech-mike": "mech_pack/Mike.glb",
    "mech-stan": "mech_pack/Stan.glb",
    "platformer": "platformer_game_pack/Character.glb",
    "space-enemy": "ultimate_space_pack/Enemy_Large-transformed.glb",
}
"""Those with a head, two arms and two legs, on one skin, that `characters` lacks."""
# Bones by the start of their names; all others, the neck among them, are torso.
_BONES = {
    HEAD: ("Head", "Ear"),
    HAND: ("Hand", "Fist", "Palm", "Thumb", "Index", "Middle", "Ring", "Pinky"),
    FOREARM: ("LowerArm",),
    UPPER_ARM: ("UpperArm",),
    THIGH: ("UpperLeg",),
    SHIN: ("MidLeg", "LowerLeg"),
    FOOT: ("Foot",),
}
_ANKLE = 0.1
"""Where a rig has no feet, they are what lies below this height."""


def labelled(path: Path) -> Figure:
    """The skinned pieces alone, as the rest are weapons."""
    data, pieces = GltfData(path, []), []
    nodes = data.tree["nodes"]
    for node in (node for node in nodes if "skin" in node):
        joints = data.entry("skins", node["skin"])["joints"]
        parts = np.eye(9)[[_part(nodes[joint]["name"]) for joint in joints]]
        for primitive in data.entry("meshes", node["mesh"])["primitives"]:
            positions, indices, _ = data.primitive(primitive)
            bones, weights = (_attribute(data, primitive, x) for x in ("JOINTS_0", "WEIGHTS_0"))
            labels = np.einsum("vb,vbp->vp", weights, parts[bones]).argmax(1)
            pieces.append(Figure(positions.astype(float), indices.reshape(-1, 3), labels))
    figure = Figure.joined(pieces)
    vertices, labels = figure.vertices, figure.labels
    up = vertices[labels == HEAD].mean(0) - vertices[labels == SHIN].mean(0)
    if up[2] > up[1]:
        vertices = vertices[:, [0, 2, 1]] * [1, 1, -1]
    figure = Figure(vertices, figure.faces, labels).upright()
    if FOOT not in labels:
        labels[figure.vertices[:, 1] < _ANKLE] = FOOT
    return figure


def _attribute(data: GltfData, primitive: dict, name: str) -> np.ndarray:
    packed = "KHR_draco_mesh_compression" in primitive.get("extensions", {})
    return data._attribute(primitive, name, data._draco_primitive(primitive)[0] if packed else {})


def _part(bone: str) -> int:
    return next((part for part, starts in _BONES.items() if bone.startswith(starts)), TORSO)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("showcase", type=Path, help="a clone of trebeljahr/quaternius-showcase")
    parser.add_argument("characters", type=Path, help="the folder whose train/ is added to")
    options = parser.parse_args()
    for folder in (models := options.showcase / "public/glb", options.characters / "train"):
        if not folder.is_dir():
            parser.error(f"{folder}: no such folder")
    for name, file in FILES.items():
        labelled(models / file).write(options.characters / f"train/quaternius-{name}.ply")
    print(f"Wrote {len(FILES)} characters to {options.characters / 'train'}")


if __name__ == "__main__":
    main()
