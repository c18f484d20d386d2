"""What a view is, and the pieces that several views share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from viewer.experiment import ROUNDING
from viewer.results import ModelInfo, Scene, SymmetryTest
from viewer.results.scene import lack_of
from viewer.scene import Focus, Picture
from viewer.shell.views.distance_plot import DistancePlot
from viewer.state import State
from viewer.tasks import display
from viewer.theme import Colour, Theme
from viewer.widgets import DiscPlot, Ui


@dataclass(frozen=True)
class View:
    title: str
    tip: str
    why: str
    """Why it matters."""
    lesson: str
    picture: Callable[[Focus], Picture]
    """What is drawn on the surface. Called only when something has changed."""
    controls: Callable[[Ui, Focus], None]
    inspect: Callable[[Ui, Focus], None]
    flat: Callable[[Ui, Focus, float], object] | None = None
    """Its flat plot alone, at a size."""
    facts: Callable[[Ui, Focus], None] | None = None
    """The numbers under that plot alone."""
    strip: Callable[[Ui, Focus], None] | None = None
    """Under the mesh."""
    needs_record: bool = False
    """Whether every forward pass must record its attention while this view is up."""
    named_by_task: bool = False
    needs_frames: bool = True

    def obstacle(self, scene: Scene | None) -> str | None:
        """Why it has nothing to show for this model."""
        if scene is None or not scene.ran:
            return None
        return lack_of(scene, self.title, frames=self.needs_frames, attention=self.needs_record)

    def title_for(self, focus: Focus | None) -> str:
        return display(focus).title if focus and self.named_by_task else self.title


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


def grid_checkbox(ui: Ui, state: State) -> None:
    tip = "The rings and spokes of the log map, inside the disc."
    state.show_grid = ui.checkbox("show_grid", "Polar grid", state.show_grid, tip)


def link_to_surface(
    plot: DiscPlot | DistancePlot,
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


def verdict(symmetry_test: SymmetryTest, model: ModelInfo, theme: Theme) -> tuple[str, str, Colour]:
    """What the loaded model's change amounts to, and why."""
    word = "equivariant" if any(target.turns for target in model.targets) else "invariant"
    if symmetry_test.readings[0].error < ROUNDING:
        return word.capitalize(), "That is only rounding.", theme.good
    if model.drifts and not symmetry_test.pose.is_cyclic(model.order):
        why = f"The paper's model is exact only for multiples of {360 / model.order:.3g}°."
        return "Drifts, as expected", why, theme.caution
    return f"Not {word}", "The surface is the same, yet the answer moved.", theme.bad
