"""A `Picture` as a page's data. `static/types.js` says what each field holds."""

from dataclasses import asdict
from functools import lru_cache

import numpy as np

from viewer.results import Canvas, Scene
from viewer.scene import Arrows, Dots, Focus, Lines, Picture
from viewer.scene.picture import Mark, Solid
from viewer.scene.stage import FACETED_BELOW
from viewer.shell.framing import girth_of
from viewer.shell.legend import ends
from viewer.state import UPRIGHT, Camera
from viewer.tasks.inputs import ARROW_REACH
from viewer.web.markup import Markup, css, inked, joined, tag
from viewer.web.pack import Json, Pack, whole
from viewer.widgets import Scale, as_colour

UNIT = 5000
"""Lengths are whole numbers of 1 / UNIT, on a surface of unit area."""
_LARGEST_SOLID = 10_000
"""One with more vertices is drawn as that many dots."""


def shot(pack: Pack, focus: Focus, picture: Picture) -> Json:
    scene, pictures = focus.scene, list(filter(None, (picture, picture.twin)))
    return {
        "pictures": [_picture(pack, scene, one) for one in pictures],
        "legend": legend(picture),
        "rotation": focus.state.pose.matrix().round(5).ravel().tolist(),
        "middle": scene.middle.round(5).tolist(),
        "radius": scene.radius,
    }


def close_fit(focus: Focus, picture: Picture) -> Json:
    """With this in a shot, the mesh fills its room at zoom 1."""
    girth = girth_of(focus.scene, focus.state.camera.up, focus.state.pose.rotation)
    return {"fit": {"girth": girth, "reach": ARROW_REACH if "steered" in picture.marks else 1}}


def camera(view: Camera) -> Json:
    return asdict(view) | {"up": UPRIGHT[view.up].ravel().tolist()}


def _picture(pack: Pack, scene: Scene, picture: Picture) -> Json:
    canvas, flat = picture.canvas or scene.working, picture.face_colours
    plain = (picture.colours == picture.colours[0]).all()
    if title := picture.title:
        outcome = tag("b", title.outcome, style=inked(title.colour))
        caption = joined(tag("span", title.whose), outcome)
    else:
        caption = joined(*(tag("span", line) for line in picture.caption.splitlines()))
    return {
        "mesh": _mesh(pack, canvas, canvas is scene.working),
        "colours": pack.shared(whole(picture.colours[: 1 if plain else None], 255)),
        "margins": None if flat is not None else pack.shared(_margins(canvas, picture)),
        "faceColours": None if flat is None else pack.shared(whole(flat, 255)),
        "marks": [pack.shared(mark(x)) for x in picture.marks.values() if len(x.points)],
        "caption": caption,
    }


@lru_cache(maxsize=2)
def _mesh(pack: Pack, canvas: Canvas, is_working: bool) -> Json:
    """Differences of neighbouring corners deflate better than the corners."""
    smooth = (is_working or canvas.oriented) and len(canvas.faces) >= FACETED_BELOW
    steps = np.diff(canvas.faces, axis=0, prepend=0)
    return pack.shared(
        {"vertices": whole(canvas.vertices, UNIT), "faceSteps": whole(steps), "smooth": smooth}
    )


def _margins(canvas: Canvas, picture: Picture) -> Json:
    """They matter only beside a border, and only by their ratios."""
    if picture.margins is None:
        return None
    corners = picture.colours[canvas.faces]
    border = np.zeros(len(picture.colours), bool)
    border[canvas.faces[(corners != corners[:, :1]).any(axis=(1, 2))]] = True
    margins = picture.margins * border
    return whole((margins / (margins.max() or 1)).clip(min=0.002), 500)


def mark(one: Mark) -> Json:
    if isinstance(one, Solid) and len(one.points) > _LARGEST_SOLID:
        one = Dots(one.points[:: len(one.points) // _LARGEST_SOLID + 1], one.colour, 0.003)
    assert isinstance(one, Dots | Arrows | Lines | Solid)
    data: Json = {"points": whole(one.points, UNIT), "colour": whole(np.array(one.colour), 255)}
    if isinstance(one, Solid):
        return data | {"kind": "solid", "faces": whole(one.faces)}
    data["radius"] = round(one.radius, 5)
    if isinstance(one, Dots):
        return data | {"kind": "dots"}
    if isinstance(one, Lines):
        return data | {"kind": "lines", "edgeSteps": whole(np.diff(one.edges, axis=0, prepend=0))}
    return data | {
        "kind": "arrows",
        "vectors": whole(one.vectors, UNIT),
        "normals": whole(np.broadcast_to(one.normals, one.points.shape), 20),
        "outline": one.outline and whole(np.array(one.outline), 255),
    }


def scale(bar: Scale) -> Json:
    ends_ = {"low": bar.low, "high": bar.high, "logarithmic": bar.logarithmic}
    return ends_ | {"stops": whole(bar(bar.steps(25)), 255)}


def legend(picture: Picture) -> Markup:
    entries = [
        tag("span", tag(f"i.{kind}", style=inked(colour)), label)
        for kind, key in (("swatch", picture.key), ("arrow", picture.arrow_key))
        for label, colour in key
    ]
    if bar := picture.scale:
        stops = ",".join(css(as_colour(x)) for x in bar(bar.steps(13)))
        ramp, (low, high) = (
            tag("i.ramp", style=f"background:linear-gradient(90deg,{stops})"),
            ends(bar),
        )
        entries += [tag("span", bar.title, title=bar.tip), tag("span", low, ramp, high)]
    return joined(*entries)
