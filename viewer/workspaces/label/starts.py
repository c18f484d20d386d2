"""What a mesh's work starts from: when a proposal is due, and a start in the folder's classes."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from viewer.results import name_model
from viewer.workspaces.label.classes import Classes
from viewer.workspaces.label.collection import Collection
from viewer.workspaces.label.draft import Draft
from viewer.workspaces.label.results import Start
from viewer.workspaces.label.strokes import Strokes


def needs_model(collection: Collection, strokes: Strokes, *, has_doubt: bool) -> bool:
    """Whether to run the taught model: for a proposal, or for the doubt, which is not stored."""
    if collection.model is None or not strokes.replaceable:
        return False
    if strokes.offered == collection.taught.model:
        return bool(strokes.origin) and not has_doubt
    return not strokes.edited


def started(
    collection: Collection, draft: Draft, start: Start, origin: Path, *, asked: bool
) -> Strokes:
    """The draft's strokes on a new start, in the folder's own numbers."""
    proposal = origin == collection.model
    # A taught model has the folder's own numbers, though a class may have been renamed since.
    names = {} if proposal and not collection.by_name else start.names
    numbers = np.union1d(start.faces, start.labels)
    own = np.array([_own(collection.classes, x, names, asked) for x in numbers.tolist()], np.int32)
    labels, faces = (own[np.searchsorted(numbers, x)] for x in (start.labels, start.faces))
    name = name_model(origin) if origin.suffix == ".safetensors" else origin.name
    return replace(
        draft.strokes,
        start=labels,
        face_start=None if draft.surface.on == "faces" else faces,
        origin="an early proposal" if proposal and collection.taught.early else name,
        replaceable=proposal,
        offered=(collection.taught.model or "") if proposal else draft.strokes.offered,
    )


def show_label_file(draft: Draft, strokes: Strokes) -> None:
    """`strokes` start from it. It is the truth, even if it has changed since it was accepted."""
    if not draft.strokes.edited:
        kept = strokes.painted == strokes.start
        if strokes.face_start is not None:
            kept &= np.array_equal(strokes.face_start, draft.face_labels())
        draft.show(replace(strokes, painted=np.where(kept, strokes.painted, np.int32(-1))))
    elif np.array_equal(strokes.start, draft.strokes.start):
        draft.show(replace(draft.strokes, face_start=strokes.face_start))


def _own(classes: Classes, label: int, names: dict[int, str], asked: bool) -> int:
    if label < 0:
        return label
    count = len(classes.members)
    own = classes.named(names[label]) if names else classes.numbered(label)
    own.borrowed |= asked and len(classes.members) > count
    return own.label
