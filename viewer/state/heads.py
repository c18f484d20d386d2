"""What the attention view keeps in the state about all heads."""

from dataclasses import dataclass, field
from typing import Literal

from viewer.state.debug import Split

Scope = Literal["point", "mesh", "data"]
Column = Literal["layer", "departure", "reach", "directedness", "crossing", "change", "harm"]


@dataclass
class HeadsState:
    overview: bool = False
    """Whether the overview of all heads covers the attention view."""
    over: Scope = "point"
    """It has pictures for the selected point, and a table for a mesh or for data."""
    order: Column = "departure"
    reverse: bool = False
    """Figures are sorted from the largest and layers from the first, unless this is set."""
    data_path: str | None = None
    split: Split | None = None
    """None takes the first of test, val and train that has meshes."""
    surveying: bool = True
    """False once the user has stopped the long measurements."""

    follow: bool = True
    """Whether a global head looks from under the pointer, while that is on the surface."""
    pointed: int | None = None
    """The sample that it then looks from, in place of the selected one."""

    chosen_head: tuple[str, int, int] | None = field(default=None, compare=False)
    """The model, layer and head that the viewer chose. For another model it chooses again."""
