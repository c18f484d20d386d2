"""Split a segmenter's errors into shifted borders, stray islands and wrong parts.

A patch is a connected set of wrong elements that got the same class. Lengths and areas are those
of the working surface, on which the largest object has unit area.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Int

from get_core._support.brief import Brief
from get_core.geometry import Geometry
from get_core.mesh import Mesh
from get_core.tasks.segmentation.elements import Elements, elements_of
from get_core.tasks.segmentation.resolution import too_few_samples

REMEDIES = {
    "shifted borders": (
        'To move them onto creases, tick "Refine the borders" in the Explore tab, or run '
        "get-core predict MESH --model MODEL --refine --out FILE. If little changes, check that "
        "the training meshes agree on where each part ends."
    ),
    "stray islands": (
        '"Refine the borders" in the Explore tab removes most of them. If the spot is in the '
        "label file, paint over it in the Label tab."
    ),
    "wrong parts": (
        "Look for a wrong label at the similar places of the training meshes, and mend it in the "
        "Label tab. If there is none, label more meshes like this one. Then run get-core train "
        "DATA --init MODEL --out RUN."
    ),
}
"""The kinds of errors, each with what usually helps."""
_TENSION = "To shorten the borders, put --on faces --tension 9 in place of --refine."
UNLABELLED, RIGHT, BORDER, ISLAND, PART = range(-1, 4)

REACH = 0.05
"""How far a border may have moved, for three quarters of its patch."""
SMALL = 0.01
"""A smaller patch is an island, or else a shifted border however far it reaches."""
SPECK = 0.001
"""A smaller true region is an island in the labels, and no part."""
LABEL_REACH = 0.025
"""How far a label is taken to hold for the unlabelled elements round it."""


@dataclass(frozen=True, eq=False, repr=False)
class ErrorKinds(Brief):
    """The kind of each of a segmenter's errors on one mesh.

    Args:
        shares: The share of the labelled area that each kind takes, in the order of `REMEDIES`.
        kinds: For each element: −1 for unlabelled, 0 for right, and then 1, 2 and 3 in that order.
        on: Whether the elements are the file's "vertices" or its "faces".
        patches: For each kind that occurs, the vertices of its largest patch, from the middle out.
        cause: Says so if the samples are too few for the labels, and is empty otherwise.
    """

    shares: dict[str, float]
    kinds: Int[np.ndarray, " elements"]
    on: str
    patches: dict[str, Int[np.ndarray, " vertices"]]
    cause: str = ""

    @property
    def largest(self) -> dict[str, int]:
        """For each kind that occurs, a vertex in the middle of its largest patch."""
        return {name: int(vertices[0]) for name, vertices in self.patches.items()}

    @property
    def remedies(self) -> dict[str, str]:
        """The `cause` if there is one, or else `REMEDIES` as they suit these elements."""
        if self.cause:
            return dict.fromkeys(REMEDIES, self.cause)
        on_faces = {"shifted borders": f"{REMEDIES['shifted borders']} {_TENSION}"}
        return REMEDIES | (on_faces if self.on == "faces" else {})


def error_kinds(geometry: Geometry, on: str, true: np.ndarray, chosen: np.ndarray) -> ErrorKinds:
    """From indices of classes, with −1 for unlabelled and for left out, which is a wrong part."""
    elements = elements_of(geometry, on)
    kinds = _kinds(elements, np.where(chosen < 0, UNLABELLED, true), chosen)
    kinds = np.select([true < 0, chosen < 0], [UNLABELLED, PART], kinds)
    areas = np.bincount(kinds - UNLABELLED, elements.area, 5)[1:]
    shares = dict(zip(REMEDIES, (areas[BORDER:] / areas.sum()).tolist(), strict=True))
    patches = {
        name: _vertices(geometry.mesh, on, _largest_patch(elements, kinds == kind))
        for kind, name in enumerate(REMEDIES, BORDER)
        if shares[name]
    }
    return ErrorKinds(shares, kinds, on, patches, too_few_samples(geometry, on, true, chosen))


def _kinds(elements: Elements, truth: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    truth = _completed(elements, truth, chosen)
    wrong, parts = truth != chosen, elements.regions(truth)
    patches = elements.regions(np.where(wrong, chosen, -1))
    size, part_size = elements.total(patches), elements.total(parts)

    # A border has moved where a patch continues a right region of the class that it got.
    ends = elements.links[:, np.equal(*chosen[elements.links])]
    seam = np.zeros(len(truth), bool)
    seam[ends[wrong[ends] & ~wrong[ends[::-1]]]] = True
    near = elements.total(patches, elements.nearest(seam, REACH, patches) >= 0)
    shifted = (near > 0) & ((size < SMALL) | (near >= 0.75 * size))

    missed = wrong & (elements.total(parts, wrong) > part_size / 2)
    speck = missed & (part_size < SPECK)
    lost = missed & ~speck
    lost |= elements.total(patches, lost) > size / 2
    cases = [~wrong, lost, speck & (size < SMALL), shifted, size < SMALL]
    return np.select(cases, [RIGHT, PART, ISLAND, BORDER, ISLAND], PART)


def _completed(elements: Elements, truth: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Small gaps in the labels must not cut a patch up. In large ones the model is believed.

    Its small regions are not, or an island that reaches into a gap would pass for a border.
    """
    if (truth >= 0).all():
        return truth
    near, any_source = (elements.nearest(truth >= 0, x) for x in (LABEL_REACH, np.inf))
    doubted = (elements.total(elements.regions(chosen)) < SMALL) & (any_source >= 0)
    return np.where((near >= 0) | doubted, truth[any_source], chosen)


def _largest_patch(elements: Elements, among: np.ndarray) -> np.ndarray:
    regions = elements.regions(among)
    inside = np.flatnonzero(regions == regions[elements.total(regions, among).argmax()])
    centres = elements.centres[inside]
    middle = np.average(centres, axis=0, weights=elements.area[inside])
    return inside[np.argsort(np.linalg.norm(centres - middle, axis=1), kind="stable")]


def _vertices(mesh: Mesh, on: str, elements: np.ndarray) -> np.ndarray:
    """Of each face, three corners."""
    if on == "vertices":
        return elements
    return mesh.corners[mesh.face_offsets[elements, None] + np.arange(3)].ravel()
