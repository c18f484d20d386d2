"""Models as single safetensors files that describe themselves.

The metadata entry `get_core` is JSON: {"format": 3, "config": {...}, "card": {...}}. A trained
model also has "familiar", the summary of its training shapes. A network that its config does not
describe has "code": its class's name, the form of each target and an outline. No file is run.
"""

import json
import logging
import os
import textwrap
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.migrations import model_config, model_tensors
from get_core._support.nesting import parse_shallow
from get_core._support.settings import decode, from_mapping
from get_core._support.shipped import locate, shipped
from get_core.geometry import GraphSettings
from get_core.nn.models.base import Model
from get_core.nn.models.config import ModelConfig
from get_core.nn.models.declared import Form, Output
from get_core.nn.models.device import choose_device
from get_core.nn.models.familiar import Familiar
from get_core.nn.models.networks import build_model, head_shape
from get_core.nn.models.outline import difference, outline
from get_core.nn.models.stock import has_stock_head, is_stock, renew_head
from get_core.nn.models.wrapping import as_model, network_of, outputs_of, wrap

FORMAT = 3

_LOG = logging.getLogger("get_core")
_LEARNED = {
    *("task", "class_names", "class_labels", "signals", "targets", "tension", "closed"),
    *(x.name for x in fields(GraphSettings)),
}
"""The options that go with the weights, and not with the code."""

Shapes = dict[str, tuple[int, ...]]


def write_tensors(
    path: str | os.PathLike[str], tensors: dict[str, torch.Tensor], key: str, header: dict[str, Any]
) -> None:
    """Write tensors atomically, with a JSON header under `key` in the metadata."""
    plain = {name: _alone(value) for name, value in tensors.items()}
    with atomic_write(path) as file:
        file.write(save(plain, {key: json.dumps(header)}))


def _alone(value: torch.Tensor) -> torch.Tensor:
    """safetensors refuses tensors that share their memory, as tied weights do."""
    return value.detach().cpu().clone(memory_format=torch.contiguous_format)


def read_tensors(path: Path, key: str, newest: int) -> tuple[dict[str, torch.Tensor], dict]:
    """Read what `write_tensors` wrote, up to the format `newest`. Other files have no header."""
    try:
        if path.stat().st_size == 0:
            raise InputError(f"{path}: the file is empty")
        with safe_open(path, "pt") as file:
            text = (file.metadata() or {}).get(key)
            header = {} if text is None else _header(path, text, newest)
            return {name: file.get_tensor(name).clone() for name in file.keys()}, header  # noqa: SIM118
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error})") from error
    except SafetensorError as error:
        if path.suffix.lower() in (".pt", ".pth", ".ckpt"):
            raise InputError(
                f"{path}: not a safetensors model, and PyTorch's own files are never opened; "
                "convert it with safetensors.torch.save_file(module.state_dict(), path)"
            ) from error
        raise InputError(f"{path}: not a safetensors model, or a damaged one ({error})") from error


def _header(path: Path, text: str, newest: int) -> dict:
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
    return header


@dataclass(frozen=True)
class _Code:
    name: str
    forms: tuple[Form, ...] = ()
    outline: dict[str, str] = field(default_factory=dict)


def save_model(model: nn.Module, path: str | os.PathLike[str]) -> None:
    """Store a model's weights, config and card in one file.

    A stock model opens again by itself. The file of an edited model, or of your own network, says
    that it needs its code: open it with `load_model(path, into=...)`.

    Args:
        model: Any model or module. A compiled one is saved as the model inside it.
        path: A `.safetensors` file, which is replaced if it exists.
    """
    model = as_model(model)
    header: dict[str, Any] = {"format": FORMAT, "config": asdict(model.config), "card": model.card}
    if not is_stock(model):
        forms = tuple(x.form for x in outputs_of(model))
        header["code"] = asdict(_Code(type(model.network).__name__, forms, outline(model.network)))
    if model.familiar is not None:
        header["familiar"] = model.familiar.as_json()
    write_tensors(path, model.network.state_dict(), "get_core", header)


def load_model(
    source: str | os.PathLike[str] = "human",
    *,
    into: nn.Module | None = None,
    device: str | torch.device = "cpu",
) -> Model:
    """A stored model, in evaluation mode.

    Args:
        source: A `.safetensors` file, or the name of a shipped model.
        into: The module that takes the weights, for a file that needs its code. It may also take
            a plain safetensors file of its `state_dict()`.
        device: "cpu", "cuda", "cuda:N", "mps", or "auto" for a GPU if one works.
    """
    path = locate("model", source)
    tensors, header = read_tensors(path, "get_core", FORMAT)
    if not header and into is not None:
        return _filled(as_model(into), tensors, path).to(choose_device(device)).eval()
    config, code, familiar = _described(path, header)
    if into is not None:
        model = _filled(_adopted(into, config, code), tensors, path)
        stored, now = _options(config) | (code.outline if code else {}), _options(model.config)
        if changed := difference(stored, now | outline(model.network)):
            _LOG.warning("warning: %s was saved from another network: %s", path, changed)
    elif code is None:
        model = _stock(config, model_tensors(tensors), path)
        model.shipped_name = path.stem if path in shipped("model").values() else None
    else:
        raise InputError(
            f"{path}: holds the weights of your own {code.name}, and needs its code. Give a "
            "command FILE.py:FUNCTION as the model, with --weights or --run, or call "
            "load_model(path, into=module)"
        )
    model.card, model.familiar = header["card"], familiar
    return model.to(choose_device(device)).eval()


def needs_code(path: Path) -> bool:
    return "code" in read_tensors(path, "get_core", FORMAT)[1]


def _described(path: Path, header: dict) -> tuple[ModelConfig, _Code | None, Familiar | None]:
    if not header:
        raise InputError(f"{path}: a safetensors file, but not one of get-core's models")
    if not all(isinstance(header.get(part), dict) for part in ("config", "card")):
        raise InputError(f"{path}: damaged, its description is incomplete")
    try:
        config = from_mapping(ModelConfig, model_config(header["config"], header["format"]))
        code = decode(_Code | None, header.get("code"), "code")
        if code and len(code.forms) != len(config.targets):
            raise InputError("its targets lack their forms")
        summary, classes = header.get("familiar"), len(config.class_names)
        return config, code, None if summary is None else Familiar.from_json(summary, classes)
    except InputError as error:
        raise InputError(f"{path}: damaged description, {error}") from error


def _stock(config: ModelConfig, tensors: dict[str, torch.Tensor], path: Path) -> Model:
    found: Shapes = {name: value.shape for name, value in tensors.items()}
    telling = _telling_shapes(config)
    _check_shapes(path, telling, {name: found[name] for name in telling if name in found})
    with torch.random.fork_rng(devices=[]):
        model = build_model(config)
    _check_shapes(path, {name: value.shape for name, value in model.state_dict().items()}, found)
    model.load_state_dict(tensors)
    return model


def _adopted(module: nn.Module, config: ModelConfig, code: _Code | None) -> Model:
    """The module under the stored config, which has the classes and settings that it learned."""
    module = network_of(getattr(module, "_orig_mod", module))
    if not isinstance(module, Model):
        forms = code.forms if code else [Output.of(x).form for x in config.targets]
        return wrap(module, config, tuple(map(Output, config.targets, forms)))
    if has_stock_head(module) and config.outputs != module.config.outputs:
        renew_head(module, config)
    learned = {name: x for name, x in vars(config).items() if name in _LEARNED}
    module.config = replace(module.config, **learned)  # Its other options describe its layers.
    return module


def _options(config: ModelConfig) -> dict[str, str]:
    return {f"the option {name}": repr(x) for name, x in vars(config).items()}


def _filled(model: Model, tensors: dict[str, torch.Tensor], path: Path) -> Model:
    try:
        model.network.load_state_dict(tensors)
    except RuntimeError as error:
        cause = textwrap.shorten(str(error).partition("\n")[2], 200)
        name = type(model.network).__name__
        raise InputError(f"{path}: these weights do not fit this {name}. {cause}") from error
    return model


def _check_shapes(path: Path, wanted: Shapes, found: Shapes) -> None:
    if wrong := sorted(name for name in wanted | found if wanted.get(name) != found.get(name)):
        raise InputError(f"{path}: damaged, the tensor {wrong[0]!r} does not fit the description")


def _telling_shapes(config: ModelConfig) -> Shapes:
    """A few tensors that between them show every size in the config.

    Building the largest model takes minutes and gigabytes, so these are checked first.
    """
    fields, order = config.fields, config.field_order
    degree = 0 if config.layer == "graph_attention" else config.degree
    # The rank of the Taylor basis, without solving for it. Each frequency m of the monomials joins
    # every input frequency to the output m higher: modulo N or, if exact, only where there is one.
    frequencies = [m for n in range(degree + 1) for m in range(-n, n + 1, 2)]
    rank = sum(max(order - abs(m), 0) if config.exact else order for m in frequencies)
    shapes: Shapes = {
        "encoder.0.first.value_weight": (fields, fields, rank),
        "encoder.0.first.mix.weight": (fields, fields, order),
        "head.weight": head_shape(config),
    }
    if config.global_blocks:
        last = f"middle.blocks.{config.global_blocks - 1}"
        shapes[f"{last}.attention_norm.mean_gain"] = (config.global_fields,)
    return shapes
