"""COLLADA.

pycollada rounds positions and transforms to single precision and ignores accessors, so the XML is
read here.
"""

from collections import ChainMap, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from get_core._support.progress import Progress
from get_core.mesh.formats.bind_pose import BindPose
from get_core.mesh.formats.collada_data import ColladaData
from get_core.mesh.formats.guards import damaged, refusing_damage
from get_core.mesh.formats.scene import Matrix, Part, join_parts, walk
from get_core.mesh.types import Mesh

_INSTANCES = ("instance_geometry", "instance_controller")


def read_collada(path: Path, progress: Progress) -> Mesh:
    """Each geometry of the scene, once for each node that shows it, in the bind pose."""
    notes: list[str] = []
    with refusing_damage("COLLADA"):
        return join_parts(_placed_geometries(ColladaData(path, notes), notes), notes)


def _placed_geometries(data: ColladaData, notes: list[str]) -> Iterator[tuple[Part, Matrix]]:
    part = cache(data.part)
    if (chosen := data.root.find("scene/instance_visual_scene")) is not None:
        top = data.target(chosen.attrib["url"], "visual_scene")
    elif (first := data.root.find("library_visual_scenes/visual_scene")) is not None:
        top = first
    else:
        yield from ((part(x), np.eye(4)) for x in data.root.iterfind("library_geometries/geometry"))
        return

    scene = _Scene(data, top)
    geometries: dict[int, Element] = {}
    skins, bind_shapes = {}, {}
    for instance, copies in scene.copies.items():
        if instance.tag not in _INSTANCES:
            continue
        geometry, skin = _geometry_and_skin(data, instance)
        geometries |= dict.fromkeys(copies, geometry)
        if skin is None:
            continue
        stated = skin.find("bind_shape_matrix")
        bind_shape = np.eye(4) if stated is None else data.numbers(stated).reshape(4, 4)
        joints = scene.joints(instance, skin)
        for nth, copy in enumerate(copies):
            if joints:  # Each copy of a character has its own copy of the skeleton.
                skins[copy] = {at[nth % len(at)]: inverse @ bind_shape for at, inverse in joints}
            else:
                bind_shapes[copy] = bind_shape
    pose = BindPose(skins, scene.world, scene.parents, notes)
    skinned = pose.of_skin | bind_shapes
    for index in sorted(geometries):
        place = skinned[index] if index in skinned else pose.of_node(index, scene.world[index])
        yield part(geometries[index]), place


def _geometry_and_skin(data: ColladaData, instance: Element) -> tuple[Element, Element | None]:
    """What an instance shows. Many characters have a morph between their skin and their mesh."""
    element = data.target(instance.attrib["url"], instance.tag.removeprefix("instance_"))
    skin, passed = None, set()
    while element.tag == "controller":
        steps = element.findall("skin") + element.findall("morph")
        if element in passed or not steps:
            raise damaged("COLLADA", f"the controller {element.get('id')} leads to no geometry")
        passed.add(element)
        if steps[0].tag == "skin":
            skin = steps[0]
        element = data.target(steps[0].attrib["source"], "geometry", "controller")
    return element, skin


class _Scene:
    """The nodes and instances, numbered depth first. Each copy of one has a number of its own."""

    def __init__(self, data: ColladaData, top: Element) -> None:
        self._data, self._top = data, top
        self._names: dict[Element, dict[str, Element]] = {}
        self.world: dict[int, Matrix] = {}
        self.parents: dict[int, int] = {}
        self.copies: dict[Element, list[int]] = defaultdict(list)
        children = cache(self._children)
        awaiting_children = [-1] * len(children(top))
        for index, (element, matrix) in enumerate(walk(children(top), children)):
            self.world[index], self.parents[index] = matrix, awaiting_children.pop()
            awaiting_children += [index] * len(children(element))
            self.copies[element].append(index)

    def joints(self, instance: Element, skin: Element) -> list[tuple[list[int], Matrix]]:
        """The copies and the inverse bind matrix of each of a skin's joints that the scene has."""
        names = self._data.rows(skin, "joints", "JOINT", 1).ravel()
        inverses = self._data.rows(skin, "joints", "INV_BIND_MATRIX", 16).reshape(-1, 4, 4)
        if len(names) != len(inverses):
            raise damaged("COLLADA", f"a skin has {len(names)} joints and {len(inverses)} matrices")
        # Two characters' joints may have the same names, so their own skeletons go first.
        urls = [(x.text or "").strip() for x in instance.iterfind("skeleton")]
        roots = [root for url in urls if (root := self._data.find(url, "node")) is not None]
        named = ChainMap(*map(self._nodes_by_name, [*roots, self._top, self._data.root]))
        return [
            (self.copies[named[name]], inverse)
            for name, inverse in zip(names, inverses, strict=True)
            if name in named
        ]

    def _nodes_by_name(self, root: Element) -> dict[str, Element]:
        """A joint goes by its `sid` or its `id`, or with some exporters by its `name`."""
        if root not in self._names:
            nodes = [node for node in root.iter("node") if node in self.copies][::-1]
            self._names[root] = {x.get(key, ""): x for key in ("name", "id", "sid") for x in nodes}
        return self._names[root]

    def _children(self, parent: Element) -> list[tuple[Element, Matrix]]:
        children = [
            self._data.target(x.attrib["url"], "node") if x.tag == "instance_node" else x
            for x in parent
            if x.tag in ("node", "instance_node", *_INSTANCES)
        ]
        return [(child, self._data.local_matrix(child)) for child in children]
