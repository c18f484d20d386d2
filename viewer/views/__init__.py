"""The views. Each is one file, and one line of `VIEWS`."""

from viewer.views import attention, gauges, logmap, segmentation, transport
from viewer.views.base import View

VIEWS: dict[str, View] = {
    "segmentation": segmentation.VIEW,
    "gauges": gauges.VIEW,
    "transport": transport.VIEW,
    "logmap": logmap.VIEW,
    "attention": attention.VIEW,
}

__all__ = ["VIEWS", "View"]
