import json
import struct

import DracoPy
import meshopt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from trimesh.transformations import rotation_matrix, translation_matrix

from tests.mesh.checks import polygons
from tests.mesh.files import POINTS, TRIANGLES, load, refusal

COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]


class Glb:
    """The pyramid as mesh 0, from accessors 0 and 1. Keywords replace the file's tables."""

    def __init__(self, points=None, **tables):
        self.binary = b""
        self.primitive = {"attributes": {"POSITION": 0}, "indices": 1}
        self.tree = {
            "asset": {"version": "2.0"},
            "bufferViews": [],
            "accessors": [],
            "meshes": [{"primitives": [self.primitive]}],
            "nodes": [{"mesh": 0}],
        } | tables
        self.accessor(POINTS.astype("<f4") if points is None else points, "VEC3")
        self.accessor(TRIANGLES.astype("<u2").ravel(), "SCALAR")

    def store(self, data):
        place = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + bytes(-len(data) % 4)
        return place

    def view(self, data):
        self.tree["bufferViews"].append(self.store(data))
        return len(self.tree["bufferViews"]) - 1

    def accessor(self, rows, kind):
        entry = {"bufferView": self.view(rows.tobytes()), "count": len(rows), "type": kind}
        self.tree["accessors"].append(entry | {"componentType": COMPONENTS[rows.dtype.str[1:]]})
        return len(self.tree["accessors"]) - 1

    def skin(self, inverse_bind):
        columns = np.array([matrix.T for matrix in inverse_bind.values()], "<f4")
        skin = {"joints": list(inverse_bind), "inverseBindMatrices": self.accessor(columns, "MAT4")}
        self.tree.setdefault("skins", []).append(skin)

    def meshopt(self, view, rows, mode, **settings):
        packed = self.store(meshopt.encode_gltf_buffer(rows, mode))
        packed |= {"count": len(rows), "byteStride": rows[0].nbytes, "mode": mode} | settings
        self.tree["bufferViews"][view] = {
            "buffer": 1,
            "byteLength": rows.nbytes,
            "extensions": {"EXT_meshopt_compression": packed},
        }

    def __bytes__(self):
        text = json.dumps(self.tree | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


@pytest.mark.parametrize("suffix", ["glb", "vrm"])
def test_plain_file(tmp_path, suffix):
    mesh = load(tmp_path, suffix, bytes(Glb()))
    assert_allclose(mesh.vertices, POINTS)
    assert (polygons(mesh), mesh.notes) == (TRIANGLES.tolist(), ())


@pytest.mark.parametrize(
    ("kind", "normalised", "unit"), [("i1", True, 127), ("<i2", True, 32767), ("<i2", False, 1)]
)
def test_quantised_positions(tmp_path, kind, normalised, unit):
    padded = np.column_stack([80 * POINTS, np.full(5, 99)]).astype(kind)
    glb = Glb(padded, nodes=[{"mesh": 0, "scale": [unit / 80] * 3}])
    glb.tree["accessors"][0]["normalized"] = normalised
    glb.tree["bufferViews"][0]["byteStride"] = padded[0].nbytes
    assert_allclose(load(tmp_path, "glb", bytes(glb)).vertices, POINTS)


@pytest.mark.parametrize("filtered", [False, True])
def test_meshopt(tmp_path, filtered):
    glb = Glb()
    if filtered:
        glb.meshopt(0, meshopt.encode_filter_exp(POINTS, 16), "ATTRIBUTES", filter="EXPONENTIAL")
    else:
        glb.meshopt(0, POINTS.astype("<f4"), "ATTRIBUTES")
    glb.meshopt(1, TRIANGLES.astype("<u2").ravel(), "TRIANGLES")
    mesh = load(tmp_path, "glb", bytes(glb))
    assert_allclose(mesh.vertices, POINTS)
    # The encoder may start a triangle at another corner.
    for face, triangle in zip(polygons(mesh), TRIANGLES, strict=True):
        assert face in [np.roll(triangle, shift).tolist() for shift in range(3)]


def draco():
    glb = Glb()
    packed = DracoPy.encode(POINTS, TRIANGLES, quantization_bits=20, preserve_order=True)
    extension = {"bufferView": glb.view(packed), "attributes": {"POSITION": 0}}
    glb.primitive["extensions"] = {"KHR_draco_mesh_compression": extension}
    for accessor in glb.tree["accessors"]:
        del accessor["bufferView"]
    return glb


def test_draco(tmp_path):
    mesh = load(tmp_path, "glb", bytes(draco()))
    assert_allclose(mesh.vertices[mesh.corners], POINTS[TRIANGLES.ravel()], atol=1e-5)


def test_a_skinned_node_ignores_its_transform(tmp_path):
    skinned = {"mesh": 0, "skin": 0, "translation": [7, 7, 7], "scale": [100] * 3}
    glb = Glb(nodes=[skinned, {"translation": [0, 2, 0]}])
    glb.skin({1: translation_matrix([0, -2, 0])})
    mesh = load(tmp_path, "glb", bytes(glb))
    assert_allclose(mesh.vertices, POINTS)
    assert mesh.notes == ()


def test_inverse_bind_matrices_undo_quantisation(tmp_path):
    glb = Glb((4 * POINTS).astype("<i2"), nodes=[{"mesh": 0, "skin": 0}, {}])
    glb.skin({1: np.diag([0.25, 0.25, 0.25, 1])})
    assert_allclose(load(tmp_path, "glb", bytes(glb)).vertices, POINTS)


def test_a_posed_character_takes_its_bind_pose_with_glove_and_sword(tmp_path):
    hip = {"children": [1]}
    hand = {"children": [2], "translation": [0, 2, 0], "rotation": QUARTER_TURN}
    sword = {"mesh": 2, "translation": [3, 0, 0]}
    glb = Glb(nodes=[hip, hand, sword, {"mesh": 0, "skin": 1}, {"mesh": 1, "skin": 0}])
    glb.tree["meshes"] *= 3
    glb.skin({1: np.eye(4)})
    glb.skin({1: translation_matrix([0, -2, 0]), 0: np.eye(4)})
    mesh = load(tmp_path, "glb", bytes(glb))
    shifts = np.array([[[0, 0, 0]], [[0, 2, 0]], [[3, 2, 0]]])
    assert_allclose(mesh.vertices.reshape(3, 5, 3), POINTS + shifts, atol=1e-9)
    assert "bind pose" in mesh.notes[0]


def test_a_matrix_and_a_quaternion_turn_alike(tmp_path):
    matrix = rotation_matrix(np.pi / 2, [0, 0, 1])
    nodes = [{"mesh": 0, "rotation": QUARTER_TURN}, {"mesh": 0, "matrix": list(matrix.T.flat)}]
    placed = load(tmp_path, "glb", bytes(Glb(nodes=nodes))).vertices.reshape(2, 5, 3)
    assert_allclose(placed, [POINTS[:, [1, 0, 2]] * [-1, 1, 1]] * 2, atol=1e-9)


def test_lines_beside_faces_are_passed_over(tmp_path):
    glb = Glb()
    glb.tree["meshes"][0]["primitives"].append(glb.primitive | {"mode": 1})
    mesh = load(tmp_path, "glb", bytes(glb))
    assert (mesh.face_count, mesh.notes) == (6, ("passed over points and lines",))


HIDDEN = {"extensions": {"KHR_node_visibility": {"visible": False}}}


def test_a_hidden_node_hides_all_below_it(tmp_path):
    visible = {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": True}}}
    nodes = [visible, HIDDEN | {"mesh": 0, "children": [0]}, visible | {"translation": [5, 0, 0]}]
    mesh = load(tmp_path, "glb", bytes(Glb(nodes=nodes)))
    assert_allclose(mesh.vertices - [5, 0, 0], POINTS)
    assert mesh.notes == ("passed over hidden parts",)


def test_a_hidden_joint_still_places_its_skin(tmp_path):
    glb = Glb(nodes=[{"mesh": 0, "skin": 0}, HIDDEN | {"translation": [0, 2, 0]}])
    glb.skin({1: np.eye(4)})
    assert_allclose(load(tmp_path, "glb", bytes(glb)).vertices - [0, 2, 0], POINTS)


@pytest.mark.parametrize("tables", [{}, {"scenes": [{}]}, {"nodes": [{"camera": 0}]}])
def test_meshes_that_no_node_places_are_each_read_once(tmp_path, tables):
    glb = Glb()
    del glb.tree["nodes"]
    glb.tree |= tables | {"meshes": glb.tree["meshes"] * 2}
    assert_allclose(load(tmp_path, "glb", bytes(glb)).vertices, np.vstack([POINTS] * 2))


def chain(length):
    return [{"children": [i + 1]} for i in range(length)] + [{"mesh": 0}]


def test_a_long_chain_of_nodes_is_read(tmp_path):
    assert_allclose(load(tmp_path, "glb", bytes(Glb(nodes=chain(900)))).vertices, POINTS)


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ({"asset": {"version": "1.0"}}, "glTF 1"),
        ({"asset": {}, "meshes": {"box": {}}}, "glTF 1"),
        ({"nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {}}}]}, "GPU instancing"),
        ({"nodes": chain(5000)}, "more than 1,000 levels"),
        ({"nodes": [{"mesh": 0, "children": [0]}], "scenes": [{"nodes": [0]}]}, "loop"),
        ({"nodes": [HIDDEN | {"mesh": 0}]}, "each is hidden"),
        ({"nodes": [{"mesh": 3}]}, "no item 3 among its meshes"),
    ],
)
def test_refusals(tmp_path, tables, cause):
    assert cause in refusal(tmp_path, "glb", bytes(Glb(**tables)))


def test_the_binary_form_of_version_1_is_named(tmp_path):
    assert "glTF 1" in refusal(tmp_path, "glb", struct.pack("<4sIIII", b"glTF", 1, 20, 0, 0))


def test_deep_json_is_refused(tmp_path):
    assert "nested too deeply" in refusal(tmp_path, "gltf", "[" * 200_000 + "]" * 200_000)


def test_a_scene_that_doubles_at_each_level_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("get_core.mesh.formats.scene.MAX_NODES", 1000)
    nodes = [{"children": [i // 2 * 2 + 2, i // 2 * 2 + 3]} for i in range(80)] + [{"mesh": 0}] * 2
    assert "more than 1,000 nodes" in refusal(tmp_path, "glb", bytes(Glb(nodes=nodes)))


def test_compressed_data_is_measured_before_it_is_decoded(tmp_path):
    glb = Glb()
    glb.meshopt(0, POINTS.astype("<f4"), "ATTRIBUTES", count=10**9)
    assert "expands to more than 250 MB" in refusal(tmp_path, "glb", bytes(glb))
    glb = draco()
    glb.tree["accessors"][1]["count"] = 3 * 10**8
    assert "100,000,000 faces" in refusal(tmp_path, "glb", bytes(glb))
