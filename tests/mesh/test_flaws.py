"""One harmless flaw costs a note, and not the file. A flaw that may hide a loss is refused."""

import numpy as np
import pytest

from tests.mesh.checks import polygons
from tests.mesh.files import load, refusal
from tests.mesh.test_formats import FACES, OBJ, OFF, PLY, TEXTS, VERTICES, assert_pyramid, gltf


@pytest.mark.parametrize("padding", ["\0", "\0\n", "\x1a", "\0" * 500])
@pytest.mark.parametrize("suffix", [*TEXTS, "gltf"])
def test_padding_at_the_end(tmp_path, suffix, padding):
    mesh = load(tmp_path, suffix, (TEXTS.get(suffix) or gltf()) + padding)
    assert_pyramid(mesh, suffix)
    assert mesh.notes == ("passed over NUL or Ctrl-Z bytes at the end of the file",)


@pytest.mark.parametrize("suffix", TEXTS)
def test_decimal_commas(tmp_path, suffix):
    content = TEXTS[suffix].replace("1.25", "1,25").replace("0.5", "0,5")
    mesh = load(tmp_path, suffix, content)
    assert_pyramid(mesh, suffix)
    assert mesh.notes == ("read commas as decimal points",)


@pytest.mark.parametrize("value", ["nan", "-inf"])
@pytest.mark.parametrize("suffix", ["obj", "off", "ply"])
def test_an_unused_vertex_that_is_not_finite_keeps_its_number(tmp_path, suffix, value):
    mesh = load(tmp_path, suffix, TEXTS[suffix].replace("9 9 9", f"9 {value} 9"))
    assert polygons(mesh) == FACES and mesh.vertices[1:].tolist() == VERTICES[1:]
    assert np.isfinite(mesh.vertices).all() and "1 unused vertex" in mesh.notes[0]


@pytest.mark.parametrize(
    ("suffix", "content", "note"),
    [
        ("obj", OBJ.replace("l 1 2", "f 1 2\nf 3"), "2 faces with fewer than three corners"),
        ("off", OFF.replace("6 5 0", "6 6 0") + "2 1 2\n", "1 face with fewer"),
        ("off", OFF.replace("# modèle", "made by hand"), "stray text"),
        ("ply", PLY.replace("comment modèle", "Created by a scanner"), "stray text"),
        ("ply", PLY.replace(" 7\n", " 7 255 0 0\n", 2), "face values"),
        ("ply", PLY.replace("255 0 0", "255 0 0 128"), "vertex values"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_passed_over_is_noted(tmp_path, suffix, content, note):
    mesh = load(tmp_path, suffix, content)
    assert_pyramid(mesh, suffix)
    assert len(mesh.notes) == 1 and note in mesh.notes[0]


@pytest.mark.parametrize("comment", ["a C string\0", "padded\0\0\0", "scale 1,5"])
def test_a_ply_comment_is_no_flaw_whatever_it_holds(tmp_path, comment):
    mesh = load(tmp_path, "ply", PLY.replace("modèle", comment))
    assert_pyramid(mesh, "ply")
    assert mesh.notes == ()


def test_a_short_face_takes_its_values_with_it(tmp_path):
    content = PLY.replace("face 5", "face 6").replace("3 2 1 5 7\n", "3 2 1 5 8\n2 1 2 9\n")
    assert load(tmp_path, "ply", content).face_arrays["flags"].tolist() == [8, 7, 7, 7, 7]


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        ("obj", OBJ[:-3] + "\0" * 50, "truncated"),
        ("obj", OBJ + "\0" * 5000, "truncated"),
        ("obj", OBJ.replace("l 1 2", "\0" * 5), "binary"),
        ("obj", "v 0 0 0\nv 1 1 1\nf 1 2\n", "only points or lines"),
        ("ply", PLY.replace("property float y", "proprety float y"), "damaged header"),
        ("ply", PLY.replace("property uchar red", "\0" * 18), "run of NUL bytes"),
        ("ply", PLY.replace("255 0 0", "255 0 0 1", 1), "more values than others"),
    ],
    ids=lambda value: value[:12].replace("\0", ""),
)
def test_a_flaw_that_may_hide_a_loss_is_refused(tmp_path, suffix, content, cause):
    assert cause in refusal(tmp_path, suffix, content)
