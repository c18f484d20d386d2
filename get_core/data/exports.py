"""Keep the meshes that we wrote out of a data set."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from get_core._support.errors import InputError
from get_core.data.content import content_digest
from get_core.mesh import load_mesh
from get_core.mesh.labels.find import LabelSearch
from get_core.mesh.originals import is_exported, is_spread_copy


@dataclass(frozen=True)
class FoundMeshes:
    meshes: list[Path]
    exports: list[Path]
    label_files: dict[Path, Path]
    """For a mesh, the copy that `spread` has labelled under a name that would not be found."""


def sort_out_exports(paths: list[Path]) -> FoundMeshes:
    """A copy that `spread` has labelled is a mesh only if its original is not among the paths."""
    ours = set(filter(is_exported, paths))
    originals = [path for path in paths if path not in ours]
    copies = [path for path in paths if path in ours and is_spread_copy(path)]
    search = LabelSearch()
    found = {x.resolve() for x in map(search.spread_copy, originals) if x} if copies else set()
    strays = [path for path in copies if path.resolve() not in found]
    by_content = defaultdict(list)
    for path in strays:
        by_content[_content(path)].append(path)
    matched = {path: by_content.get(_content(path), []) for path in originals if strays}
    label_files = {path: same[0] for path, same in matched.items() if len(same) == 1}
    alone = set(strays).difference(*matched.values())
    return FoundMeshes(
        [path for path in paths if path not in ours or path in alone],
        [path for path in paths if path in ours and path not in alone],
        label_files,
    )


def _content(path: Path) -> str:
    try:
        return content_digest(load_mesh(path))
    except InputError:  # It is refused when its turn comes.
        return str(path)
