"""Models as single safetensors files that describe themselves.

The metadata entry `get_core` is JSON: {"format": 2, "config": {...}, "card": {...}}.
A trained model also has "familiar", the summary of its training shapes.
"""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.nesting import parse_shallow
from get_core._support.settings import from_mapping
from get_core._support.shipped import locate
from get_core.nn.models.base import Model
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.device import choose_device
from get_core.nn.models.familiar import Familiar
from get_core.nn.models.networks import build_model, head_shape, is_built_in

FORMAT = 2

Shapes = dict[str, tuple[int, ...]]


def write_tensors(
    path: str | os.PathLike[str], tensors: dict[str, torch.Tensor], key: str, header: dict[str, Any]
) -> None:
    """Write tensors atomically, with a JSON header under `key` in the metadata."""
    plain = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
    with atomic_write(path) as file:
        file.write(save(plain, {key: json.dumps(header)}))


def read_tensors(path: Path, key: str, newest: int) -> tuple[dict[str, torch.Tensor], dict]:
    """Read what `write_tensors` wrote, refusing a format above `newest`."""
    try:
        if path.stat().st_size == 0:
            raise InputError(f"{path}: the file is empty")
        with safe_open(path, "pt") as file:
            text = (file.metadata() or {}).get(key)
            if text is None:
                raise InputError(f"{path}: a safetensors file, but not one of get-core's models")
            try:
                header = parse_shallow(json.loads, text)
            except ValueError as error:
                raise InputError(f"{path}: damaged description ({error})") from error
            if not isinstance(header, dict) or type(header.get("format")) is not int:
                raise InputError(f"{path}: damaged, its description has no format number")
            if header["format"] > newest:
                raise InputError(
                    f"{path}: written in the newer format {header['format']} (this version reads "
                    f"up to {newest}); upgrade get-core"
                )
            return {name: file.get_tensor(name).clone() for name in file.keys()}, header  # noqa: SIM118
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error})") from error
    except SafetensorError as error:
        raise InputError(f"{path}: not a safetensors model, or a damaged one ({error})") from error


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Save one of get-core's own networks. A compiled one is saved as the model inside it."""
    model = getattr(model, "_orig_mod", model)
    if not is_built_in(model):
        name = type(model.network if isinstance(model, Model) else model).__name__
        raise InputError(
            "save_model stores only get-core's own networks, and load_model could not rebuild "
            f"your {name}; use torch.save(module.state_dict(), path), then load_state_dict on a "
            "new module, and get_core.as_model(module) to run it"
        )
    header = {"format": FORMAT, "config": asdict(model.config), "card": model.card}
    if model.familiar is not None:
        header["familiar"] = model.familiar.as_json()
    write_tensors(path, model.state_dict(), "get_core", header)


def load_model(
    source: str | os.PathLike[str] = "human", *, device: str | torch.device = "cpu"
) -> Model:
    """A model in evaluation mode, from a path or a shipped name. `device` may be "auto"."""
    path = locate("model", source)
    tensors, header = read_tensors(path, "get_core", FORMAT)
    if not all(isinstance(header.get(part), dict) for part in ("config", "card")):
        raise InputError(f"{path}: damaged, its description is incomplete")
    try:
        config = from_mapping(ModelConfig, header["config"])
        summary, classes = header.get("familiar"), len(config.class_names)
        familiar = None if summary is None else Familiar.from_json(summary, classes)
    except InputError as error:
        raise InputError(f"{path}: damaged description, {error}") from error
    found: Shapes = {name: value.shape for name, value in tensors.items()}
    telling = _telling_shapes(config)
    _check_shapes(path, telling, {name: found[name] for name in telling if name in found})
    with torch.random.fork_rng(devices=[]):
        model = build_model(config)
    _check_shapes(path, {name: value.shape for name, value in model.state_dict().items()}, found)
    model.load_state_dict(tensors)
    model.card, model.familiar = header["card"], familiar
    return model.to(choose_device(device)).eval()


def _check_shapes(path: Path, wanted: Shapes, found: Shapes) -> None:
    if wrong := sorted(name for name in wanted | found if wanted.get(name) != found.get(name)):
        raise InputError(f"{path}: damaged, the tensor {wrong[0]!r} does not fit the description")


def _telling_shapes(config: ModelConfig) -> Shapes:
    """Three tensors that between them show every size in the config.

    Building the largest model takes minutes and gigabytes, so these are checked first.
    """
    fields, order = config.fields, config.field_order
    degree = 0 if config.layer == "graph_attention" else config.degree
    # The rank of the Taylor basis, without solving for it. Each frequency m of the monomials joins
    # every input frequency to the output m higher: modulo N or, if exact, only where there is one.
    frequencies = [m for n in range(degree + 1) for m in range(-n, n + 1, 2)]
    rank = sum(max(order - abs(m), 0) if config.exact else order for m in frequencies)
    return {
        "encoder.0.first.value": (fields, fields, rank),
        "encoder.0.first.mix.weight": (fields, fields, order),
        "head.weight": head_shape(config),
    }
