"""Moving through the course, and setting each step's scene. Knows nothing of the GUI."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from viewer.experiment import reset, shuffle, undone
from viewer.results import Scene
from viewer.results.front import home_camera, usual_sample
from viewer.scene.camera import facing
from viewer.state import ZOOMS, Camera, Pose, State
from viewer.workspaces.course.lessons import Step, find, lessons

_LASTING = {"workspace", "dialog", "theme", "scale", "present", "smooth_edges", "choose_model"}
_OTHERS = {"lesson", "debug", "labelling", "heads"}
_SCENE = [x.name for x in fields(State) if x.name not in _LASTING | _OTHERS]
"""What the course keeps apart from the other workspaces: the files, selection, camera and so on."""
_CLOSE_UP = 0.33
"""The radius that a close view of the lecturer's mesh shows."""


def current(state: State) -> Step | None:
    """None for the list of lessons, also if a saved view names a step that there is not."""
    lesson = lessons().get(state.lesson.name or "")
    if lesson is None or not 0 <= state.lesson.step < len(lesson.steps):
        return None
    return lesson.steps[state.lesson.step]


def mesh_for(state: State, step: Step) -> str:
    return step.mesh if step.only else state.lesson.own_mesh_path or step.mesh


def use_mesh(state: State, mesh: str | None) -> None:
    """Teach on this mesh from now on, or with None on the course's own."""
    state.lesson.own_mesh_path = mesh
    if current(state):
        enter(state, state.lesson.name or "", state.lesson.step)


def enter(state: State, name: str, number: int) -> None:
    """Start a step afresh. `place` finishes the job once the step's mesh is open."""
    step, old = find(name, number), state.lesson
    former = old.former_mesh_path, old.former_model_path, old.former_labels_path
    if not old.name and not old.placed:
        former = _files(state)
    new = state.lesson = old.at(name, number)
    new.former_mesh_path, new.former_model_path, new.former_labels_path = former
    state.workspace = "lesson"
    selection = state.vertex, state.neighbour
    _open(state, mesh_for(state, step), step.model, None)
    if step.keeps_selection and old.placed and (old.name, old.step) == (name, number - 1):
        state.vertex, state.neighbour = selection


def show_list(state: State) -> None:
    state.lesson.name, state.lesson.placed, state.plot = None, True, "time"


def leave(state: State, before: State | None) -> None:
    """Bring back what was open before the course; with `before`, just as it was."""
    old = state.lesson
    if old.name or old.placed:
        _open(state, old.former_mesh_path, old.former_model_path, old.former_labels_path)
        state.camera, state.choose_camera = Camera(), True
    # Another mesh may have been opened from the list of lessons.
    if before is not None and _files(before) == _files(state):
        _take_scene(state, before)
    state.lesson = old.at()


def resume(state: State, left: State) -> None:
    """Go on with a step, as it was left."""
    own = state.lesson = left.lesson
    own.former_mesh_path, own.former_model_path, own.former_labels_path = _files(state)
    _take_scene(state, left)


def _files(state: State) -> tuple[str, str, str | None]:
    return state.mesh, state.model, state.labels


def _take_scene(state: State, other: State) -> None:
    for name in _SCENE:
        setattr(state, name, getattr(other, name))


def move(state: State, by: int) -> None:
    """To the next or the previous step. The list of lessons lies beyond both ends."""
    talk = state.lesson.talk
    names = talk if talk and state.lesson.name in (None, *talk) else lessons()
    every = [(x, number) for x in names for number in range(len(lessons()[x].steps))]
    here = every.index((state.lesson.name or "", state.lesson.step)) if current(state) else -1
    if 0 <= here + by < len(every):
        enter(state, *every[here + by])
    elif here >= 0:
        show_list(state)


def is_staged(state: State, step: Step, scene: Scene) -> bool:
    return (scene.source.mesh, scene.source.model) == (mesh_for(state, step), step.model)


def place(state: State, step: Step, scene: Scene) -> Camera:
    """Make the step's selection and first settings. Returns the camera that it wants."""
    state.lesson.placed, own = True, scene.source.mesh != step.mesh
    camera = home_camera(scene, state.camera.up) if own else Camera()
    if step.at is None:
        state.vertex = None
    elif state.vertex is None or not step.keeps_selection:
        usual = scene.vertex_of(usual_sample(scene, camera.up, flat=True))
        state.vertex = usual if own else vertex_at(scene, step.at)
    state.lesson.anchor = state.vertex
    apply(step.start, state, scene)
    if state.vertex is not None and step.camera.keys() == {"zoom"}:
        sample = scene.sample_of[state.vertex]
        point = scene.positions[sample] - scene.middle
        zoom = float(np.clip(scene.radius / _CLOSE_UP, 1, ZOOMS[1])) if own else step.camera["zoom"]
        # With little zoom, a view centred on the point would cut off the rest for nothing.
        target = point * (1 - 1 / zoom**2) if own else point
        return facing(camera, target, scene.frames[sample, 2], zoom)
    settings: dict[str, Any] = {} if own else step.camera
    return replace(camera, **settings)


def apply(settings: Mapping[str, Any], state: State, scene: Scene) -> None:
    """A step's `start` or `solution`: fields of either state, and a few shorthands."""
    for name, value in settings.items():
        if name == "shuffle":
            shuffle(state, value)
        elif name == "before":
            state.pose = undone(Pose(value))
        elif name == "pose":
            state.pose = Pose(**value | {"rotation": tuple(value.get("rotation", Pose.rotation))})
        elif name == "clicks":
            state.lesson.clicks = [vertex_at(scene, point) for point in value]
        elif name == "neighbour":
            state.neighbour = vertex_at(scene, value)
        elif name == "liveliest_head":
            state.layer, state.head = _liveliest(scene, _edges(state, scene))
        elif name == "farthest_head":
            state.layer, state.head = _farthest(scene, scene.sample_of[state.vertex or 0])
        elif name == "select":
            state.vertex = vertex_at(scene, value)
        elif name == "neighbour_rank":
            edges = _edges(state, scene)
            state.layer, state.head = number, head = _liveliest(scene, edges)
            layer = scene.layers[number]
            ranked = np.argsort(layer.weights[edges, head] / layer.uniform[edges])
            samples = scene.fine.neighbour[edges][ranked]
            samples = samples[samples != scene.sample_of[state.vertex or 0]]
            state.neighbour = scene.vertex_of(samples[round(value * (len(samples) - 1))])
        else:
            owner = state.lesson if hasattr(state.lesson, name) else state
            setattr(owner, name, list(value) if isinstance(value, list) else value)


def collect_click(state: State, step: Step) -> None:
    """Turn a new selection into one of the step's clicks. The oldest makes room."""
    lesson = state.lesson
    if step.clicks and state.vertex != lesson.anchor:
        if state.vertex is not None and state.vertex not in lesson.clicks[-1:]:
            lesson.clicks = [*lesson.clicks, state.vertex][-step.clicks :]
        state.vertex = lesson.anchor


def vertex_at(scene: Scene, point: list[float]) -> int:
    """The file's vertex at the sample that is nearest to a place."""
    offsets = scene.positions - scene.middle - scene.radius * np.array(point)
    return scene.vertex_of(int(np.linalg.norm(offsets, axis=1).argmin()))


def _edges(state: State, scene: Scene) -> slice:
    sample = scene.sample_of[state.vertex or 0]
    return slice(*scene.fine.offsets[sample : sample + 2])


def _liveliest(scene: Scene, edges: slice) -> tuple[int, int]:
    """The fine layer and the head whose weights differ most over these edges.

    By quartiles, so that a head that ignores all but a few neighbours does not win.
    """
    spread = {
        (number, head): np.ptp(np.quantile(weights / layer.uniform[edges], [0.25, 0.75]))
        for number, layer in enumerate(scene.layers)
        if not layer.coarse
        for head, weights in enumerate(layer.weights[edges].T)
    }
    return max(spread, key=spread.__getitem__)


def _farthest(scene: Scene, sample: int) -> tuple[int, int]:
    """The global head that gives most weight, over the uniform, to places beyond two radii."""
    pairs, point, excess = scene.pairs, scene.parent[sample], {}
    assert pairs is not None
    edges = slice(*pairs.offsets[point : point + 2])
    far = np.abs(pairs.log_map[edges]) > 2 * scene.fine.radius
    for number, layer in enumerate(scene.layers):
        for head, weights in enumerate(layer.weights[edges].T if layer.is_global else ()):
            excess[number, head] = (weights - 2 * layer.uniform[edges]).clip(0) @ far
    return max(excess, key=excess.__getitem__)


def _open(state: State, mesh: str, model: str, labels: str | None) -> None:
    fresh = State()
    state.mesh, state.model, state.labels, state.flip = mesh, model, labels, False
    for name in ("vertex", "neighbour", "radius", "vector_angle", "plot", "rotate_with_gauge"):
        setattr(state, name, getattr(fresh, name))
    state.layer, state.head, state.exact_flow = fresh.layer, fresh.head, False
    reset(state)
