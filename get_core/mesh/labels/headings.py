"""What the name of a column, an array or a property says about its values."""

import re
from collections.abc import Iterable

from get_core.mesh.labels.types import Element, NotLabelsError

_ELEMENTS: dict[str, Element] = {
    **dict.fromkeys(("vertex", "vertices", "vert", "point"), "vertices"),
    **dict.fromkeys(("face", "faces", "triangle", "polygon", "cell"), "faces"),
    **dict.fromkeys(("edge", "edges"), "edges"),
}
_ELEMENT = "|".join(_ELEMENTS)
_NUMBER = "ids?|index|idx|no|number"
# CloudCompare puts "scalar" before the name of every property.
_LABEL = re.compile(
    f"(?:scalar)?(?P<element>{_ELEMENT})?"
    "(?:(?:part|class|seg|segment|gt|true|semantic)?labels?"
    "|class|classes|classification|parts?|seg|segments?|segmentation|category|region"
    "|gt|groundtruth)"
    f"(?:{_NUMBER})?"
)
_INDEX = re.compile(f"(?P<element>{_ELEMENT})?(?:{_NUMBER}|row|unnamed0)?")


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def is_label(heading: str) -> bool:
    return bool(_LABEL.fullmatch(_letters(heading)))


def is_index(heading: str) -> bool:
    """Such a column numbers the elements. Pandas and R give it no name."""
    return bool(_INDEX.fullmatch(_letters(heading)))


def element_of(heading: str) -> Element | None:
    """Faces, for `face`, `face_id` and `face_label`."""
    match = _LABEL.fullmatch(_letters(heading)) or _INDEX.fullmatch(_letters(heading))
    return _ELEMENTS.get(match["element"]) if match else None


def choose_label(headings: Iterable[str], what: str, on: Element | None = None) -> str:
    """The one heading that means labels. `label` goes before such names as `part` and `class`."""
    given = list(headings)
    found = [heading for heading in given if is_label(heading)]
    found = [x for x in found if on and element_of(x) == on] or found
    found = [x for x in found if "label" in _letters(x)] or found
    found = [x for x in found if "classification" not in _letters(x)] or found
    found = [x for x in found if _letters(x) in ("label", "labels")] or found
    if len(found) == 1:
        return found[0]
    listed = ", ".join(repr(heading[:30]) for heading in (found or given)[:8])
    if found:
        raise NotLabelsError(f"it is unclear which {what} holds the labels ({listed}); keep one")
    has = f", so it is unclear which holds the labels ({listed})" if given else ""
    raise NotLabelsError(f"has no {what} named 'label'{has}")
