"""`python -m get_core.cli`, which is the form that `torchrun -m` takes."""

from get_core.cli import main

main()
