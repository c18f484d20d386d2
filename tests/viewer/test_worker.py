"""Requests: the newest wins, errors are one line, and a cancelled job always stops."""

import time
from contextlib import closing

import pytest

from viewer.jobs.remote import RemoteModule
from viewer.worker import client

jobs = RemoteModule("tests.viewer.jobs")
DIVIDE, ENDLESS = jobs.divide, jobs.endless


def test_the_newest_request_wins_and_an_error_is_a_line(driver):
    worker = driver.session.worker
    old = worker.request("test", "Dividing", DIVIDE, 1, 2)
    new = worker.request("test", "Dividing", DIVIDE, 1, 4)
    broken = worker.request("other test", "Dividing", DIVIDE, 1, 0)
    driver.wait()
    assert not old.done and new.value == 0.25
    assert worker.request("test", "Dividing", DIVIDE, 1, 4) is new
    assert broken.error == "ZeroDivisionError: division by zero" and broken.error in driver.text


@pytest.mark.parametrize("cancellable", [True, False])
def test_a_cancelled_job_stops_or_its_process_is_replaced(driver, monkeypatch, cancellable):
    monkeypatch.setattr(client, "PATIENCE", 600 if cancellable else 0)
    worker = driver.session.worker
    request = worker.request("test", "Working", ENDLESS, cancellable)
    driver.until(lambda: request.stage == "Working")
    process = worker.process
    worker.cancel("test")
    after = worker.request("test", "Dividing", DIVIDE, 6, 3)
    driver.wait()
    assert after.value == 2 and (worker.process is process) == cancellable
    assert driver.session.message is None


def test_a_long_job_aside_keeps_no_other_waiting(driver):
    worker = driver.session.worker
    long = worker.aside.request("test", "Working", ENDLESS, True)
    driver.until(lambda: long.stage == "Working")
    short = worker.request("test", "Dividing", DIVIDE, 9, bottom=3)
    driver.wait()
    assert short.value == 3 and not long.done
    worker.aside.cancel("test")
    driver.until(lambda: worker.aside.running is None)
    worker.aside.close()


def test_the_workers_standard_input_is_the_null_device(driver):
    request = driver.session.worker.request("test", "Reading", jobs.read_standard_input)
    driver.wait()
    assert request.value == b""


def test_only_a_job_that_compiles_says_so(driver):
    worker = driver.session.worker
    slow = worker.request("test", "Compiling", jobs.compile_something)
    quick = worker.request("other test", "Dividing", DIVIDE, 8, 2)
    driver.wait()
    assert slow.value == 7 and slow.compiles and quick.value == 4 and not quick.compiles


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("raise OSError('cannot load c10.dll')", "OSError: cannot load c10.dll"),
        ("import os; os._exit(3)", "while loading its libraries (exit status 3)"),
    ],
)
def test_a_library_that_does_not_load_is_not_blamed_on_memory(tmp_path, monkeypatch, code, told):
    (tmp_path / "numba.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    with closing(client.Worker(background=False)) as worker:
        request = worker.request("test", "Dividing", DIVIDE, 1, 2)
        while not worker.poll():
            time.sleep(0.01)
    assert told in request.error and "memory" not in request.error
