"""Any submodule's plain channels, as numbers on the surface."""

import numpy as np
from jaxtyping import Float
from torch import Tensor

from get_core._support.errors import InputError
from get_core.analysis.recording import Trace
from get_core.debug.subject import array, check_index, named
from get_core.geometry import Geometry, Graph
from get_core.nn.models.mesh_network import vertex_channels


def channel_counts(trace: Trace) -> dict[str, int]:
    """The submodules whose recorded output lies on the surface, and how many channels each has.

    In a mesh network, one axis of the output runs over the vertices or the faces. In any other
    it has the shape (samples, channels); `field_counts` lists the regular fields.

    Args:
        trace: What `record` gave.
    """
    found = ((name, channel_rows(x, trace.graph)) for name, x in trace.features.items())
    return {name: rows.shape[1] for name, rows in found if rows is not None}


def vertex_channel(
    trace: Trace, geometry: Geometry, layer: str, channel: int
) -> Float[np.ndarray, " vertices"]:
    """One channel of any submodule in `channel_counts`, at the vertices of the mesh's file.

    A vertex takes the mean of the faces round it, or a blend of the samples near it.

    Args:
        trace: What `record` gave.
        geometry: The one whose graph was recorded.
        layer: The submodule's path.
        channel: The channel's number.
    """
    graph = trace.graph
    rows = channel_rows(trace.features[layer], graph) if layer in trace.features else None
    if rows is None:
        named(channel_counts(trace), layer, "layer with channels")
    assert rows is not None
    check_index(channel, rows.shape[1], "the channel")
    expected = len(geometry.graph.fine) if graph.mesh is None else geometry.mesh.vertex_count
    if len(rows) != expected:
        raise InputError(f"the trace was not recorded on this geometry of {geometry.mesh.name}")
    values = array(rows[:, channel])
    return geometry.to_vertices(values) if graph.mesh is None else values


def channel_rows(output: Tensor, graph: Graph) -> Tensor | None:
    """A row for each of the file's vertices if the network reads those, or for each sample."""
    if graph.mesh is not None:
        return vertex_channels(output, graph.mesh)
    if output.ndim != 2 or not output.is_floating_point():
        return None
    if len(output) == len(graph.fine):
        return output
    return output[graph.parent] if len(output) == len(graph.coarse) else None
