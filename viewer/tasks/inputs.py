"""The signals that a model of any task reads: drawn on the surface, or edited in a panel."""

import numpy as np

from get_core._support.quantities import Quantity
from viewer.scene import Dots, Focus, Picture
from viewer.state import read_numbers
from viewer.tasks import fields
from viewer.widgets import Ui
from viewer.widgets.dial import dial

MOST_BUTTONS = 3
ARROW_REACH = 1.2
"""The room that the mesh and the steered input's arrows take, in radii of the mesh."""


def on_surface(focus: Focus) -> list[Quantity]:
    return [x for x in focus.scene.model.signals if x.name in focus.scene.values.inputs.surface]


def shown(focus: Focus) -> Quantity | None:
    return next((x for x in on_surface(focus) if x.name == focus.state.quantity), None)


def value(focus: Focus, name: str) -> np.ndarray:
    """An input for the whole mesh as the user has it now, which the result may lag behind."""
    used = focus.scene.values.inputs.whole[name]
    wanted = np.array(focus.state.signals.get(name, used), float)
    return wanted if wanted.shape == used.shape else used


def steered(focus: Focus) -> Quantity | None:
    """The vector for the whole mesh that can be dragged: the first, such as the wind."""
    whole = focus.scene.values.inputs.whole
    return next((x for x in focus.scene.model.signals if x.turns and x.name in whole), None)


def steer(focus: Focus, quantity: Quantity, direction: np.ndarray) -> None:
    """Point the input along a unit vector on screen, and keep its length."""
    length = np.linalg.norm(value(focus, quantity.name)) or quantity.scale[0]
    _set(focus, quantity.name, (length * direction @ focus.state.to_screen + 0.0).tolist())


def picture(focus: Focus) -> Picture | None:
    """None unless an input is chosen."""
    if (quantity := shown(focus)) is None:
        return None
    inputs = focus.scene.values.inputs
    scale = fields.scale_of(focus, quantity, inputs.surface[quantity.name])
    result = fields.painted(focus, quantity, inputs.surface[quantity.name], scale)
    if quantity.turns:
        fields.add_vectors(result, focus, quantity, inputs, scale.high)
    result.caption = f"The input {quantity.name}."
    return result


def add_arrow(picture: Picture, focus: Focus) -> None:
    """The steered input, as arrows into the mesh and out of it. The mesh cannot hide both."""
    if (quantity := steered(focus)) is None or not (vector := value(focus, quantity.name)).any():
        return
    scene, theme, ahead = focus.scene, focus.theme, vector / np.linalg.norm(vector)
    along, length = (scene.positions - scene.middle) @ ahead, 0.26 * scene.radius
    starts = np.array([along.min() - 1.15 * length, along.max() + 0.15 * length])
    tails, vectors = scene.middle + starts[:, None] * ahead, np.tile(length * ahead, (2, 1))
    arrow = fields.in_space(tails, vectors, theme.wind, 0.05 * length, None)
    for one in filter(None, (picture, picture.twin)):
        one.marks["steered"] = arrow
        # Seen from straight ahead, flat arrows vanish.
        one.marks["steered tails"] = Dots(tails, theme.wind, 0.12 * length)
    picture.arrow_key.append((f"the input {quantity.name}", theme.wind))


def choose_quantity(ui: Ui, focus: Focus, answer: str, *, with_inputs: bool = True) -> None:
    """Among the targets on the surface, or else the `answer`, and the inputs there."""
    state, targets = focus.state, [x for x in focus.scene.model.targets if x.on != "mesh"]
    options: dict[str | None, tuple[str, str]] = {
        x.name: (x.name, f"The target {x.describe()}.") for x in targets
    } or {None: (answer, "The model's answer.")}
    if with_inputs:
        options |= {x.name: (x.name, f"The input {x.describe()}.") for x in on_surface(focus)}
    names = list(options)
    current = state.quantity if state.quantity in options else names[0]
    if len(names) > MOST_BUTTONS:
        (label, tip), place = options[current], names.index(current)
        label, limits = ui.shorten(label, 0.7 * ui.width), (0, len(names) - 1)
        if (moved := ui.slider("quantity", "Show", label, place, limits, 1, tip)) is not None:
            state.quantity = names[int(moved)]
    elif len(names) > 1 and (chosen := ui.choice("quantity", options, current)) != current:
        state.quantity = chosen


def controls(ui: Ui, focus: Focus) -> bool:
    """Whether an input is chosen, and so has the sidebar."""
    if (quantity := shown(focus)) is not None:
        fields.controls(ui, focus, quantity, quantity.turns)
    return quantity is not None


def steering_dial(ui: Ui, focus: Focus, size: float) -> None:
    if (quantity := steered(focus)) is not None:
        tip = f"Drag to turn {quantity.name}, as the camera sees it. The middle is towards you."
        seen = focus.state.to_screen @ value(focus, quantity.name)
        if (
            direction := dial(ui, "dial", seen, size, f"Drag to turn\n{quantity.name}", tip)
        ) is not None:
            steer(focus, quantity, direction)


def inspect(ui: Ui, focus: Focus) -> None:
    state, model, values = focus.state, focus.scene.model, focus.scene.values
    if not model.signals:
        return
    ui.heading("Inputs")
    steering_dial(ui, focus, 130 if ui.height > ui.px(700) else 84)
    for quantity in model.signals:
        if quantity.name in values.inputs.whole:
            _editor(ui, focus, quantity)
        else:
            here = values.inputs.surface[quantity.name].samples[focus.sample]
            fields.value_fact(ui, quantity.name, quantity, here, "At the selected vertex.")
    names = [x.name for x in model.signals]
    tip = "Go back to the mesh's own inputs, or to the defaults."
    if state.signals.keys() & names and ui.button(
        "own inputs", "Reset the inputs", tip, quiet=True
    ):
        state.signals = {name: x for name, x in state.signals.items() if name not in names}


def facts(ui: Ui, focus: Focus) -> None:
    """What `inspect` shows, with nothing to edit."""
    given = focus.scene.values.inputs
    if signals := focus.scene.model.signals:
        ui.heading("Inputs")
    for quantity in signals:
        if (name := quantity.name) in given.whole:
            fields.value_fact(ui, name, quantity, given.whole[name], "For the whole mesh.")
        else:
            here = given.surface[name].samples[focus.sample]
            fields.value_fact(ui, name, quantity, here, "At the selected vertex.")


def _editor(ui: Ui, focus: Focus, quantity: Quantity) -> None:
    name, unit = quantity.name, f" ({quantity.unit})" if quantity.unit else ""
    guessed = name in focus.scene.values.defaults and name not in focus.state.signals
    tip = f"{quantity.describe()}. Type numbers between commas, and press Enter."
    place = ui.reserve(0.42 * ui.width, ui.px(ui.theme.row), tip)
    label = ui.shorten(name + unit + ", by default" * guessed, place.width)
    ui.write(place.at(0, 0.5), label, ui.theme.muted)
    ui.same_line()
    now = value(focus, name)
    text = fields.written(now).strip("()") if quantity.turns else ", ".join(f"{x:g}" for x in now)
    if (typed := ui.entered(f"signal:{name}", text)) in (None, text):
        return
    if (numbers := read_numbers(typed)) is not None and len(numbers) == len(now):
        _set(focus, name, numbers)
    else:
        wanted = "a number" if len(now) == 1 else f"{len(now)} numbers between commas"
        focus.session.fail(f"{name} takes {wanted}, not {typed!r}")


def _set(focus: Focus, name: str, numbers: list[float]) -> None:
    focus.state.signals = focus.state.signals | {name: numbers}
