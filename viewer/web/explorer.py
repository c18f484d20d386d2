"""The page of one mesh and one model: the five views, and the symmetry tests."""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from viewer.experiment import is_test
from viewer.scene import Picture
from viewer.session import Session
from viewer.shell.views import distance_plot, logmap
from viewer.state import Pose, State
from viewer.web import charts as charts
from viewer.web import places, shots
from viewer.web.document import Page, document
from viewer.web.markup import Markup, joined, tag
from viewer.web.pack import Json, Pack
from viewer.web.sheet import Button, Sheet, Slider
from viewer.web.studio import Studio
from viewer.web.variants import TAKES, Variants
from viewer.widgets import Ui
from viewer.workspaces.explore import symmetry
from viewer.workspaces.explore.workspace import Explore

LARGEST_OWN_MESH = 25_000
"""In vertices. With more, a mesh's results are drawn on its skin."""
_TESTS = ("cyclic", "any", "rotation")
_AS_AT_FIRST = (
    *("view", "neighbour", "radius", "carried", "attention_map", "relative", "plot", "heads"),
    *("shuffling", "show_frames", "show_appearance", "rotate_with_gauge"),
)
_PLAYED_BACK = (
    f"Each button plays back {TAKES} real forward passes, made when this page was written. "
    "The page itself runs no network."
)


def explorer(session: Session, progress: Progress = silent) -> Page:
    """It opens on the view, the selection and the camera of the session's state."""
    progress("Running the network", 0.0)
    session.state.workspace = "explore"
    studio, pack = Studio(session, Explore), Pack()
    studio.wait()
    scene = session.scene
    assert scene is not None
    if not scene.finite:
        raise InputError(f"{scene.model.name} has no finite output, so there is no page to make")
    asked = session.state
    large = scene.own is not None and len(scene.own.vertices) > LARGEST_OWN_MESH
    start = replace(_plain(asked), show_skin=asked.show_skin or large)
    session.state = deepcopy(start)
    studio.settle()
    first = {
        "view": asked.view,
        "sample": studio.focus.sample,
        "camera": shots.camera(asked.camera),
        "samples": places.samples_of(scene),
        "answers": pack.later(places.answers(studio.focus)),
        "vector": float(np.radians(start.vector_angle)),
        "views": _of_geometry(pack, studio, start, progress),
    }
    if "attention" in studio.context.views:
        first["attention"] = _attention(pack, studio, start, progress)
    progress("Testing the symmetry", 0.0)
    first |= _answer(pack, studio, start)
    title = f"{scene.name} · {scene.model.name}"
    return document("explorer", title, _body(studio, title), studio.context.theme, pack, first)


def _plain(state: State) -> State:
    """The mesh as loaded, in the first view, without the settings that a page cannot follow."""
    fresh = State()
    return replace(deepcopy(state), pose=Pose(), **{x: getattr(fresh, x) for x in _AS_AT_FIRST})


def _shot(pack: Pack, studio: Studio, picture: Picture) -> Json:
    """The page marks the selection itself."""
    focus = studio.focus
    for one in filter(None, (picture, picture.twin)):
        one.marks.pop("selected", None)
    return shots.shot(pack, focus, picture) | shots.close_fit(focus, picture)


def _bare(pack: Pack, studio: Studio, picture: Picture) -> Json:
    """Without all that depends on the selection."""
    marks = {name: x for name, x in picture.marks.items() if name in places.EVERYWHERE}
    colours = np.array([studio.context.theme.surface])
    return _shot(pack, studio, replace(picture, colours=colours, marks=marks))


def _of_geometry(pack: Pack, studio: Studio, start: State, progress: Progress) -> dict[str, int]:
    names = [x for x in ("gauges", "transport", "logmap") if x in studio.context.views]
    if not names:
        return {}
    progress("Tracing paths", 0.0)
    around = places.surroundings(studio)
    found: dict[str, int] = {}
    for number, name in enumerate(names):
        progress("Visiting each sample", number / len(names))
        studio.session.state = replace(deepcopy(start), view=name)
        picture, view = studio.settle(), studio.context.view
        assert view.flat is not None
        view.flat(sheet := Sheet(studio.context.theme), studio.focus, 300)
        found[name] = pack.later(
            {
                "shot": _bare(pack, studio, picture),
                "heading": sheet.html()[0],
                "level": places.level_of(pack, studio.focus.scene.fine),
                "places": places.in_view(studio.focus, view, picture, around),
                "far": places.far_angles(around) if name == "transport" else None,
                "scale": shots.scale(logmap.SCALE) if name == "logmap" else None,
            }
        )
    return found


def _attention(pack: Pack, studio: Studio, start: State, progress: Progress) -> Json:
    session = studio.session
    session.state = replace(deepcopy(start), view="attention")
    # A sample that pooling keeps, so that no legend speaks of its parent.
    session.state.vertex = None
    studio.settle()
    first, layers = {"layer": studio.focus.layer, "head": studio.focus.head}, []
    for number, layer in enumerate(every := studio.focus.scene.layers):
        progress("Recording each head", number / len(every))
        level, heads = places.level_of(pack, studio.focus.scene.level_of(layer)), []
        centres = places.centres(pack, studio.focus, layer)
        for head in range(layer.weights.shape[1]):
            session.state = replace(session.state, layer=number, head=head)
            picture = studio.settle()
            assert picture.scale is not None
            # A page traces no paths to a global head's places.
            picture.arrow_key *= not layer.is_global
            data = {"shot": _bare(pack, studio, picture), "scale": shots.scale(picture.scale)}
            data |= places.in_head(pack, studio.focus, studio.context.view, layer)
            heads.append(pack.later(data | {"level": level, "centres": centres}))
        kind = {"coarse": layer.coarse, "global": layer.is_global}
        layers.append({"name": layer.name, "heads": heads} | kind)
    ticks = [[ratio, label] for ratio, label in distance_plot.TICKS.items()]
    plot = {"low": distance_plot.LOWEST, "high": distance_plot.HIGHEST, "ticks": ticks}
    return first | {"layers": layers, "distancePlot": plot | {"tip": distance_plot.TIP}}


def _answer(pack: Pack, studio: Studio, start: State) -> Json:
    context = studio.context

    def take() -> Json:
        picture, sheet = studio.settle(), Sheet(context.theme)
        if is_test(context.state.pose):
            symmetry.readout(sheet, context)
        return _shot(pack, studio, picture) | {"panel": sheet.html()}

    def maps(ui: Ui) -> None:
        context.view.controls(ui, studio.focus)

    def tests(ui: Ui) -> None:
        symmetry.symmetry_controls(ui, context)

    def chooses_map(control: Button | Slider) -> bool:
        return control.name == "quantity" or (isinstance(control, Button) and control.of_choice)

    answer = Variants(pack, studio, maps, take, chooses_map)
    answer.add(start)
    tested = Variants(pack, studio, tests, take, lambda control: control.name in _TESTS)
    tested.add(replace(start, segmentation_map="parts", field_map="prediction", quantity=None))
    return {"maps": answer.pieces(), "tests": tested.pieces()}


def _body(studio: Studio, title: str) -> Markup:
    focus = studio.focus
    tabs = [
        tag("button", view.title_for(focus), data_view=name, data_why=view.why, title=view.tip)
        for name, view in studio.context.views.items()
    ]
    warnings = [tag("p.warning", text) for text in focus.scene.warnings]
    selection = [
        tag("p.small.muted", id="why"),
        tag("div.controls", id="controls"),
        tag("div", id="heads"),
        tag("p.title", id="vertex"),
        tag(
            "p.small.muted",
            "Click the mesh for another. Drag to orbit, and scroll or pinch to zoom.",
        ),
        *(tag("div", id=name) for name in ("flat", "chosen", "facts", "answer")),
    ]
    tests = [
        tag("p.heading", "Test the symmetry"),
        tag("div.controls", id="tests"),
        tag("div", id="outcome"),
        tag("p.small.muted", _PLAYED_BACK),
    ]
    side = tag(
        "aside.panel",
        *warnings,
        tag("div", *tests, id="symmetry"),
        tag("div", *selection, id="selection"),
    )
    header = tag("header", tag("h1", title), tag("nav", *tabs))
    return joined(header, tag("main.surface", id="figure"), side)
