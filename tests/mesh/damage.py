"""Ways to damage a clean triangle mesh. Each keeps the clean vertices first, in their order."""

import numpy as np
import trimesh


def _size(vertices, faces):
    return np.sqrt(trimesh.triangles.area(vertices[faces]).sum())


def _some(faces, random, share=0.02):
    return random.choice(len(faces), max(int(share * len(faces)), 1), replace=False)


def _with_new(vertices, points):
    return np.vstack([vertices, points]), len(vertices) + np.arange(len(points))


def soup(vertices, faces, random):
    vertices, new = _with_new(vertices, vertices[faces.ravel()])
    return vertices, new.reshape(-1, 3)


def rounded_soup(vertices, faces, random):
    vertices, faces = soup(vertices, faces, random)
    return vertices + 3e-6 * _size(vertices, faces) * random.normal(size=vertices.shape), faces


def seam(vertices, faces, random):
    side = vertices[faces[:, 0]] @ random.normal(size=3)
    return np.vstack([vertices, vertices]), faces + len(vertices) * (side > side.mean())[:, None]


def unreferenced(vertices, faces, random):
    return np.vstack([vertices, 50 * _size(vertices, faces) * random.normal(size=(9, 3))]), faces


def repeated_indices(vertices, faces, random):
    return vertices, np.vstack([faces, faces[_some(faces, random)][:, [0, 0, 1]]])


def flat_fins(vertices, faces, random):
    a, b, _ = faces[_some(faces, random)].T
    vertices, new = _with_new(vertices, (vertices[a] + vertices[b]) / 2)
    return vertices, np.vstack([faces, np.column_stack([a, b, new])])


def _poke(vertices, faces, random, weights):
    chosen = _some(faces, random)
    vertices, new = _with_new(vertices, np.array(weights) @ vertices[faces[chosen]])
    parts = [np.column_stack([faces[chosen, k - 1], faces[chosen, k], new]) for k in range(3)]
    return vertices, np.vstack([np.delete(faces, chosen, axis=0), *parts])


def caps(vertices, faces, random):
    return _poke(vertices, faces, random, [0.5, 0.5, 0])


def needles(vertices, faces, random):
    return _poke(vertices, faces, random, [1, 0, 0])


def slivers(vertices, faces, random):
    return _poke(vertices, faces, random, [0.4995, 0.4995, 0.001])


def t_junctions(vertices, faces, random):
    chosen = _some(faces, random)
    a, b, c = faces[chosen].T
    vertices, new = _with_new(vertices, (vertices[a] + vertices[b]) / 2)
    halves = [np.column_stack([a, new, c]), np.column_stack([new, b, c])]
    return vertices, np.vstack([np.delete(faces, chosen, axis=0), *halves])


def doubled(vertices, faces, random):
    return vertices, np.vstack([faces[_some(faces, random, 0.2), ::-1], faces])


def second_copy(vertices, faces, random):
    return np.vstack([vertices, vertices]), np.vstack([faces, faces[:, ::-1] + len(vertices)])


def mixed_winding(vertices, faces, random):
    return vertices, np.where(random.random((len(faces), 1)) < 0.5, faces, faces[:, ::-1])


def inside_out(vertices, faces, random):
    return vertices, faces[:, ::-1]


def fins(vertices, faces, random):
    a, b, _ = faces[_some(faces, random, 0.1)].T
    tips = vertices[a] + 0.03 * _size(vertices, faces) * random.normal(size=(len(a), 3))
    vertices, new = _with_new(vertices, tips)
    return vertices, np.vstack([np.column_stack([a, b, new]), faces])


def stray_faces(vertices, faces, random):
    stray = faces[_some(faces, random, 0.005)]
    stray[:, 2] = random.choice(faces.ravel(), len(stray))
    return vertices, np.vstack([stray, faces])


def _tetrahedra(vertices, faces, random, roots):
    steps = 0.01 * _size(vertices, faces) * random.normal(size=(len(roots), 3, 3))
    vertices, new = _with_new(vertices, (vertices[roots, None] + steps).reshape(-1, 3))
    corners = np.column_stack([roots, new.reshape(-1, 3)])
    added = corners[:, [[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]]].reshape(-1, 3)
    return vertices, np.vstack([faces, added])


def pinches(vertices, faces, random):
    return _tetrahedra(vertices, faces, random, faces[_some(faces, random, 0.005), 0])


def debris(vertices, faces, random):
    grown, roots = _with_new(vertices, 20 * _size(vertices, faces) * random.normal(size=(30, 3)))
    return _tetrahedra(grown, faces, random, roots)


def twist(vertices, faces, random):
    """Two far triangles give way to a tube between them, joined so that it has only one side."""
    first = random.integers(len(faces))
    distance = np.linalg.norm(vertices[faces[:, 0]] - vertices[faces[first, 0]], axis=1)
    distance[np.isin(faces, faces[np.isin(faces, faces[first]).any(axis=1)]).any(axis=1)] = np.inf
    second = distance.argmin()
    a, b = faces[first], faces[second]
    tube = [[[a[k - 1], a[k], b[k]], [a[k - 1], b[k], b[k - 1]]] for k in range(3)]
    return vertices, np.vstack([np.delete(faces, [first, second], axis=0), *tube])


def missing_faces(vertices, faces, random):
    return vertices, np.delete(faces, _some(faces, random, 0.05), axis=0)


def hole(vertices, faces, random):
    distance = np.linalg.norm(vertices - vertices[random.choice(faces.ravel())], axis=1)
    return vertices, faces[(distance[faces] > 0.025 * _size(vertices, faces)).all(axis=1)]


def tiny_unit(vertices, faces, random):
    return vertices * 1e-30, faces


def far_away(vertices, faces, random):
    return vertices + 1e6 * _size(vertices, faces), faces


EXACTLY_MENDED = [
    soup,
    rounded_soup,
    seam,
    unreferenced,
    repeated_indices,
    flat_fins,
    needles,
    doubled,
    second_copy,
    mixed_winding,
    inside_out,
    fins,
    stray_faces,
    pinches,
    debris,
    tiny_unit,
    far_away,
]
"""Damage after which the surface is the clean one again, triangle for triangle."""

CLOSED_AGAIN = [caps, slivers, t_junctions, missing_faces, hole]
"""Damage after which the surface is closed and has the clean shape, in other triangles."""

ALL = [*EXACTLY_MENDED, *CLOSED_AGAIN, twist]
