"""The viewer's jobs on the pretend device, for every task, as the worker would call them."""

import pickle
import re
import shutil
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

import viewer
from get_core.tasks import TASKS
from tests.cuda.pretend import Pretend
from viewer.jobs import remote as shared
from viewer.jobs.store import Store
from viewer.results import Source
from viewer.state import Pose
from viewer.workspaces.course import remote as course
from viewer.workspaces.debug import remote as debug
from viewer.workspaces.debug.results import Edits, TrueFields
from viewer.workspaces.label import remote as label

pytestmark = pytest.mark.slow

LAYER = "encoder.0.first"
POSE = Pose("any", rotation=(0.3, 0.2, 0.1))
EDITS = Edits(muted_heads=((LAYER, 0),), uniform_heads=(("encoder.0.second", 0),), transport="none")
ALL, PARTS, LABELS = tuple(TASKS), ("segmentation", "parts"), ("segmentation",)
SMALLEST = ("classification",)
"""For jobs that only repeat a pass many times. This task's network has the fewest layers."""

JOBS = {
    "scene.open_scene": (ALL, lambda x: [x.labels]),
    "scene.open_suited": (LABELS, lambda x: [x.source]),
    "scene.rerun": (("regression",), lambda x: [x.labels, False, True]),
    "symmetry.run_test": ((*LABELS, "regression"), lambda x: [POSE, True]),
    "parts.refined": (PARTS, lambda x: [POSE, 2, x.labels]),
    "export.export_results": (LABELS, lambda x: [x.labels, x.folder / "out.ply", "vertices"]),
    "heads.on_mesh": (ALL, lambda x: [x.labels, False, False]),
    "heads.on_data": (SMALLEST, lambda x: [(x.data, 0.0), None, 0]),
    "data.survey": (ALL, lambda x: [(x.data, None, 0.0), None, 0]),
    "similar.places": (LABELS, lambda x: [(x.data, None, 0.0), 3, None, [0, 1, 0]]),
    "inside.glance": (PARTS, lambda x: [EDITS, POSE, 3, 0, 0]),
    "inside.field": (PARTS, lambda x: [EDITS, POSE, LAYER, 0]),
    "inside.kernel": (PARTS, lambda x: [LAYER, 0, 0]),
    "inside.rollout": (ALL, lambda x: [EDITS, x.sample]),
    "inside.gradients": (ALL, lambda x: [EDITS, x.sample, None, 1]),
    "inside.breaks": (SMALLEST, lambda x: [EDITS, "cyclic_gauge", 0]),
    "verdicts.mistakes": ((*PARTS, "regression"), lambda x: [x.answer, None]),
    "verdicts.kinds": (LABELS, lambda x: [x.labels]),
    "verdicts.outcome": (ALL, lambda x: [EDITS, x.answer]),
    "verdicts.harms": (SMALLEST, lambda x: [x.answer]),
    "verdicts.own_rules": (LABELS, lambda x: []),
    "verdicts.second_model": (ALL, lambda x: [x.source.model, x.answer, False]),
    "verdicts.diagnosis": (ALL, lambda x: [x.answer]),
    "network.head": (LABELS, lambda x: [LAYER, 0, 3, POSE]),
    "network.change": (LABELS, lambda x: [POSE]),
    "mesh.paint_surface": (("parts",), lambda x: [1000]),
    "outline.stages": (ALL, lambda x: []),
    "mesh.get_ready": (("parts",), lambda x: [x.source.model]),
    "mesh.from_file": (("parts",), lambda x: ["faces", Path(x.labels)]),
    "mesh.from_model": (("parts",), lambda x: ["faces", x.source.model]),
}
"""The tasks to try each job on, and its arguments after the store and the source."""

ALWAYS_ON_THE_CPU = {
    *("surface.link", "surface.patch", "geometry.fan", "geometry.journey", "geometry.shortest"),
    *("network.turn_matrices", "network.untrained_errors", "surface.geodesics"),
    "surface.surroundings",
    *("data.history", "folder.survey", "verdicts.peers", "appearance.coats", "mesh.picture_of"),
}


def test_no_job_is_left_out():
    files = Path(viewer.__file__).parent.rglob("*.py")
    asked = {job for x in files for job in re.findall(r"remote\.(\w+\.\w+)", x.read_text("utf-8"))}
    assert not asked - {*JOBS, *ALWAYS_ON_THE_CPU, "folder.teach"}, "add these jobs to JOBS"


@cache
def store_for(study):
    return Store()


@pytest.mark.parametrize(
    ("study", "name"),
    [(task, name) for task in ALL for name, (tasks, _) in JOBS.items() if task in tasks],
    indirect=["study"],
)
def test_a_job_runs_and_sends_no_tensor_to_the_window(study, name, pretend, tmp_path):
    store, task = store_for(study), study.config.task
    given = SimpleNamespace(
        source=Source.of(str(study.mesh), str(study.model), False, "auto"),
        labels=study.labels,
        answer={"classification": 0, "regression": TrueFields(exact=False)}.get(task, study.labels),
        sample=None if task == "classification" else 3,
        data=str(study.data),
        folder=tmp_path,
    )
    module, function = name.split(".")
    home = next(x for x in (shared, debug, course, label) if module in x.__all__)
    result = getattr(getattr(home, module), function)(store, given.source, *JOBS[name][1](given))
    assert isinstance(store.load(given.source).model.head.weight, Pretend)
    assert result or name == "mesh.get_ready"
    assert b"tests.cuda" not in (sent := pickle.dumps(result)) and b"torch." not in sent


@pytest.mark.parametrize("study", LABELS, indirect=True)
def test_teaching(study, pretend, tmp_path):
    folder = shutil.copytree(study.data / "train", tmp_path / "meshes")
    (folder / "train.toml").write_text("[train]\nepochs = 1\n[augment]\ncopies = 0\n")
    taught = label.folder.teach(
        Store(), str(folder), (folder / "a.ply",), (folder / "b.ply",), "auto"
    )
    assert 0 < taught.doubts["b.ply"] < 1
