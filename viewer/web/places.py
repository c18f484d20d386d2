"""What a click shows, for every sample.

Each view is run at each sample, which gives its numbers and its few marks there. What it draws
at every neighbour would be too much, so the page gets the graph's edges and draws that from them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from viewer.jobs import remote
from viewer.results import Layer, Level, Link, Scene
from viewer.results.surface import Surroundings
from viewer.scene import Disc, Focus, Picture, marks
from viewer.shell.views import View, global_head
from viewer.tasks import display, inputs
from viewer.web import shots
from viewer.web.markup import Markup, joined
from viewer.web.pack import Json, Pack, whole
from viewer.web.sheet import Sheet
from viewer.web.studio import Studio

AT_EVERY_NEIGHBOUR = {"near", "far", "members", "rim", "grid"}
EVERYWHERE = {"e1", "e2"}
"""The marks that are the same whatever is selected."""
_FAR_ARROWS = 256
_FAR_STEP = 5
"""In degrees."""


class _Place(Focus):
    """Asks for no job: it has its geodesic already, and does without the rest."""

    def __init__(self, focus: Focus, sample: int, link: Link | None = None) -> None:
        super().__init__(focus.session, focus.scene, focus.angles, focus.theme)
        self.sample, self._link = sample, link

    def ask(self, *_: object, **__: object) -> None:
        return None

    def link(self, disc: Disc, place: int) -> Link | None:
        return self._link


def _each(focus: Focus, samples: Iterable[int] | None = None) -> Iterator[_Place]:
    return (_Place(focus, x) for x in (range(len(focus.angles)) if samples is None else samples))


def samples_of(scene: Scene) -> Json:
    return {
        "positions": whole(scene.positions, shots.UNIT),
        "frames": whole(scene.frames, 1000),
        "vertex": whole(scene.file_vertex[scene.samples]),
        "parent": whole(scene.parent),
    }


def answers(focus: Focus) -> list[list[Markup]]:
    """For each sample: the prediction, and what else the first view says of it."""
    found = []
    for place in _each(focus):
        summary, rest = Sheet(focus.theme), Sheet(focus.theme)
        display(place).summary(summary, place, 8)
        inputs.facts(rest, place)
        display(place).inspect(rest, place)
        found.append([joined(*summary.html()), joined(*rest.html())])
    return found


def level_of(pack: Pack, level: Level) -> Json:
    """With as many digits as the window shows."""
    lift = level.lift.tocsr()
    return pack.shared(
        {
            "sample": whole(level.sample),
            "radius": level.radius,
            "counts": whole(np.diff(level.offsets)),
            "neighbourSteps": whole(np.diff(level.neighbour, prepend=0)),
            "x": whole(level.log_map.real, 1000),
            "y": whole(level.log_map.imag, 1000),
            "angle": whole(np.angle(np.exp(1j * level.transport_angle), deg=True), 10),
            "liftCounts": whole(np.diff(lift.indptr)),
            "liftSteps": whole(np.diff(lift.indices, prepend=0)),
            "liftWeights": whole(lift.data, 20),
        }
    )


def surroundings(studio: Studio) -> Surroundings:
    """With the geodesic to the neighbour that each sample's views choose."""
    focus, ends = studio.focus, {}
    for place in _each(focus):
        if (row := place.neighbour(disc := place.disc())) is not None:
            ends[place.sample] = int(disc.samples[row]), complex(disc.log_map[row])
    job, title = remote.surface.surroundings, "Tracing paths"
    focus.ask("surroundings", title, job, ends, _FAR_ARROWS)
    studio.wait()
    found = focus.ask("surroundings", title, job, ends, _FAR_ARROWS)
    assert found is not None
    return found


def far_angles(around: Surroundings) -> Json:
    """The turn of a vector that is carried to each of the first samples; −1 where none arrives."""
    steps = np.rint(np.angle(around.transport, deg=True) / _FAR_STEP) % (360 // _FAR_STEP)
    return {"step": _FAR_STEP, "angles": whole(np.nan_to_num(steps, nan=-1))}


def in_view(focus: Focus, view: View, usual: Picture, around: Surroundings) -> list[Json]:
    """`usual` is the view's picture at any one sample, which names all of its arrows."""
    found = []
    for sample in range(len(focus.angles)):
        place = _Place(focus, sample, around.links.get(sample))
        picture = replace(view.picture(place), arrow_key=usual.arrow_key)
        own = (
            x for name, x in picture.marks.items() if name not in AT_EVERY_NEIGHBOUR | EVERYWHERE
        )
        found.append(
            {
                "marks": [shots.mark(x) for x in own],
                "legend": shots.legend(picture),
                "facts": _facts(view, place),
                "neighbour": place.neighbour(place.disc()),
            }
        )
    return found


def in_head(pack: Pack, focus: Focus, view: View, layer: Layer) -> Json:
    """For the head of the focus, at each point of its layer."""
    places = []
    for place in _each(focus, focus.scene.level_of(layer).sample.tolist()):
        picture = Picture(np.empty(0))
        if layer.is_global:
            global_head.mark_places(picture, place, layer, place.disc(layer))
        own = [shots.mark(x) for x in picture.marks.values()]
        places.append({"marks": own, "facts": _facts(view, place)})
    weights, uniform = (
        np.rint(1e4 * x.astype(float)) for x in (layer.weights[:, focus.head], layer.uniform)
    )
    return {
        "places": places,
        "uniform": pack.shared(whole(uniform)),
        "excess": whole(weights - uniform),
    }


def centres(pack: Pack, focus: Focus, layer: Layer) -> Json:
    """The marks at each of the layer's points, when it looks from there."""
    found = []
    for sample in focus.scene.level_of(layer).sample.tolist():
        picture = Picture(np.empty(0))
        if layer.is_global:
            global_head.mark_centre(picture, focus, sample)
        else:
            marks.add_axes(picture, focus, sample)
        found.append([shots.mark(x) for x in picture.marks.values()])
    return pack.shared(found)


def _facts(view: View, place: Focus) -> Markup:
    assert view.facts is not None
    view.facts(sheet := Sheet(place.theme), place)
    return joined(*sheet.html())
