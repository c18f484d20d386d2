"""The next item is under way while the caller works, and no further one."""

import threading

import pytest

from get_core._support.ahead import one_ahead
from get_core._support.progress import silent


def test_results_and_errors_come_in_order_and_one_ahead():
    started = [threading.Event() for _ in range(3)]

    def work(item, progress):
        started[item].set()
        return 1 / item

    items = one_ahead(work, range(3))
    with pytest.raises(ZeroDivisionError):
        next(items)[1](silent)
    assert started[1].wait(30) and not started[2].is_set()
    assert [(item, wait(silent)) for item, wait in items] == [(1, 1), (2, 0.5)]


def test_work_that_is_left_ends_at_its_next_report():
    started, ended = threading.Event(), []

    def endless(item, progress):
        try:
            while True:
                started.set()
                progress("Working", 0)
        finally:
            ended.append(item)

    items = one_ahead(endless, "ab")
    next(items)
    assert started.wait(30)
    items.close()
    assert ended[0] == "a"
