"""A class for each vertex or face."""
