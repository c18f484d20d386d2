"""Small surfaces and models for tests."""

import numpy as np
import torch
import trimesh

from get_core import ModelConfig, build_model


def sphere(level):
    mesh = trimesh.creation.icosphere(level)
    return np.array(mesh.vertices), np.array(mesh.faces)


def blob(level, seed=0):
    vertices, faces = sphere(level)
    rng = np.random.default_rng(seed)
    bumps = np.sin(vertices @ rng.normal(0, 2, (3, 4)) + rng.random(4)).mean(1, keepdims=True)
    return vertices * (1 + 0.3 * bumps) * [1, 1.4, 0.8], faces


def square(side):
    """The unit square, with its inner vertices jittered so that some edges are not Delaunay."""
    x, y = np.meshgrid(*[np.linspace(0, 1, side)] * 2)
    points = np.c_[x.ravel(), y.ravel()]
    inner = ((points > 0) & (points < 1)).all(1)
    points[inner] += np.random.default_rng(0).uniform(-0.2, 0.2, (inner.sum(), 2)) / side
    a = np.arange(side**2).reshape(side, side)[:-1, :-1].ravel()
    faces = np.r_[np.c_[a, a + 1, a + side + 1], np.c_[a, a + side + 1, a + side]]
    return np.c_[points, np.zeros(len(points))], faces


def untrained(seed=0, **options):
    """In float64, with every parameter moved off its starting value."""
    torch.manual_seed(seed)
    config = ModelConfig(**{"class_names": ("a", "b", "c"), "fields": 4} | options)
    model = build_model(config).double().eval()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.05 * torch.randn_like(parameter)
    return model


def relative(actual, expected):
    return float(((actual - expected).norm() / expected.norm()).detach())
