"""The geometry that the course shows: walks, shortest paths and loops."""

import numpy as np

from get_core._support.errors import InputError
from get_core.geometry.holonomy import Polyhedron
from viewer.jobs.store import Store
from viewer.results import Source
from viewer.workspaces.course.results import Journey


def fan(store: Store, source: Source, sample: int, length: float) -> list[np.ndarray]:
    """A walk for each whole degree, so that the window can follow a drag without waiting."""
    loaded = store.load(source)
    vertex = int(loaded.geometry.sampled.samples[sample])
    return [loaded.solver.walk(vertex, length * x) for x in np.exp(1j * np.radians(range(360)))]


def shortest(store: Store, source: Source, start: int, end: int) -> np.ndarray:
    """Between two drawn vertices."""
    return store.load(source).solver.geodesic(start, end).points


def journey(store: Store, source: Source, corners: tuple[int, ...]) -> Journey | str:
    """Through drawn vertices; three or more make a counter-clockwise loop. Or why there is none."""
    surface = store.load(source).geometry.surface
    shape = Polyhedron(surface.vertices, surface.faces)
    stops = [int((surface.faces == corner).any(axis=1).argmax()) for corner in corners]
    winding, holonomy, curvature = np.zeros(len(surface.vertices), int), None, shape.curvature()
    try:
        route = shape.route(stops if len(stops) < 3 else [*stops, stops[0]])
        if len(stops) > 2:
            if shape.winding(route) @ shape.areas < 0:
                route = shape.route([stops[0], *stops[::-1]])
            winding, holonomy = shape.winding(route), shape.holonomy(route)
    except InputError as error:
        return str(error)
    return Journey(
        points=route.points,
        frames=shape.carry(route),
        corners=surface.vertices[surface.faces[stops]].mean(axis=1),
        density=curvature / shape.areas,
        defects=curvature,
        winding=winding,
        holonomy=holonomy,
        curvature=float(winding @ curvature),
    )
