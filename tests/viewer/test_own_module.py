"""A user's own module and signals, from the command and from a script."""

import json
import pickle

import pytest

from get_core._support.errors import InputError
from get_core._support.factory import Factory
from tests.viewer.test_command import python
from tests.viewer.test_debug_command import share
from tests.viewer.test_lesson_course import viewer
from viewer.cli import parser
from viewer.launch import check_read, first_state, launch
from viewer.shell.saving import save_view
from viewer.state import State
from viewer.theme import Theme

MODULE = '''
import torch

class Breeze(torch.nn.Module):
    """It runs only where there is a wind, on a graph of 300 samples."""

    def forward(self, graph):
        assert len(graph.fine) == 300
        return (graph.frames @ graph.signals["wind"][:, :, None])[:, :2, 0]

def segmenter():
    from tests.debug.subjects import Own
    return Own()

def number():
    return 3

if __name__ == "__main__":
    import sys, numpy as np, trimesh, viewer
    from get_core.geometry import GraphSettings

    ball = trimesh.creation.icosphere(3)
    normals = ball.vertex_normals
    signals = {"wind": [1, 0, 0], "drift": np.eye(3)[0] - normals * normals[:, :1]}
    viewer.show(
        ball, Breeze(), signals=signals, targets={"drift": "tangent"},
        settings=GraphSettings(samples=300), screenshot=sys.argv[1],
    )
'''


@pytest.fixture
def script(tmp_path):
    (path := tmp_path / "mine.py").write_text(MODULE)
    return path


def test_a_function_in_a_file_gives_the_model(opengl, ball, script, tmp_path):
    out = tmp_path / "shot.png"
    result = viewer(
        ball, "--model", f"{script}:segmenter", "--screenshot", out, "--size", "640x400"
    )
    assert result.returncode == 0 and out.exists(), result.stderr


@pytest.mark.parametrize(
    ("function", "said"), [("number", "must return an nn.Module"), ("other", "has no function")]
)
def test_a_function_that_gives_no_module_is_one_line(driver, script, function, said):
    driver.session.supplied[function] = pickle.dumps((Factory(script, function), {}))
    driver.session.open("model", function)
    driver.wait()
    assert said in driver.session.message.text and driver.scene.model.name == "human"


def test_a_saved_view_never_names_a_python_file(script, tmp_path):
    model, view = f"{script}:segmenter", tmp_path / "view.json"
    with pytest.raises(InputError, match="cannot name a Python file"):
        launch(parser().parse_args(["--model", model, "--save-view", str(view)]))
    save_view(State(), view)
    content = json.loads(view.read_text())
    content["state"]["model"], content["files"] = model, {}
    view.write_text(json.dumps(content))
    with pytest.raises(InputError, match="is missing"):
        launch(parser().parse_args([str(view)]))


def test_signals_come_from_the_command(driver, capsys):
    state, _ = first_state(parser().parse_args(["--signal", "wind=1,0,2", "--signal", "t=3"]))
    assert state.signals == {"wind": [1, 0, 2], "t": [3]}
    with pytest.raises(InputError, match="no input 'wind'; it reads only the shape"):
        check_read(state.signals, driver.scene)
    with pytest.raises(SystemExit):
        parser().parse_args(["--signal", "wind=north"])
    assert "as in wind=1,0,0" in capsys.readouterr().err


def test_show_runs_a_module_only_on_the_mesh_and_signals_given(opengl, script, tmp_path):
    result = python(script, out := tmp_path / "shot.png")
    assert result.returncode == 0, result.stderr
    assert share(out, Theme().marker) > 1e-3  # The streamlines.
