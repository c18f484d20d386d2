"""Every CPU figure from one run, on a quiet machine: `python -m benchmarks.cpu`."""

import platform

import torch

from benchmarks import geometry, network

if __name__ == "__main__":
    threads, vectors = torch.get_num_threads(), torch.backends.cpu.get_cpu_capability()
    print(f"{platform.machine()} {vectors}, {threads} threads, torch {torch.__version__}")
    network.speed()
    network.training_step()
    network.memory()
    geometry.against_potpourri3d()
    geometry.first_prediction()
    geometry.whole_prediction()
    geometry.scans()
