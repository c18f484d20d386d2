"""`get-core train`, which also saves each process's own weights and draws beside the run."""

import os
import sys

import torch

from get_core.cli import main
from get_core.training import epoch, loop

run_epoch, augment, drawn = loop.run_epoch, epoch.augment, []


def noting(item, *arguments):
    drawn.extend(item.names)
    return augment(item, *arguments)


def saving(network, *arguments):
    loss = run_epoch(network, *arguments)
    weights = torch.cat([x.detach().flatten() for x in network.parameters()])
    out = sys.argv[sys.argv.index("--out") + 1]
    torch.save((weights, drawn), f"{out}-rank{os.environ['RANK']}.pt")
    return loss


if __name__ == "__main__":
    loop.run_epoch, epoch.augment = saving, noting
    main()
