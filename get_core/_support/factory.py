"""A model given as FILE.py:FUNCTION. Only what a person has typed is ever read in this way."""

import importlib.util
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from get_core._support.errors import InputError
from get_core._support.shipped import locate

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class Factory:
    """A function in a user's Python file that returns a module, and the weights to give that."""

    path: Path
    function: str
    weights: Path | None = None

    @staticmethod
    def parse(text: str | None, weights: str | None = None) -> "Factory | None":
        """None if the text names no Python file."""
        if not (match := re.fullmatch(r"(.+\.py)(?::(.*))?", text or "")):
            if weights:
                raise InputError("--weights needs the model's code, given as FILE.py:FUNCTION")
            return None
        if not (match[2] or "").isidentifier():
            raise InputError(f"{text}: name a function too, as in {match[1]}:build")
        if not Path(match[1]).is_file():
            raise InputError(f"{match[1]}: no such file")
        file = locate("model", weights).resolve() if weights else None
        return Factory(Path(match[1]).resolve(), match[2], file)

    def build(self, seed: int = 0) -> "nn.Module":
        """The file is imported, so what it keeps under `__main__` does not run."""
        import torch

        path, name = self.path, f"{self.path.name}:{self.function}"
        spec = importlib.util.spec_from_file_location(f"get_core_user_{path.stem}", path)
        assert spec is not None and spec.loader is not None
        script = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        try:
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(seed)
                spec.loader.exec_module(script)
                function = getattr(script, self.function, None)
                module = function() if callable(function) else None
        except (Exception, SystemExit) as error:
            cause = f"{name}: {type(error).__name__}: {error}"
            raise InputError(" ".join(cause.split())) from error
        if not callable(function):
            raise InputError(f"{path.name} has no function {self.function!r}")
        if not isinstance(module, torch.nn.Module):
            raise InputError(f"{name} must return an nn.Module, not a {type(module).__name__}")
        return module
