"""The model beside its control in a symmetry test: two surfaces, each titled with its outcome."""

from dataclasses import replace

from viewer.experiment import ROUNDING, is_undone
from viewer.results import Measurement, SymmetryTest
from viewer.results.symmetry import NO_TRANSPORT, ControlPass
from viewer.scene import Focus, Picture, marks
from viewer.scene.picture import Title
from viewer.state import State
from viewer.tasks import DISPLAYS, display

LITTLE = 0.02
"""An answer has hardly changed below this share."""
_KINDS = {"loaded": "The model", "gauge": "An ordinary network", "rotation": "A network on x, y, z"}


def side_by_side(focus: Focus) -> Picture | None:
    """The latest test's answer, with the control's as its twin. None if there is none to draw.

    Each has its changes marked, the frames that it was given, a `title` and that as its caption.
    """
    if (symmetry_test := focus.symmetry_test) is None or symmetry_test.control_pass is None:
        return None
    result = display(focus).picture(focus)
    result.twin = display(focus).picture(
        _ControlFocus(focus, symmetry_test.control_pass, own_baseline=False)
    )
    control_pass = _ControlFocus(focus, symmetry_test.control_pass, own_baseline=True)
    if focus.state.show_flips:
        for picture, whose in ((result, focus), (result.twin, control_pass)):
            assert whose.symmetry_test is not None
            display(focus).mark_changes(
                picture, whose, whose.symmetry_test, painted=picture is result
            )
    if focus.state.frames_shown:
        for picture, source in ((result, focus.scene), (result.twin, symmetry_test.control_pass)):
            marks.add_first_axes(picture, focus, source.positions, source.frames)
    result.key += [entry for entry in result.twin.key if entry not in result.key]
    add_titles(result, focus)
    return result


def add_titles(picture: Picture, focus: Focus) -> None:
    """For a picture whose twin is the latest test's control."""
    for one, title in zip((picture, picture.twin), titles(focus), strict=True):
        assert one is not None
        one.title, one.caption = title, f"{title.whose}\n{title.outcome}"


def titles(focus: Focus) -> list[Title]:
    """The latest test in words: for the model, and for the control if that can be drawn."""
    symmetry_test = focus.symmetry_test
    assert symmetry_test is not None
    found = [_title(focus, symmetry_test, symmetry_test.readings[0])]
    if symmetry_test.control_pass is not None:
        control_pass = _ControlFocus(focus, symmetry_test.control_pass, own_baseline=True)
        found.append(
            _title(control_pass, control_pass.symmetry_test, symmetry_test.control_pass.measurement)
        )
    elif symmetry_test.control is not None:
        found.append(
            _title(
                focus,
                replace(symmetry_test, readings=symmetry_test.readings[1:]),
                symmetry_test.readings[1],
            )
        )
    return found


def _title(focus: Focus, symmetry_test: SymmetryTest, measurement: Measurement) -> Title:
    theme, (share, count) = focus.theme, DISPLAYS[measurement.task].changes(focus, symmetry_test)
    if is_undone(symmetry_test.pose):
        words, colour = "Before", theme.text
        combed = measurement.role == "gauge" and symmetry_test.control_pass is not None
        count = "with its frames lined up" if combed else "the mesh as loaded"
    elif share <= measurement.error < ROUNDING:
        words, colour = "Nothing changed", theme.good
    elif share < LITTLE:
        words, colour = "Hardly changed", theme.text
    elif share < DISPLAYS[measurement.task].falls_apart:
        words, colour = "Partly changed", theme.caution
    else:
        words, colour = "Fell apart", theme.bad
    kind = "The same weights" if measurement.name == NO_TRANSPORT else _KINDS[measurement.role]
    return Title(measurement.name, kind, words, count, colour)


class _ControlFocus(Focus):
    """Has a task's display draw the control's answer, with the choices that it made for the model.

    With its `own_baseline`, changes count from the control's answer before the test. Without,
    scales and the numbers of parts are the model's.
    """

    symmetry_test: SymmetryTest

    def __init__(self, focus: Focus, control_pass: ControlPass, *, own_baseline: bool) -> None:
        assert focus.symmetry_test is not None
        scene = replace(focus.scene, **vars(control_pass.before)) if own_baseline else focus.scene
        self._state = replace(display(focus).pinned(focus), refine_borders=False)
        super().__init__(focus.session, scene, focus.angles, focus.theme)
        self.symmetry_test = replace(
            focus.symmetry_test, readings=[control_pass.measurement], **vars(control_pass.after)
        )
        self.on_skin = focus.on_skin

    @property
    def state(self) -> State:
        return self._state
