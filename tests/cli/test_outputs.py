"""No command loses a file of the user's, and no prediction becomes truth."""

from pathlib import Path

import numpy as np
import pytest

from get_core import InputError, export, load_mesh, load_model, predict
from get_core._support.errors import with_flags
from get_core._support.outputs import role_of, write_output
from get_core.mesh import as_mesh, write_ply
from get_core.mesh.labels import find_labels
from tests.shapes import blob

MESH, PARTS = as_mesh(blob(1)), np.arange(42) % 2 + 1


@pytest.fixture(autouse=True)
def meshes(run):
    write_ply("a.ply", MESH)
    write_ply("b.ply", MESH)
    np.savetxt("few.txt", np.r_[0, 1, np.full(40, -1)], "%d")


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("own", "command"),
    [
        *((f"x.{kind}", f"predict a.ply --out x.{kind}") for kind in ("txt", "ply", "npz", "obj")),
        ("b.txt", "predict a.ply b.ply --out ./"),
        ("out/b.ply", "predict a.ply b.ply --out out/ --format ply"),
        ("x.txt", "spread a.ply --labels few.txt --out x.txt"),
        ("x.glb", "export a.ply --labels few.txt --out x.glb"),
        ("x-unlabelled.stl", "export a.ply --labels few.txt --split --out x.stl"),
    ],
)
def test_a_users_file_goes_only_when_they_say_so_and_ours_goes_until_it_changes(run, own, command):
    own = Path(own)
    own.parent.mkdir(exist_ok=True)
    own.write_bytes(b"mine")
    before = files()
    status, _, errors = run(*command.split())
    assert (status, errors.count("\n")) == (1, 1) and "pass --overwrite" in errors
    assert files() == before
    assert run(*command.split(), "--overwrite")[0] == 0 and own.read_bytes() != b"mine"
    assert run(*command.split())[0] == 0
    own.write_bytes(own.read_bytes() + b" ")
    assert run(*command.split())[0] == 1
    own.write_bytes(b"")
    assert run(*command.split())[0] == 0


def test_a_prediction_does_not_replace_spread_labels(run):
    assert run("spread", "a.ply", "--labels", "few.txt", "--out", "a.txt")[0] == 0
    assert find_labels("a.ply") == Path("a.txt")
    assert "holds true labels" in run("predict", "a.ply", "--out", "./")[2]


def test_predictions_are_neither_scored_nor_found_in_place_of_the_truth(run):
    assert run("predict", "a.ply", "b.ply", "--out", "./")[0] == 0
    status, out, errors = run("eval", ".")
    assert (status, out) == (1, "") and "prediction" in errors
    np.savetxt("a_gt.txt", PARTS, "%d")
    assert find_labels("a.ply") == Path("a_gt.txt")


def test_a_prediction_stays_one_behind_a_link_and_with_other_line_ends(run):
    assert run("predict", "a.ply", "--out", "out/")[0] == 0
    path = Path("out/a.txt")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    Path("a.txt").symlink_to(path)
    assert role_of(path) == "prediction" and find_labels("a.ply") is None


def test_a_name_that_the_system_refuses_is_one_line(run):
    status, _, errors = run("predict", "a.ply", "--out", "x" * 300 + ".txt")
    assert (status, errors.count("\n")) == (1, 1)


def test_a_failed_write_leaves_the_earlier_output_known():
    with write_output(path := Path("x.txt"), "prediction") as file:
        file.write(b"1")
    with pytest.raises(KeyboardInterrupt), write_output(path, "export") as file:
        file.write(b"2")
        raise KeyboardInterrupt
    assert (path.read_bytes(), role_of(path)) == (b"1", "prediction")


@pytest.mark.parametrize("record", [b"", b"[]", b'{"sha256": 1}'])
def test_with_a_damaged_record_a_file_is_the_users(record):
    with write_output(path := Path("x.txt"), "prediction") as file:
        file.write(b"1")
    Path(".get-outputs/x.txt.json").write_bytes(record)
    with pytest.raises(InputError, match="overwrite=True"), write_output(path, "prediction"):
        pass


def test_fields_keep_every_digit_in_text_and_arrive_as_arrays_in_a_vtp():
    pytest.importorskip("vtkmodules")
    model = load_model("flow")
    prediction = predict(model, "a.ply", signals={"wind": [1e5 / 3, 0, 0]})
    values = prediction.vertex_values
    export(model, prediction, "x.txt")
    assert np.array_equal(np.loadtxt("x.txt"), np.column_stack(list(values.values())))
    export(model, prediction, "x.vtp")
    read = load_mesh("x.vtp")
    assert np.array_equal(read.vertices, MESH.vertices) and read.predicted
    assert np.array_equal(read.corners, MESH.corners)
    assert all(np.array_equal(read.vertex_arrays[name], x) for name, x in values.items())


def test_a_message_names_flags_in_a_terminal():
    words = "`overwrite=True` `task='parts'` `out=` `skin=False` `signals={'wind': [1, 0, 0]}`"
    assert with_flags(words) == "--overwrite --task parts --out --no-skin --signal wind=1,0,0"
