"""What stands between a library and the user: its absence, its errors, and files that expand."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import accumulate

from get_core._support.errors import InputError

MAX_BYTES = 2 * 10**9
# Real meshes shrink far less than this, and a small one that does is no danger.
MAX_RATIO, HARMLESS_BYTES = 100, 250 * 10**6


def require(module: str, kind: str) -> None:
    """Refuse a kind of file if its library, from the `formats` extra, is not installed."""
    if find_spec(module) is None:
        raise InputError(
            f"reading {kind} needs the `formats` extra: pip install 'get-viewer[formats]'"
        )


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Libraries report damage with warnings, and with whatever exception comes up."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except RecursionError as error:
        raise InputError("is nested too deeply, or in a loop") from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno is not None:  # the disk, not the content
            raise
        raise damaged(kind, f"{type(error).__name__} {error}") from error


def damaged(kind: str, cause: str) -> InputError:
    """The error for a file that its library cannot read."""
    return InputError(f"is truncated, damaged or not {kind} ({cause.strip()[:160]})")


def check_expansion(sizes: Iterable[int], packed_size: int) -> None:
    """Refuse compressed data as soon as the sizes of its pieces add up to more than the limit."""
    most = min(MAX_BYTES, max(HARMLESS_BYTES, MAX_RATIO * packed_size))
    if any(total > most for total in accumulate(sizes)):
        raise InputError(f"is too large: it expands to more than {most / 10**6:,.0f} MB")
