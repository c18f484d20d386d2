"""Frames, distances, log maps and transport on a surface, and the graph that holds them."""

from get_core.geometry.build import GraphSettings
from get_core.geometry.graph import Graph, Level
from get_core.geometry.pairs import Pairs
from get_core.geometry.prepared import Geometry, prepare
from get_core.geometry.values import Points, Signals

__all__ = ["Geometry", "Graph", "GraphSettings", "Level", "Pairs", "Points", "Signals", "prepare"]
