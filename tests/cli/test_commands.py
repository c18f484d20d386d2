import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh

import get_core
from get_core._support.shipped import ASSETS
from tests.mesh import scenes

BODY = ASSETS / "meshes/bodies/test/test-00.ply"


def test_predict_writes_labels_in_the_files_order(run):
    expected = get_core.predict(get_core.load_model(), BODY)
    assert run("predict", BODY, "--out", "v.txt")[:2] == (0, "")
    assert run("predict", BODY, "--on", "faces", "--out", "f.txt")[0] == 0
    assert np.array_equal(np.loadtxt("v.txt", dtype=int), expected.vertex_labels)
    assert np.array_equal(np.loadtxt("f.txt", dtype=int), expected.face_labels)
    assert set(expected.vertex_labels) == set(range(1, 9))


def test_a_classifier_prints_its_class_and_needs_no_file(run):
    model = get_core.load_model("shrec11")
    name = model.config.class_names[get_core.predict(model, BODY).mesh_probabilities.argmax()]
    before = set(Path().iterdir())
    status, out, _ = run("predict", BODY, "--model", "shrec11")
    assert status == 0 and out.startswith(f"{BODY}: {name} (") and set(Path().iterdir()) == before


def test_predict_exports_colours_and_arrays(run):
    assert (
        run("predict", BODY, "--out", "a.ply")[0] == run("predict", BODY, "--out", "a.npz")[0] == 0
    )
    coloured, arrays = trimesh.load("a.ply", process=False), np.load("a.npz")
    pairs = np.c_[arrays["labels"], coloured.visual.vertex_colors]
    assert len(np.unique(pairs, axis=0)) == len(np.unique(pairs[:, 1:], axis=0)) == 8
    assert np.array_equal(arrays["class_labels"][arrays["probabilities"].argmax(1)], pairs[:, 0])
    assert arrays["features"].shape == (len(pairs), 12)
    sums = np.bincount(arrays["coarse_edges"][:, 0], arrays["attention_5"][:, 1])
    assert sums[arrays["coarse_vertices"]] == pytest.approx(1, abs=1e-5)


def test_predict_carries_on_past_a_bad_file_and_keeps_namesakes_apart(run):
    Path("other").mkdir()
    for name in ("a.ply", "other/a.ply", "[red]é b.PLY"):
        shutil.copy(BODY, name)
    Path("bad.obj").write_text("v 0 0 0\n")
    status, _, errors = run(
        "predict", "a.ply", "bad.obj", "other/a.ply", "[red]é b.PLY", "--out", "o"
    )
    assert (
        status == 1 and errors.endswith("1 of 4 meshes failed: bad.obj\n") and "[red]é b" in errors
    )
    assert {x.name for x in Path("o").glob("[!.]*")} == {"a.ply.txt", "a.ply-2.txt", "[red]é b.txt"}


@pytest.mark.parametrize("target", [["a.ply"], ["link.ply"], [".", "--format", "ply"]])
def test_predict_never_overwrites_its_input(run, target):
    shutil.copy(BODY, "a.ply")
    Path("link.ply").symlink_to("a.ply")
    status, _, errors = run("predict", "a.ply", "--out", *target)
    assert status == 1 and "is an input" in errors
    assert Path("a.ply").read_bytes() == BODY.read_bytes()


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["predict", "gone.obj", "--out", "x.txt"], "gone.obj: no such file"),
        (["predict", "empty.obj", "--out", "x.txt"], "empty.obj"),
        (["predict", BODY, "--out", "x.csv"], "x.csv"),
        (["predict", BODY], "--out FILE"),
        (["predict", BODY, "--out", "empty.obj/x.txt"], "cannot be written"),
        (["check", BODY, "--model", "humna"], "human-exact"),
        (["check", BODY, "--model", "empty.obj"], "empty.obj: the file is empty"),
        (["predict", BODY, "--out", "a.txt", "--tension", 9], "add --on faces"),
        (["eval", "bodies", "--tension", 101], "from 0 to 100"),
        (["eval", "gone"], "gone: no such folder"),
        (["train", "empty.obj", "--out", "run"], "empty.obj: not a readable"),
    ],
)
def test_bad_input_gets_one_line(run, words, named):
    Path("empty.obj").touch()
    status, out, errors = run(*words)
    assert (status, out, errors.count("\n")) == (1, "", 1) and named in errors


def test_a_model_with_nan_weights_is_named_and_writes_nothing(run):
    model = get_core.load_model()
    model.middle[1].first.value_weight.data[0, 0, 0] = torch.nan
    get_core.save_model(model, "nan.safetensors")
    status, _, errors = run("predict", BODY, "--model", "nan.safetensors", "--out", "x.txt")
    assert status == 1 and "middle.1.first.value_weight" in errors and not Path("x.txt").exists()


def test_running_out_of_gpu_memory_gives_advice(run, monkeypatch):
    def exhausted(*args, **options):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    monkeypatch.setattr(get_core.nn.Segmenter, "forward", exhausted)
    status, _, errors = run("check", BODY)
    assert status == 1 and "--device cpu" in errors


def test_check_prints_only_json(run):
    status, out, _ = run("check", BODY, "--json", "--seed", 3)
    result = json.loads(out)
    assert status == 0 and result["cyclic_gauge"]["error"] < 1e-5 < result["any_gauge"]["error"]
    assert result["rotation"]["labels_changed"] == 0
    assert {"translation", "scale", "renumbering"} < result.keys()


def test_eval_reports_by_the_models_class_names(run):
    result = json.loads(run("eval", "bodies", "--json")[1])
    confusion = np.array(result["confusion"])
    assert 0.8 < result["accuracy"] == confusion.trace() / confusion.sum()
    assert "vertices" in result["protocol"] and len(result["meshes"]) == 6
    assert "upper arm" in result["iou"] and "upper arm" in run("eval", "bodies")[1]


def test_tension_is_tried_without_training(run):
    for tension in (0, 9):
        run("predict", BODY, "--on", "faces", "--tension", tension, "--out", f"{tension}.txt")
    agreement = np.mean(np.loadtxt("0.txt") == np.loadtxt("9.txt"))
    assert 0.95 < agreement < 1
    for part in ("train", "test"):
        Path("set", part).mkdir(parents=True)
        shutil.copy(BODY, f"set/{part}/a.ply")
        shutil.copy("9.txt", f"set/{part}/a.txt")
    plain, taut = (json.loads(run("eval", "set", "--json", *x)[1]) for x in ([], ["--tension", 9]))
    assert (plain["accuracy"], taut["accuracy"]) == (agreement, 1)
    assert "tension 9" in taut["protocol"] and "tension" not in plain["protocol"]
    status, _, errors = run("eval", "bodies", "--tension", 9)
    assert status == 1 and "labels on vertices" in errors


@pytest.mark.parametrize(
    ("setting", "start", "cause"),
    [
        ("heads = 5", [], "among 5 heads"),
        ("task = 'classification'", [], "cannot set task"),
        ("fields = 8", ["--init", "human"], "fields from 12 to 8"),
    ],
)
def test_a_wrong_model_option_names_its_file(run, setting, start, cause):
    Path("set/train").mkdir(parents=True)
    for path in Path(BODY).parent.glob(f"{Path(BODY).stem}.*"):
        shutil.copy(path, "set/train")
    for name, flags in (("mine.toml", ["--config", "mine.toml"]), ("set/train.toml", [])):
        Path(name).write_text(f"[model]\n{setting}")
        status, _, errors = run("train", "set", "--out", "run", *start, *flags)
        assert status == 1 and f"{name}: [model]" in errors and cause in errors
    assert not Path("run").exists()


def test_an_interrupted_run_says_how_to_resume(run, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr("get_core.training.loop.build_graphs", interrupt)
    status, _, errors = run("train", "bodies", "--out", "run")
    assert status == 130 and "The same command resumes" in errors


def test_help_imports_no_torch():
    command = [sys.executable, "-X", "importtime", "-m", "get_core.cli", "predict", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--out" in done.stdout and "typer" in done.stderr and "torch" not in done.stderr


def test_predict_prints_notices_and_warnings_and_takes_overrides(run):
    scene = scenes.together(scenes.ball(1, [0, 0, 0]), scenes.ball(0.8, [1.2, 0.1, 0]))
    trimesh.Trimesh(*scene, process=False).export("two.ply")
    status, _, errors = run("predict", "two.ply", "--out", "a.txt")
    assert status == 0 and "two.ply: made one skin over 2 pieces" in errors
    assert "warning: two.ply: This shape is unlike" in errors
    errors = run("predict", "two.ply", "--out", "a.txt", "--no-skin")[2]
    assert "made one skin" not in errors and "too fragmented" in errors
