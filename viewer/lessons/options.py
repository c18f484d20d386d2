"""This workspace's command-line options. Imports nothing heavy."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.state import State


def add_arguments(parser: ArgumentParser) -> None:
    pass


def apply(options: Namespace, state: "State") -> None:
    pass
