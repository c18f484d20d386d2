"""What a scene is made from."""

from dataclasses import dataclass, field
from pathlib import Path

from get_core._support.factory import Factory
from get_core._support.shipped import locate
from viewer.state import Given, Overrides


def name_model(path: Path) -> str:
    """Every run keeps a `model.safetensors`, so that one goes by its folder's name."""
    return (path.name == "model.safetensors" and path.parent.resolve().name) or path.stem


@dataclass(frozen=True)
class Source:
    """All that a worker needs to rebuild a scene, also one that has just been restarted."""

    mesh: str
    model: str
    flip: bool
    device: str
    stamps: tuple[tuple[Path, int], ...]
    """The mesh's and the model's file, with the times at which they were last written."""
    pickled: bytes | None = field(default=None, repr=False)
    """A model from `viewer.show`, or a `Factory` from the command. It never comes from a file."""
    overrides: Overrides = ()
    signals: Given = ()
    arrays: bytes | None = field(default=None, repr=False)
    """The pickled signals that `viewer.show` was handed. They count as the mesh's own."""
    geometry_only: bool = False
    """Whether the network is left to wait, as nothing on screen needs it."""
    code: Factory | None = None
    """From the command. It builds the network for its own weights, and for any that need code."""
    subject: tuple[Path, int] | None = None
    """Where many share the mesh: the stamp of this one's own file, which has its signals."""

    @staticmethod
    def of(
        mesh: str,
        model: str,
        flip: bool,
        device: str,
        pickled: bytes | None = None,
        overrides: Overrides = (),
    ) -> "Source":
        def stamp(path: Path) -> tuple[Path, int]:
            return path, path.stat().st_mtime_ns

        first = stamp(locate("mesh", mesh))
        second = stamp(locate("model", model)) if pickled is None else (Path(model), 0)
        return Source(mesh, model, flip, device, (first, second), pickled, overrides)

    @property
    def model_name(self) -> str:
        return name_model(self.stamps[1][0])

    @property
    def subject_path(self) -> str | None:
        return str(self.subject[0]) if self.subject else None

    @property
    def network(self) -> tuple:
        """Equal for sources with the same model, set up in the same way."""
        return self.stamps[1], self.pickled, self.overrides
