"""Choosing the Triton path, and what it says when it cannot be used."""

import os
import sys
from importlib.util import find_spec

import pytest
import torch

from get_core._support.errors import InputError
from get_core.kernels import attend, dispatch, use_backend
from tests.cuda.cases import random_problem

needs_triton = pytest.mark.skipif(
    not find_spec("triton") and not (sys.platform == "linux" and os.environ.get("CI")),
    reason="needs Triton",
)


def run(dtype=torch.float32):
    return attend(*random_problem((2, 3), 3, 2, 1, 1, dtype=dtype), 1, "relu")[0]


def test_a_missing_triton_is_named(monkeypatch):
    monkeypatch.setattr(dispatch, "HAS_TRITON", False)
    with pytest.raises(InputError, match="needs the package triton"), use_backend("triton"):
        run()
    monkeypatch.setenv("GET_BACKEND", "triton")
    with pytest.raises(InputError, match=r"GET_BACKEND: .* needs the package triton"):
        run()


def test_an_unknown_default_is_named_and_a_choice_in_code_overrides_it(monkeypatch):
    monkeypatch.setenv("GET_BACKEND", "fast")
    with pytest.raises(InputError, match="GET_BACKEND: unknown backend 'fast'"):
        run()
    with use_backend("plain"):
        assert run().isfinite().all()


@needs_triton
@pytest.mark.parametrize(
    ("dtype", "need"), [(torch.float32, "a CUDA device, not cpu"), (torch.float64, "in float32")]
)
def test_triton_refuses_tensors_it_cannot_take(monkeypatch, dtype, need):
    monkeypatch.setenv("GET_BACKEND", "triton")
    with pytest.raises(InputError, match=need):
        run(dtype)


@needs_triton
@pytest.mark.parametrize(
    ("field", "change", "need"),
    [
        ("weight", torch.Tensor.requires_grad_, "no gradient"),
        ("neighbour", torch.Tensor.int, "int64"),
        ("turns", lambda x: x.to("meta"), "the model's device"),
    ],
)
def test_triton_refuses_graphs_it_cannot_take(field, change, need):
    packed, edges = random_problem((2, 3), 3, 2, 1, 1)
    edges = edges._replace(**{field: change(getattr(edges, field))})
    with pytest.raises(InputError, match=need), use_backend("triton"):
        attend(packed, edges, 1, "relu")
