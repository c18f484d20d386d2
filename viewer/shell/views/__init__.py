"""The views. Each is one file, and one line of `VIEWS`."""

from viewer.shell.views import answer, attention, gauges, logmap, transport
from viewer.shell.views.base import View

VIEWS: dict[str, View] = {
    "segmentation": answer.VIEW,
    "gauges": gauges.VIEW,
    "transport": transport.VIEW,
    "logmap": logmap.VIEW,
    "attention": attention.VIEW,
}

__all__ = ["VIEWS", "View"]
