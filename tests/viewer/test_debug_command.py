"""The debugging options of the command, and `viewer.show`, each in a process of its own."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from get_core._support.errors import InputError
from get_core.nn import ModelConfig, build_model, save_model
from get_core.training.run import Run
from tests.viewer.debugging import begin
from tests.viewer.test_command import python, refusal
from viewer.cli import parser
from viewer.state import State
from viewer.theme import Theme
from viewer.workspaces.debug.options import apply

SCRIPT = """
import sys
import trimesh
from torch import nn
import viewer
from get_core.nn import EquivariantLinear, GroupPool, SelfAttention

class Mine(nn.Module):
    def __init__(self):
        super().__init__()
        self.lift = EquivariantLinear(1, 4, 5, source="local")
        self.twice = SelfAttention(4, 4, 5, heads=2)
        self.head = nn.Sequential(GroupPool(), nn.Linear(4, 2))

    def forward(self, graph):
        x = self.lift(graph.local_coordinates[..., None])
        return self.head(self.twice(self.twice(x, graph.fine).relu(), graph.fine))

print("ran")
ball = trimesh.creation.icosphere(2)
viewer.show((ball.vertices, ball.faces), Mine(), debug="drill", screenshot=sys.argv[1])
if sys.platform == "linux":
    import triton  # As an optimiser would. It must survive the renderer's start.
"""


def share(path, colour):
    pixels = np.asarray(Image.open(path))
    return (np.abs(pixels - 255 * np.array(colour)).max(axis=2) < 2).mean()


def state_for(*arguments):
    state = State()
    apply(parser().parse_args(arguments), state)
    return state


def test_the_options_choose_the_tool():
    state = state_for("--data", "bodies", "--split", "train")
    assert (state.workspace, state.debug.tool, state.debug.split) == ("debug", "find", "train")
    assert state.debug.open_worst and not state_for("torus", "--data", "bodies").debug.open_worst
    assert state_for("--compare", "human-gat").debug.tool == "compare"
    assert state_for("--data", "bodies", "--debug", "symmetry").debug.tool == "symmetry"
    assert state_for().workspace == "explore"


def test_a_run_opens_on_a_mesh_of_its_own_data(ball, tmp_path):
    for split in ("train", "test"):
        (tmp_path / "balls" / split).mkdir(parents=True)
        shutil.copy(ball, tmp_path / "balls" / split)
    run = Run(tmp_path / "runs" / "balls")
    begin(run, tmp_path / "gone")
    model = build_model(ModelConfig(class_names=("a", "b"), task="classification"))
    model.card = {"trained_on": "balls"}
    save_model(model, run.model)
    state = state_for("--run", str(run.folder))
    assert Path(state.mesh) == tmp_path / "balls" / "test" / "ball.ply"
    assert (state.debug.tool, state.debug.data_path) == ("training", str(tmp_path / "balls"))
    assert state_for("torus", "--run", str(run.folder)).mesh == State().mesh
    shutil.rmtree(tmp_path / "balls")
    assert state_for("--run", str(run.folder)).debug.data_path is None


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--data", "nowhere", "no such folder"),
        ("--run", "nowhere", "is not a run"),
        ("--compare", "nobody", "no shipped model"),
        ("--split", "val", "need --data"),
    ],
)
def test_bad_options_are_refused_at_once(option, value, cause):
    with pytest.raises(InputError, match=cause):
        state_for(option, value)


def test_data_without_meshes_is_one_line(opengl, ball, tmp_path):
    out = tmp_path / "shot.png"
    assert "has no meshes" in refusal(ball, "--data", tmp_path, "--screenshot", out)
    assert not out.exists()


def test_a_run_is_plotted_without_torch_in_the_window(opengl, ball, tmp_path):
    run, out = Run(tmp_path / "run"), tmp_path / "shot.png"
    begin(run, tmp_path / "gone", epochs=2)
    save_model(
        build_model(ModelConfig(class_names=("a", "b"), task="classification")), run.checkpoint(2)
    )
    (run.folder / "metrics.jsonl").write_text('{"epoch": 1, "loss": 2}\n{"epoch": 2, "loss": 1}\n')
    options = "--run", run.folder, "--size", "1280x720", "--screenshot", out
    result = python("-X", "importtime", "run_viewer.py", ball, *options)
    assert result.returncode == 0 and "torch" not in result.stderr
    assert share(out, Theme().loaded_model) > 1e-4


def test_show_takes_a_model_from_a_script_with_no_main_guard(opengl, tmp_path):
    (script := tmp_path / "mine.py").write_text(SCRIPT)
    result = python(script, out := tmp_path / "shot.png")
    assert (result.returncode, result.stdout) == (0, "ran\n"), result.stderr
    assert share(out, Theme().first_axis) > 1e-4 and share(out, Theme().path) > 1e-5


def test_show_refuses_bad_input_before_it_opens_a_window(opengl):
    from viewer import show

    stubborn = torch.nn.Identity()
    stubborn.rows = (x for x in ())
    for arguments, cause in (
        ({"mesh": 3}, "expected a path"),
        ({"mesh": "nowhere.obj"}, "no such file"),
        ({"model": 3}, "must be an nn.Module"),
        ({"model": stubborn}, "cannot be copied"),
        ({"debug": "nothing"}, "there is no tool"),
    ):
        with pytest.raises(InputError, match=cause):
            show(**arguments)
