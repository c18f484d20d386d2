"""What the steps show. Each lesson has one file, and a step names one of its exhibits."""

from viewer.workspaces.course.exhibits import (
    attention,
    comb,
    fields,
    gauges,
    kernels,
    logmap,
    network,
    rotations,
    transport,
)

EXHIBITS = {
    name: exhibit
    for lesson in (comb, gauges, logmap, transport, fields, kernels, attention, network, rotations)
    for name, exhibit in lesson.EXHIBITS.items()
}
