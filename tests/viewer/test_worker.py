"""Requests: the newest wins, errors are one line, and a cancelled job always stops."""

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
