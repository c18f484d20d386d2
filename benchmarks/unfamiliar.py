"""How often a body model warns of a shape: of bodies, which it should not, and of other things.

    python -m benchmarks.unfamiliar DATA --model human

DATA holds the unpacked folders characters, human_seg, psb, shrec_16 and things.
"""

from pathlib import Path

import typer

from get_core import load_model, predict

_PEOPLE = ("modular_men-beach", "valid-avatar", "man", "woman")
"""The stems of the files, and the names of SHREC11's classes, that are bodies."""


def main(data: Path, model: str = "human") -> None:
    network = load_model(model)
    paths = [
        *data.glob("characters/val/*.ply"),
        *data.glob("human_seg/test/*.obj"),
        *data.glob("psb/*/*.off"),
        *data.glob("shrec_16/*/test/*.obj"),
        *data.glob("things/*.glb"),
    ]
    warned: dict[tuple[str, str], list[bool]] = {}
    for path in paths:
        source, folder = path.relative_to(data).parts[:2]
        body = source in ("characters", "human_seg") or path.stem in _PEOPLE or folder in _PEOPLE
        kind, warnings = "bodies" if body else "other shapes", predict(network, path).warnings
        for group in (source, "all"):
            warned.setdefault((kind, group), []).append(bool(warnings))
    for (kind, group), found in sorted(warned.items()):
        print(f"{kind}, {group}: {sum(found)} of {len(found)} warned of")


if __name__ == "__main__":
    typer.run(main)
