"""Meshes in several pieces, as (vertices, faces), made from the shipped bodies and plain solids."""

import numpy as np
import trimesh

from get_core import load_mesh
from get_core._support.shipped import ASSETS


def body(name="body"):
    mesh = load_mesh(name)
    return mesh.vertices, mesh.corners.reshape(-1, 3)


def body_labels():
    return np.loadtxt(ASSETS / "meshes/body.labels.txt", dtype=int)


def together(*pieces):
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in pieces)])
    faces = [faces + start for (_, faces), start in zip(pieces, starts, strict=False)]
    return np.concatenate([vertices for vertices, _ in pieces]), np.concatenate(faces)


def ball(radius, centre):
    mesh = trimesh.creation.icosphere(3, radius)
    return mesh.vertices + centre, np.array(mesh.faces)


def box(sides, centre):
    mesh = trimesh.creation.box(sides)
    return mesh.vertices + centre, np.array(mesh.faces)


def cut_body(shift=0.001):
    """The body in pieces that are each moved a little, and the body's vertex at each of theirs."""
    vertices, faces = body()
    part = np.take([0, 0, 1, 1, 1, 2, 3, 3, 3], body_labels())[faces[:, 0]]
    pieces, origins, rng = [], [], np.random.default_rng(0)
    for index in range(4):
        used, own = np.unique(faces[part == index], return_inverse=True)
        pieces.append((vertices[used] + rng.choice([-shift, shift], 3), own.reshape(-1, 3)))
        origins.append(used)
    return together(*pieces), np.concatenate(origins)


def loose_body():
    """Every triangle on its own, and a little smaller than it was."""
    vertices, faces = body()
    corners = vertices[faces]
    corners += 0.1 * (corners.mean(axis=1, keepdims=True) - corners)
    return (corners.reshape(-1, 3), np.arange(faces.size).reshape(-1, 3)), faces.ravel()


def tube(radius, start, stop):
    """Open at both ends, along z."""
    along, angle = np.meshgrid(np.linspace(start, stop, 40), np.arange(24) * np.pi / 12)
    vertices = np.c_[radius * np.cos(angle.ravel()), radius * np.sin(angle.ravel()), along.ravel()]
    a = np.arange(24 * 40).reshape(24, 40)[:, :-1].ravel()
    b = (a + 40) % (24 * 40)
    return vertices, np.r_[np.c_[a, b, b + 1], np.c_[a, b + 1, a + 1]]
