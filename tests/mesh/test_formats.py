import base64
import json
import pickle
import struct

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from get_core._support.errors import InputError
from get_core.mesh import as_mesh, load_mesh, make_surface
from get_core.mesh.formats import text
from tests.mesh.checks import polygons

# A pyramid on a square, after a vertex that no face uses.
VERTICES = [[9, 9, 9], [0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0.5, 0.5, -1.25]]
FACES = [[2, 1, 5], [1, 2, 3, 4], [3, 2, 5], [4, 3, 5], [1, 4, 5]]
POINT_LINES = "".join("{} {} {} 255 0 0\n".format(*point) for point in VERTICES)
FACE_LINES = "".join(f"{len(face)} {' '.join(map(str, face))} 7\n" for face in FACES)
TRIANGLES = np.array(VERTICES)[[face[:3] for face in FACES]]

OBJ = """\
# modèle from C:\\scans\\
mtllib missing.mtl
o first
v 9 9 9
v 0 0 0 1 0 0
v 1 0 0 1.0
v 1e0 +1 0
v 0 1 0 # a corner
vt 0 0
vn 0 0 1
v .5 .5 -1.25
usemtl b
f 3/1/1 2/1/1 6/1/1
usemtl a
f 2//1 3//1 \\
4//1 5//1
l 1 2
g second
usemtl b
f -3 -4 -1
f 5/1 4/1 6/1
f 2 5 6
"""
OFF = f"COFF\n# modèle\n6 5 0\n{POINT_LINES}{FACE_LINES}"
PLY_HEADER = """\
ply
format ascii 1.0
comment modèle
element vertex 6
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face 5
property list uchar int vertex_indices
property uchar flags
end_header
"""
PLY = PLY_HEADER + POINT_LINES + FACE_LINES
FACET = "facet normal 0 0 0\nouter loop\n" + "vertex {} {} {}\n" * 3 + "endloop\nendfacet\n"
STL = "solid modèle\n" + "".join(FACET.format(*t.ravel()) for t in TRIANGLES) + "endsolid modèle\n"
TEXTS = {"obj": OBJ, "off": OFF, "ply": PLY, "stl": STL}
VARIANTS = {
    "plain": lambda content: content,
    "crlf": lambda content: content.replace("\n", "\r\n"),
    "cr": lambda content: content.replace("\n", "\r"),
    "tabs": lambda content: content.replace(" ", "\t"),
    "spaces": lambda content: " " + content.replace(" ", "  ").replace("\n", " \t\n "),
    "blank lines": lambda content: "\n" + content.replace("\n", "\n\n"),
    "bom": lambda content: "\ufeff" + content,
    "no last line end": str.rstrip,
}


def binary_ply(order="<", faces=FACES):
    name = {"<": "binary_little_endian", ">": "binary_big_endian"}[order]
    rows = [struct.pack(f"{order}3f3B", *point, 255, 0, 0) for point in VERTICES]
    rows += [struct.pack(f"{order}B{len(face)}iB", len(face), *face, 7) for face in faces]
    return PLY_HEADER.replace("ascii", name).encode() + b"".join(rows)


def binary_stl(count=5):
    rows = (struct.pack("<12fH", 0, 0, 0, *triangle.ravel(), 0) for triangle in TRIANGLES)
    return b"solid, yet binary".ljust(80) + struct.pack("<I", count) + b"".join(rows)


def gltf(*, uri=None, count=15, mode=4, **extra):
    data = TRIANGLES.astype("<f4").tobytes()
    uri = uri or "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    tree = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri, "byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": count, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": mode}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    return json.dumps(tree | extra, indent=1)


@pytest.fixture
def load(tmp_path):
    def load(suffix, content):
        path = tmp_path / f"mon modèle.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_mesh(path)

    return load


def assert_pyramid(mesh, suffix):
    if suffix in ("stl", "gltf"):
        np.testing.assert_array_equal(mesh.vertices, TRIANGLES.reshape(-1, 3))
        np.testing.assert_array_equal(mesh.corners, np.arange(15))
    else:
        np.testing.assert_array_equal(mesh.vertices, VERTICES)
        assert polygons(mesh) == FACES


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("suffix", [*TEXTS, "gltf"])
def test_text_is_read_in_the_files_order(load, suffix, variant):
    mesh = load(suffix.upper(), VARIANTS[variant](TEXTS.get(suffix) or gltf()))
    assert_pyramid(mesh, suffix)
    assert mesh.name == f"mon modèle.{suffix.upper()}"


@pytest.mark.parametrize("suffix", TEXTS)
def test_comments_may_be_in_another_encoding(load, suffix):
    assert_pyramid(load(suffix, TEXTS[suffix].encode("cp1252")), suffix)


@pytest.mark.parametrize("suffix", TEXTS)
def test_blocks_may_end_anywhere(load, suffix, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 7)
    monkeypatch.setattr(text, "_BATCH", 2)
    assert_pyramid(load(suffix, TEXTS[suffix]), suffix)


@pytest.mark.parametrize("header", ["OFF6 5 0", "OFF 6 5", "6 5 9"])
def test_off_headers(load, header):
    assert_pyramid(load("off", f"{header}\n{POINT_LINES}{FACE_LINES}"), "off")


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("faces", [FACES, [face[:3] for face in FACES], FACES[1:] + FACES[:1]])
def test_binary_ply(load, order, faces):
    mesh = load("ply", binary_ply(order, faces))
    np.testing.assert_array_equal(mesh.vertices, VERTICES)
    assert polygons(mesh) == faces


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_with_other_lists_and_elements(load, encoding):
    header = (
        f"ply\nformat {encoding} 1.0\nelement camera 2\nproperty float view\nelement face 5\n"
        "property short part\nproperty list ushort float texcoord\n"
        "property list uint8 uint32 vertex_index\nproperty int64 Größe\nelement unused 0\n"
        "element vertex 6\nproperty double z\nproperty double y\nproperty float64 x\nend_header\n"
    )
    rows = [("f", [0.5])] * 2
    for i, face in enumerate(FACES):
        rows.append((f"hH{i}fB{len(face)}Iq", [-i, i, *[0.5] * i, len(face), *face, 2**40 + i]))
    rows += [("3d", point[::-1]) for point in VERTICES]
    if encoding == "ascii":
        body = "".join(" ".join(map(str, row)) + "\n" for _, row in rows).encode()
    else:
        order = ">" if "big" in encoding else "<"
        body = b"".join(struct.pack(order + layout, *row) for layout, row in rows)
    mesh = load("ply", header.encode() + body)
    assert_pyramid(mesh, "ply")
    on_faces = {name: values.tolist() for name, values in mesh.face_arrays.items()}
    assert on_faces == {"part": [0, -1, -2, -3, -4], "Größe": [2**40 + i for i in range(5)]}


def test_cloudcompares_fields_have_their_users_names(load):
    content = PLY.replace("uchar flags", "float scalar_part").replace("green", "scalar_red")
    mesh = pickle.loads(pickle.dumps(load("ply", content.replace("blue", "scalar_pressure"))))
    assert list(mesh.vertex_arrays) == ["red", "scalar_red", "pressure"]
    assert list(mesh.face_arrays) == ["part"] and "scalar_part" in mesh.face_arrays
    for name in ("part", "scalar_part"):
        assert mesh.face_arrays[name].tolist() == mesh.face_arrays.get(name).tolist() == [7] * 5
    assert "scalar_blue" not in mesh.vertex_arrays


@pytest.mark.parametrize("content", [PLY, binary_ply(">")], ids=["text", "binary"])
def test_ply_properties_are_arrays(load, content):
    mesh = load("ply", content)
    on_vertices = {name: values.tolist() for name, values in mesh.vertex_arrays.items()}
    assert on_vertices == {"red": [255] * 6, "green": [0] * 6, "blue": [0] * 6}
    assert list(mesh.face_arrays) == ["flags"] and mesh.face_arrays["flags"].tolist() == [7] * 5
    assert mesh.face_arrays["flags"].dtype == np.uint8


def test_a_ply_value_that_its_type_cannot_hold_is_kept(load):
    mesh = load("ply", PLY.replace(" 7\n", " -1\n"))
    assert mesh.face_arrays["flags"].tolist() == [-1] * 5


@pytest.mark.parametrize("padding", [0, 2, 120])
def test_binary_stl(load, padding):
    assert_pyramid(load("stl", binary_stl() + bytes(padding)), "stl")


def test_gltf_with_its_buffer_beside_it(load, tmp_path):
    (tmp_path / "my data.bin").write_bytes(TRIANGLES.astype("<f4").tobytes())
    assert_pyramid(load("gltf", gltf(uri="my%20data.bin")), "gltf")


def test_gltf_nodes_place_their_meshes(load):
    nodes = [{"mesh": 0, "children": [1], "translation": [5, 0, 0]}, {"mesh": 0, "scale": [2] * 3}]
    placed = load("gltf", gltf(nodes=nodes)).vertices.reshape(2, 5, 3, 3)
    np.testing.assert_allclose(placed - [5, 0, 0], [TRIANGLES, 2 * TRIANGLES])


def test_a_mirrored_glb_part_still_faces_outward(load):
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(), transform=np.diag([-1.0, 1, 1, 1]))
    mesh = load("glb", scene.export(file_type="glb"))
    assert (mesh.vertex_count, make_surface(mesh).repairs) == (8, ())


REFUSALS = [
    ("obj", "", "is empty"),
    ("blend", "x", "not in a known mesh format"),
    ("obj", "<html>", "has no vertices"),
    ("obj", "v 0 0 0\nv 1 1 1\n", "point cloud"),
    ("obj", OBJ.replace("v 0 1 0", "v 0 nan 0"), "vertex 4 has a NaN"),
    ("obj", OBJ.replace("v 9 9 9", "v 9,5,9"), "'v 9,5,9'"),
    ("obj", OBJ + "v 1 2", "truncated"),
    ("obj", OBJ + "f 1 2", "truncated"),
    ("obj", OBJ + "f 1 2 x", "'1 2 x'"),
    ("obj", OBJ + "f 1 2 7", "face 5 has a vertex index out of range"),
    ("obj", OBJ + "f 0 1 2", "out of range"),
    ("obj", OBJ + "f -7 1 2", "out of range"),
    ("obj", OBJ + "f 1.5 1 2", "not whole"),
    *((suffix, content.encode("utf-16"), "UTF-16") for suffix, content in TEXTS.items()),
    ("off", OFF[:-11], "truncated"),
    ("off", OFF[:-6], "truncated"),
    ("off", OFF + "3 1 2 3\n", "1 more lines"),
    ("off", "OFF\n4000000000 1 0\n", "too large"),
    ("off", b"OFF BINARY\n\0\0", "binary OFF"),
    ("ply", "solid", "not a PLY file"),
    ("ply", PLY[:60], "truncated"),
    ("ply", PLY[:-11], "truncated"),
    ("ply", PLY.replace("float x", "real x"), "damaged header"),
    ("ply", PLY.replace("float y", "float x"), "2 properties are named 'x'"),
    ("ply", PLY.replace("element face", "element vertex"), "2 elements are named 'vertex'"),
    ("ply", PLY.replace("element vertex 6\n", ""), "the line 'property float x'"),
    ("ply", PLY.replace("vertex 6", "vertex -6"), "the line 'element vertex -6'"),
    ("ply", PLY.replace("list uchar int", "list int"), "the line 'property list int"),
    ("ply", PLY.replace("end_header", "element edge 1\nend_header"), "has no property"),
    ("ply", PLY.replace("ascii", "binary"), "must first give its format"),
    ("ply", binary_ply().replace(b"list uchar", b"list char").replace(b"\7\4", b"\7\xff"), "rows"),
    ("ply", PLY.replace("float x", "float u"), "x, y and z"),
    ("ply", PLY.replace("vertex_indices", "corners"), "no list named"),
    ("ply", PLY.replace("element face", "element tristrips"), "triangle strips"),
    ("ply", PLY_HEADER.replace("face 5", "face 0") + POINT_LINES, "point cloud"),
    ("ply", PLY.replace("vertex 6", "vertex 4000000000"), "too large"),
    ("ply", binary_ply().replace(b"face 5", b"face 9000000"), "truncated"),
    ("ply", binary_ply()[:-3], "truncated"),
    ("stl", STL[:-20], "truncated"),
    ("stl", STL.replace("vertex 1.0 0.0 0.0\n", "", 1), "14 vertices for 5 triangles"),
    ("stl", binary_stl()[:-1], "truncated"),
    ("stl", binary_stl(2), "holds 5 triangles"),
    ("stl", binary_stl(4_000_000_000), "too large"),
    ("gltf", gltf()[:-9], "truncated"),
    ("gltf", gltf(uri="absent.bin"), "absent.bin"),
    ("gltf", gltf(count=4_000_000_000), "too large"),
    ("gltf", gltf(mode=0), "point cloud"),
    ("gltf", gltf(mode=6), "triangle fans"),
    ("glb", trimesh.creation.box().export(file_type="glb")[:-9], "truncated"),
]


@pytest.mark.parametrize(
    ("suffix", "content", "cause"), REFUSALS, ids=[f"{row[0]}-{row[2]}" for row in REFUSALS]
)
def test_a_refusal_is_one_line_with_the_file_and_the_cause(load, suffix, content, cause):
    with pytest.raises(InputError) as refusal:
        load(suffix, content)
    _, name, rest = str(refusal.value).partition(f"mon modèle.{suffix}: ")
    assert name and cause in rest and "\n" not in rest


SAMPLES = [(suffix, content.encode()) for suffix, content in (*TEXTS.items(), ("gltf", gltf()))]
SAMPLES += [("ply", binary_ply()), ("stl", binary_stl())]
SAMPLES += [("glb", trimesh.creation.box().export(file_type="glb"))]


@pytest.mark.filterwarnings("error")
@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(sample=st.sampled_from(SAMPLES), seed=st.integers(0, 2**32))
def test_corrupt_bytes_give_a_mesh_or_a_refusal(tmp_path_factory, sample, seed):
    random, (suffix, content) = np.random.default_rng(seed), sample
    at, gone, new = (
        random.integers(len(content)),
        random.choice([0, 1, 4, 9999]),
        random.integers(3),
    )
    path = tmp_path_factory.getbasetemp() / f"corrupt.{suffix}"
    path.write_bytes(content[:at] + random.bytes(new) + content[at + gone :])
    try:
        surface = make_surface(load_mesh(path))
    except InputError as refusal:
        assert path.name in str(refusal) and "\n" not in str(refusal)
    else:
        assert np.isfinite(surface.vertices).all()


def test_meshes_from_python():
    box = trimesh.creation.box()
    assert (
        polygons(as_mesh(box)) == polygons(as_mesh((box.vertices, box.faces))) == box.faces.tolist()
    )
    mesh = as_mesh((VERTICES, FACES))
    assert_pyramid(mesh, "obj")
    assert as_mesh(mesh) is mesh
    unmasked = as_mesh((np.ma.array(box.vertices, mask=False), np.ma.array(box.faces, mask=False)))
    assert type(unmasked.vertices) is type(unmasked.corners) is np.ndarray
    assert as_mesh("torus").name == "torus"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "not a NoneType"),
        ("no-such-shape", "no such file"),
        ((np.zeros((3, 2)), [[0, 1, 2]]), "shape"),
        (("abc", [[0, 1, 2]]), "array of numbers"),
        ((np.eye(3), [0, 1, 2]), "2-D array"),
        ((np.eye(3), [["0", "1", "2"]]), "2-D array"),
        ((np.eye(3), [[0, 1, -1]]), "out of range"),
        ((np.ma.masked_equal(np.eye(3), 1), [[0, 1, 2]]), "vertices must not be masked"),
        ((list(np.ma.masked_equal(np.eye(3), 1)), [[0, 1, 2]]), "vertices must not be masked"),
        ((np.eye(3), np.ma.masked_equal([[0, 1, 2]], 2)), "faces must not be masked"),
        ((np.eye(3), [np.ma.masked_equal([0, 1, 2], 2)]), "faces must not be masked"),
        ((np.eye(3), []), "point cloud"),
        (trimesh.PointCloud(np.eye(3)), "point cloud"),
    ],
)
def test_bad_arrays_are_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        as_mesh(source)
