"""Saved views: a whole `State` in a small, versioned JSON file."""

from viewer.shell.saving.file import SUFFIX, check_target, is_view, load_view, save_view

__all__ = ["SUFFIX", "check_target", "is_view", "load_view", "save_view"]
