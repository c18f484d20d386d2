"""The mesh in its file's own colours and textures."""

import numpy as np

from get_core.mesh.appearance import read_coats
from viewer.jobs.store import Store
from viewer.results import Source
from viewer.results.canvas import Coated


def coats(store: Store, source: Source) -> list[Coated]:
    """In the working mesh's units. Those without a texture are joined, as each is dear to draw."""
    geometry = store.load(source).geometry
    surface, found = geometry.surface, read_coats(geometry.mesh)

    def placed(vertices: np.ndarray) -> np.ndarray:
        return np.asarray((vertices - surface.centre) * surface.scale)

    result = [
        Coated(placed(x.vertices), np.asarray(x.triangles, int), x.colours, np.asarray(x.uv))
        for x in found
        if x.uv is not None
    ]
    if plain := [x for x in found if x.uv is None]:
        starts = np.cumsum([0, *(len(x.vertices) for x in plain)])
        faces = np.concatenate([x.triangles + n for x, n in zip(plain, starts, strict=False)])
        points = placed(np.concatenate([x.vertices for x in plain]))
        result.append(Coated(points, faces.astype(int), np.concatenate([x.colours for x in plain])))
    return result
