"""A descriptor for each point, such that neighbours are close exactly when they are on one part.

The labels of a mesh only say which of its elements belong together.
"""
