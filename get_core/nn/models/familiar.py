"""A summary of the shapes that a model learned from, which tells a new kind of shape from them.

A shape is described by how the model divides it: each class's share of the area, where on the
shape the class lies, which classes meet, and how sure the model is. On a shape of another kind
the classes fall into a pattern that training never showed.
"""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float, Int
from scipy.special import softmax

from get_core._support.errors import InputError
from get_core.geometry import Graph
from get_core.geometry.build import PROFILE_SIZE

_MOST_CLASSES = 16
"""Further classes share these places in the description, so that it stays small."""
_MOST_AXES, _FOLDS = 24, 5
_NOISE = 0.01
"""The least spread that any entry of a description is taken to have."""
_TOLERANCE = 2.1
"""How many times as far out as a typical training shape a new one may lie."""
_LEAST_LIMITS = {25: 2.2, 120: 1.0}
"""By the number of meshes. A few show little of their kind's variety, so the limit is wider."""


def describe_shape(graph: Graph, logits: Float[np.ndarray, "samples classes"]) -> np.ndarray:
    """A vector that does not depend on the frames, the pose in space or the numbering."""
    level = graph.to("cpu").fine
    area, profile = (level.area / level.area.sum()).numpy(), graph.profile.cpu().numpy()
    places = min(logits.shape[1], _MOST_CLASSES)
    place_of = np.eye(places)[np.arange(logits.shape[1]) % places]
    chances = softmax(logits, axis=1)
    doubt = np.log(area @ (1 - chances.max(axis=1)) + 1e-3)
    weights = area[:, None] * (chances @ place_of)
    share = weights.sum(0)
    position = weights.T @ (profile - area @ profile) / np.sqrt(share + 1e-3)[:, None]

    near = level.log_map.norm(dim=1) < 0.4 * level.radius
    centre, neighbour = level.centre[near].numpy(), level.neighbour[near].numpy()
    chosen, contact = logits.argmax(1) % places, np.zeros((places, places))
    np.add.at(contact, (chosen[centre], chosen[neighbour]), area[centre] * area[neighbour])
    borders = contact[np.triu_indices(places, 1)] / contact.sum()
    return np.concatenate([np.sqrt(share), position.ravel(), np.sqrt(borders), [doubt]])


@dataclass(frozen=True, eq=False)
class Familiar:
    """A Gaussian over descriptions: principal axes, and one variance for all other directions."""

    mean: Float[np.ndarray, " entries"]
    axes: Float[np.ndarray, "axes entries"]
    variances: Float[np.ndarray, " axes_plus_one"]
    limit: float = np.inf

    def __repr__(self) -> str:
        return f"Familiar({len(self.mean)} entries, {len(self.axes)} axes, limit {self.limit:.3g})"

    def distance(self, descriptions: Float[np.ndarray, "*shapes entries"]) -> np.ndarray:
        """The Mahalanobis distance, per entry."""
        offset = descriptions - self.mean
        along = offset @ self.axes.T
        rest = ((offset - along @ self.axes) ** 2).sum(-1) / self.variances[-1]
        return np.sqrt(((along**2 / self.variances[:-1]).sum(-1) + rest) / len(self.mean))

    def warnings(self, graph: Graph, logits: np.ndarray) -> list[str]:
        if not self.distance(describe_shape(graph, logits)) > self.limit:
            return []
        return [
            "This shape is unlike those that the model learned from, so its result may mean "
            "nothing. A model picks from the classes that it knows, whatever it is shown."
        ]

    def as_json(self) -> dict:
        return {name: np.round(value, 7).tolist() for name, value in vars(self).items()}

    @staticmethod
    def from_json(values: dict, classes: int) -> "Familiar":
        places = min(classes, _MOST_CLASSES)
        entries = places * (1 + PROFILE_SIZE) + places * (places - 1) // 2 + 1
        try:
            mean = np.array(values["mean"], float).reshape(entries)
            axes = np.array(values["axes"], float).reshape(-1, entries)
            variances = np.array(values["variances"], float).reshape(len(axes) + 1)
            return Familiar(mean, axes, variances, float(values["limit"]))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("its summary of the training shapes does not fit") from error


def fit_familiar(
    descriptions: Float[np.ndarray, "shapes entries"], mesh: Int[np.ndarray, " shapes"]
) -> Familiar | None:
    """The limit comes from shapes that were left out of a fit, with all copies of their `mesh`."""
    fold = np.unique(mesh, return_inverse=True)[1] % _FOLDS
    if not fold.any():
        return None
    unseen = [
        _gaussian(descriptions[fold != index]).distance(descriptions[fold == index])
        for index in np.unique(fold)
    ]
    least = np.interp(len(np.unique(mesh)), list(_LEAST_LIMITS), list(_LEAST_LIMITS.values()))
    limit = float(max(_TOLERANCE * np.median(np.concatenate(unseen)), least))
    return replace(_gaussian(descriptions), limit=limit)


def _gaussian(descriptions: np.ndarray) -> Familiar:
    (count, entries), mean = descriptions.shape, descriptions.mean(0)
    _, spread, axes = np.linalg.svd(descriptions - mean, full_matrices=False)
    kept, variances = min(_MOST_AXES, count // 4, entries // 2), spread**2 / count
    rest = variances[kept:].sum() / (entries - kept)
    return Familiar(mean, axes[:kept], np.append(variances[:kept], rest) + _NOISE**2)
