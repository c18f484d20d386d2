"""Files that other programs wrote, from the folder that `GET_DATA` names."""

import os
from pathlib import Path

import pytest

from get_core._support.errors import InputError
from get_core.mesh import describe_repairs, load_mesh, make_surface
from tests.mesh.checks import assert_sound

pytestmark = pytest.mark.skipif(not os.environ.get("GET_DATA"), reason="GET_DATA is not set")
DATA = Path(os.environ.get("GET_DATA", ""))


@pytest.mark.parametrize(
    ("name", "vertices", "faces", "notice"),
    [
        ("meshes/spot.obj", 829, 1654, ""),
        ("meshes/demosthenes.obj", 8394, 16719, ""),
        ("meshes/koala.obj", 49999, 99994, ""),
        ("wild/trimesh__fuze.obj", 502, 1000, ""),
        ("wild/trimesh__negative_indices.obj", 8, 6, ""),
        ("wild/assimp__spider.obj", 762, 1368, "zero-area"),
        ("wild/trimesh__polygonfaces.obj", 5, 1, ""),
        ("wild/assimp__concave_polygon.obj", 64, 1, ""),
        ("wild/pmp-library__chamfer-cube.off", 24, 26, ""),
        ("wild/assimp__testmixed.obj", 8, 6, ""),
        ("wild/trimesh__cube.OBJ", 8, 12, ""),
        ("wild/trimesh__angle_block.STL", 2112, 704, "welded"),
        ("wild/trimesh__comments.off", 8, 6, ""),
        ("wild/trimesh__whitespace.off", 8, 6, ""),
        ("wild/trimesh__cube_blender_uv.ply", 24, 6, "welded 16"),
        ("wild/trimesh__cubevc.glb", 54, 48, "welded"),
        ("wild/trimesh__nested.glb", 72, 36, "welded 48"),
        ("wild/trimesh__multibody.stl", 96, 32, "welded"),
        ("wild/assimp__triangle_with_two_solids.stl", 6, 2, "share no edge"),
        ("wild/trimesh__soup.stl", 300, 100, "share no edge"),
        ("wild/trimesh__Mesh_PrimitiveMode_04.gltf", 4, 2, ""),
        ("wild/geometry-central__hourglass_ico.obj", 23, 40, "non-manifold vertex"),
        ("wild/geometry-central__moebius.obj", 280, 224, "cannot be oriented"),
        ("wild/geometry-central__bob_small.ply", 250, 500, ""),
        ("wild/happly__platonic_shelf_big_endian.ply", 50, 50, ""),
    ],
)
def test_files_give_sound_surfaces(name, vertices, faces, notice):
    mesh = load_mesh(DATA / name)
    surface = make_surface(mesh)
    assert (mesh.vertex_count, mesh.face_count) == (vertices, faces)
    assert notice in describe_repairs(surface) and bool(notice) == bool(surface.repairs)
    assert_sound(mesh, surface)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("trimesh__points_ascii.ply", "point cloud"),
        ("assimp__box_UTF16BE.obj", "UTF-16"),
        ("pmp-library__fairing-cross.off", "binary OFF"),
    ],
)
def test_files_are_refused_with_the_cause(name, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        load_mesh(DATA / "wild" / name)


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("zbrush_nul.obj", "NUL"),
        ("nan_unused.ply", "unused vertex"),
        ("two_corner_face.obj", "fewer than three corners"),
        ("bare_header_line.ply", "stray text"),
        ("extra_face_values.ply", "face values"),
        ("comma_decimal.obj", "commas"),
        ("gltf_meshopt.glb", ""),
        ("gltf_normalised.glb", ""),
        ("tet.vtk", ""),
    ],
)
def test_flawed_tetrahedra_are_read(name, note):
    mesh = load_mesh(DATA / "faults/meshes" / name)
    assert mesh.face_count == 4 and make_surface(mesh).faces.shape == (4, 3)
    assert note in "".join(mesh.notes) and bool(note) == bool(mesh.notes)
