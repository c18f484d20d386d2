"""`get-core train`, which also saves each process's own weights and draws beside the run."""

import os
import subprocess
import sys

import torch

from get_core.cli import main
from get_core.training import epoch, graphs, loop

run_epoch, augment, drawn = loop.run_epoch, epoch.augment, []
prepare, built = graphs.prepare, []


def two_processes(*words, out):
    """What each of them saved, and their log."""
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = [*launcher, "-m", "tests.training.rank", "train", *words, "--out", out]
    done = subprocess.run([*command, "--device", "cpu"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [torch.load(f"{out}-rank{rank}.pt") for rank in (0, 1)], done.stderr


def building(mesh, *arguments):
    built.append(mesh.name)
    return prepare(mesh, *arguments)


def noting(item, *arguments):
    drawn.extend(item.names)
    return augment(item, *arguments)


def saving(network, *arguments):
    loss = run_epoch(network, *arguments)
    weights = torch.cat([x.detach().flatten() for x in network.parameters()])
    out = sys.argv[sys.argv.index("--out") + 1]
    torch.save(
        {"weights": weights, "drawn": drawn, "built": len(built)},
        f"{out}-rank{os.environ['RANK']}.pt",
    )
    return loss


if __name__ == "__main__":
    loop.run_epoch, epoch.augment, graphs.prepare = saving, noting, building
    main()
