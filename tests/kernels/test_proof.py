"""When `auto` trusts a GPU and its fused kernels. No GPU is needed: the trial is stood in for."""

import json
import sys

import numpy as np
import pytest
import torch

from get_core import InputError
from get_core.analysis.prediction import infer
from get_core.analysis.replay import Replay
from get_core.kernels import dispatch, fused_cpu, proof, trial
from get_core.nn.models import device as devices

CUDA, SHAPE = torch.device("cuda", 0), proof.LayerShape(9, 12, 2, 6, False)


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """The path that a new process takes, with this script as its trial."""
    gpu = {"GPU": "a card", "driver": "1"}
    monkeypatch.setenv("GET_CACHE", str(tmp_path))
    monkeypatch.setattr(proof, "describe_gpu", lambda device: gpu)
    monkeypatch.setattr(dispatch, "HAS_TRITON", True)

    def path(script, shape=SHAPE, **changes):
        gpu.update(changes)
        proof.is_proved.cache_clear()
        monkeypatch.setattr(proof, "TRIAL", [sys.executable, "-c", script])
        return dispatch.path_for(CUDA, shape)

    yield path
    proof.is_proved.cache_clear()


def printing(error=1e-6, plain=5, fused=1):
    return f"print({json.dumps({'error': error, 'plain': plain, 'fused': fused})!r})"


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (printing(error=0.3), "differ from the plain path by 3.0e-01"),
        (printing(error=float("nan")), "differ from the plain path by nan"),
        (printing(fused=10), "are only 0.5 times as fast"),
    ],
)
def test_a_failed_trial_means_the_plain_path_and_a_reason(machine, caplog, script, reason):
    assert machine(script) == "plain"
    assert reason in caplog.text
    assert machine(printing()) == "plain"
    assert proof.prove(CUDA, SHAPE).passed and machine("") == "triton"


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("import os; os.kill(os.getpid(), 9)", "crashed in their trial (status"),
        ("raise RuntimeError('no C compiler')", "RuntimeError: no C compiler"),
        ("import time; time.sleep(600)", "did not finish"),
    ],
)
def test_a_trial_that_does_not_finish_is_tried_again(machine, caplog, monkeypatch, script, reason):
    with monkeypatch.context() as patch:
        patch.setattr(proof, "LIMIT_SECONDS", 0.3 if "sleep" in script else 60)
        assert machine(script) == "plain"
    assert reason in caplog.text and "Python.h" in caplog.text
    assert machine(printing()) == "triton"


def test_all_verdicts_can_be_forgotten(machine):
    shapes = [SHAPE, SHAPE._replace(fields=14)]
    assert [machine(printing(error=1), shape) for shape in shapes] == ["plain"] * 2
    (other := proof.folder() / "notes.json").write_text("{}")
    assert proof.forget() == 2 and other.exists()
    assert [machine(printing(), shape) for shape in shapes] == ["triton"] * 2


def test_a_pass_holds_for_one_shape_gpu_and_driver(machine):
    crash = "raise SystemExit(1)"
    assert machine(printing()) == machine(crash) == "triton"
    assert machine(crash, SHAPE._replace(fields=14)) == "plain"
    assert machine(crash, driver="2") == "plain"


def test_a_damaged_memory_and_a_missing_triton(machine, monkeypatch):
    machine(printing(error=1))
    next(proof.folder().iterdir()).write_text('{"passed": "maybe"')
    assert machine(printing()) == "triton"
    monkeypatch.setattr(dispatch, "HAS_TRITON", False)
    assert machine(printing()) == "plain"


def test_the_trial_tells_a_right_kernel_from_one_with_a_wrong_gradient(monkeypatch):
    monkeypatch.setattr(trial, "SAMPLES", 40)
    assert trial.run_trial("cpu", "numba", SHAPE)["error"] < proof.TOLERANCE / 10
    right = fused_cpu.backward
    monkeypatch.setattr(fused_cpu, "backward", lambda *arguments: 1.01 * right(*arguments))
    assert trial.run_trial("cpu", "numba", SHAPE)["error"] > proof.TOLERANCE


def test_the_real_trial_fails_cleanly_where_there_is_no_such_gpu():
    verdict = proof._try(torch.device("cuda", 99), SHAPE)
    assert not verdict.passed and "crashed" in verdict.reason and "No module" not in verdict.reason


@pytest.mark.parametrize(
    ("count", "fault", "chosen"), [(0, None, "cpu"), (1, None, "cuda"), (1, "old driver", "cpu")]
)
def test_auto_takes_only_a_cuda_gpu_that_works(monkeypatch, caplog, count, fault, chosen):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
    monkeypatch.setattr(devices, "cuda_fault", lambda name: fault)
    assert devices._automatic.__wrapped__().type == chosen
    assert ("old driver" in caplog.text) == bool(fault)
    assert devices.choose_device("mps").type == "mps"
    if chosen == "cpu":
        with pytest.raises(InputError, match=fault or "not available"):
            devices.choose_device("cuda")


def test_a_gpu_that_cannot_compute_has_a_fault_and_a_name_must_be_known():
    assert devices.cuda_fault("cuda:99") and devices.cuda_fault("cpu") is None
    with pytest.raises(InputError, match="unknown device"):
        devices.choose_device("gpu")


def test_a_failed_capture_falls_back(exact_model, small_graph, caplog):
    replay = Replay(exact_model, small_graph)
    replay._capture()  # On the CPU it cannot succeed.
    assert "could not be captured" in caplog.text
    found = replay(np.zeros(len(small_graph.fine)), np.eye(3))
    assert np.allclose(found, infer(exact_model, small_graph), atol=1e-4)
