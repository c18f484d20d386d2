"""Whether labels are finer than a network's samples can show."""

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from get_core.geometry import Geometry
from get_core.mesh import Mesh, face_average
from get_core.mesh.polygons import element_areas
from get_core.parts.dual import one_hot, winners

TOO_FINE = 0.08
"""Labels that lose more of their area at the samples are too fine for them."""


def way_to(
    mesh: Mesh, carry: csr_array, on: str, known: np.ndarray
) -> tuple[csr_array, Float[np.ndarray, " known"]]:
    """`carry`, which leads to the vertices, for the known elements; and their shares of area."""
    way, area = face_average(mesh) @ carry if on == "faces" else carry, element_areas(mesh, on)
    return way[known], area[known] / (area[known].sum() or 1)


def there_and_back(
    way: csr_array, area: np.ndarray, truth: Int[np.ndarray, " known"]
) -> Int[np.ndarray, " known"]:
    """Each element's class, after each place of the way has taken the mean of those round it."""
    votes = way.T @ (one_hot(truth, truth.max(initial=0) + 1) * area[:, None])
    return winners(way @ csr_array(votes * (1 / votes.sum(1).clip(1e-300))[:, None]))


def lost_share(mesh: Mesh, carry: csr_array, on: str, classes: np.ndarray) -> float:
    """Of the labelled area. What `carry` does not reach is lost for another reason."""
    way, area = way_to(mesh, carry, on, classes >= 0)
    back = there_and_back(way, area, truth := classes[classes >= 0])
    return float(area @ ((back != truth) & (way.sum(1) > 0)))


def too_few_samples(geometry: Geometry, on: str, true: np.ndarray, chosen: np.ndarray) -> str:
    """Sentences on the samples if they explain much of a prediction's error, and else none."""
    mesh, surface, known = geometry.mesh, geometry.surface, true >= 0
    spec = geometry.inputs.spec if geometry.inputs else None
    if spec and spec.reads == "mesh":
        return ""
    carry = csr_array(surface.to_file * ~surface.left_out[:, None]) @ geometry.sampled.lift
    lost, area = lost_share(mesh, carry, on, true), element_areas(mesh, on) * known
    wrong = area @ (chosen != true) / (area.sum() or 1)
    # A model may do far better than the samples, by its decoder, or far worse, for other reasons.
    if lost < TOO_FINE or not lost / 2 < wrong < 4 * lost:
        return ""
    remedy = "more samples" if spec and spec.detail else "detail = true"
    return (
        f"The {len(geometry.sampled.samples):,} samples are too few for these labels: carried to "
        f"the samples and back, the true labels themselves are wrong on {lost:.0%} of the area. "
        f"Train anew with {remedy} under [model]."
    )
