"""The folder of a training run.

    run.json                     format, model config, recipe and a digest of the data
    metrics.jsonl                one line per epoch
    model.safetensors            the model that was kept
    checkpoints/epoch-N.safetensors
    state.safetensors            weights, optimiser and log after the last finished epoch

The state is written last, so a run that is killed repeats the epoch and rewrites the same files.
"""

import json
from pathlib import Path
from typing import Any

import torch

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core.nn import Model
from get_core.nn.models.checkpoint import read_tensors, write_tensors
from get_core.training.origin import succeeds

FORMAT = 2
_IMPLIED: dict[str, Any] = {
    "model.hidden": 0,
    "model.tension": 0.0,
    "model.skin": False,
    "model.fill_holes": True,
    "model.drop_floor": False,
    "train.optimiser": "adamw",
    "train.sources": [],
    "augment.subdivisions": 1,
}
"""What a description means by leaving these settings out."""
_NEW_DEFAULTS = ("skin", "fill_holes", "drop_floor", "tension")
"""Model settings that a new run, or a shipped model to start from, has changed since format 1."""


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model = folder / "model.safetensors"
        self._description, self._state = folder / "run.json", folder / "state.safetensors"
        self._metrics = folder / "metrics.jsonl"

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
        return found

    def metrics(self) -> list[dict[str, Any]]:
        try:
            return [json.loads(line) for line in self._metrics.read_bytes().splitlines()]
        except FileNotFoundError:
            return []
        except (OSError, ValueError) as error:
            raise InputError(f"{self._metrics}: cannot be read ({error})") from error

    def earlier_defaults(self) -> dict[str, Any]:
        """The model settings that a run in format 1 keeps, where today's defaults differ."""
        if not self._description.exists() or self.description()["format"] > 1:
            return {}
        old = _IMPLIED | _flat(self.description())
        return {name: old[f"model.{name}"] for name in _NEW_DEFAULTS}

    def check(self, description: dict[str, Any]) -> None:
        """Refuse a folder that holds anything but this same run."""
        if self.folder.is_file():
            raise InputError(f"{self.folder}: is a file; a run needs a folder")
        if self._description.exists():
            old = _IMPLIED | _flat(self.description())
            new = _flat(json.loads(json.dumps(description)))
            if succeeds(new["init"], old.get("init")):
                del new["init"]
            if changed := [name for name in new if name in old and old[name] != new[name]]:
                name = changed[0]
                raise InputError(
                    f"{self.folder}: holds another run ({name} was {old[name]}, not {new[name]}); "
                    "choose a new --out, or repeat the first command to resume. "
                    "To train its model further, give that to --init"
                )
        elif any(not path.name.startswith(".") for path in self.folder.glob("*")):
            raise InputError(f"{self.folder}: is not empty and is not a run; choose a new --out")

    def start(self, description: dict[str, Any]) -> None:
        if self._description.exists():
            return
        with atomic_write(self._description) as file:
            file.write(json.dumps({"format": FORMAT, **description}, indent=1).encode())

    def save(self, model: Model, optimiser: torch.optim.Optimizer, log: list[dict]) -> None:
        with atomic_write(self._metrics) as file:
            file.write("".join(json.dumps(line) + "\n" for line in log).encode())
        tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        write_tensors(self._state, tensors, "get_core_run", {"format": FORMAT, "log": log})

    def restore(self, model: Model, optimiser: torch.optim.Optimizer) -> list[dict]:
        """Load the last finished epoch, if there is one, and return the log up to it."""
        if not self._state.exists():
            return []
        tensors, header = read_tensors(self._state, "get_core_run", FORMAT)
        owners: dict[str, dict[str, torch.Tensor]] = {}
        for key, value in tensors.items():
            owner, _, name = key.partition("/")
            owners.setdefault(owner, {})[name] = value
        model.load_state_dict(owners.pop("model"))
        state = {int(index): values for index, values in owners.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        return header["log"]


def _flat(value: Any, path: str = "") -> dict[str, Any]:
    if not isinstance(value, dict):
        return {path[1:]: value}
    return {k: v for name in value for k, v in _flat(value[name], f"{path}.{name}").items()}
