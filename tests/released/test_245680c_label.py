"""A folder that was worked on with Label in release 245680c opens whole.

That release made 245680c/label-folder; never remake it. Only the run's checkpoints and state were
taken out. a.ply was accepted, b.ply has clicks, c.ply has a click on its proposal, d.ply has only
its proposal, and e.ply was painted on its working mesh, as a large scan is. `label-faces.npz` has
what each showed.
"""

import shutil
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from get_core.training import open_dataset
from viewer.session import Session
from viewer.state import State
from viewer.worker import Worker
from viewer.workspaces.label import desk as desks

DATA = Path(__file__).parent / "245680c"


def settle(desk):
    while True:
        desk.session.update(run_tests=False)
        desk.update()
        if not desk.session.busy and desk.ready:
            return
        assert not (desk.session.message and desk.session.message.error), desk.session.message
        time.sleep(0.01)


def test_a_label_folder_opens_whole(tmp_path, monkeypatch):
    root = shutil.copytree(DATA / "label-folder", tmp_path / "beads")
    before = {x: x.read_bytes() for x in root.rglob("*") if x.is_file()}
    with closing(Worker(background=False)) as worker, np.load(DATA / "label-faces.npz") as shown:
        desk = desks.Desk(Session(State(str(root / "a.ply"), "parts"), worker, "cpu"))
        desk.open(str(root))
        settle(desk)
        collection = desk.collection
        assert [(x.label, x.name, x.code) for x in collection.classes.members] == [
            (0, "base", "ff0080"),
            (2, "middle", "56b4e9"),
            (3, "tête", "882255"),
        ]
        assert [x.name[0] for x in collection.ordered] == list("cdbea")
        assert [x.name[0] for x in collection.members if x.done] == ["a"]
        assert [x.name[0] for x in collection.members if x.edited] == list("bce")
        assert collection.model == root / "runs/taught-1/model.safetensors"

        for name in "abcde":
            monkeypatch.setattr(desks, "MOST_TRIANGLES", 10 if name == "e" else 1000)
            if desk.member.name != f"{name}.ply":
                desk.go(collection.member_at(root / f"{name}.ply"))
                settle(desk)
            assert desk.member.name == f"{name}.ply" and desk.session.message is None
            assert np.array_equal(desk.draft.strokes.painted, shown[f"{name}_painted"])
            if name in "be":  # As then, the proposal goes under clicks that are older than it.
                assert desk.draft.strokes.origin == "taught-1"
                desk.draft.undo()
            if name in "bce":
                assert np.array_equal(desk.draft.strokes.start, shown[f"{name}_start"])
            assert np.mean(desk.draft.labels == shown[name]) >= (1 if name == "a" else 0.98)
    assert all(x.read_bytes() == old for x, old in before.items() if x.suffix != ".npz")
    assert open_dataset(root).class_names == ("base", "middle", "tête")
