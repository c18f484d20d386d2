"""Mend triangles into an oriented manifold, staying as near as possible to the intended surface."""

from collections.abc import Callable

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.repair.degenerate import (
    collapse_short_edges,
    drop_doubled,
    flip_caps,
)
from get_core.mesh.repair.draft import Draft, Manifold
from get_core.mesh.repair.folds import unfold
from get_core.mesh.repair.holes import fill_holes
from get_core.mesh.repair.manifold import make_manifold
from get_core.mesh.repair.weld import weld

__all__ = ["Draft", "Manifold", "mend", "unfold"]


def mend(draft: Draft, progress: Progress, *, keep_holes: bool = False) -> Manifold:
    """Make every repair in turn. The draft keeps the account of them."""
    progress("Mending", 0.05)
    drop_doubled(draft)
    progress("Mending", 0.1)
    weld(draft, lambda done: progress("Mending", 0.1 + 0.2 * done))
    progress("Mending", 0.3)
    manifold = _settle(draft, lambda done: progress("Mending", 0.3 + 0.35 * done))
    if not keep_holes and fill_holes(draft, manifold):
        manifold = _settle(draft, lambda done: progress("Mending", 0.65 + 0.25 * done))
    progress("Mending", 0.9)
    stubborn = flip_caps(draft, manifold)
    if stubborn.any():
        draft.drop(stubborn, "zero-area faces")
        drop_doubled(draft)
        manifold = _settle(draft, lambda done: progress("Mending", 0.9 + 0.1 * done))
    draft.note_pinches(manifold)
    progress("Mending", 1.0)
    return manifold


def _settle(draft: Draft, advance: Callable[[float], None]) -> Manifold:
    collapse_short_edges(draft)
    while len(draft.faces):
        if manifold := make_manifold(draft, advance):
            return manifold
    raise InputError("has no surface: every face has zero area")
