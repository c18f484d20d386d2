"""A pretend GPU, which computes on the CPU but refuses what CUDA or Apple's GPU would refuse.

It goes by the name `meta`, the only other device that every build of torch has.
"""

from contextlib import ExitStack, contextmanager
from importlib import import_module
from unittest.mock import patch

import torch
from safetensors import safe_open
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

DEVICE = torch.device("meta")
aten = torch.ops.aten
_INDEXING = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)


class Refused(BaseException):
    """Not an `Exception`, so that no fallback in the code under test can hide it."""


class Pretend(torch.Tensor):
    @staticmethod
    def __new__(cls, held):
        if held.dtype in (torch.float64, torch.complex128):
            raise Refused(f"{held.dtype} on the device")
        self = torch.Tensor._make_wrapper_subclass(
            cls, held.shape, held.stride(), dtype=held.dtype, device=DEVICE
        )
        self.held = held
        return self

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return _compute(operator, args, kwargs or {})

    def numpy(self, *, force=False):
        if not force:
            raise Refused("numpy() of a tensor on the device")
        return self.detach().cpu().numpy()

    def tolist(self):
        return self.held.tolist()

    def new_tensor(self, data, dtype=None):
        return torch.tensor(data, dtype=dtype or self.dtype, device=DEVICE)

    def __getitem__(self, index):
        parts = index if isinstance(index, tuple) else (index,)
        return super().__getitem__(tuple(torch.tensor(x) if type(x) is list else x for x in parts))

    def __deepcopy__(self, memo):
        copy = Pretend(self.held.clone())
        is_parameter = isinstance(self, torch.nn.Parameter)
        return torch.nn.Parameter(copy, self.requires_grad) if is_parameter else copy


def _unwrapped(value, there, here):
    """With CPU tensors throughout. `there` and `here` collect the tensors of each device."""
    kind = type(value)
    if kind is Pretend:
        there.append(value)
        return value.held
    if kind is list or kind is tuple:
        return [_unwrapped(x, there, here) for x in value]
    if kind is torch.Tensor or kind is torch.nn.Parameter:
        here.append(value)
    return value


def _compute(operator, args, kwargs):
    there, here = [], []
    held = _unwrapped(args, there, here)
    options = {name: _unwrapped(x, there, here) for name, x in kwargs.items()}
    # As on CUDA, the CPU may supply single numbers and indices, and either side of a copy.
    if there and here and operator is not aten.copy_.default:
        operands = [args[0], *args[2:3]] if operator.overloadpacket in _INDEXING else here
        if any(type(x) is not Pretend and x.ndim for x in operands):
            raise Refused(f"mixed devices in {operator}")
    if kwargs.get("device"):
        there, options["device"] = kwargs["device"] == DEVICE, torch.device("cpu")
    result = operator(*held, **options)
    if args and result is held[0]:
        if there and args[0].shape != result.shape:
            with torch._C._DisableTorchDispatch():
                args[0].as_strided_(result.shape, result.stride())
        return args[0]
    if there and isinstance(result, (list, tuple)):
        return [x if x is None else Pretend(x) for x in result]
    return Pretend(result) if there and type(result) is torch.Tensor else result


class _Mode(TorchDispatchMode):
    """Sees the tensors that arrive on the device or are made there, too."""

    @classmethod
    def _should_skip_dynamo(cls):
        return False  # Nothing is compiled here, and that guard would slow every operator.

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        return _compute(operator, args, kwargs or {})


def _made_on_cpu(make):
    """Torch would drop the numbers of a tensor that is made on `meta`."""
    return lambda data, dtype=None, device=None: make(data, dtype=dtype).to(device)


@contextmanager
def _open_unwatched(*arguments):
    """Safetensors cannot read under a dispatch mode."""
    with _disable_current_modes(), safe_open(*arguments) as file:
        yield file


@contextmanager
def pretending():
    """Within it, a model that is loaded or trained is on the pretend device."""
    import_module("torch._dynamo")  # Imported later, it would keep the replacements for good.
    replaced = {
        "get_core.nn.models.checkpoint.choose_device": lambda name: (
            "cpu" if name == "cpu" else DEVICE
        ),
        "get_core.training.loop.choose_device": lambda name: DEVICE,
        "get_core.nn.models.checkpoint.safe_open": _open_unwatched,
        "torch.tensor": _made_on_cpu(torch.tensor),
        "torch.as_tensor": _made_on_cpu(torch.as_tensor),
        "torch.Generator": lambda device=None: torch._C.Generator(),
        "torch.utils._foreach_utils._get_foreach_kernels_supported_devices": lambda: ["meta"],
        "torch.optim.optimizer._get_fused_kernels_supported_devices": lambda: ["meta"],
    }
    with ExitStack() as stack, _Mode():
        for name, replacement in replaced.items():
            stack.enter_context(patch(name, replacement))
        yield DEVICE
