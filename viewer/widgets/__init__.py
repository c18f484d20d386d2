"""Controls and plots, drawn with Polyscope's own Dear ImGui."""

from viewer.widgets.controls import Ui

__all__ = ["Ui"]
