"""Write the prediction for the mesh as loaded."""

from pathlib import Path
from typing import Literal

import numpy as np

from get_core.analysis.export import check_target, export
from get_core.errors import InputError
from get_core.mesh.labels import find_labels
from viewer.jobs.store import Store
from viewer.results import Source


def export_results(
    store: Store, source: Source, labels: str | None, path: Path, on: Literal["vertices", "faces"]
) -> Path:
    mesh, model = (file for file, _ in source.stamps)
    check_target(path, mesh, model, Path(labels or find_labels(mesh) or mesh))
    loaded = store.load(source)
    if not np.isfinite(loaded.prediction.sample_logits).all():
        raise InputError(f"{source.model}: its output is not finite, so there is nothing to export")
    store.progress("Writing", 0.0)
    export(loaded.model, loaded.prediction, path, on=on)
    return path
