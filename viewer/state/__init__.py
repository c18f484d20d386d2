"""What is loaded, selected and shown. Plain data: `dataclasses.asdict` of it is JSON.

Changing a `State` is all it takes to change the window. Angles are in degrees, and vertices are
numbered as in the file.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
import scipy
from msgspec import Meta

from get_core._support.symmetries import Motion, Symmetry, random_motion
from viewer.state.debug import DebugState
from viewer.state.heads import HeadsState
from viewer.state.label import LabelState
from viewer.state.lesson import LessonState

Vector = tuple[float, float, float]
_Degrees = Annotated[float, Meta(ge=-360, le=360)]
_Coordinate = Annotated[float, Meta(ge=-1e4, le=1e4)]
Gauge = Literal["none", "cyclic", "any"]
Shuffle = Literal["cyclic", "any", "rotation"]
Overrides = tuple[tuple[str, bool], ...]
"""The settings of a model that the user has replaced, by name."""
Given = tuple[tuple[str, tuple[float, ...]], ...]
"""The inputs for the whole mesh that the user has set, by name."""
FieldMap = Literal["prediction", "truth", "error", "both"]

SYMMETRIES: dict[Gauge, Symmetry] = {"cyclic": "cyclic_gauge", "any": "any_gauge"}
"""Saved views and lessons keep the short names."""
SCALES, ZOOMS, RADII = (0.5, 3.0), (0.3, 40.0), (0.04, 0.6)
"""The ranges of the interface's scale, the camera's zoom and the log map's radius."""
UPRIGHT = {"y": np.eye(3), "z": np.eye(3)[[0, 2, 1]] * [[1], [1], [-1]], "x": np.eye(3)[[2, 0, 1]]}
"""For each up axis, the rotation that turns it into y."""

OVERRIDABLE = ("skin", "fill_holes", "drop_floor")
_INPUTS = ("mesh", "model", "labels", "flip", *OVERRIDABLE)


def read_numbers(text: str) -> list[float] | None:
    """An input for the whole mesh, as it is typed: finite numbers between commas."""
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


@dataclass(frozen=True)
class Pose:
    """Another description of the same surface: turned frames, and a rotation in space."""

    gauge: Gauge = "none"
    """Which random angle each frame gets: none, a multiple of 360° / N, or any."""
    seed: Annotated[int, Meta(ge=0)] = 0
    angle: float = 0.0
    """Added to every frame."""
    sample: int = 0
    sample_angle: float = 0.0
    """Added to the frame of `sample` alone."""
    rotation: tuple[_Degrees, _Degrees, _Degrees] = (0.0, 0.0, 0.0)
    """The axis times the angle."""

    def motion(self, count: int, order: int) -> Motion:
        angles = np.radians(self.angle + self.sample_angle * (np.arange(count) == self.sample))
        if self.gauge != "none":
            rng = np.random.default_rng(self.seed)
            angles += random_motion(SYMMETRIES[self.gauge], count, order, rng).angles
        return Motion(angles, self.matrix())

    def angles(self, count: int, order: int) -> np.ndarray:
        """The turn of each sample's frame, in radians."""
        return self.motion(count, order).angles

    def matrix(self) -> np.ndarray:
        return scipy.spatial.transform.Rotation.from_rotvec(self.rotation, degrees=True).as_matrix()

    def is_cyclic(self, order: int) -> bool:
        """Whether every frame turns by a multiple of 360° / `order`."""
        steps = np.array([self.angle, self.sample_angle]) * order / 360
        return self.gauge != "any" and np.allclose(steps, steps.round(), atol=1e-7, rtol=0)

    @property
    def regauges(self) -> bool:
        return self.gauge != "none" or bool(self.angle or self.sample_angle)

    @property
    def rotates(self) -> bool:
        return any(self.rotation)


@dataclass(frozen=True)
class Camera:
    """A turntable. At zoom 1 the whole mesh fits; `target` counts from the mesh's middle."""

    target: tuple[_Coordinate, _Coordinate, _Coordinate] = (0.0, 0.0, 0.0)
    yaw: float = 12.0
    pitch: Annotated[float, Meta(ge=-90, le=90)] = 6.0
    zoom: Annotated[float, Meta(ge=ZOOMS[0], le=ZOOMS[1])] = 1.0
    up: Literal["y", "z", "x"] = "y"

    @property
    def basis(self) -> np.ndarray:
        """Rows right, up and towards the eye."""
        yaw, pitch = np.radians([self.yaw, self.pitch])
        right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
        back = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
        return np.array([right, np.cross(back, right), back]) @ UPRIGHT[self.up]


@dataclass
class State:
    mesh: str = "body"
    model: str = "human"
    choose_model: bool = False
    """Whether the viewer may change the model to suit a mesh: until the person picks one."""
    labels: str | None = None
    """None takes the label file beside the mesh, if there is one."""
    flip: bool = False
    skin: bool | None = None
    """This and the next two override the model's own setting, unless they are None."""
    fill_holes: bool | None = None
    drop_floor: bool | None = None
    signals: dict[str, list[float]] = field(default_factory=dict)
    """Inputs for the whole mesh, in place of its own. Those that the model lacks are passed by."""

    workspace: str = "explore"
    view: str = "segmentation"
    dialog: str | None = None
    camera: Camera = field(default_factory=Camera)

    choose_camera: bool = False
    """Whether the camera has yet to be turned to the side that shows the mesh best."""
    theme: Literal["dark", "light"] = "dark"
    scale: Annotated[float, Meta(ge=SCALES[0], le=SCALES[1])] = 1.0
    """Of the interface, over the size that suits the window."""
    present: bool = False
    """Presenter mode: the largest type that fits, and the light theme whatever `theme` says."""

    vertex: int | None = None
    """None leaves the choice to the viewer. The nearest sample is what is shown."""
    neighbour: int | None = None
    sample: int | None = None
    """On a skin, many samples can share their nearest vertex. This says which one at `vertex`."""
    neighbour_sample: int | None = None
    layer: int | None = None
    """None, here and in `head`, stands for 0 until a view of heads picks the most telling."""
    head: int | None = None

    pose: Pose = field(default_factory=Pose)
    shuffle: Shuffle = "cyclic"
    """The last test, which `shuffling` repeats."""
    shuffling: bool = False
    rotate_with_gauge: bool = False
    plot: Literal["time", "sweep"] = "time"

    vector_angle: float = 50.0
    """Measured in the frame as loaded, so the vector stays put when the gauge turns."""
    carried: Annotated[float, Meta(ge=0, le=1)] = 1.0
    """How far along the geodesic the transport view has carried the vector, from 0 to 1."""
    radius: Annotated[float, Meta(ge=RADII[0], le=RADII[1])] | None = None
    """Of the log-map view; None is the network's own."""
    frame_count: Annotated[int, Meta(ge=1)] = 1024
    attention_map: str = "weights"
    relative: bool = True
    segmentation_map: str = "parts"
    part_count: int | None = None
    """Of a model that finds parts. None is the number that it finds by itself."""
    refine_borders: bool = False
    evidence_class: int | None = None
    quantity: str | None = None
    """The target or input on the surface. None is the model's answer, or its first target."""
    column: Annotated[int, Meta(ge=0)] = 0
    """Of a quantity that has several numbers at each vertex."""
    field_map: FieldMap = "prediction"
    exact_flow: bool = False
    """Whether the truth of a model of ideal flow is solved for, in place of the mesh's own."""

    show_frames: bool = False
    frames_in_tests: bool = True
    """Whether a gauge test shows the frames even without `show_frames`."""
    show_grid: bool = True
    show_wireframe: bool = False
    smooth_edges: bool = False
    """Without it, only a window that is at rest has them."""
    show_flips: bool = True
    show_arrows: bool = True
    show_streamlines: bool = True
    show_control: bool = True
    """Whether a symmetry test draws a control beside the model."""
    show_repairs: bool = False
    show_skin: bool = False
    """Whether results are drawn on a skin, in place of the file's own mesh."""
    show_floor: bool = False
    show_warnings: bool = True
    """This and the next say whether the notices above the mesh are unfolded."""
    show_notes: bool = False
    show_appearance: bool = False
    """Whether the file's own colours and textures are drawn in place of the answer."""

    heads: HeadsState = field(default_factory=HeadsState)
    debug: DebugState = field(default_factory=DebugState)
    lesson: LessonState = field(default_factory=LessonState)
    labelling: LabelState = field(default_factory=LabelState)

    @property
    def inputs(self) -> dict[str, Any]:
        """The fields that a scene is made from."""
        return {name: getattr(self, name) for name in _INPUTS}

    @property
    def overrides(self) -> Overrides:
        chosen = ((name, getattr(self, name)) for name in OVERRIDABLE)
        return tuple((name, value) for name, value in chosen if value is not None)

    @property
    def given(self) -> Given:
        return tuple((name, tuple(values)) for name, values in sorted(self.signals.items()))

    @property
    def to_screen(self) -> np.ndarray:
        """From the file's axes to right, up and towards the eye."""
        return self.camera.basis @ self.pose.matrix()

    @property
    def in_lesson(self) -> bool:
        return self.workspace == "lesson" and self.lesson.name is not None

    @property
    def frames_shown(self) -> bool:
        return self.show_frames or (self.frames_in_tests and self.pose.regauges)
