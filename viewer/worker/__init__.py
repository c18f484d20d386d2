"""Runs get_core in another process, as native calls hold the GIL and can crash."""

from viewer.worker.client import Request, Worker

__all__ = ["Request", "Worker"]
