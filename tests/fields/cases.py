"""Small data sets and models with signals."""

import numpy as np
import torch
import trimesh

from get_core import ModelConfig, Quantity, build_model
from tests.shapes import blob

SMALL = {"order": 5, "fields": 14, "heads": 1, "fine_blocks": 1, "samples": 256, "exact": True}
"""The shape of layer that `flow` has, so that no other kernel is compiled."""

SIGNALS = (
    Quantity(name="heat", mean=(300.0,), scale=(2.0,)),
    Quantity(name="colour", kind="colour"),
    Quantity(name="stress", kind="vector", on="faces"),
    Quantity(name="wind", kind="vector", on="mesh"),
    Quantity(name="size", on="mesh"),
)
TARGETS = (
    Quantity(name="flux", kind="tangent", scale=(3.0,) * 3, unit="W/m²"),
    Quantity(name="depth", mean=(5.0,)),
    Quantity(name="shift", kind="vector"),
    Quantity(name="force", kind="vector", on="mesh"),
    Quantity(name="mass", on="mesh", mean=(70.0,), unit="kg"),
)


def signals_on(vertices, faces):
    return {
        "heat": 300 + np.sin(3 * vertices[:, 0]),
        "colour": 0.5 + 0.4 * np.sin(vertices),
        "stress": np.cos(vertices[faces].mean(1)),
        "wind": [1, 2, 0],
    }


def regressor(**options):
    torch.manual_seed(0)
    chosen = {"task": "regression", "signals": SIGNALS, "targets": TARGETS, "relief": True}
    return build_model(ModelConfig(**SMALL | chosen | options)).eval()


def write_set(folder, arrays, *, level=2, splits=("train",) * 4 + ("test",)):
    """`arrays(mesh, rng)` gives the contents of each mesh's .npz."""
    for seed, split in enumerate(splits):
        mesh = trimesh.Trimesh(*blob(level, seed), process=False)
        (folder / split).mkdir(parents=True, exist_ok=True)
        mesh.export(folder / split / f"blob{seed}.ply")
        np.savez(folder / split / f"blob{seed}.npz", **arrays(mesh, np.random.default_rng(seed)))
    return folder


def along_surface(mesh, vectors):
    normals = mesh.vertex_normals
    return vectors - normals * (normals * vectors).sum(-1, keepdims=True)
