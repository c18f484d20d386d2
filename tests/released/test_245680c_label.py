"""A folder that was worked on with Label in release 245680c opens whole.

That release made 245680c/label-folder; never remake it. Only the run's checkpoints and state were
taken out. a.ply was accepted, b.ply has clicks, c.ply has a click on its proposal, d.ply has only
its proposal, and e.ply was painted on its working mesh, as a large scan is. `label-faces.npz` has
what each showed, and for e.ply that was before its proposal came.

How far a click spreads is not stored: the model `parts` says. So the faces are compared under that
release's `parts`. Under today's they are too, but for b.ply's middle bead, which has no click.
"""

import shutil
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from get_core.training import open_dataset
from viewer.session import Session
from viewer.state import State
from viewer.worker import Worker
from viewer.workspaces.label import editor as editors

DATA = Path(__file__).parent / "245680c"


def settle(editor):
    while True:
        editor.session.update(run_tests=False)
        editor.update()
        if not editor.session.busy and editor.ready:
            return
        assert not (editor.session.message and editor.session.message.error), editor.session.message
        time.sleep(0.01)


@pytest.mark.parametrize("parts", ["released", "shipped"])
def test_a_label_folder_opens_whole(parts, tmp_path, monkeypatch):
    if parts == "released":  # A file wins over a shipped name.
        monkeypatch.chdir(tmp_path)
        shutil.copy(DATA / "parts.safetensors", "parts")
    root = shutil.copytree(DATA / "label-folder", tmp_path / "beads")
    before = {x: x.read_bytes() for x in root.rglob("*") if x.is_file()}
    with closing(Worker(background=False)) as worker, np.load(DATA / "label-faces.npz") as shown:
        editor = editors.Editor(Session(State(str(root / "a.ply"), "parts"), worker, "cpu"))
        editor.open(str(root))
        settle(editor)
        collection = editor.collection
        assert [(x.label, x.name, x.code) for x in collection.classes.members] == [
            (0, "base", "ff0080"),
            (2, "middle", "56b4e9"),
            (3, "tête", "882255"),
        ]
        assert [x.name[0] for x in collection.ordered] == list("cdbea")
        assert [x.name[0] for x in collection.meshes if x.done] == ["a"]
        assert [x.name[0] for x in collection.meshes if x.edited] == list("bce")
        assert collection.model == root / "runs/taught-1/model.safetensors"

        for name in "abcde":
            monkeypatch.setattr(editors, "MOST_TRIANGLES", 10 if name == "e" else 1000)
            if editor.entry.name != f"{name}.ply":
                editor.go(collection.mesh_at(root / f"{name}.ply"))
                settle(editor)
            assert editor.entry.name == f"{name}.ply" and editor.session.message is None
            assert np.array_equal(editor.draft.strokes.painted, shown[f"{name}_painted"])
            if name in "bce":
                with np.load(DATA / f"label-folder/.get-labels/{name}.ply.npz") as stored:
                    assert np.array_equal(editor.draft.strokes.start, stored["start"])
            if name != "e":
                same = editor.draft.labels == shown[name]
                if (name, parts) == ("b", "shipped"):
                    same = same[shown["a"] != 2]
                assert same.mean() >= (0.98 if name == "d" else 1)
    assert all(x.read_bytes() == old for x, old in before.items() if x.suffix != ".npz")
    assert open_dataset(root).class_names == ("base", "middle", "tête")
