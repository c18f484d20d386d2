"""Write the prediction for the mesh as loaded."""

from pathlib import Path
from typing import Literal

import numpy as np

from get_core._support.errors import InputError
from get_core.analysis.export import check_target, export
from get_core.mesh.labels import find_labels
from viewer.jobs.parts import as_chosen
from viewer.jobs.store import Store
from viewer.results import Source


def export_results(
    store: Store,
    source: Source,
    labels: str | None,
    path: Path,
    on: Literal["vertices", "faces"],
    *,
    split: bool = False,
    overwrite: bool = False,
    count: int | None = None,
    refine: bool = False,
) -> list[Path]:
    """`split` writes a file for each part, and `count` is the number of automatic parts."""
    mesh, model = (file for file, _ in source.stamps)
    loaded = store.load(source)
    if not np.isfinite(loaded.prediction.sample_logits).all():
        raise InputError(f"{source.model}: its output is not finite, so there is nothing to export")
    store.progress("Writing", 0.0)
    inputs = mesh, model, Path(labels or find_labels(mesh) or mesh)
    subject = [source.subject[0]] if source.subject else []
    try:
        check_target(path, *inputs, *subject, split=split, overwrite=overwrite)
        prediction = as_chosen(loaded.prediction, count, refine)
        return export(loaded.model, prediction, path, on=on, split=split, overwrite=overwrite)
    except InputError as error:  # The window asks, and has no such option.
        raise InputError(str(error).removesuffix(", or pass `overwrite=True`")) from error
