"""What the window can open: the kinds of file, and the shipped models in words.

The readers are imported on first use, as they would add to the start-up time.
"""

import json
from functools import cache
from pathlib import Path

from safetensors import safe_open

from get_core._support.shipped import shipped

MODEL_SUFFIXES = (".safetensors", ".pt", ".pth", ".ckpt")
"""All but the first are taken for models only so that the refusal speaks of models."""
ARCHIVE_SUFFIXES = (".zip", ".tar", ".gz", ".tgz", ".xz", ".bz2")


def suffixes(kind: str) -> tuple[str, ...]:
    """The endings that the dialog for a mesh, model, labels or view offers."""
    from get_core.mesh.formats import MESH_SUFFIXES
    from get_core.mesh.labels import LABEL_SUFFIXES

    return {
        "mesh": MESH_SUFFIXES,
        "model": MODEL_SUFFIXES[:1],
        "labels": LABEL_SUFFIXES,
        "view": (".json",),
    }[kind]


def kind_of(path: str) -> str:
    """Mesh, model, labels or data. An unknown ending is left for the mesh reader to refuse."""
    name = Path(path).name.lower()
    endings = {
        "mesh": suffixes("mesh"),
        "model": MODEL_SUFFIXES,
        "labels": suffixes("labels"),
        "data": ARCHIVE_SUFFIXES,
    }
    fitting = {x: kind for kind in endings for x in endings[kind] if name.endswith(x)}
    # The longest decides: .gz is an archive, .gii.gz a mesh, and .label.gii.gz labels.
    return fitting[max(fitting, key=len)] if fitting else "mesh"


@cache
def model_descriptions() -> dict[str, str]:
    """By the name of each shipped model. Only the files' headers are read, without torch."""
    descriptions = {}
    for name, path in shipped("model").items():
        with safe_open(path, "numpy") as file:
            descriptions[name] = json.loads(file.metadata()["get_core"])["card"]["description"]
    return descriptions
