"""A small data set in which one training mesh has a wrong label."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from tests.shapes import blob, untrained

VERTICES, FACES = blob(2)
TRUTH = (VERTICES[:, 1] > 0).astype(int)
PLANTED = VERTICES[:, 1] > 1
"""Labelled "foot" in train/b.ply, where all other meshes have "head"."""
TIP = int(VERTICES[:, 1].argmax())


def model():
    """Untrained, but exact, so that its features follow the shape and not the frames."""
    sizes = {"samples": 256, "order": 3, "fields": 8, "fine_blocks": 1}
    return untrained(class_names=("foot", "head"), exact=True, **sizes)


def write(root, on="vertices"):
    """The same shape, in other poses and a little stretched."""
    for number, name in enumerate(("train/a", "train/b", "train/c", "test/d")):
        (path := root / f"{name}.ply").parent.mkdir(parents=True, exist_ok=True)
        vertices = Rotation.random(None, number).apply(VERTICES * [1 + number / 200, 1, 1])
        trimesh.Trimesh(vertices, FACES, process=False).export(path)
        labels = np.where(PLANTED & (name == "train/b"), 0, TRUTH)
        labels = labels if on == "vertices" else np.median(labels[FACES], axis=1)
        np.savetxt(path.with_suffix(".txt"), labels, "%d")
    (root / "classes.txt").write_text("foot\nhead\n")
    return root
