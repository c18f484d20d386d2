"""What the steps show. Each lesson has one file, and a step names one of its exhibits."""

from viewer.workspaces.course.exhibits import (
    arrows,
    attention,
    comb,
    fields,
    gauges,
    kernels,
    logmap,
    network,
    reach,
    rotations,
    transport,
)

_GEOMETRY = comb, gauges, logmap, transport, fields, kernels
_LESSONS = *_GEOMETRY, attention, network, rotations, arrows, reach
EXHIBITS = {name: exhibit for lesson in _LESSONS for name, exhibit in lesson.EXHIBITS.items()}
