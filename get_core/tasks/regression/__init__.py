"""Scalars and vectors on the surface, or for the whole mesh."""
