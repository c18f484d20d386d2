import numpy as np
import pytest
import trimesh

from get_core import InputError, Mesh, export_parts, load_mesh
from tests.parts.beads import table

PIECES = np.arange(60) // 12
NAMES = {0: "table top\nv 1 2 3", 1: "../leg #1", 2: "Ноги", 3: "ноги", 4: "world"}


def triangles(vertices, faces):
    return sorted(map(tuple, np.round(vertices[faces].reshape(-1, 9), 4).tolist()))


def test_an_obj_has_a_group_for_each_part_and_keeps_polygons_and_coordinates(tmp_path):
    vertices = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [2, 0, 0.1]]) / 3 + 1e6
    mesh = Mesh(vertices, np.array([0, 1, 2, 3, 1, 4, 2]), np.array([0, 4, 7]))
    (path,) = export_parts(mesh, np.array([0, -1]), tmp_path / "a.obj", on="faces", names=NAMES)
    rows = [x for x in path.read_text().splitlines() if x[0] in "gf"]
    assert rows == ["g unlabelled", "f 2 5 3", "g table_top_v_1_2_3", "f 1 2 3 4"]
    assert np.array_equal(load_mesh(path).vertices, vertices)


@pytest.mark.parametrize("shift", [0, 1e7])
def test_a_glb_keeps_names_and_places(tmp_path, shift):
    vertices, faces = table()
    export_parts((vertices + shift, faces), np.arange(40) // 8, tmp_path / "a.glb", names=NAMES)
    assert set(trimesh.load(tmp_path / "a.glb").geometry) == {*NAMES.values(), "ноги-2"} - {"ноги"}
    read = load_mesh(tmp_path / "a.glb")
    assert triangles(read.vertices - shift, read.corners.reshape(-1, 3)) == triangles(*table())


@pytest.mark.parametrize("suffix", [".obj", ".glb", ".ply", ".stl"])
def test_each_part_gets_a_file_of_its_own_inside_the_folder(tmp_path, suffix):
    vertices, faces = table()
    for _ in range(2):  # An earlier export is replaced.
        paths = export_parts(
            table(), PIECES, tmp_path / f"t{suffix}", on="faces", names=NAMES, split=True
        )
    assert [x.stem for x in paths[1:4]] == ["t-leg_1", "t-Ноги", "t-ноги-2"]
    assert sorted(tmp_path.glob("[!.]*")) == sorted(paths)
    for piece, part in enumerate(map(load_mesh, paths)):
        found = triangles(part.vertices, part.corners.reshape(-1, 3))
        assert found == triangles(vertices, faces[piece == PIECES])


def test_a_users_mesh_is_not_replaced_and_nothing_is_written_before_that_is_known(tmp_path):
    own = tmp_path / "t-part_3.obj"
    trimesh.Trimesh(*table(), process=False).export(own)
    options = {"path": tmp_path / "t.obj", "on": "faces", "split": True}
    with pytest.raises(InputError, match="is yours"):
        export_parts(table(), PIECES, **options)
    with pytest.raises(InputError, match="is an input"):
        export_parts(own, PIECES, **options, overwrite=True)
    assert list(tmp_path.iterdir()) == [own]
    assert own in export_parts(table(), PIECES, **options, overwrite=True)


def test_a_format_without_groups_and_labels_that_do_not_fit_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.obj, \.glb"):
        export_parts(table(), PIECES, tmp_path / "a.stl", on="faces")
    with pytest.raises(InputError, match="for each of 40 vertices"):
        export_parts(table(), PIECES, tmp_path / "a.obj")


def test_a_split_removes_its_own_stale_parts_and_no_other_file(tmp_path):
    options = {"on": "faces", "split": True}
    first = export_parts(table(), PIECES, tmp_path / "t.obj", **options)
    other = export_parts(table(), PIECES, tmp_path / "t-part.obj", **options)
    first[4].write_text("# edited\n" + first[4].read_text())
    now = export_parts(table(), PIECES % 2, tmp_path / "t.obj", **options)
    assert sorted(tmp_path.glob("*.obj")) == sorted([*now, first[4], *other]) and len(now) == 2


def test_an_stl_that_would_lose_its_shape_is_refused_and_other_formats_keep_it(tmp_path):
    vertices, faces = table()
    far = vertices + np.array([5e5, 5e6, 0]), faces
    with pytest.raises(InputError, match=r"single precision.*\.obj and \.ply"):
        export_parts(far, PIECES, tmp_path / "t.stl", on="faces", split=True)
    assert not list(tmp_path.iterdir())
    first, *_ = export_parts(far, PIECES, tmp_path / "t.ply", on="faces", split=True)
    assert np.array_equal(load_mesh(first).vertices, far[0][:8])


def test_a_glb_keeps_parts_that_lie_far_from_each_other(tmp_path):
    vertices, faces = table()
    vertices = vertices + 1e6 * (np.arange(40) // 8)[:, None]
    export_parts((vertices, faces), PIECES, tmp_path / "a.glb", on="faces")
    read = load_mesh(tmp_path / "a.glb")
    assert triangles(read.vertices, read.corners.reshape(-1, 3)) == triangles(vertices, faces)
