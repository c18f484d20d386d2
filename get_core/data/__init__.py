"""Data sets as they lie on disk: archives, folders, examples and classes. No torch."""

from get_core.data.dataset import Dataset, Example, Folder

__all__ = ["Dataset", "Example", "Folder"]
