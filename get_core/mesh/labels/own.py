"""Labels that a mesh file has itself, as a property of its vertices or faces."""

from typing import Any

from get_core._support.errors import InputError
from get_core.mesh.formats import mesh_suffix
from get_core.mesh.formats.gifti import open_gifti
from get_core.mesh.labels.arrays import from_array
from get_core.mesh.labels.gifti import named_by_table
from get_core.mesh.labels.headings import choose_label, is_label
from get_core.mesh.labels.types import Element, NotLabelsError, Stored
from get_core.mesh.types import Mesh


def has_own_labels(mesh: Mesh) -> bool:
    """Whether it has true labels as a property. Those in an exported prediction are no truth."""
    return not mesh.predicted and any(map(is_label, [*mesh.vertex_arrays, *mesh.face_arrays]))


def own_labels(mesh: Mesh, on: Element | None) -> Stored:
    """From a property of the mesh's vertices or faces."""
    arrays: dict[Element, dict[str, Any]] = {
        "vertices": mesh.vertex_arrays,
        "faces": mesh.face_arrays,
    }
    labelled = [element for element, named in arrays.items() if any(map(is_label, named))]
    if not labelled:
        raise NotLabelsError("is a mesh whose vertices and faces have no property named 'label'")
    if len(labelled) > 1 and on not in labelled:
        raise InputError("has labels on both vertices and faces; choose with `labels_on=`")
    element = on if on is not None and on in labelled else labelled[0]
    stored = from_array(arrays[element][choose_label(arrays[element], "property")], element)
    if mesh.path is not None and mesh_suffix(mesh.path) in (".gii", ".gii.gz"):
        return named_by_table(stored.values, open_gifti(mesh.path, []))
    return stored
