"""What is drawn in 2D, with Polyscope's own Dear ImGui: the theme, controls and plots."""

from viewer.widgets.colours import Scale, palette, top_of
from viewer.widgets.controls import Ui
from viewer.widgets.disc import DiscPlot
from viewer.widgets.gui import imgui
from viewer.widgets.layout import Rect
from viewer.widgets.painter import as_colour

__all__ = ["DiscPlot", "Rect", "Scale", "Ui", "as_colour", "imgui", "palette", "top_of"]
