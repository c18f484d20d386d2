import pytest
import torch
from torch import nn

from get_core.training.optimiser import make_optimiser


def descend(kind, model, loss, steps, weight_decay=0.0):
    optimiser = make_optimiser(model, weight_decay, kind)
    for step in range(steps):
        for group in optimiser.param_groups:
            group["lr"] = 0.02 * (1 - step / steps)
        optimiser.zero_grad()
        loss(model).backward()
        optimiser.step()
    return model


def layers():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(6, 6), nn.Tanh(), nn.Linear(6, 6), nn.Linear(6, 2))


def test_soap_is_adamw_until_it_first_turns_its_bases():
    def loss(model):
        return (model(torch.eye(6)) - 1).square().mean()

    adam, soap = (descend(kind, layers(), loss, 10, 0.02) for kind in ("adamw", "soap"))
    torch.testing.assert_close(soap.state_dict(), adam.state_dict())


@pytest.mark.parametrize("axis", [0, 2])
def test_soap_undoes_correlations_along_the_first_or_last_axis(axis):
    torch.manual_seed(0)
    target = torch.randn(8, 8, 8)
    mixing = torch.linalg.qr(torch.randn(8, 8)).Q * torch.logspace(0, -2, 8)

    def loss(model):
        return ((model[0] - target).movedim(axis, -1) @ mixing).square().sum()

    def miss(kind):
        model = descend(kind, nn.ParameterList([torch.zeros(8, 8, 8)]), loss, 2000)
        return (model[0] - target).norm()

    assert miss("soap") < miss("adamw") / 3
