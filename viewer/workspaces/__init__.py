"""Whole arrangements of panels, one folder each. `viewer.app` lists them."""
