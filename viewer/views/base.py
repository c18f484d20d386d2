"""What a view is, and the pieces that several views share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from viewer.colours import palette
from viewer.focus import Focus
from viewer.picture import Picture
from viewer.state import State
from viewer.widgets import Ui
from viewer.widgets.charts import share_bar
from viewer.widgets.disc import DiscPlot
from viewer.widgets.painter import as_colour


@dataclass(frozen=True)
class View:
    title: str
    tip: str
    picture: Callable[[Focus], Picture]
    """What is drawn on the surface. Called only when something has changed."""
    controls: Callable[[Ui, Focus], None]
    inspect: Callable[[Ui, Focus], None]
    needs_record: bool = False
    """Whether every forward pass must record its attention while this view is up."""
    classifier_title: str = ""
    has_grid: Callable[[State], bool] = lambda state: False
    """Whether the picture has a polar grid for `State.show_grid` to turn off."""

    def title_for(self, focus: Focus | None) -> str:
        classifier = focus is not None and focus.scene.model.classifier
        return self.classifier_title if classifier and self.classifier_title else self.title


def degrees(angle: float) -> str:
    """Radians as degrees from −180 to 180."""
    return f"{np.degrees(np.angle(np.exp(1j * angle))).round(1) + 0.0:.1f}°"


def pair(vector: complex, digits: int = 2) -> str:
    x, y = np.round([vector.real, vector.imag], digits) + 0.0
    return f"({x:.{digits}f}, {y:.{digits}f})"


def room_for_disc(ui: Ui, below: float) -> float:
    """The size of a flat plot that leaves `below` for the rest of the panel."""
    return min(ui.height / ui.px(1) - below, 320)


def vector_slider(ui: Ui, focus: Focus) -> None:
    angle = focus.state.vector_angle
    tip = "Turn the vector itself, within the tangent plane of the selected vertex."
    moved = ui.slider("vector", "Turn the vector", f"{angle:.0f}°", angle, (0, 360), 1, tip)
    if moved is not None:
        focus.state.vector_angle = moved


def link_to_surface(
    plot: DiscPlot,
    focus: Focus,
    samples: np.ndarray,
    points: np.ndarray,
    describe: Callable[[int], str],
) -> None:
    """Hovering a sample in the plot or on the surface rings it in both; a click chooses it."""
    session, vertex_of = focus.session, focus.scene.vertex_of
    place = plot.point_at(points, lambda x: f"Vertex {vertex_of(samples[x])}\n{describe(x)}")
    if place is not None:
        session.hovered = int(samples[place])
        if plot.clicked:
            focus.choose_neighbour(int(samples[place]))
    for point in points[samples == session.hovered]:
        plot.circle(point, focus.theme.text)


def class_bars(ui: Ui, focus: Focus, count: int) -> None:
    """The likeliest classes. For a classifier, a click shows that class's evidence."""
    model, chances = focus.scene.model, focus.probabilities
    where = "the whole mesh" if model.classifier else "this vertex"
    ui.heading(f"Prediction for {where}")
    colours = palette(len(chances))
    for index in np.argsort(-chances, kind="stable")[:count].tolist():
        name = model.class_names[index]
        colour = focus.theme.accent if model.classifier else as_colour(colours[index])
        tip = f"The probability of {name} for {where}: the softmax of the logits."
        if share_bar(ui, f"class:{index}", name, chances[index], colour, tip):
            focus.state.evidence_class = index
