"""The ways in which labels say that an element has none."""

from typing import Any

import numpy as np
from jaxtyping import Int

from get_core._support.errors import InputError

UNLABELLED = -1

MISSING = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "NULL", "null")
"""What R, pandas, NumPy and spreadsheets write for no value. `Na` and `None` may be classes."""
BLANKS = ("", "-1", "-1.0", "\N{MINUS SIGN}1", *MISSING)
"""How a cell says that its element has no label."""


def whole_labels(labels: Any) -> Int[np.ndarray, "..."]:
    """Labels as integers, with −1 for each one that is masked or NaN."""
    try:
        array = np.ma.asarray(labels)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError("labels must be an array of whole numbers") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"holds values of type {array.dtype}, not whole numbers")
    real = np.asarray(np.ma.filled(array.astype(np.float64), np.nan))
    real = np.where(np.isnan(real), UNLABELLED, real)
    if len(odd := np.flatnonzero((real != np.round(real)) | (np.abs(real) >= 2**53))):
        raise InputError(f"entry {odd[0]}: {array.ravel()[odd[0]]} is not a whole number")
    return real.astype(np.int64)
