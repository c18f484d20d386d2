"""A user's own module and signals, from the command and from a script."""

import json
import pickle

import numpy as np
import pytest
import trimesh

from get_core._support.errors import InputError
from get_core._support.factory import Factory
from get_core.training import train
from tests.training.test_own_network import CODE, RECIPE, Net, seeded
from tests.viewer.test_command import python
from tests.viewer.test_debug_command import share
from tests.viewer.test_lesson_course import viewer
from viewer.cli import parser
from viewer.launch import launch
from viewer.opening import check_read, first_state, supply_code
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


def test_weights_that_need_code_get_only_the_code_that_is_typed(driver, tmp_path, monkeypatch):
    (data := tmp_path / "eggs").mkdir()
    for number in range(3):
        egg = trimesh.creation.icosphere(2).apply_scale([1, 1.2 + number / 10, 0.8])
        egg.export(data / f"{number}.ply")
        np.savetxt(data / f"{number}.txt", egg.triangles_center[:, 1] > 0, fmt="%d")
    weights = train(data, run := tmp_path / "run", RECIPE, init=seeded(Net))
    mark, view = tmp_path / "imported", tmp_path / "view.json"
    (tmp_path / "own.py").write_text(f"{CODE}\nopen({str(mark)!r}, 'w').close()")
    code, session = ("--model", f"{tmp_path / 'own.py'}:build"), driver.session
    monkeypatch.setattr(session, "code", None)
    monkeypatch.setattr(session, "supplied", {})

    def start(*arguments):
        options = parser().parse_args(list(map(str, arguments)))
        supply_code(session, options)
        session.restore(first_state(options)[0])
        session.open("model", driver.state.model)  # Also if it is on screen.
        driver.wait()
        return driver.scene

    followed = start("--run", run, *code)
    assert "On screen: epoch 2" in driver.text and followed.source.stamps[0][0].parent == data
    loaded = start(followed.source.mesh, *code, "--weights", weights, "--debug", "training")
    assert loaded.rows(loaded.working) == pytest.approx(followed.rows(followed.working))
    save_view(driver.state, view)
    mark.unlink()
    start(view)
    assert "needs its code" in session.message.text and not mark.exists()
    assert start(view, *code).source.stamps[1][0] == weights and mark.exists()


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
