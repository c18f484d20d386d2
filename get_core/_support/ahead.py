"""Work on the next item in a thread, while the caller is busy with this one."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Generic, TypeVar

from get_core._support.progress import Progress, silent

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Pending(Generic[Result]):
    def __init__(self, pool: ThreadPoolExecutor, work: Callable[..., Result], item: object) -> None:
        self._progress: Progress = silent
        self._future = pool.submit(work, item, progress=lambda *at: self._progress(*at))

    def wait(self, progress: Progress) -> Result:
        self._progress = progress
        return self._future.result()

    def cancel(self) -> None:
        def stop(stage: str, done: float) -> None:
            raise CancelledError

        self._future.cancel()
        self._progress = stop


def one_ahead(
    work: Callable[..., Result], items: Sequence[Item]
) -> Iterator[tuple[Item, Callable[[Progress], Result]]]:
    """Each item, and a function that waits for `work(item, progress=...)` and raises its errors.

    Work that is left when the caller stops ends at its next report of progress.
    """
    with ThreadPoolExecutor(1) as pool:
        pending = [_Pending(pool, work, item) for item in items[:1]]
        try:
            for index, item in enumerate(items):
                pending = [pending[-1], *(_Pending(pool, work, x) for x in items[index + 1 :][:1])]
                yield item, pending[0].wait
        finally:
            for left in pending:
                left.cancel()
