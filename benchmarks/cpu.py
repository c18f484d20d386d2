"""Every CPU figure from one run, on a quiet machine: `python -m benchmarks.cpu [NAME ...]`."""

import platform
import sys

import torch

from benchmarks import geometry, network

WORKS = (
    *(network.speed, network.whole_models, network.memory, geometry.against_potpourri3d),
    *(geometry.first_prediction, geometry.later_prediction, geometry.whole_prediction),
    *(geometry.scans, geometry.many_classes),
)

if __name__ == "__main__":
    threads, vectors = torch.get_num_threads(), torch.backends.cpu.get_cpu_capability()
    print(f"{platform.machine()} {vectors}, {threads} threads, torch {torch.__version__}")
    for work in WORKS:
        if work.__name__ in sys.argv[1:] or not sys.argv[1:]:
            work()
