"""The controls that a step can ask for by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from viewer.experiment import shuffle
from viewer.scene import Focus
from viewer.state import RADII, Pose, Shuffle
from viewer.tasks.regression import exact_button
from viewer.widgets import Ui
from viewer.workspaces.course.exhibits.kernels import basis_count

Control = Callable[[Ui, Focus], None]


@dataclass(frozen=True)
class Slider:
    """For one field of the `LessonState`, after which it is named."""

    field: str
    label: str
    shown: str
    span: tuple[float, float]
    step: float
    tip: str

    def __call__(self, ui: Ui, focus: Focus) -> None:
        value = getattr(focus.state.lesson, self.field)
        shown = self.shown.format(value)
        moved = ui.slider(self.field, self.label, shown, value, self.span, self.step, self.tip)
        if moved is not None:
            setattr(focus.state.lesson, self.field, moved)


def _degrees(field: str, label: str, step: float, tip: str, most: float = 360) -> Slider:
    return Slider(field, label, "{:.0f}°", (0.0, most), step, tip)


def _share(label: str, tip: str) -> Slider:
    return Slider("share", label, "{:.0%}", (0.0, 1.0), 0.02, tip)


def _test(kind: Shuffle, label: str, tip: str, ui: Ui, focus: Focus) -> None:
    if ui.button(kind, label, tip):
        shuffle(focus.state, kind)


def _clear(ui: Ui, focus: Focus) -> None:
    if ui.button("clear", "Clear my clicks", "Forget the points clicked so far."):
        focus.state.lesson.clicks = []


def _colouring(ui: Ui, focus: Focus) -> None:
    lesson = focus.state.lesson
    options = {
        "coordinate": ("Coordinate a", "Colour each sample by its vector's first coordinate."),
        "length": ("Length", "Colour each sample by its vector's length."),
    }
    lesson.colouring = ui.choice("colouring", options, lesson.colouring)


def _basis(ui: Ui, focus: Focus) -> None:
    span, tip = (0, basis_count("regular") - 1), "Every allowed kernel is a sum of these."
    Slider("basis", "Basis kernel", "{}", span, 1, tip)(ui, focus)


def _radius(ui: Ui, focus: Focus) -> None:
    radius, tip = focus.state.radius or focus.scene.fine.radius, "It changes this picture only."
    moved = ui.slider("radius", "Radius σ", f"{radius:.2f}", radius, RADII, 0.01, tip)
    if moved is not None:
        focus.state.radius = round(moved, 2)


def _all_frames(ui: Ui, focus: Focus) -> None:
    angle, tip = focus.state.pose.angle, "Turn every frame by this angle, and rerun the networks."
    moved = ui.slider("angle", "Turn all frames by g", f"{angle:.0f}°", angle, (0, 360), 10, tip)
    if moved is not None:
        focus.state.pose = Pose(angle=float(moved))


def _tilt(ui: Ui, focus: Focus) -> None:
    angle, tip = focus.state.pose.rotation[2], "Rotate the mesh about the z axis."
    moved = ui.slider("tilt", "Rotate the mesh", f"{angle:.0f}°", angle, (0, 180), 2, tip)
    if moved is not None:
        focus.state.pose = Pose(rotation=(0.0, 0.0, float(moved)))


_FRAME = "Turn the selected point's frame. The surface and all that lies on it stay."
_FIELD = "Turn the field counter-clockwise."
CONTROLS: dict[str, Control] = {
    "wind": _degrees("angle", "Turn the wind", 2, "The hair follows a steady wind.", 180),
    "ring": _share("Comb round the ring", "Blend the wind into a flow round the hole."),
    "frame": _degrees("turn", "Turn the frame by g", 2, _FRAME),
    "frame in steps": _degrees("turn", "Turn the frame by g", 40, _FRAME),
    "field": _degrees("angle", "Turn the field by θ", 1, _FIELD, 80),
    "field in steps": _degrees("angle", "Turn the field by θ", 40, _FIELD),
    "small turn": _degrees("angle", "Each of the nine turns", 1, _FIELD, 40),
    "carry": _share("Carry the vector", "Slide it along the path, without turning it."),
    "one step": _share("Turn the wave by one step", "Smoothly, from one direction to the next."),
    "transport": _share("Transport the query", "From the neighbour's frame into the centre's."),
    "sum": _share("Neighbours added", "Add their weighted values, nearest first."),
    "project": _share("Remove the forbidden part", "Project onto the allowed kernels."),
    "order": Slider("order", "Directions N", "{}", (3, 12), 1, "How many values a field holds."),
    "odd order": Slider("order", "Directions N", "{}", (3, 13), 2, "Measure up to this N."),
    "regular basis": _basis,
    "radius": _radius,
    "colouring": _colouring,
    "clear": _clear,
    "all frames": _all_frames,
    "tilt": _tilt,
    "exact flow": exact_button,
    "cyclic": partial(
        _test, "cyclic", "Shuffle in steps of 40°", "Turn each frame by a random multiple of 40°."
    ),
    "any": partial(_test, "any", "Shuffle by any angle", "Turn each frame by a random angle."),
    "rotation": partial(_test, "rotation", "Rotate at random", "A random rotation in space."),
}
