"""This workspace's part of the state. Plain data."""

from dataclasses import dataclass


@dataclass
class DebugState:
    pass
