"""What a workspace is."""

from abc import ABC, abstractmethod

from viewer.scene import Focus, Lens, Picture
from viewer.shell.context import Context
from viewer.state import State
from viewer.theme import TIGHT, Size
from viewer.widgets import Rect, Ui


class Workspace(ABC):
    """Small settings belong in the `State`, which is saved, and copied in each frame.

    Results and large arrays belong in the workspace, which lives until a state is restored.
    """

    title: str
    tip: str = ""
    least: Size = TIGHT
    """The room that it needs, in the theme's units. The interface grows no further than that."""
    runs_tests = True
    """Whether the session runs the symmetry tests for the state's pose."""
    shows_notices = True
    fills = True
    """Whether the mesh is fitted closely into its room, which changes what a zoom of 1 means."""
    takes_arrow_keys = False
    shared_keys: frozenset[str] | None = None
    """The names of those in `KEYS` that work here, if not all. It may use the others itself."""
    selects = True
    """Whether the pointer hovers over samples, and a click selects one."""

    def __init__(self, context: Context) -> None:
        self.context = context

    @abstractmethod
    def panels(self, ui: Ui, window: Rect) -> Rect:
        """Draw into the window, and return the part that is left for the mesh.

        The upper left corner is the switcher's: `theme.sidebar` by `theme.switcher`.
        """

    @abstractmethod
    def picture(self, focus: Focus) -> Picture | None:
        """Called when the state or a result has changed, or `context.stale` is set."""

    @property
    def channel(self) -> str:
        """An unfinished job whose channel has a slash is cancelled unless it starts with this."""
        return f"{self.context.state.workspace}/"

    def update(self) -> None:
        """Called before each frame, and while the window waits for results."""

    def leave(self) -> None:
        """Called when another workspace takes its place, for whatever reason."""

    def put_away(self) -> None:
        """Called before `leave` if the person has asked for another workspace."""

    def take_out(self) -> None:
        """Called when the person has asked for this one."""

    def pointer(self, ui: Ui, focus: Focus, lens: Lens) -> bool:
        """Called while the pointer is over the mesh. True keeps the left button to itself."""
        return False

    def drop(self, path: str) -> bool:
        """Whether it has taken a dropped file or folder. All are asked, the current one first."""
        return False

    def hint(self) -> str:
        """What the pointer and the keys do, in a few words."""
        up = f"{self.context.state.camera.up.upper()} up (U)"
        return f"{up}  ·  ? for keys"

    def dialog(self, ui: Ui, name: str) -> None:
        """Draw a dialog of its own."""

    def annotate(self, ui: Ui, focus: Focus, room: Rect) -> Rect:
        """Add to a picture that has no panels. Returns the room that is left for the mesh."""
        return room

    def flat(self, ui: Ui, focus: Focus) -> None:
        """Draw the plot that goes beside the mesh in a figure."""

    @staticmethod
    def check(state: State) -> None:
        """Refuse its part of a saved view, if that is wrong."""
