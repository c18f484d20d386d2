import io
import json

import numpy as np
import pytest
import trimesh

from get_core._support.errors import InputError
from get_core.mesh import as_mesh, load_mesh, write_ply
from get_core.mesh.labels import Labels, find_labels, mesh_edges, read_labels, to_faces
from get_core.mesh.labels.sparse import read_few
from get_core.mesh.labels.text import as_text
from get_core.mesh.missing import whole_labels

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
        ("inf\n1", {}, "line 1: 'inf'"),
        ("0 1 1\n1 1 1", {}, "line 1 has 3 values"),
        ("5 1\n7 1", {}, "first column does not number every element"),
        ("1,0\n1,0", {}, "first column does not number every element"),
        ("face,label\n0,1\n0,2", {}, "column 'face' does not number every element"),
        ("face,x,label\n0,0,1\n1,0", {}, "line 3 has 2 values"),
        ("face,label\n0,\n1,", {}, "column 'label' is empty"),
        ("vertex,label\n3,1\n1,2", {}, "with get-core spread"),
        ("label\nhead\n2\n-1\n-1\n-1", {"name": "a.csv"}, "all whole numbers or all names"),
        ("# name of label 0: a\n0\n1", {}, "not the label 1"),
        ("label\n1\n2\nNa\n3\n4", {}, "line 4: 'Na'"),
        ("a,b\n1,1\n2,1", {}, "unclear which holds the labels"),
        ("part,class\n1,1\n2,1", {}, "unclear which column"),
        ("label,label\n1,1\n2,1", {}, "repeats a name"),
        ("vertex,label\n0,1\n1,1", {}, "has 2 labels, but mesh has 5 vertices"),
        ("face,label\n0,1\n1,1", {"on": "edges"}, "on faces, not edges"),
        ("my own values\n1 2 1 2 1", {}, "neither a part"),
        ("head\nfoot", {}, "line 1: 'head'"),
        ("head\n1 3", {}, "face 3"),
        ("head\n1 2\nfoot\n2", {}, "face 2 is in two parts"),
        ("1\n2".encode("utf-16"), {}, "UTF-16"),
    ],
)
def test_refusals(read, content, options, cause):
    with pytest.raises(InputError, match=rf"a\.(txt|csv): .*{cause}"):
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
    [
        *("train/a.b.labels.txt", "train/a.b_labels.txt", "train/seg/a.b.seg", "seg/a.b.eseg"),
        *("train/A.B.TXT", "train/a.b_Labels.CSV", "GT/a.b.seg", "labels/train/a.b.tsv"),
    ],
)
def test_labels_are_found(tmp_path, place):
    assert find_labels(tmp_path / "train/a.b.obj") is None
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).write_text("1\n1\n2")
    assert find_labels(tmp_path / "train/a.b.obj") == tmp_path / place


def saved(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


FIVE = [3, 1, 3, 0, 1]


def table(header, row, order=range(5)):
    return "\n".join([header, *(row.format(i=i, n=i + 1, label=FIVE[i]) for i in order)])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "3,1,3,0,1"),
        ("a.txt", "labels\n3 1 3 0 1"),
        ("a.txt", table("label", "{label}")),
        ("a.txt", table("Part label", "{label}")),
        ("a.txt", table("vertex\tlabel", "{n}\t{label}")),
        ("a.txt", table("id tooth", "{n} {label}")),
        ("a.txt", table("# vertex label", "{i} {label}")),
        ("a.txt", table("# x label y", "0.5 {label} {i}")),
        ("a.csv", table("# made today\n# label,vertex", "{label},{i}")),
        ("a.csv", table("vertex,colour,label", "{i},#ff0000,{label}")),
        ("a.txt", table("# one label a line", "{label}  # of vertex {i}")),
        ("a.CSV", table(",label", "{i},{label}")),
        ("a.csv", table(",0", "{i},{label}")),
        ("a.csv", table('"","x"', '"{n}","{label}"')),
        ("a.csv", table("sep=;\nScan 7;;\n;;\nVertex ID;x;Class", "{n};0,5;{label};")),
        ("a.csv", table("label,vertex,name", "{label},{i},left arm", order=[3, 1, 4, 0, 2])),
        ("a.tsv", table("\tlabel", "{i}\t{label}.0")),
        ("a.json", json.dumps(FIVE)),
        ("a.json", json.dumps({i: FIVE[i] for i in [3, 1, 4, 0, 2]})),
        ("a.json", json.dumps(dict(enumerate(FIVE, 1)))),
        ("a.JSON", json.dumps({"jaw": "lower", "instances": [0] * 5, "Labels": FIVE})),
        ("a.npy", saved(np.save, np.array(FIVE, np.uint8))),
        ("a.NPY", saved(np.save, np.array(FIVE, float)[:, None])),
        ("a.npz", saved(np.savez, FIVE)),
        ("a.npz", saved(np.savez_compressed, points=POINTS, labels=FIVE)),
    ],
    ids=lambda value: value if len(value) < 8 else "",
)
def test_every_format_gives_the_same_labels(read, tmp_path, name, content):
    labels = read(content, name=name)
    assert (labels.values.tolist(), labels.on, labels.names) == (FIVE, "vertices", None)
    assert find_labels(tmp_path / "a.obj") == tmp_path / name


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "label\nupper arm\nhead\nupper arm\nhead\nupper arm"),
        ("a.csv", "part,x\nupper arm,1\nhead,2\nupper arm,3\nhead,4\nupper arm,5"),
        ("a.json", '["upper arm", "head", "upper arm", "head", "upper arm"]'),
    ],
)
def test_labels_may_be_names(read, name, content):
    labels = read(content, name=name)
    assert (labels.values.tolist(), labels.names) == ([0, 1, 0, 1, 0], ("upper arm", "head"))


def test_a_heading_says_what_labels_are_on(read):
    assert read("face,label\n0,1\n1,1\n2,2\n3,2", TETRAHEDRON).on == "faces"
    both = json.dumps({"vertex_labels": [1, 1, 2, 2], "face_labels": [3, 3, 4, 4]})
    assert read(both, TETRAHEDRON, "a.json", on="faces").values.tolist() == [3, 3, 4, 4]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.npy", saved(np.save, np.array(FIVE, object)), "pickled"),
        ("a.npz", saved(np.savez, labels=np.array(FIVE, object)), "pickled"),
        ("a.npy", saved(np.save, FIVE)[:-1], "damaged"),
        ("a.npy", b"", "damaged"),
        ("a.npz", saved(np.savez, FIVE)[:-30], "damaged"),
        ("a.npy", saved(np.save, [1, np.inf, 1, 1, 1]), "entry 1: inf"),
        ("a.json", '[1, 2, "a", 1, 2]', "entry 2: .* not both"),
        ("a.json", f"[1, {10**400}]", "not whole numbers"),
        ("a.json", "[1, 2", "damaged"),
        ("a.json", '{"0": 1, "2": 1}', "keys do not number every element"),
        ("a.json", "[" * 5000 + "]" * 5000, "nested more than"),
    ],
    ids=lambda value: value if len(value) < 18 else "",
)
def test_faulty_arrays_are_refused(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(content, name=name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps({"format": "get-viewer view", "state": {"labels": FIVE}})),
        ("a.json", json.dumps({"landmarks": FIVE, "label": "chair"})),
        ("a.json", json.dumps({"labels": ["wood", "chair"]})),
        ("a.npz", saved(np.savez, valence=FIVE)),
        ("a.npy", saved(np.save, POINTS)),
        ("a.npy", saved(np.save, POINTS[:, 0])),
        ("a.csv", "x,y,z\n1,2,3\n4,5,6"),
    ],
    ids=lambda value: value if len(value) < 8 else "",
)
def test_a_namesake_that_holds_something_else_is_passed_over(read, tmp_path, name, content):
    with pytest.raises(InputError):
        read(content, name=name)
    assert find_labels(tmp_path / "a.obj") is None


@pytest.mark.parametrize(("keyword", "on"), [("vertex", "vertices"), ("face", "faces")])
def test_labels_come_from_a_meshs_own_property(tmp_path, keyword, on):
    write_ply(path := tmp_path / "a.ply", TETRAHEDRON, **{f"{keyword}_labels": [7, 7, 2, 1]})
    assert find_labels(path, load_mesh(path)) == path
    labels = read_labels(path, TETRAHEDRON)
    assert (labels.values.tolist(), labels.on) == ([7, 7, 2, 1], on)
    (tmp_path / "a.txt").touch()
    assert find_labels(path, load_mesh(path)) == tmp_path / "a.txt"


def test_a_soups_labels_may_be_for_its_welded_vertices(read):
    soup = as_mesh((POINTS[[4, 2, 0, 0, 2, 1]], [[0, 1, 2], [3, 4, 5]]))
    assert read("5 6 7 8", soup).values.tolist() == [5, 6, 7, 7, 6, 8]


def test_the_shared_label_files(benchmark_data):
    mesh = load_mesh(benchmark_data / "faults/labels/own.ply")
    for path in (benchmark_data / "faults/labels").iterdir():
        values = read_labels(path, mesh).values
        assert len(values) == (80 if path.name == "idxhdr.tsv" else 42)
        assert path.suffix == ".ply" or (values == np.arange(len(values)) % 3 + 1).all()


@pytest.mark.parametrize(
    ("name", "content", "names"),
    [
        ("a.csv", "label\n-1\nleft leg\n-1\nhead\n-1", ("left leg", "head")),
        ("a.txt", "-1\nleft leg\n-1\nhead\n-1", ("left leg", "head")),
        ("a.csv", "\ufeffVertex;Label\r\n0;\r\n1;a\r\n2;\r\n3;b\r\n4;\r\n", ("a", "b")),
        ("a.csv", ",label\n0,\n1,0.0\n2,\n3,1.0\n4,\n", None),
        ("a.tsv", "\tlabel\n0\t\n1\t0.0\n2\t\n3\t1.0\n4\t\n", None),
        ("a.txt", "vertex,label\n0,\n1,0\n2,-1\n3,1\n4,\n", None),
        ("a.csv", 'label\n""\n0.0\n""\n1.0\n""\n', None),
        ("a.json", '[null, "a", -1, "b", ""]', ("a", "b")),
        ("a.json", "[null, 0, null, 1, -1]", None),
        ("a.json", '[NaN, 0, "NA", 1, null]', None),
        ("a.json", '[NaN, "a", "NA", "b", "N/A"]', ("a", "b")),
        ("a.txt", "nan\n0.0e+00\nnan\n1.0e+00\nnan", None),
        ("a.txt", "NA 0 NA 1 NA", None),
        ("a.txt", "NA\nNa\nNA\nNone\nNA", ("Na", "None")),
        ("a.txt", '"x"\n"1" NA\n"2" 0\n"3" NA\n"4" 1\n"5" NA', None),
        ("a.csv", '"","x"\n"1",NA\n"2",0\n"3",NA\n"4",1\n"5",NA', None),
        ("a.csv", ",0\n0,\n1,0.0\n2,\n3,1.0\n4,\n", None),
        ("a.csv", "vertex,label\n0,<NA>\n1,NA1\n2,n/a\n3,NA cell\n4,NULL", ("NA1", "NA cell")),
        ("a.csv", "#N/A\r\n0\r\n#N/A\r\n1\r\n#N/A", None),
        ("a.txt", "#N/A is none\nvertex\tlabel\n0\t#N/A\n1\t0\n2\t#N/A\n3\t1\n4\t#N/A", None),
        ("a.npy", saved(np.save, [np.nan, 0, np.nan, 1, np.nan]), None),
        ("a.npy", saved(np.save, ["nan", "a", "NA", "b", ""]), ("a", "b")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_blanks_and_words_for_no_value_mean_unlabelled(read, name, content, names):
    labels = read(content, name=name)
    assert (labels.values.tolist(), labels.names) == ([-1, 0, -1, 1, -1], names)


def test_any_name_survives_as_text(read):
    labels = Labels(np.array([2, 0, -1, 1, 2]), "vertices", ("arm, left #1", "7", "tête label"))
    again = read(text := as_text(labels))
    assert again.names == labels.names and again.values.tolist() == labels.values.tolist()
    assert np.array_equal(np.loadtxt(io.StringIO(text)), labels.values)


@pytest.mark.parametrize(
    ("content", "on", "first", "expected"),
    [
        ("vertex,label\n3,7\n0,8", None, None, [8, -1, -1, 7, -1]),
        ("vertex,label\n5,7\n2,8", None, None, [-1, 8, -1, -1, 7]),
        ("vertex,label\n3,a\n2,b", None, 1, [-1, 1, 0, -1, -1]),
        (",vertex,label\n0,3,7\n1,2,8", None, 0, [-1, -1, 8, 7, -1]),
        ('{"0": "a", "4": "b"}', "vertices", None, [0, -1, -1, -1, 1]),
        ("vertex,label\n3,7\n2,8", None, None, "pass `count_from=0` or"),
        ("vertex,label\n0,7\n1,8\n2,8", None, None, "a row for each of 3 vertices"),
        ("vertex,label\n3,7\n0,8", None, 1, "has 5 vertices, counted from 1"),
        ("vertex,label\n5,7\n0,8", None, None, "lists vertices 0 to 5"),
        ("vertex,label\n3,7\n3,8", None, 0, "3 twice"),
        ("vertex,label\n3,7\n0,8", "faces", None, "on vertices, not faces"),
        ("id,label\n3,7\n0,8", None, None, "pass `on="),
    ],
)
def test_a_sparse_table_is_read_only_if_it_cannot_be_misread(
    tmp_path, content, on, first, expected
):
    (path := tmp_path / ("a.json" if "{" in content else "a.csv")).write_text(content)
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            read_few(path, STRIP, on, first)
    else:
        assert read_few(path, STRIP, on, first).values.tolist() == expected


def test_masked_labels_are_unlabelled():
    masked = np.ma.array([7, 7, 7, 2, 7], np.uint8, mask=[1, 1, 0, 0, 0])
    assert whole_labels(masked).tolist() == [-1, -1, 7, 2, 7]
    assert to_faces(Labels(masked, "vertices"), STRIP).tolist() == [-1, 7]
    with pytest.raises(InputError, match=r"entry 1: 0\.5"):
        whole_labels([np.nan, 0.5])


def test_names_that_differ_in_case_are_one_class(read):
    labels = read("label\nHead\nleg\nhead\nHEAD\nLeg", name="a.csv")
    assert (labels.values.tolist(), labels.names) == ([0, 1, 0, 0, 1], ("Head", "leg"))
    labels = read("Arm\n1\nleg\n2\narm\n3 4", TETRAHEDRON)
    assert (labels.values.tolist(), labels.names) == ([0, 1, 0, 0], ("Arm", "leg"))


def test_a_label_file_in_the_meshs_own_case_goes_first(tmp_path):
    for name, label in (("x_AB.csv", 1), ("x_Ab.csv", 2)):
        (tmp_path / name).write_text(f"{label}\n{label}")
    assert find_labels(tmp_path / "x_Ab.off").read_text() == "2\n2"


def test_cloudcompares_classification_is_labels(tmp_path):
    values = {"scalar_Classification": np.array([2, np.nan, 6, 2])}
    write_ply(path := tmp_path / "a.ply", TETRAHEDRON, vertex_values=values)
    assert read_labels(path, TETRAHEDRON).values.tolist() == [2, -1, 6, 2]


@pytest.mark.parametrize(
    ("number", "meant", "corners"),
    [(3, "points", [5]), (2, "points", [2, 3]), (3, "corners", [3]), (5, None, [5]), (3, None, [])],
)
def test_a_vertex_number_on_an_stl_needs_its_meaning(tmp_path, number, meant, corners):
    trimesh.Trimesh(POINTS, [[4, 2, 0], [0, 2, 1]], process=False).export(tmp_path / "a.stl")
    (path := tmp_path / "a.csv").write_text(f"vertex,label\n{number},top")
    mesh = load_mesh(tmp_path / "a.stl")
    if corners:
        assert np.flatnonzero(read_few(path, mesh, None, 0, meant).values == 0).tolist() == corners
    else:
        with pytest.raises(InputError, match=r"4 distinct points.* 6 corners.*`vertex_numbers="):
            read_few(path, mesh, None, 0)
