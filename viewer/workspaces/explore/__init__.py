"""The main workspace: views on the left, the selection on the right, symmetry below."""
