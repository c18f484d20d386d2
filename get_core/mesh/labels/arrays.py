"""Labels in arrays: NumPy's files and JSON. Nothing is unpickled."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.nesting import parse_shallow
from get_core.mesh.labels.headings import choose_label, element_of
from get_core.mesh.labels.types import UNLABELLED, Element, NotLabelsError, Stored, folded
from get_core.mesh.missing import BLANKS, whole_labels
from get_core.mesh.npz import is_export, npz_array, npz_names, numpy_file


def read_npy(path: Path) -> Stored:
    # Mapped, so that a large array of something else is turned down by its shape alone.
    with numpy_file():
        return from_array(np.lib.format.open_memmap(path, "r"), None)


def read_npz(path: Path, on: Element | None) -> Stored:
    names = npz_names(path)
    if is_export(names):
        if "labels" not in names:
            raise NotLabelsError("is an exported prediction of fields")
        stored = from_array(npz_array(path, "labels"), element_of(str(npz_array(path, "on"))))
        return replace(stored, predicted=True)
    key = "arr_0" if names == ["arr_0"] else choose_label(names, "array", on)
    return from_array(npz_array(path, key), element_of(key))


def read_json(path: Path, on: Element | None, *, sparse: bool = False) -> Stored:
    """A list, alone or under a name such as `labels`; or labels by their elements' numbers.

    Those leave no element out, unless `sparse`.
    """
    try:
        content = parse_shallow(json.loads, path.read_text("utf-8-sig"))
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"is damaged, or is not JSON in UTF-8 ({error})") from error
    key = ""
    if isinstance(content, dict) and content and all(map(_is_number, content)):
        return _by_number(content, sparse=sparse)
    if isinstance(content, dict):
        key = choose_label((name for name in content if type(content[name]) is list), "list", on)
        content = content[key]
    if not isinstance(content, list):
        raise NotLabelsError("holds no list of labels")
    return _from_list(content, element_of(key))


def _by_number(content: dict, *, sparse: bool) -> Stored:
    numbers, labels = np.array(list(map(int, content))), list(content.values())
    if sparse:
        stored = _from_list([*labels, None], None)
        return replace(stored, values=stored.values[:-1], numbers=numbers)
    order = np.argsort(numbers)
    if numbers.min() not in (0, 1) or (np.diff(numbers[order]) != 1).any():
        raise NotLabelsError(
            "its keys do not number every element once, from 0 or from 1; give each a key, with "
            "null for no label, or fill in a few labels with get-core spread"
        )
    return _from_list([labels[at] for at in order], None)


def _from_list(content: list, on: Element | None) -> Stored:
    # NaN is the one value that differs from itself.
    content = [None if value != value or value in BLANKS else value for value in content]
    kinds = {type(value) for value in content if value not in (None, UNLABELLED)}
    if kinds == {str}:
        return from_names([value if type(value) is str else "" for value in content], on)
    content = [UNLABELLED if value is None else value for value in content]
    for at, value in enumerate(content):
        if type(value) not in (int, float, bool):
            problem = InputError if int in kinds else NotLabelsError
            mixed = "; use numbers or names, not both" if type(value) is str else ""
            raise problem(f"entry {at}: {json.dumps(value)[:30]} is not a whole number{mixed}")
    return from_array(np.array(content), on)


def from_names(names: Sequence[str], on: Element | None, *, sparse: bool = False) -> Stored:
    """Classes count from 0 in the order in which they appear, unless all names are numbers.

    `Head` and `head` are one class, which is spelt as it was first.
    """
    given = [name for name in dict.fromkeys(names) if name not in BLANKS]
    numeric = all(map(_is_number, given))
    spelling = {folded(name): name for name in reversed(given)}
    if not (numeric or sparse) and len(spelling) == len(names):
        raise NotLabelsError("lists names, each once, and not a label for each vertex or face")
    places = {key: place for place, key in enumerate(dict.fromkeys(map(folded, given)))}
    labels = {name: int(name) if numeric else places[folded(name)] for name in given}
    values = np.array([labels.get(name, UNLABELLED) for name in names], dtype=np.int64)
    return Stored(values, on, None if numeric else tuple(spelling[key] for key in places))


def _is_number(text: str) -> bool:
    return text.removeprefix("-").isdecimal() and len(text) < 16


def from_array(array: np.ndarray, on: Element | None) -> Stored:
    if array.size < 2 or array.size not in array.shape:
        raise NotLabelsError(f"holds an array of shape {array.shape}, not one label per element")
    if array.dtype.kind == "U":
        return from_names(np.ma.filled(array, "").ravel().tolist(), on)
    try:
        return Stored(whole_labels(array).ravel(), on)
    except InputError as error:
        raise NotLabelsError(str(error)) from error
