from dataclasses import replace

import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from get_core import load_model
from get_core.training import Augmentation, Recipe, Schedule, train
from get_core.training.run import Run

PLAIN = Recipe(
    model={"fields": 2, "order": 3},
    train=Schedule(epochs=3, keep="last"),
    augment=Augmentation(copies=0),
)
AVERAGED = replace(PLAIN, train=replace(PLAIN.train, average=0.5))


def weights(path):
    """Sorted by shape as the optimiser groups them: matrices first."""
    ordered = sorted(load_model(path).parameters(), key=lambda p: p.ndim <= 1)
    return torch.cat([p.flatten() for p in ordered])


def test_the_model_is_the_mean_of_the_last_steps_of_an_unchanged_run(folder, tmp_path):
    steps = []

    def note(optimiser, *_):
        groups = optimiser.param_groups
        steps.append(torch.cat([p.detach().flatten() for x in groups for p in x["params"]]))

    with register_optimizer_step_post_hook(note):
        plain = train(folder, tmp_path / "plain", PLAIN, device="cpu")
    run = Run(tmp_path / "averaged")
    train(folder, run.folder, AVERAGED, device="cpu")
    assert len(steps) == 15 and torch.equal(weights(plain), steps[-1])
    assert torch.equal(weights(run.checkpoint(1)), steps[4])
    torch.testing.assert_close(weights(run.checkpoint(2)), torch.stack(steps[7:10]).mean(0))
    torch.testing.assert_close(weights(run.model), torch.stack(steps[7:]).mean(0))


def test_resumes_in_the_middle_of_the_mean(folder, tmp_path):
    def stop(model, line):
        if line["epoch"] == 2:
            raise KeyboardInterrupt

    whole = train(folder, tmp_path / "whole", AVERAGED, device="cpu")
    with pytest.raises(KeyboardInterrupt):
        train(folder, tmp_path / "broken", AVERAGED, device="cpu", after_epoch=stop)
    resumed = train(folder, tmp_path / "broken", AVERAGED, device="cpu")
    assert torch.equal(weights(resumed), weights(whole))

    run = Run(tmp_path / "broken")
    for path in (run.model, *run.checkpoints().values()):
        path.unlink()
    assert torch.equal(weights(train(folder, run.folder, AVERAGED, device="cpu")), weights(whole))
