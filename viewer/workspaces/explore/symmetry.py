"""The symmetry tests: their controls, and the latest result."""

from viewer.experiment import is_test, is_undone, reset, shuffle
from viewer.shell.context import Context
from viewer.shell.views.base import verdict
from viewer.state import Pose, State
from viewer.tasks import display
from viewer.tasks.comparison import titles
from viewer.widgets import Ui
from viewer.workspaces.explore.wording import group, percent, sub

CONTROLS_HEIGHT = 220
CHANGE = (
    "The L2 norm of the change of the output, over the output's own, from a real forward pass. "
    "Vectors are compared in space, after any rotation is undone."
)
_INVITATION = (
    "Each point measures directions in its own pair of axes, its frame. Turning frames changes "
    "no shape, so it should change no answer."
)


def under_way(state: State) -> bool:
    """Whether there are results to make room for."""
    return is_test(state.pose) or state.plot == "sweep"


def symmetry_controls(ui: Ui, context: Context) -> None:
    """The finer ones appear with the first test."""
    if (scene := context.session.scene) is None:
        return
    state, order, half = context.state, scene.model.order, ui.columns(2)
    ui.heading("Test the symmetry")
    if scene.model.reads_mesh:
        tip = "Rotate the file's vertices at random, about its origin, and run the network again."
        if ui.button("rotation", "Rotate the mesh  (R)", tip, primary=True):
            shuffle(state, "rotation")
        ui.note("This network reads vertices and faces, so it has no frames to shuffle.")
        if under_way(state) or context.session.experiment.count:
            _repeat_or_reset(ui, state, "Keep rotating")
        return
    tip = (
        f"Turn each frame by its own random multiple of {360 / order:.3g}°: a C{sub(order)} gauge."
    )
    if ui.button("cyclic", "Shuffle the frames  (G)", tip, primary=True):
        shuffle(state, "cyclic")
    tip = "Turn each frame by its own random angle, which can be any: an SO(2) gauge."
    if ui.button("any", "Any angle  (A)", tip, half):
        shuffle(state, "any")
    ui.same_line()
    tip = (
        "Rotate the mesh at random. The positions turn and the frames are carried along; "
        "get-core check also rebuilds all geometry from the rotated vertices."
    )
    if ui.button("rotation", "Rotate  (R)", tip, half):
        shuffle(state, "rotation")
    if not (under_way(state) or context.session.experiment.count):
        ui.note(_INVITATION)
        return
    angle, step = state.pose.angle, 360 / order / max(round(180 / order), 1)
    tip = "Turn every frame by the same angle."
    moved = ui.slider("angle", "Turn all frames", f"{angle:.0f}°", angle, (0, 360), step, tip)
    if moved is not None:
        state.pose, state.shuffling = Pose(seed=state.pose.seed, angle=moved), False
    label, tip = "Shuffle when rotating", "Shuffle the frames with each random rotation."
    state.rotate_with_gauge = ui.checkbox("with gauge", label, state.rotate_with_gauge, tip)
    _repeat_or_reset(ui, state, "Keep shuffling")


def _repeat_or_reset(ui: Ui, state: State, label: str) -> None:
    half, tip = ui.columns(2), "Repeat the last random test, again and again (Space)."
    if ui.button("shuffling", label, tip, half, chosen=state.shuffling):
        state.shuffling = not state.shuffling
    ui.same_line()
    if ui.button("reset", "Reset  (0)", "Back to the frames and the pose as loaded.", half):
        reset(state)
        state.plot = "time"


def readout(ui: Ui, context: Context) -> None:
    """The latest result. It is greyed while the next is on its way."""
    if (focus := context.focus) is None:
        return
    theme, state, symmetry_test = ui.theme, context.state, focus.symmetry_test
    current = context.session.experiment.is_current(state)
    if symmetry_test is None or not is_test(symmetry_test.pose):
        ui.text("As loaded" if current else "Running…", theme.muted, theme.title)
        if not current:
            ui.note("Its controls are run too. On a new machine, their kernels are compiled first.")
        return
    (own, *control), error = titles(focus), symmetry_test.readings[0].error
    colour, picture = own.colour if current else theme.muted, context.stage.picture
    if not (picture and picture.title):  # Or the titles above the two meshes say it.
        ui.text(own.words, colour, theme.title)
        ui.text(own.count[0].upper() + own.count[1:], None if current else theme.muted)
    half, marks = ui.columns(2), display(focus).marks_changes
    if not is_undone(pose := symmetry_test.pose):
        name, why, _ = verdict(symmetry_test, focus.scene.model, theme)
        tip = f"{name}, with a change of {error:.1e}. {group(pose, focus.scene.model.order)}"
        ui.text(f"The output moved by {percent(error)}. {why}", tip=f"{tip}\n{CHANGE}")
    if control:
        tip = "In the first view, draw a control beside the model. It is given the same test."
        state.show_control = ui.checkbox(
            "show_control", "Show control", state.show_control, tip, half
        )
    if control and marks:
        ui.same_line()
    if marks:
        tip = "Mark the vertices whose part changed."
        state.show_flips = ui.checkbox("show_flips", "Mark changes", state.show_flips, tip, half)
