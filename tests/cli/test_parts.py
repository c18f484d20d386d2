"""The commands for parts, with the shipped model."""

import json
from pathlib import Path

import numpy as np
import pytest
import trimesh

from get_core import load_mesh, load_model, predict, spread, teach
from get_core.mesh import as_mesh, write_ply
from get_core.training import Recipe
from get_core.training.recipe import Augmentation, Schedule
from tests.parts.beads import bead_of, beads

BEADS = beads(8, 12)
TRUTH = bead_of(*BEADS)


@pytest.fixture(autouse=True)
def files(tmp_path):
    write_ply(tmp_path / "beads.ply", as_mesh(BEADS))
    few = np.full(len(TRUTH), -1)
    for bead in range(3):
        few[np.abs(BEADS[0][BEADS[1], 2].mean(1) - bead - 0.5).argmin()] = bead
    np.savetxt(tmp_path / "few.txt", few, fmt="%d")


def test_predict_gives_the_same_parts_in_every_format(run):
    command = "predict", "beads.ply", "--model", "parts", "--parts", 3, "--on", "faces", "--out"
    for name in ("a.txt", "a.ply", "a.npz", "a.obj", "a.glb"):
        assert run(*command, name)[:2] == (0, "beads.ply: 3 parts\n")
    labels = predict(load_model("parts"), "beads.ply").cut(3).face_labels
    assert set(labels) == {0, 1, 2}
    for found in (np.loadtxt("a.txt"), load_mesh("a.ply").face_arrays["label"]):
        assert np.array_equal(found, labels)
    with np.load("a.npz") as arrays:
        assert np.array_equal(arrays["labels"], labels)
        assert arrays["descriptors"].shape == (len(labels), 16)
    assert Path("a.obj").read_text().count("\ng part_") == 3
    assert len(trimesh.load("a.glb").geometry) == 3
    assert run(*command, "each/b.stl", "--split", "--refine")[0] == 0
    assert sum(load_mesh(x).face_count for x in Path("each").glob("*.stl")) == len(labels)


def test_a_segmenters_groups_have_its_class_names(run):
    assert run("predict", "body", "--refine", "--out", "body.glb")[0] == 0
    assert set(trimesh.load("body.glb").geometry) == set(load_model().config.class_names)


def test_eval_gives_the_rand_error_against_connected_parts(run):
    np.savetxt("beads.txt", TRUTH % 2, fmt="%d")
    status, out, _ = run("eval", ".", "--model", "parts", "--parts", 1, "--json")
    shares = np.bincount(TRUTH, trimesh.Trimesh(*BEADS, process=False).area_faces)
    result = json.loads(out)
    assert status == 0 and result["true_parts"] == {"beads.ply": 3}
    assert result["rand_error"] == pytest.approx(1 - shares @ shares / shares.sum() ** 2)
    assert "refined borders" in run("eval", ".", "--model", "parts", "--refine")[1]


def test_spread_fills_in_the_labels_and_export_groups_them(run):
    assert run("spread", "beads.ply", "--labels", "few.txt", "--out", "all.txt")[0] == 0
    found = np.loadtxt("all.txt", int)
    assert np.mean(found == TRUTH) > 0.8
    assert np.array_equal(found, spread("beads.ply", np.loadtxt("few.txt", int), on="faces"))
    assert run("export", "beads.ply", "--labels", "all.txt", "--out", "all.obj")[0] == 0
    assert Path("all.obj").read_text().count("\ng part_") == 3


def test_spread_and_export_keep_the_names(run):
    few = np.loadtxt("few.txt", int)
    Path("few.csv").write_text("\n".join(["label", *np.array(["a", "b #2", "c", "none"])[few]]))
    words = "spread", "beads.ply", "--labels", "few.csv", "--out", "all.txt"
    assert "pass --ignore-label none" in run(*words)[2]
    assert run(*words, "--ignore-label", "none")[0] == 0
    assert run("export", "beads.ply", "--labels", "all.txt", "--out", "all.glb")[0] == 0
    assert set(trimesh.load("all.glb").geometry) == {"a", "b #2", "c"}

    np.savetxt("zero.txt", few + 1, fmt="%d")
    Path("classes.txt").write_text("low\nmiddle\nhigh\n")
    words = "spread", "beads.ply", "--labels", "zero.txt", "--ignore-label", 0, "--split"
    assert run(*words, "--out", "b.stl")[0] == 0
    assert {x.stem for x in Path().glob("*.stl")} == {"b-low", "b-middle", "b-high"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("spread beads.ply --labels few.txt --out few.txt --overwrite", "is an input"),
        ("spread beads.ply --labels few.txt --out beads.ply", "is an input"),
        ("spread beads.ply --labels few.txt --out beads.txt", "is yours"),
        ("spread beads.ply --labels few.txt --out a.npz", "must end in"),
        ("spread beads.ply --labels few.txt --out a.txt --on vertices", "labels, but beads.ply"),
        ("spread beads.ply --labels none.txt --out a.txt", "nothing to spread"),
        ("spread beads.ply --labels beads.txt --out a.txt", "pass --ignore-label"),
        ("spread beads.ply --labels few.txt --out a.txt --ignore-label x", "are numbers"),
        ("spread beads.ply --labels missing.txt --out a.txt", "missing.txt"),
        ("spread beads.ply --labels few.txt --out a.txt --model human", "one for parts"),
        ("export beads.ply --labels few.txt --out own.obj", "is yours"),
        ("export beads.ply --labels few.txt --out a.txt", "must end in"),
        ("predict beads.ply --out own.obj", "is yours"),
        ("predict beads.ply --parts 3 --out a.txt", "needs --model parts"),
        ("predict beads.ply --model parts --parts 9999 --out a.txt", "from 1 to"),
        ("predict beads.ply --model shrec11 --refine", "no borders"),
        ("predict beads.ply --model shrec11 --out a.obj", "no parts to write"),
    ],
)
def test_refusals_lose_nothing(run, words, cause):
    np.savetxt("beads.txt", TRUTH, fmt="%d")
    np.savetxt("none.txt", np.full(len(TRUTH), -1), fmt="%d")
    Path("own.obj").write_text("v 0 0 0\n")
    before = {x: x.read_bytes() for x in Path().iterdir()}
    status, _, errors = run(*words.split())
    assert status == 1 and cause in errors and errors.count("\n") == 1
    assert before == {x: x.read_bytes() for x in Path().iterdir()}


def test_teaching_takes_partial_labels_and_passes_over_the_rest(run):
    for name in ("a", "b", "c", "d", "new"):
        write_ply(f"data/{name}.ply", as_mesh(BEADS))
        if name != "new":
            np.savetxt(f"data/{name}.txt", np.where(np.arange(len(TRUTH)) % 2, TRUTH, -1), "%d")
    Path("data/train.toml").write_text("[augment]\ncopies = 0\n")
    status, _, errors = run("train", "data", "--init", "parts", "--epochs", 3, "--out", "run")
    assert status == 0 and "Passed over as unlabelled: 1, such as new.ply" in errors
    assert "4 training and 0 validation meshes" in errors
    taught = predict(load_model("run/model.safetensors"), "data/new.ply")
    assert np.mean(taught.face_labels == TRUTH) > 0.6
    assert taught.familiar is None  # So few meshes cannot tell what is unlike them.


def test_teaching_can_be_cancelled_and_resumed(tmp_path):
    (tmp_path / "few.txt").rename(tmp_path / "beads.txt")
    recipe, lines = Recipe(train=Schedule(epochs=4), augment=Augmentation(copies=0)), []

    def cancel(stage, done):
        if stage == "Training" and done >= 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        teach(tmp_path, tmp_path / "run", recipe, progress=cancel)
    model = load_model(teach(tmp_path, tmp_path / "run", recipe, say=lines.append))
    assert any("resuming after epoch 2" in line for line in lines)
    assert model.config.task == "segmentation" and model.card["epoch"] == 4
