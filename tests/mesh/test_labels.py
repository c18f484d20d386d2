import numpy as np
import pytest

from get_core.errors import InputError
from get_core.mesh import as_mesh
from get_core.mesh.labels import Labels, find_labels, mesh_edges, read_labels, to_faces

POINTS = np.random.default_rng(0).random((5, 3))
STRIP = as_mesh((POINTS, [[2, 1, 0], [1, 2, 3, 4]]))  # 5 vertices, 2 faces, 6 edges
TETRAHEDRON = as_mesh((POINTS[:4], [[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]]))


@pytest.fixture
def read(tmp_path):
    def read(content, mesh=STRIP, name="a.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(tmp_path / name, mesh, **options)

    return read


@pytest.mark.parametrize(("count", "on"), [(5, "vertices"), (2, "faces"), (6, "edges")])
@pytest.mark.parametrize("name", ["a.txt", "a.eseg"])
def test_the_count_says_what_labels_are_on(read, count, on, name):
    labels = read("".join(f"{i}\n" for i in range(count)), name=name)
    assert (labels.values.tolist(), labels.on, labels.names) == (list(range(count)), on, None)


@pytest.mark.parametrize(
    "content",
    ["3\r\n-1\r\n", "3\r-1", "\ufeff3\n-1", "\n\t3 \n\n -1\t\n\n", "3 -1", "# é\n3.0e+00\n-1.0"],
)
def test_ways_to_write_the_same_labels(read, content):
    assert read(content).values.tolist() == [3, -1]


def test_a_count_that_fits_twice_must_be_settled(read):
    with pytest.raises(InputError, match=r"a\.txt: has 4 labels.*vertices as faces"):
        read("1\n2\n3\n4", TETRAHEDRON)
    assert read("1\n2\n3\n4", TETRAHEDRON, on="vertices").on == "vertices"
    assert read("1\n2\n3\n4", TETRAHEDRON, name="a.seg").on == "faces"


def test_labels_of_a_soup_are_on_its_vertices(read):
    assert read("1\n2\n3", as_mesh((POINTS[:3], [[0, 1, 2]]))).on == "vertices"


def test_labeled_psb(read):
    labels = read("upper arm\r\n4 1 \r\n\r\ntête\r\n2\r\n", TETRAHEDRON, "a_labels.txt")
    assert (labels.values.tolist(), labels.on) == ([0, 1, -1, 0], "faces")
    assert labels.names == ("upper arm", "tête")


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("\n", {}, "is empty"),
        ("1\n2\n3", {}, "has 3 labels, but mesh has 5 vertices, 2 faces, 6 edges"),
        ("1\n2", {"on": "vertices"}, "has 2 labels, but mesh has 5 vertices"),
        ("1\n2", {"on": "corners"}, "not 'corners'"),
        ("1\n2.5", {}, "line 2: '2.5'"),
        ("1\nhead", {}, "line 2: 'head'"),
        ("nan\n1", {}, "line 1: 'nan'"),
        ("0 1\n1 1\n2 1", {}, "line 1 has 2 values"),
        ("label\n1\n2", {}, "line 1: 'label'"),
        ("head\nfoot", {}, "line 1: 'head'"),
        ("head\n1 3", {}, "face 3"),
        ("head\n1 2\nfoot\n2", {}, "face 2 is in two parts"),
        ("1\n2".encode("utf-16"), {}, "UTF-16"),
    ],
)
def test_refusals(read, content, options, cause):
    with pytest.raises(InputError, match=rf"a\.txt: .*{cause}"):
        read(content, **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: cannot be read"):
        read_labels(tmp_path / "absent.txt", STRIP)


def test_edges_are_numbered_by_first_appearance():
    assert mesh_edges(STRIP).tolist() == [[1, 2], [0, 1], [0, 2], [2, 3], [3, 4], [1, 4]]


def test_a_face_takes_the_majority():
    assert to_faces(Labels(np.array([9, 4, 9, 4, 4]), "vertices"), STRIP).tolist() == [9, 4]
    assert to_faces(Labels(np.array([3, 2, 1, 3, 5, 6]), "edges"), STRIP).tolist() == [1, 3]


@pytest.mark.parametrize(
    "place",
    ["train/a.b.labels.txt", "train/a.b_labels.txt", "train/seg/a.b.seg", "seg/a.b.eseg"],
)
def test_labels_are_found(tmp_path, place):
    assert find_labels(tmp_path / "train/a.b.obj") is None
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).touch()
    assert find_labels(tmp_path / "train/a.b.obj") == tmp_path / place
