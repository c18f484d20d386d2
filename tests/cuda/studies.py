"""For each task, a tiny model and a data set that fits it."""

from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from get_core import ModelConfig, Quantity, build_model, save_model
from get_core.mesh import as_mesh, write_ply
from get_core.nn.models import unet
from tests.shapes import blob

TINY = {"samples": 256, "fields": 2, "heads": 1, "order": 3}
OPTIONS = {
    "segmentation": {"class_names": ("0", "1"), "profile": True},
    "classification": {"class_names": ("a", "b"), "hidden": 4, "norm": "batch"},
    "parts": {"exact": True, "relief": True, "global_blocks": 1, "global_fields": 4},
    "regression": {
        "space": True,
        "signals": (Quantity(name="heat"), Quantity(name="wind", kind="vector", on="mesh")),
        "targets": (Quantity(name="push", kind="tangent"), Quantity(name="mass", on="mesh")),
    },
}


@dataclass(frozen=True)
class Study:
    config: ModelConfig
    model: Path
    data: Path
    mesh: Path

    @property
    def labels(self):
        path = self.mesh.with_suffix(".txt")
        return str(path) if path.exists() else None


def shallow_networks():
    """Within it, the tiny models have one block in each stage, as more would add only time."""
    make = unet.make_blocks

    def shallow(config, count, attention):
        return make(config, 1 if config.fields == TINY["fields"] else count, attention)

    return patch.object(unet, "make_blocks", shallow)


def write_study(task, root):
    for seed, name in enumerate("ab"):
        vertices, faces = blob(2, seed)
        mesh = root / "data" / (name if task == "classification" else "") / "train" / f"{name}.ply"
        write_ply(mesh, as_mesh((vertices, faces)))
        if task == "regression":
            push = np.cross(vertices, [0, 0, 1])
            np.savez(mesh.with_suffix(""), heat=push[:, 0], wind=[1, 2, seed], push=push, mass=seed)
        elif task != "classification":
            np.savetxt(mesh.with_suffix(".txt"), vertices[:, 0] > 0, "%d")
    torch.manual_seed(0)
    model = build_model(ModelConfig(task=task, **TINY, **OPTIONS[task]))
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    save_model(model, root / "model.safetensors")
    return Study(model.config, root / "model.safetensors", root / "data", mesh)
