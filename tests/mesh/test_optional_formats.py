"""The formats of the `formats` extra."""

import base64
import gzip
import io
import re
import sys
import zipfile
import zlib
from importlib.util import find_spec

import numpy as np
import pytest
from nibabel.gifti import GiftiDataArray, GiftiImage
from numpy.testing import assert_allclose
from vtkmodules.vtkIOLegacy import vtkPolyDataReader, vtkPolyDataWriter
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

from get_core.mesh.formats import guards, isolation
from tests.mesh.checks import polygons
from tests.mesh.files import POINTS, POLYGONS, TRIANGLES, load, refusal, spaced

pytestmark = pytest.mark.slow

needs_lib3mf = pytest.mark.skipif(not find_spec("lib3mf"), reason="no wheel for Linux on ARM")
CORNERS, SIZES = np.hstack(POLYGONS), [len(face) for face in POLYGONS]


def assert_pyramid(mesh, faces=POLYGONS):
    assert_allclose(mesh.vertices, POINTS, atol=1e-6)
    assert polygons(mesh) == [list(face) for face in faces]


# VTK

VTK_START = (
    f"# vtk DataFile Version 3.0\nx\nASCII\nDATASET POLYDATA\nPOINTS 5 float\n{spaced(POINTS)}\n"
)
VTK_FACES = spaced([len(face), *face] for face in POLYGONS)
VTK = f"""{VTK_START}LINES 1 3
2 0 1
POLYGONS 5 21
{VTK_FACES}
CELL_DATA 6
SCALARS Label int 1
LOOKUP_TABLE default
9 0 1 2 3 4
SCALARS second float 1
LOOKUP_TABLE default
9 5 5 5 5 5
POINT_DATA 5
VECTORS flow float
{spaced(2 * POINTS)}
FIELD FieldData 1
part 1 5 string
a
a
a
a
tip
"""


def rewritten(folder, writer, name, *settings):
    reader = vtkPolyDataReader(read_from_input_string=True, read_all_scalars=True)
    reader.SetInputString(VTK)
    writer = writer(file_name=str(folder / name), input_connection=reader.GetOutputPort())
    for setting in settings:
        getattr(writer, setting)()
    assert writer.Write()
    return (folder / name).read_bytes()


def assert_vtk_pyramid(mesh):
    assert_pyramid(mesh)
    on_faces = {name: values.tolist() for name, values in mesh.face_arrays.items()}
    assert on_faces == {"Label": [0, 1, 2, 3, 4], "second": [5] * 5}
    assert_allclose(mesh.vertex_arrays["flow"], 2 * POINTS)
    assert mesh.vertex_arrays["part"].tolist() == ["a", "a", "a", "a", "tip"]
    assert mesh.notes == ("passed over 1 cell other than polygons",)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_vtk_text(tmp_path, line_end):
    content = VTK.replace("\n", line_end, VTK.count("\n") - 6)
    assert_vtk_pyramid(load(tmp_path, "VTK", content))


@pytest.mark.parametrize(
    ("writer", "suffix", "setting"),
    [
        (vtkPolyDataWriter, "vtk", "SetFileTypeToBinary"),
        (vtkXMLPolyDataWriter, "vtp", "SetDataModeToAscii"),
        (vtkXMLPolyDataWriter, "vtp", "SetDataModeToBinary"),
        (vtkXMLPolyDataWriter, "vtp", "EncodeAppendedDataOff"),
    ],
)
def test_what_vtk_writes(tmp_path, capfd, writer, suffix, setting):
    content = rewritten(tmp_path, writer, "written", setting)
    assert_vtk_pyramid(load(tmp_path, suffix, content))
    assert "truncated" in refusal(tmp_path, suffix, content[: len(content) * 3 // 4])
    assert capfd.readouterr() == ("", "")


def test_vtk_strips_become_triangles_with_the_strips_values(tmp_path):
    cells = "POLYGONS 1 5\n4 0 1 2 3\nTRIANGLE_STRIPS 1 6\n5 1 0 4 3 2\n"
    values = "CELL_DATA 2\nSCALARS label int\nLOOKUP_TABLE default\n3 8\n"
    mesh = load(tmp_path, "vtk", VTK_START + cells + values)
    assert_pyramid(mesh, [[0, 1, 2, 3], [1, 0, 4], [3, 4, 0], [4, 3, 2]])
    assert mesh.face_arrays["label"].tolist() == [3, 8, 8, 8]


def vtk_grid(kinds):
    start = VTK_START.replace("POLYDATA", "UNSTRUCTURED_GRID")
    return f"{start}CELLS 5 21\n{VTK_FACES}\nCELL_TYPES 5\n{kinds}\n"


def test_vtk_unstructured_grid(tmp_path):
    assert_pyramid(load(tmp_path, "vtk", vtk_grid("5 9 5 5 7")))


def test_a_vtk_pixel_is_a_square_that_keeps_its_place_and_values(tmp_path):
    content = vtk_grid("5 8 5 5 7").replace("4 0 1 2 3", "4 0 1 3 2")
    values = "CELL_DATA 5\nSCALARS label int\nLOOKUP_TABLE default\n0 1 2 3 4\n"
    mesh = load(tmp_path, "vtk", content + values)
    assert_pyramid(mesh)
    assert (mesh.face_arrays["label"].tolist(), mesh.notes) == ([0, 1, 2, 3, 4], ())


def test_a_vtp_header_is_checked_before_the_data_is_read(tmp_path):
    content = rewritten(tmp_path, vtkXMLPolyDataWriter, "written").decode()
    many_points = content.replace('NumberOfPoints="5"', 'NumberOfPoints="2000000000"')
    assert "2,000,000,000 vertices" in refusal(tmp_path, "vtp", many_points)
    wide = content.replace('NumberOfComponents="3"', 'NumberOfComponents="90000000"', 1)
    assert "expands" in refusal(tmp_path, "vtp", wide)


# GIFTI


def gifti(encoding="B64GZ", start=0):
    arrays = [
        (POINTS.astype("f4"), "pointset", {}),
        (TRIANGLES.astype("i4"), "triangle", {}),
        (np.arange(5, dtype="i4"), "label", {"Name": "aparc"}),
        (np.full(5, 2.5, "f4"), "shape", {"Name": "thickness"}),
    ]
    darrays = [GiftiDataArray(data, kind, encoding=encoding, meta=m) for data, kind, m in arrays]
    return GiftiImage(darrays=darrays[start:]).to_bytes()


@pytest.mark.parametrize("encoding", ["ASCII", "B64BIN", "B64GZ"])
@pytest.mark.parametrize(
    ("suffix", "pack"), [("surf.gii", bytes), ("GII.GZ", gzip.compress), ("gii.gz", bytes)]
)
def test_gifti(tmp_path, encoding, suffix, pack):
    mesh = load(tmp_path, suffix, pack(gifti(encoding)))
    assert_pyramid(mesh, TRIANGLES)
    on_vertices = {name: values.tolist() for name, values in mesh.vertex_arrays.items()}
    assert on_vertices == {"label": [0, 1, 2, 3, 4], "thickness": [2.5] * 5}


# FBX


def fbx_model(number, kind, **properties):
    rows = (f'P: "Lcl {k}", "Lcl {k}", "", "A",{spaced(v, ",")}\n' for k, v in properties.items())
    return f'Model: {number}, "Model::m", "{kind}" {{\nProperties70: {{\n{"".join(rows)}}}\n}}\n'


def fbx(objects, links, corners=CORNERS):
    """The pyramid is geometry 1. A link is a child and its parent; 0 is the root."""
    ends = np.isin(np.arange(len(corners)), np.cumsum(SIZES) - 1)
    connections = "".join(f'C: "OO",{child},{parent}\n' for child, parent in links)
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
Objects: {{
Geometry: 1, "Geometry::pyramid", "Mesh" {{
Vertices: *15 {{
a: {spaced(POINTS, ",")}
}}
PolygonVertexIndex: *16 {{
a: {spaced(np.where(ends, ~corners, corners), ",")}
}}
}}
{objects}}}
Connections: {{
{connections}}}
"""


FBX = fbx(fbx_model(2, "Mesh"), [(2, 0), (1, 2)])


def test_fbx_keeps_its_vertices_and_polygons(tmp_path):
    assert_pyramid(load(tmp_path, "fbx", "\ufeff" + FBX))


def test_fbx_nodes_place_their_meshes(tmp_path):
    objects = fbx_model(2, "Mesh", Translation=[5, 0, 0]) + fbx_model(3, "Mesh", Scaling=[-2, 2, 2])
    mesh = load(tmp_path, "fbx", fbx(objects, [(2, 0), (3, 2), (1, 2), (1, 3)]))
    placed = mesh.vertices.reshape(2, 5, 3) - [5, 0, 0]
    assert_allclose(placed, [POINTS, POINTS * [-2, 2, 2]])
    assert polygons(mesh)[5:] == [[corner + 5 for corner in face[::-1]] for face in POLYGONS]


def test_a_posed_fbx_takes_its_bind_pose(tmp_path):
    def cluster(number, height):
        matrix = "*16 {{\na: 1,0,0,0,0,1,0,0,0,0,1,0,0,{},0,1\n}}"
        return (
            f'Deformer: {number}, "SubDeformer::c", "Cluster" {{\n'
            f"Indexes: *1 {{\na: {height}\n}}\nWeights: *1 {{\na: 1\n}}\n"
            f"Transform: {matrix.format(-height)}\nTransformLink: {matrix.format(height)}\n}}\n"
        )

    objects = fbx_model(2, "Mesh", Translation=[7, 7, 7]) + fbx_model(3, "LimbNode")
    objects += fbx_model(4, "LimbNode", Translation=[0, 2, 0], Rotation=[0, 0, 90])
    objects += 'Deformer: 5, "Deformer::s", "Skin" {\n}\n' + cluster(6, 0) + cluster(7, 2)
    links = [(2, 0), (1, 2), (3, 0), (4, 3), (5, 1), (7, 5), (6, 5), (3, 6), (4, 7)]
    mesh = load(tmp_path, "fbx", fbx(objects, links))
    assert_pyramid(mesh)
    assert "bind pose" in mesh.notes[0]


# 3MF

VERTICES_3MF = "".join('<vertex x="{}" y="{}" z="{}"/>'.format(*point) for point in POINTS)
FACES_3MF = "".join('<triangle v1="{}" v2="{}" v3="{}"/>'.format(*face) for face in TRIANGLES)
MESH_3MF = f"""<object id="1" type="model"><mesh>
<vertices>{VERTICES_3MF}</vertices><triangles>{FACES_3MF}</triangles></mesh></object>"""


def three_mf(objects=MESH_3MF, items='<item objectid="1"/>', extra=b""):
    package = "http://schemas.openxmlformats.org/package/2006"
    schemas = "http://schemas.microsoft.com/3dmanufacturing"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{package}/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Default Extension="model" '
            'ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
        )
        zipped.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{package}/relationships"><Relationship Id="a" '
            f'Target="/3D/3dmodel.model" Type="{schemas}/2013/01/3dmodel"/></Relationships>',
        )
        zipped.writestr(
            "3D/3dmodel.model",
            f'<model unit="millimeter" xmlns="{schemas}/core/2015/02">'
            f"<resources>{objects}</resources><build>{items}</build></model>",
        )
        zipped.writestr("Metadata/slicer.config", extra)
    return buffer.getvalue()


def group_3mf(number, *components):
    listed = "".join(f"<component {component}/>" for component in components)
    return f'<object id="{number}" type="model"><components>{listed}</components></object>'


@needs_lib3mf
def test_3mf(tmp_path):
    mesh = load(tmp_path, "3mf", three_mf())
    assert_pyramid(mesh, TRIANGLES)
    assert mesh.notes == ()


@needs_lib3mf
def test_3mf_items_and_components_place_their_meshes(tmp_path):
    group = group_3mf(2, 'objectid="1"', 'objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 0"')
    item = '<item objectid="2" transform="1 0 0 0 1 0 0 0 1 5 0 0"/>'
    placed = load(tmp_path, "3mf", three_mf(MESH_3MF + group, item)).vertices.reshape(2, 5, 3)
    assert_allclose(placed - [5, 0, 0], [POINTS, POINTS[:, [1, 0, 2]] * [-1, 1, 1]])


# All of them


def case(suffix, content, cause):
    marks = [needs_lib3mf] if suffix == "3mf" else []
    return pytest.param(suffix, content, cause, marks=marks, id=f"{suffix}-{cause}")


DEEP_FBX = fbx(
    "".join(fbx_model(number, "Null") for number in range(2, 1200)),
    [(2, 0), *((number + 1, number) for number in range(2, 1199))],
)
DEEP_3MF = MESH_3MF + "".join(group_3mf(i + 1, f'objectid="{i}"') for i in range(1, 1200))


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        *(case(x, "<html></html>", "not") for x in ("vtk", "vtp", "gii", "fbx", "3mf")),
        case("vtk", VTK_START, "point cloud"),
        case("vtk", VTK[: VTK.index("CELL_DATA") - 4], "truncated"),
        case("vtk", VTK.replace("3 0 3 4", "3 0 3 5"), "out of range"),
        case("vtk", vtk_grid("4 10 4 4 4"), "volume"),
        case("vtk", vtk_grid("5 9 5 5 7").replace("5 21", "5 15"), "damaged"),
        case("vtp", "<VTKFile>" + "<a>" * 200_000 + "</a>" * 200_000 + "</VTKFile>", "damaged"),
        case("gii", gifti(start=2), "no surface"),
        case("gii", gifti()[:-99], "truncated"),
        case("gii.gz", gzip.compress(gifti())[:-9], "truncated"),
        case("fbx", FBX[: FBX.index("Connections") - 60], "truncated"),
        case("fbx", fbx(fbx_model(2, "Mesh"), [(2, 0), (1, 2)], CORNERS + 1), "damaged"),
        case("fbx", DEEP_FBX, "depth"),
        case("3mf", three_mf()[:-40], "truncated"),
        case("3mf", three_mf(items=""), "nothing on its build plate"),
        case("3mf", three_mf(MESH_3MF.replace('v1="1"', 'v1="5"')), "damaged"),
        case("3mf", three_mf(DEEP_3MF, '<item objectid="1200"/>'), "1,000 levels"),
    ],
)
def test_refusals_name_the_cause_and_print_nothing(tmp_path, capfd, suffix, content, cause):
    assert cause in refusal(tmp_path, suffix, content)
    assert capfd.readouterr() == ("", "")


@needs_lib3mf
def test_a_file_that_keeps_its_library_busy_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "SECONDS", 2)
    doubling = (group_3mf(i + 1, f'objectid="{i}"', f'objectid="{i}"') for i in range(1, 50))
    content = three_mf(MESH_3MF + "".join(doubling), '<item objectid="50"/>')
    assert "did not end within 2 s" in refusal(tmp_path, "3mf", content)


ZEROS = bytes(10**7)
INFLATING = b"<Data>" + base64.b64encode(zlib.compress(ZEROS))


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        case("gii.gz", gzip.compress(ZEROS), "expands to more than 2 MB"),
        case("gii", re.sub(b"<Data>[^<]*", INFLATING, gifti(), count=1), "more than 2 MB"),
        case("3mf", three_mf(extra=ZEROS), "expands to more than 2 MB"),
    ],
)
def test_files_that_expand_hugely_are_refused(tmp_path, monkeypatch, suffix, content, cause):
    monkeypatch.setattr(guards, "HARMLESS_BYTES", 2 * 10**6)
    assert cause in refusal(tmp_path, suffix, content)


@pytest.mark.parametrize("suffix", ["vtk", "vtp", "gii", "gii.gz", "fbx", "3mf"])
def test_a_missing_library_names_the_extra(tmp_path, monkeypatch, suffix):
    for module in ("vtkmodules", "nibabel", "ufbx", "lib3mf"):
        monkeypatch.setitem(sys.modules, module, None)
    assert "pip install 'get-viewer[formats]'" in refusal(tmp_path, suffix, "x")
