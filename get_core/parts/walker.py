"""Spread a few labels over a whole surface with a random walker (Grady 2006).

A place takes the label that a walk from it most likely meets first. The walk steps from patch to
patch, and seldom where the descriptors differ or across a valley.
"""

from typing import get_args

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from get_core.parts.dual import one_hot
from get_core.parts.mapping import Elements
from get_core.parts.patches import Patches

_DIFFERENCE, _CONCAVITY, _OTHER_PIECE = 12.0, 0.05, 6.0
"""How fast the logarithm of a step's weight falls with each."""
_LEAST_WEIGHT = 1e-9
_BLUR = 6
"""Steps between triangles, which round off the patches' outlines."""


class Walker:
    """Build it once for a mesh. Each `spread` then takes a few hundredths of a second.

    Args:
        patches: The mesh's `Prediction.patches`.
    """

    def __init__(self, patches: Patches) -> None:
        self.mapping, links = patches.mapping, patches.links
        self._centre, self._component = patches.centre, patches.component
        barrier = _DIFFERENCE * patches.difference(links) + _CONCAVITY * patches.concavity.clip(0)
        barrier += _OTHER_PIECE * np.not_equal(*patches.piece[links])
        weight = (patches.length / patches.gap).clip(1e-2, 1e2) * (np.exp(-barrier) + _LEAST_WEIGHT)
        steps = csr_array((weight, tuple(links)), (len(patches),) * 2)
        self._laplacian = csr_array(diags_array((steps + steps.T).sum(1)) - steps - steps.T)

        members = one_hot(patches.patch, len(patches))
        self._seeds = {on: self.mapping.votes(members, on).T.tocsr() for on in get_args(Elements)}
        self._blend = _blend(patches, members)

    def spread(self, given: np.ndarray, on: Elements = "vertices") -> Int[np.ndarray, " elements"]:
        """A label for every element. −1 in `given` means none; all others stay as they are.

        Args:
            given: A label or −1 for each element.
            on: What the elements are.
        """
        given = self.mapping.checked(given, on)
        return np.where(given >= 0, given, self.mapping.to_file(self.triangles(given, on), on))

    def triangles(self, given: np.ndarray, on: Elements) -> Int[np.ndarray, " triangles"]:
        """The same on the working triangles, for drawing. All are −1 if nothing is given.

        Args:
            given: A label or −1 for each element.
            on: What the elements are.
        """
        given = self.mapping.checked(given, on)
        numbers = np.unique(given[given >= 0])
        if not len(numbers):
            return np.full(self._blend.shape[0], -1)
        index = np.where(given >= 0, np.searchsorted(numbers, given), -1)
        seeds = (self._seeds[on] @ one_hot(index, len(numbers))).toarray()
        labels = numbers[(self._blend @ self._chances(seeds).astype(np.float32)).argmax(1)]
        if on == "vertices":
            return labels
        painted = self.mapping.from_file(given, on)
        return np.where(painted >= 0, painted, labels)

    def _chances(self, seeds: Float[np.ndarray, "patches labels"]) -> np.ndarray:
        fixed = seeds.any(1)
        chances = seeds / seeds.sum(1, keepdims=True).clip(1e-300)
        reached = np.isin(self._component, self._component[fixed])
        if (free := reached & ~fixed).any():
            rows = self._laplacian[free]
            solver = splu(
                rows[:, free].tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}
            )
            chances[free] = solver.solve(-(rows @ chances))
        if not reached.all():
            # A component without any label takes, as a whole, that of the nearest place.
            loose = np.flatnonzero(~reached)
            distance, nearest = KDTree(self._centre[reached]).query(self._centre[loose])
            order = np.argsort(distance)
            components, first = np.unique(self._component[loose[order]], return_index=True)
            source = nearest[order[first]][np.searchsorted(components, self._component[loose])]
            chances[loose] = chances[reached][source]
        return chances


def _blend(patches: Patches, members: csr_array) -> csr_array:
    """Triangles × patches. It blurs by about a patch's width at most, and not across borders."""
    dual = patches.dual
    difference = np.linalg.norm(np.subtract(*patches.triangle_descriptors[dual.links]), axis=1)
    weight = np.exp(-difference - dual.concavity.clip(0) / 50 - np.square(dual.gap / 0.02)) / 4
    step = dual.matrix(weight * np.equal(*patches.mapping.piece[dual.links]))
    step += diags_array(1 - step.sum(1))
    for _ in range(_BLUR):
        members = step @ members
    return members.astype(np.float32)
