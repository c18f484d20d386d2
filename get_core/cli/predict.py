"""`get-core predict`."""

from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from get_core._support.ahead import one_ahead
from get_core._support.errors import InputError
from get_core._support.shipped import shipped
from get_core._support.startup import importing
from get_core.cli.console import (
    DeviceOption,
    FloorOption,
    HolesOption,
    ModelOption,
    OverwriteOption,
    PartsOption,
    RefineOption,
    SignalOption,
    SkinOption,
    SplitOption,
    TensionOption,
    WeightsOption,
    parse_signals,
    printable,
    progress_bar,
    say,
)

Format = Literal["txt", "ply", "vtp", "npz", "obj", "glb", "stl"]


def command(
    meshes: Annotated[list[str], typer.Argument(metavar="MESH...", help="Files or shipped names.")],
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="A .txt, .ply, .vtp, .npz, .obj or .glb; or a folder for many meshes. "
            "Optional for a classifier.",
        ),
    ] = None,
    model: ModelOption = "human",
    weights: WeightsOption = None,
    on: Annotated[
        Literal["vertices", "faces"], typer.Option(help="What gets a label or a value.")
    ] = "vertices",
    kind: Annotated[
        Format | None, typer.Option("--format", help="The type of file in a folder [default: txt].")
    ] = None,
    signal: SignalOption = None,
    flip: Annotated[bool, typer.Option("--flip", help="Take the other side as outside.")] = False,
    parts: PartsOption = None,
    refine: RefineOption = False,
    split: SplitOption = False,
    overwrite: OverwriteOption = False,
    device: DeviceOption = "auto",
    tension: TensionOption = None,
    skin: SkinOption = None,
    fill_holes: HolesOption = None,
    drop_floor: FloorOption = None,
) -> None:
    """Label meshes or predict fields on them, in each file's own order."""
    with importing():
        from get_core import export, predict, prepare
        from get_core.analysis.export import check_parts, check_target
        from get_core.cli.labels import say_written
        from get_core.cli.running import check_borders, model_files, open_model, report
        from get_core.parts.export import GROUPED
        from get_core.tasks import TASKS

    targets = [] if out is None else _targets(meshes, out, kind, "obj" if split else "txt")
    inputs = [*model_files(model, weights), *map(Path, meshes), *shipped("mesh").values()]
    network = open_model(
        model,
        weights,
        device,
        tension=tension,
        skin=skin,
        fill_holes=fill_holes,
        drop_floor=drop_floor,
    )
    grouped = split or any(x.suffix.lower() in GROUPED for x in targets)
    if tension and on != "faces" and not grouped:
        raise InputError("--tension changes only labels on faces; add --on faces")
    check_borders(model, network, refine, parts)
    if targets:
        check_parts(network.config, targets[0], split)
    task = TASKS[network.config.task]
    if out is None and (kind or split or task.needs_file(network.config)):
        what = "values" if network.config.targets else "labels"
        raise InputError(f"say where the {what} go with --out FILE")
    signals, failures = parse_signals(signal), []
    for target in targets:  # Before anything is written.
        check_target(target, *inputs, split=split, overwrite=overwrite)
    work = partial(prepare, settings=network.config.graph_settings, flip=flip)
    for (source, wait), target in zip_longest(one_ahead(work, meshes), targets):
        try:
            with progress_bar(log=False) as progress:
                geometry = wait(progress)
                prediction = predict(network, geometry, signals=signals)
                prediction = prediction.cut(parts) if parts else prediction
                prediction = prediction.refined() if refine else prediction
                if target:
                    written = export(
                        network, prediction, target, on=on, split=split, overwrite=overwrite
                    )
        except InputError as error:
            if len(meshes) == 1:
                raise
            say(f"error: {error}")
            failures.append(source)
            continue
        report(source, prediction)
        if answer := task.announce(prediction):
            print(printable(f"{source}: {answer}"))
        if target:
            say_written(written, geometry.mesh, source if len(meshes) > 1 else "")
    if failures:
        raise InputError(f"{len(failures)} of {len(meshes)} meshes failed: {', '.join(failures)}")


def _targets(meshes: list[str], out: str, kind: Format | None, usual: Format) -> list[Path]:
    """In a folder each mesh gives STEM.txt; namesakes keep their extension, then get a number."""
    from get_core.mesh.formats import mesh_stem

    folder = Path(out)
    named_file = folder.suffix.lower()[1:] in get_args(Format) and not out.endswith(("/", "\\"))
    if not folder.is_dir():
        if len(meshes) > 1 and (named_file or folder.exists()):
            raise InputError(f"{out}: with several meshes, --out must be a folder")
        if len(meshes) == 1 and not out.endswith(("/", "\\")) and (folder.suffix or not kind):
            if kind and folder.suffix.lower() != f".{kind}":
                raise InputError(f"{out}: does not end in .{kind}, as --format says it should")
            return [folder]
    stems = [mesh_stem(mesh).casefold() for mesh in meshes]
    taken, targets = set(), []
    for mesh, stem in zip(map(Path, meshes), stems, strict=True):
        base = name = mesh_stem(mesh) if stems.count(stem) == 1 else mesh.name
        number = 1
        while name.casefold() in taken:
            name = f"{base}-{(number := number + 1)}"
        taken.add(name.casefold())
        targets.append(folder / f"{name}.{kind or usual}")
    return targets
