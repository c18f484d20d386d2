"""Shapes whose parts are known, with ideal descriptors in place of a network's."""

import numpy as np
import trimesh

from get_core.mesh import as_mesh, make_surface
from get_core.parts import Patches


def beads(rings=24, around=32, count=3):
    """Balls in a row along z, which meet in creases at z = 1, 2 and so on."""
    z = np.linspace(0, count, rings * count + 1)
    radius = np.sqrt(0.36 - (z % 1 - 0.5) ** 2) * (1 + 0.1 * z)
    radius[[0, -1]] = 0
    shape = trimesh.creation.revolve(np.c_[radius, z], sections=around)
    vertices = np.array(shape.vertices)
    # A gentle warp leaves no two places alike.
    vertices[:, :2] += 0.03 * np.sin(vertices @ [[2.1, 0.7], [1.3, 2.9], [1.7, 1.1]])
    return vertices, np.array(shape.faces)


def bead_of(vertices, faces):
    return vertices[faces, 2].mean(1).astype(int)


def bead_descriptors(z):
    """The first two beads differ by 3, and the last two by 1.5."""
    return np.c_[1.5 * np.tanh(20 * (z - 1)), 0.75 * np.tanh(20 * (z - 2))]


def patches_of(source, descriptors=lambda points: bead_descriptors(points[:, 2]), **options):
    mesh = as_mesh(source)
    surface = make_surface(mesh, **options)
    return Patches(mesh, surface, descriptors(surface.vertices / surface.scale + surface.centre))


def table():
    """A slab and four legs that poke into it, as five pieces of twelve triangles each."""
    boxes = [trimesh.creation.box((2, 1.2, 0.2))]
    for x in (-0.8, 0.8):
        for y in (-0.4, 0.4):
            boxes.append(trimesh.creation.box((0.2, 0.2, 1)).apply_translation((x, y, -0.5)))
    whole = trimesh.util.concatenate(boxes)
    return np.array(whole.vertices), np.array(whole.faces)


def featureless(points):
    return np.zeros((len(points), 2))


def same_division(first, second):
    pairs = np.unique(np.c_[first, second], axis=0)
    return len(pairs) == len(set(first)) == len(set(second))
