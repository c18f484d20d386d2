"""Vertex colours reach the signal `colour`, from each format that holds them."""

import DracoPy
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from get_core.mesh.formats import text
from get_core.mesh.signals import read_signal
from tests.mesh.files import POINTS, TRIANGLES, load
from tests.mesh.test_gltf import Glb

BYTES = np.random.default_rng(0).integers(256, size=(len(POINTS), 3), dtype=np.uint8)
FRACTIONS = BYTES / 255
RGBA = np.c_[BYTES, np.full(len(POINTS), 255, np.uint8)]
WORDS = BYTES.astype(np.uint16) * 257


def colours(mesh):
    assert list(mesh.vertex_arrays) == ["red", "green", "blue"]
    assert mesh.notes == ()
    return read_signal(mesh, "colour").values


def lines(start, *tables):
    rows = zip(*tables, strict=True)
    return "".join(start + " ".join(str(x) for part in row for x in part) + "\n" for row in rows)


def obj(values):
    return lines("v ", POINTS, values) + lines("f ", TRIANGLES + 1)


def off(keyword, *tables):
    header = f"{keyword}\n{len(POINTS)} {len(TRIANGLES)} 0\n"
    return header + lines("", POINTS, *tables) + lines("3 ", TRIANGLES)


@pytest.mark.parametrize("values", [BYTES, FRACTIONS, RGBA, RGBA / 255, BYTES * 1.0, WORDS])
def test_obj_and_off(tmp_path, values):
    normals, texture = -POINTS, POINTS[:, :2]
    for suffix, content in [
        ("obj", obj(values)),
        ("off", off("COFF", values)),
        ("off", off("CNOFF", normals, values)),
        ("off", off("STCOFF", values, texture)),
    ]:
        assert_allclose(colours(load(tmp_path, suffix, content)), FRACTIONS)


@pytest.mark.parametrize("suffix", ["obj", "glb", "ply"])
def test_files_that_trimesh_writes(tmp_path, suffix):
    written = trimesh.Trimesh(POINTS, TRIANGLES, vertex_colors=RGBA, process=False)
    mesh = load(tmp_path, suffix, written.export(file_type=suffix))
    assert_allclose(read_signal(mesh, "colour").values, FRACTIONS, atol=1e-6)


def test_normals_and_weights_are_no_colours(tmp_path):
    for suffix, content in [("off", off("NOFF", FRACTIONS)), ("obj", obj(FRACTIONS[:, :1]))]:
        mesh = load(tmp_path, suffix, content)
        assert not mesh.vertex_arrays and not mesh.notes


def test_the_whole_file_decides_the_scale_and_a_missing_colour_is_nan(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 8)
    found = colours(load(tmp_path, "obj", obj([[1, 0, 0], [], *BYTES[2:]])))
    assert_allclose(found, [[1 / 255, 0, 0], [np.nan] * 3, *FRACTIONS[2:]])


@pytest.mark.parametrize(
    "odd", [[-0.5, 0, 0], [300.5, 0, 0], [70000, 0, 0], [300, 0, 0], ["inf", 0, 0], "rgb"]
)
def test_odd_colours_cost_a_note_and_not_the_mesh(tmp_path, odd):
    mesh = load(tmp_path, "obj", obj([odd, *BYTES[1:]]))
    assert_allclose(mesh.vertices, POINTS)
    assert not mesh.vertex_arrays
    assert "passed over vertex colours" in mesh.notes[0]


@pytest.mark.parametrize("brightest", [1.2, 12.5])
def test_fractions_that_overshoot_are_not_taken_for_dark_bytes(tmp_path, brightest):
    mesh = load(tmp_path, "obj", obj([[brightest, 0, 0], *FRACTIONS[1:]]))
    assert not mesh.vertex_arrays and "passed over vertex colours" in mesh.notes[0]


def ply(kind, values):
    header = f"ply\nformat ascii 1.0\nelement vertex {len(POINTS)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += "".join(f"property {kind} {name}\n" for name in ("red", "green", "blue"))
    header += f"element face {len(TRIANGLES)}\nproperty list uchar int vertex_indices\nend_header\n"
    return header + lines("", POINTS, values) + lines("3 ", TRIANGLES)


@pytest.mark.parametrize(
    ("values", "scale"), [(0.9 * BYTES, 255), (1.0 * BYTES, 255), (WORDS, 65535)]
)
def test_every_format_has_every_scale(tmp_path, values, scale):
    for suffix, content in [
        ("obj", obj(values)),
        ("off", off("COFF", values)),
        ("ply", ply("float", values)),
        ("glb", bytes(coloured_glb(values.astype("<f4")))),
    ]:
        assert_allclose(colours(load(tmp_path, suffix, content)), values / scale, atol=1e-6)


@pytest.mark.parametrize(("values", "scale"), [(WORDS, 65535), (WORDS // 50, 65535), (BYTES, 255)])
def test_a_ply_of_shorts_may_be_dark_or_hold_bytes(tmp_path, values, scale):
    assert_allclose(colours(load(tmp_path, "ply", ply("ushort", values))), values / scale)


def coloured_glb(rows, **tables):
    glb = Glb(**tables)
    glb.primitive["attributes"]["COLOR_0"] = glb.accessor(rows, f"VEC{rows.shape[1]}")
    glb.tree["accessors"][-1]["normalized"] = rows.dtype.kind == "u"
    return glb


@pytest.mark.parametrize("rows", [FRACTIONS.astype("<f4"), RGBA, RGBA.astype("<u2") * 257])
def test_gltf_colours_follow_each_copy_of_their_primitive(tmp_path, rows):
    glb = coloured_glb(rows, nodes=[{"mesh": 0}, {"mesh": 0, "translation": [5, 0, 0]}])
    glb.tree["meshes"][0]["primitives"].append({"attributes": {"POSITION": 0}, "indices": 1})
    expected = np.vstack([FRACTIONS] * 2 + [FRACTIONS * np.nan] * 2)
    assert_allclose(colours(load(tmp_path, "glb", bytes(glb))), expected, atol=1e-6)


def test_draco_colours(tmp_path):
    glb = coloured_glb(BYTES)
    packed = DracoPy.encode(POINTS, TRIANGLES, colors=BYTES, preserve_order=True)
    ids = {x["attribute_type"]: x["unique_id"] for x in DracoPy.decode(packed).attributes}
    attributes = {"POSITION": ids[0], "COLOR_0": ids[2]}
    extension = {"bufferView": glb.view(packed), "attributes": attributes}
    glb.primitive["extensions"] = {"KHR_draco_mesh_compression": extension}
    for accessor in glb.tree["accessors"]:
        del accessor["bufferView"]
    mesh = load(tmp_path, "glb", bytes(glb))
    assert_allclose(colours(mesh)[mesh.corners], FRACTIONS[TRIANGLES.ravel()])


@pytest.mark.parametrize("damage", [{"count": 2}, {"count": 10**6}, {"sparse": {}}, {"type": "?"}])
def test_damaged_gltf_colours_cost_a_note(tmp_path, damage):
    glb = coloured_glb(RGBA)
    glb.tree["accessors"][-1] |= damage
    mesh = load(tmp_path, "glb", bytes(glb))
    assert not mesh.vertex_arrays
    assert mesh.notes == ("passed over vertex colours that cannot be read",)
