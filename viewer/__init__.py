"""A desktop viewer for seeing inside a Gauge Equivariant Transformer.

The window's process never imports torch: only `viewer.jobs` does, inside the worker.
"""
