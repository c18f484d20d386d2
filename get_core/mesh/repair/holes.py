"""Close small holes, so that distances and transport run across them as on the whole surface."""

from collections.abc import Iterator

import numpy as np

from get_core.mesh.repair.degenerate import drop_doubled, is_flat
from get_core.mesh.repair.draft import Draft, Manifold
from get_core.mesh.topology import areas, lengths

# The longest rim that is closed, on a component of unit area. On a body it is about half a metre.
LONGEST_RIM = 0.4


def fill_holes(draft: Draft, manifold: Manifold) -> bool:
    """Fill each small hole with a triangle, or a fan about a new point. True if there was one."""
    if len(manifold.border) == 0:
        return False
    area = np.bincount(manifold.component[manifold.faces[:, 0]], areas(draft.points, draft.faces))
    patches: list[np.ndarray] = []
    centres: list[np.ndarray] = []
    for loop in _loops(manifold):
        rim = manifold.point[loop]
        corners = draft.points[rim]
        sides = lengths(np.roll(corners, -1, axis=0) - corners)
        if sides.sum() > LONGEST_RIM * np.sqrt(area[manifold.component[loop[0]]]):
            continue
        if len(rim) == 3:
            patches.append(rim[None, ::-1])
        else:
            centre = np.full(len(rim), len(draft.points) + len(centres))
            centres.append((sides + np.roll(sides, 1)) @ corners / (2 * sides.sum()))
            patches.append(np.column_stack([np.roll(rim, -1), rim, centre]))
    if not patches:
        return False
    draft.points = np.vstack([draft.points, *centres])
    faces, sizes = np.concatenate(patches), np.array([len(patch) for patch in patches])
    starts = np.cumsum(sizes) - sizes
    # A fan has no room in a crack. One flat triangle is welcome: flipping it mends a T-junction.
    wanted = (sizes == 1) | ~np.logical_or.reduceat(is_flat(draft, faces), starts)
    added = faces[np.repeat(wanted, sizes)]
    draft.note("holes", faces[starts[wanted]], added)
    draft.faces = np.concatenate([draft.faces, added])
    drop_doubled(draft)
    return len(added) > 0


def _loops(manifold: Manifold) -> Iterator[list[int]]:
    """The vertices round each hole. Holes that touch at a point share a border, and are parted."""
    ahead = dict(manifold.border.tolist())
    point = dict(zip(ahead, manifold.point[manifold.border[:, 0]].tolist(), strict=True))
    while ahead:
        vertex, after = ahead.popitem()
        path, position = [vertex], {point[vertex]: 0}
        while after is not None:
            vertex, after = after, ahead.pop(after, None)
            start = position.setdefault(point[vertex], len(path))
            if start == len(path):
                path.append(vertex)
                continue
            if len(path) - start >= 3:
                yield path[start:]
            for passed in path[start + 1 :]:
                del position[point[passed]]
            del path[start + 1 :]
