"""Sum up in a few lines what was mended in many meshes, and which of them to distrust."""

from collections import defaultdict

from get_core.geometry import Geometry
from get_core.geometry.trust import mesh_warnings

_MOST_REPAIRS = 4
"""The kinds of repair that get a line each. Rarer ones share one."""


class GeometrySummary:
    """Give it one `Geometry` after another. It keeps only their names and sentences."""

    def __init__(self) -> None:
        self._meshes: set[str] = set()
        # By kind, and then by the mesh's name, so that a mesh that comes twice counts once.
        self._repairs: dict[str, dict[str, str]] = defaultdict(dict)
        self._warnings: dict[str, dict[str, str]] = defaultdict(dict)

    def add(self, geometry: Geometry, name: str | None = None) -> None:
        """`name` is the mesh's within its data set, where the file's own need not be unique."""
        name = name or geometry.mesh.name
        self._meshes.add(name)
        for repair in geometry.surface.repairs:
            self._repairs[repair.kind][name] = repair.message
        for sentence in mesh_warnings(geometry):
            # What follows the colon has the mesh's own figures.
            self._warnings[sentence.partition(":")[0]][name] = sentence

    def lines(self) -> list[str]:
        """Skins, then the commonest repairs, then warnings. There are none for clean meshes."""
        kinds = sorted(self._repairs, key=lambda kind: (kind != "skin", -len(self._repairs[kind])))
        lines = [f"In {self._example(self._repairs[kind])}" for kind in kinds[:_MOST_REPAIRS]]
        if rest := kinds[_MOST_REPAIRS:]:
            others = {name: ", ".join(rest) for kind in rest for name in self._repairs[kind]}
            lines.append(f"Rarer repairs in {self._example(others)}")
        return lines + [f"warning: in {self._example(x)}" for x in self._warnings.values()]

    def _example(self, found: dict[str, str]) -> str:
        name, total = min(found), len(self._meshes)
        if len(found) == 1:
            return f"{name}: {found[name]}"
        return f"{len(found)} of {total} meshes, such as {name}: {found[name]}"
