"""What a workspace is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from viewer.focus import Focus
from viewer.layout import Rect
from viewer.picture import Picture
from viewer.theme import TIGHT, Size
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App


@dataclass(frozen=True)
class Workspace:
    title: str
    panels: Callable[[Ui, "App", Rect], Rect]
    """Draws into the window's rectangle, and returns the part that is left for the mesh."""
    picture: Callable[["App", Focus], Picture]
    """Called when the state or a result has changed, or after `App.refresh`."""
    least: Size = TIGHT
    """The room that it needs, in the theme's units. The interface grows no further than that."""
