"""Attention over a graph, with the plain and the fused paths behind one function."""

from get_core.kernels.dispatch import Backend, attend, use_backend
from get_core.kernels.edges import SCORE_FLOOR, Edges, Score, edge_table
from get_core.kernels.transport import TRANSPORT_RULES, transport

__all__ = [
    "SCORE_FLOOR",
    "TRANSPORT_RULES",
    "Backend",
    "Edges",
    "Score",
    "attend",
    "edge_table",
    "transport",
    "use_backend",
]
