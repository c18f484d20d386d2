"""How the surface bends round each vertex, measured on the full mesh at three scales.

Heat blurs the positions, the normals and the normals' outer products. The samples are too far
apart to show a crease or the girth of a thin rod, and these do.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import splu

from get_core.geometry.intrinsic import following, frames_and_triangulation
from get_core.mesh.topology import area_vectors

SCALES = (0.004, 0.015, 0.05)
"""On a surface of unit area."""
SCALARS, VECTORS = 3 * len(SCALES), 2 * len(SCALES)


@dataclass(frozen=True, eq=False)
class Relief:
    scalars: Float[np.ndarray, "vertices scalars"]
    vectors: Float[np.ndarray, "vertices vectors 3"]
    facing: Float[np.ndarray, "vertices scales 3 3"]
    """The mean of n nᵀ nearby. It takes a vector to the part that crosses the surface there."""


def measure_relief(vertices: np.ndarray, faces: np.ndarray) -> Relief:
    count, (frames, mesh) = len(vertices), frames_and_triangulation(vertices, faces)
    weight = (0.5 / np.tan(np.roll(mesh.corner, 1, axis=1))).clip(min=0).ravel()
    links = csr_array((weight, (mesh.faces.ravel(), following(mesh.faces).ravel())), (count, count))
    stiffness = diags_array((links + links.T).sum(1)) - links - links.T

    sides = area_vectors(vertices, faces)
    area = np.linalg.norm(sides, axis=1) + 1e-18
    outer = (sides[:, :, None] * sides[:, None]).reshape(-1, 9) / area[:, None]
    thirds = csr_array((np.full(faces.size, 1 / 3), (faces.ravel(), np.arange(faces.size) // 3)))
    mass, normal = thirds @ area, frames[:, 2]
    heat = np.column_stack([mass[:, None] * vertices, thirds @ sides, thirds @ outer])

    scalars, vectors, facings = [], [], []
    for scale in SCALES:
        operator = (diags_array(mass) + scale**2 * stiffness).tocsc()
        blurred = splu(operator, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).solve(heat)
        inward, mean_normal = (blurred[:, :3] - vertices) / scale, blurred[:, 3:6]
        facing = blurred[:, 6:].reshape(-1, 3, 3)
        scalars += [
            1 - np.square(mean_normal).sum(1),
            1 - np.einsum("vi,vij,vj->v", normal, facing, normal),
            1 - np.square(facing).sum((1, 2)),
        ]
        vectors += [2 * inward, 2 * (mean_normal - normal)]
        facings.append(facing)
    return Relief(3 * np.stack(scalars, 1), np.stack(vectors, 1), np.stack(facings, 1))
