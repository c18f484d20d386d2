"""What the Label workspace keeps in the state."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

LabelTool = Literal["click", "brush", "fill", "erase"]

BRUSH_SIZES = (4.0, 120.0)


@dataclass
class LabelState:
    """The choices of the Label workspace. The labels themselves are in files."""

    data_path: str | None = None
    """A folder of meshes, or one mesh, which stands for those beside it too."""
    tool: LabelTool = "click"
    label: int = 0
    """The number of the class to paint with."""
    size: Annotated[float, Meta(ge=BRUSH_SIZES[0], le=BRUSH_SIZES[1])] = 24.0
    """The radius of the brush and the eraser, in the theme's units."""
    parts: Annotated[int, Meta(ge=1)] | None = None
    """How many automatic parts there are to fill. None is the mesh's own number."""
