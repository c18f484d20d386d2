"""The dialogs that write a file: results, a picture, an animation or the view."""

import os
from pathlib import Path

import numpy as np

from viewer.results import Scene
from viewer.shell.order import ANIMATIONS, FIGURE_SIZE, Order, PageOrder
from viewer.shell.paths import Target, path_row, suggest, target_row
from viewer.shell.picker import typed_path
from viewer.shell.refusals import why_kept
from viewer.shell.saving import SUFFIX
from viewer.shell.shell import Shell
from viewer.tasks import DISPLAYS, parts
from viewer.widgets import Rect, Ui
from viewer.widgets.equation import texture

_KINDS = {
    "results": ("Results", "The network's answer, for other programs."),
    "figure": (
        "Figure",
        "For a paper: cropped, on a transparent ground, with its legend and plot.",
    ),
    "picture": ("Picture", "A high-resolution PNG of what is on screen, with its legend."),
    "animation": ("Animation", "A GIF of a gauge shuffle, a rotation or a transport."),
    "page": ("Web page", "One file that anyone can open in a browser, also offline."),
}
_PAGES = {
    "mesh": "It has the five views and the symmetry tests, and opens on what is on screen. "
    "Making it takes about half a minute.",
    "course": "It has the open lesson or talk as an article, or from the list all lessons. "
    "Making all of them takes a minute or two.",
}
_FORMATS = {
    ".txt": ("Labels .txt", "One integer on each line, in the file's order."),
    ".ply": ("Coloured .ply", "The mesh with its parts as colours, for other mesh tools."),
    ".vtp": ("ParaView .vtp", "The mesh with its labels as an array. Needs the formats extra."),
    ".npz": ("Arrays .npz", "Labels, probabilities, features and attention, for NumPy."),
}
_FIELD_FORMATS = {
    ".txt": ("Values .txt", "A heading, then a row of numbers for each, in the file's order."),
    ".ply": ("Mesh .ply", "The mesh with the targets as properties, for other mesh tools."),
    ".vtp": ("ParaView .vtp", "The mesh with the targets as arrays. Needs the formats extra."),
    ".npz": ("Arrays .npz", "The targets by name, features and attention, for NumPy."),
}
_PART_FORMATS = _FORMATS | {
    ".npz": ("Arrays .npz", "Labels, descriptors, features and attention, for NumPy.")
}
_GROUP_FORMATS = {
    ".obj": ("Groups .obj", "One mesh, with a named group for each part."),
    ".glb": ("Groups .glb", "One scene, with a named and coloured object for each part."),
}
_SPLIT_FORMATS = {x: (x, "The format of each file.") for x in (".obj", ".glb", ".ply", ".stl")}
_LAYOUTS = {
    "labels": ("Labels", "A result for each vertex or face of the mesh."),
    "groups": ("Named groups", "One OBJ or GLB, in which each part can be selected by name."),
    "split": ("A mesh for each part", "Each file's name ends with its part's name."),
}
_ELEMENTS = {
    "vertices": ("On vertices", "One result for each vertex of the file."),
    "faces": ("On faces", "One result for each face of the file."),
}
_PANELS = {
    "without": ("Mesh and legend", "Without the panels."),
    "with": ("Whole window", "With the panels."),
}
_WIDTHS = {"picture": (1920, 3840, 5760), "animation": (640, 960, 1280)}


def export(ui: Ui, shell: Shell) -> None:
    ui.text("Export", size=ui.theme.title)
    if (scene := shell.session.scene) is None:
        ui.note("Open a mesh first.")
        return
    kind = _choose(ui, shell, "kind", _KINDS, "results")
    if kind == "results":
        _results(ui, shell, scene)
    elif kind == "figure":
        _figure(ui, shell, scene)
    elif kind == "page":
        _page(ui, shell, scene)
    else:
        _image(ui, shell, scene, kind)


def save(ui: Ui, shell: Shell) -> None:
    ui.text("Save this view", size=ui.theme.title)
    if (scene := shell.session.scene) is None:
        ui.note("Open a mesh first.")
        return
    ui.note(
        "A small file with the selection, the gauge, the camera and the names of the mesh and the "
        "model. For another machine, send any files of your own along with it."
    )
    subject = shell.state.lesson.name or shell.state.view
    suggest(shell, "save", f"{Path(scene.name).stem}-{subject}{SUFFIX}")
    if target := target_row(ui, shell, "save", "Save", SUFFIX):
        shell.saved_views.save(target.path, overwrite=target.overwrite)


def _choose(
    ui: Ui, shell: Shell, name: str, options: dict[str, tuple[str, str]], first: str
) -> str:
    known = shell.drafts.get(name, first)
    shell.drafts[name] = ui.choice(name, options, known if known in options else first)
    return shell.drafts[name]


def _results(ui: Ui, shell: Shell, scene: Scene) -> None:
    drafts = shell.drafts
    ui.heading("For the mesh as loaded, in its file's own order")
    divides = DISPLAYS[scene.model.task].divides
    layout = _choose(ui, shell, "layout", _LAYOUTS, "labels") if divides else "labels"
    formats = _formats(scene, layout)
    if drafts.get("format") not in formats:
        _set_format(drafts, ".ply" if layout == "labels" else ".obj")
    suggest(shell, "export", f"{Path(scene.name).stem}-{scene.model.name}{drafts['format']}")
    suffix = os.path.splitext(drafts["export"])[1].lower()
    if (chosen := ui.choice("format", formats, suffix)) != suffix:
        _set_format(drafts, chosen)
    on = _choose(ui, shell, "on", _ELEMENTS, "vertices") if layout == "labels" else "faces"
    if divides and shell.focus is not None:
        number = f"{parts.count(shell.focus)} parts, and " if shell.focus.scene.hierarchy else ""
        borders = "refined" if shell.state.refine_borders else "not refined"
        ui.note(f"As on screen: {number}borders {borders}.")
    if layout != "labels":
        ui.note("The parts keep their shape. Any materials, textures and UVs are left out.")
    if target := _results_row(ui, shell, scene, split=layout == "split"):
        shell.session.export(
            target.path,
            "faces" if on == "faces" else "vertices",
            split=layout == "split",
            overwrite=target.overwrite,
        )


def _results_row(ui: Ui, shell: Shell, scene: Scene, *, split: bool) -> Target | None:
    """It offers to replace a file only if the export would do so."""
    suffix, typed = shell.drafts["format"], typed_path(shell.drafts["export"])
    path = typed if Path(typed).suffix else typed + suffix
    refusal = "" if split else why_kept(path, scene)
    if not (split or refusal):
        return target_row(ui, shell, "export", "Export", suffix)
    confirmed = path_row(ui, shell, "export", "Export", (suffix,), writes=True)
    if refusal:
        ui.text(f"That file {refusal}, so it is kept. Choose another name.", ui.theme.caution)
    if refusal or confirmed is None:
        return None
    shell.state.dialog = None  # The path only lends its name to the parts' files.
    return Target(Path(confirmed if Path(confirmed).suffix else confirmed + suffix))


def _formats(scene: Scene, layout: str) -> dict[str, tuple[str, str]]:
    if layout != "labels":
        return _SPLIT_FORMATS if layout == "split" else _GROUP_FORMATS
    return _FIELD_FORMATS if scene.model.targets else _PART_FORMATS if scene.hierarchy else _FORMATS


def _set_format(drafts: dict[str, str], suffix: str) -> None:
    """A path that the user has typed gets the new ending too."""
    if "format" in drafts and drafts.get("export") != drafts.get("suggested export"):
        drafts["export"] = os.path.splitext(drafts["export"])[0] + suffix
    drafts["format"] = suffix


def _figure(ui: Ui, shell: Shell, scene: Scene) -> None:
    ui.heading(_KINDS["figure"][1].rstrip("."))
    if not shell.picker.browsing:
        rect = ui.reserve(ui.width, ui.px(300))
        ui.box(rect, ui.theme.marker)
        if (pixels := shell.figure_preview) is None:
            shell.wants_preview = True
        else:
            size, room = np.array(pixels.shape[1::-1]), np.array([rect.width, rect.height])
            half = 0.48 * size * (room / size).min()
            image = texture("figure", pixels.tobytes(), lambda: pixels / np.float32(255))
            ui.list.AddImage(image, tuple(rect.centre - half), tuple(rect.centre + half))
    suggest(shell, "figure", f"{Path(scene.name).stem}-{shell.state.view}-figure.png")
    if target := target_row(ui, shell, "figure", "Export", ".png"):
        shell.export(Order(target.path, FIGURE_SIZE, False, None, target.overwrite, figure=True))


def _page(ui: Ui, shell: Shell, scene: Scene) -> None:
    ui.heading(_KINDS["page"][1].rstrip("."))
    subject = "course" if shell.state.workspace == "lesson" else "mesh"
    ui.note(_PAGES[subject])
    suggest(
        shell, "page", "course.html" if subject == "course" else f"{Path(scene.name).stem}.html"
    )
    if target := target_row(ui, shell, "page", "Export", PageOrder.suffix):
        shell.export(PageOrder(target.path, subject == "course", target.overwrite))


def _image(ui: Ui, shell: Shell, scene: Scene, kind: str) -> None:
    ui.heading(_KINDS[kind][1].rstrip("."))
    teaching = shell.state.in_lesson
    films = {name: x for name, x in ANIMATIONS.items() if (name == "lesson") == teaching}
    film = _choose(ui, shell, "film", films, next(iter(films))) if kind == "animation" else None
    panels = _choose(ui, shell, "panels", _PANELS, "with" if teaching else "without") == "with"
    shape = shell.window if panels else Rect(0, 0, 8, 5)
    sizes = {str(x): (x, min(round(x * shape.height / shape.width), 8192)) for x in _WIDTHS[kind]}
    options = {name: (f"{x} × {y}", "The size in pixels.") for name, (x, y) in sizes.items()}
    size = sizes[_choose(ui, shell, f"{kind} width", options, str(_WIDTHS[kind][1]))]
    suffix = ".gif" if film else ".png"
    suggest(shell, kind, f"{Path(scene.name).stem}-{film or shell.state.view}{suffix}")
    if target := target_row(ui, shell, kind, "Export", suffix):
        shell.export(Order(target.path, size, panels, film, target.overwrite))
