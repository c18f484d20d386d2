import numpy as np
import pytest
import trimesh

from tests.shapes import blob


@pytest.fixture
def folder(tmp_path):
    """A segmentation set of small blobs: the half of the vertices farther out are 2, the rest 1."""
    for seed, split in enumerate(["train"] * 5 + ["test"] * 2):
        vertices, faces = blob(1, seed)
        path = tmp_path / "data" / split / f"blob{seed}.ply"
        path.parent.mkdir(parents=True, exist_ok=True)
        trimesh.Trimesh(vertices, faces, process=False).export(path)
        far = np.linalg.norm(vertices - vertices.mean(0), axis=1)
        np.savetxt(path.with_suffix(".txt"), 1 + (far > np.median(far)), fmt="%d")
    return tmp_path / "data"
