"""Saved views: a whole `State` in a small, versioned JSON file. Knows nothing of the window."""

from viewer.saving.file import SUFFIX, check_output, is_view, load_view, save_view

__all__ = ["SUFFIX", "check_output", "is_view", "load_view", "save_view"]
