"""The shared jobs, as the window names them without importing torch.

mypy reads the real modules, so it checks each request's arguments and result. At run time a
stand-in takes each module's place, and only the worker, which calls the job, imports it.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Job = Callable[Concatenate["Store", Arguments], Result]
SceneJob = Callable[Concatenate["Store", "Source", Arguments], Result]


@dataclass(frozen=True)
class _Function:
    name: str

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return pkgutil.resolve_name(self.name)(*arguments, **options)


class RemoteModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, function: str) -> _Function:
        return _Function(f"{self._name}:{function}")


if TYPE_CHECKING:
    from viewer.jobs import appearance, export, heads, outline, parts, scene, surface, symmetry
    from viewer.jobs.store import Store
    from viewer.results import Source
else:
    appearance = RemoteModule("viewer.jobs.appearance")
    export = RemoteModule("viewer.jobs.export")
    heads = RemoteModule("viewer.jobs.heads")
    outline = RemoteModule("viewer.jobs.outline")
    parts = RemoteModule("viewer.jobs.parts")
    scene = RemoteModule("viewer.jobs.scene")
    surface = RemoteModule("viewer.jobs.surface")
    symmetry = RemoteModule("viewer.jobs.symmetry")

__all__ = ["appearance", "export", "heads", "outline", "parts", "scene", "surface", "symmetry"]
