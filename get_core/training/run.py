"""The folder of a training run.

    run.json                     format, model config, recipe, and the data's path and digest
    metrics.jsonl                one line per epoch
    model.safetensors            the model that was kept
    checkpoints/epoch-N.safetensors   N is 0 for the start of a model with a linear map
    graphs/                      the meshes' graphs, until the run has finished
    .lock                        held by the process that trains
    state.safetensors            weights, their means, optimiser and log after the last epoch

The state is written last, so a run that is killed repeats the epoch and rewrites the same files.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.migrations import run_description
from get_core._support.settings import decode, from_mapping
from get_core.mesh.load import naming
from get_core.nn import Model, ModelConfig
from get_core.nn.models.checkpoint import read_tensors, write_tensors
from get_core.training.average import Average
from get_core.training.recipe import Recipe

FORMAT = 3


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model = folder / "model.safetensors"
        self._description, self._state = folder / "run.json", folder / "state.safetensors"
        self._metrics, self.graphs = folder / "metrics.jsonl", folder / "graphs"

    def checkpoint(self, epoch: int) -> Path:
        return self.folder / "checkpoints" / f"epoch-{epoch:04d}.safetensors"

    def checkpoints(self) -> dict[int, Path]:
        """By the number of epochs that each has had."""
        paths = self.folder.glob("checkpoints/epoch-[0-9][0-9][0-9][0-9]*.safetensors")
        return dict(
            sorted((int(path.stem[6:]), path) for path in paths if path.stem[6:].isdecimal())
        )

    def description(self) -> dict[str, Any]:
        try:
            found = json.loads(self._description.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.folder}: is not a run, as it has no readable run.json"
            ) from error
        if not isinstance(found, dict) or found.get("format") not in range(1, FORMAT + 1):
            raise InputError(f"{self._description}: is in a newer format; upgrade get-core")
        if not all(isinstance(found.get(table), dict) for table in ("model", "train", "augment")):
            raise InputError(f"{self._description}: is damaged, as it lacks the run's settings")
        return run_description(found)

    def metrics(self) -> list[dict[str, Any]]:
        try:
            return [json.loads(line) for line in self._metrics.read_bytes().splitlines()]
        except FileNotFoundError:
            return []
        except (OSError, ValueError) as error:
            raise InputError(f"{self._metrics}: cannot be read ({error})") from error

    def config(self) -> ModelConfig | None:
        """Of the model that is trained here. None if no run has begun."""
        if not self._description.exists():
            return None
        stored = self.description()["model"]
        with naming(self._description):
            return from_mapping(ModelConfig, stored)

    def as_begun(self, recipe: Recipe) -> Recipe:
        """With the run's own values for all that was left to the defaults then, and is now."""
        if not self._description.exists():
            return recipe
        stored, now = self.description(), recipe.unset()
        tables = {}
        with naming(self._description):
            then = decode(dict[str, list[str]], stored.get("unset", now), "unset")
            for table, names in now.items():
                both = set(names) & set(then.get(table, ()))
                own = {name: x for name, x in stored[table].items() if name in both}
                tables[table] = replace(getattr(recipe, table), **own)
        return replace(recipe, **tables)

    @property
    def has_state(self) -> bool:
        return self._state.exists()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Refuse a folder that holds something else, or that another process is training in."""
        if self.folder.is_file():
            raise InputError(f"{self.folder}: is a file; a run needs a folder")
        if not self._description.exists() and any(self.folder.glob("[!.]*")):
            raise InputError(f"{self.folder}: is not empty and is not a run; choose a new `out=`")
        lock, new = FileLock(self.folder / ".lock", timeout=0), not self.folder.exists()
        try:
            lock.acquire()
        except Timeout as error:
            raise InputError(
                f"{self.folder}: is being trained in right now; wait, or choose a new `out=`"
            ) from error
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be written ({error.strerror})") from error
        try:
            yield
        finally:
            lock.release()
            if new and not self._description.exists():  # It was refused before it began.
                with suppress(OSError):
                    Path(lock.lock_file).unlink(missing_ok=True)
                    self.folder.rmdir()

    def check(self, description: dict[str, Any]) -> None:
        """Refuse a folder that holds another run."""
        if (config := self.config()) is None:
            return
        old = _flat(_as_stored(self.description() | {"model": asdict(config)}))
        new = _flat(_as_stored(description))
        if changed := [name for name in new if name in old and old[name] != new[name]]:
            name = changed[0]
            change = f"{name.removeprefix('code.')} was {old[name]}, not {new[name]}"
            raise InputError(
                f"{self.folder}: holds another run ({change}); "
                "choose a new `out=`, or start it as before to resume. "
                "To train its model further, give that as `init=`"
            )

    def start(self, description: dict[str, Any], data: Path, unset: dict[str, list[str]]) -> None:
        """`data` is not checked on resuming, as it may move. `unset` stays as the run began."""
        if self._description.exists():
            unset = self.description().get("unset", unset)
        content = {"format": FORMAT, "data_path": str(data), **description, "unset": unset}
        with atomic_write(self._description) as file:
            file.write(json.dumps(content, indent=1).encode())

    def save(
        self, model: Model, optimiser: torch.optim.Optimizer, average: Average, log: list[dict]
    ) -> None:
        """The log may begin with a line for the start, which is no epoch."""
        with atomic_write(self._metrics) as file:
            file.write("".join(json.dumps(line) + "\n" for line in log if line["epoch"]).encode())
        tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
        tensors |= {f"average/{name}": value for name, value in average.means.items()}
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        write_tensors(self._state, tensors, "get_core_run", {"format": FORMAT, "log": log})

    def restore(
        self, model: Model, optimiser: torch.optim.Optimizer, average: Average
    ) -> list[dict]:
        """Load the last finished epoch, if there is one, and return the log up to it."""
        if not self._state.exists():
            return []
        tensors, header = read_tensors(self._state, "get_core_run", FORMAT)
        owners: dict[str, dict[str, torch.Tensor]] = {}
        for key, value in tensors.items():
            owner, _, name = key.partition("/")
            owners.setdefault(owner, {})[name] = value
        try:
            model.load_state_dict(owners.pop("model"))
        except (KeyError, RuntimeError) as error:
            raise InputError(
                f"{self.folder}: holds the weights of another network; choose a new `out=`"
            ) from error
        weights, means = model.state_dict(), owners.pop("average", {})
        average.means = {name: mean.to(weights[name]) for name, mean in means.items()}
        state = {int(index): values for index, values in owners.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        return header["log"]


def _as_stored(description: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(description))


def _flat(value: Any, path: str = "") -> dict[str, Any]:
    if not isinstance(value, dict):
        return {path[1:]: value}
    return {k: v for name in value for k, v in _flat(value[name], f"{path}.{name}").items()}
