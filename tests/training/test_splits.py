"""Lists of splits, identical meshes, and subjects on one surface."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from get_core import InputError
from get_core.data.layouts import read_layout
from get_core.mesh import as_mesh, write_ply
from get_core.mesh.signals import read_signal
from get_core.training import open_dataset
from get_core.training.recipe import Schedule
from get_core.training.splits import describe_split, split
from tests.shapes import blob


@pytest.fixture
def make(tmp_path):
    """Write the files that a string names, and lists. Files differ, unless `seeds` repeat."""

    def make(names, seeds=range(99), **lists):
        root = tmp_path / "set"
        for name, seed in zip(names.split(), seeds, strict=False):
            (path := root / name).parent.mkdir(parents=True, exist_ok=True)
            if path.suffix == ".ply":
                write_ply(path, as_mesh(blob(1, seed)))
            elif path.suffix == ".npz":
                np.savez(path, heat=np.full(42, float(seed)))
            else:
                np.savetxt(path, np.arange(42) > seed, "%d")
        for name, text in lists.items():
            (root / f"{name}.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return root

    return make


def names(dataset):
    return [" ".join(x.name for x in found) for found in dataset.splits.values()]


APART = " ".join(f"off/{x}.ply labels/{x}.txt" for x in "abc")


@pytest.mark.parametrize(
    "text",
    [
        *("b.ply", "b", "off/b.ply", "./off/b", "set\\off\\b.ply", "B.PLY"),
        *('\ufeff# held out\r\n\r\n "b.ply" \r\nb\r\n', "b.ply\r\n".encode("utf-16")),
    ],
)
def test_lists_define_the_splits(make, text):
    dataset = open_dataset(make(APART, train="a", val="c", test=text))
    assert names(dataset) == ["off/a.ply", "off/c.ply", "off/b.ply"]
    assert dataset.describe().endswith("Splits: from test.txt, train.txt, val.txt.")


@pytest.mark.parametrize(
    ("files", "lists", "options", "expected"),
    [
        ("m/a.ply m/a.txt m/b.ply m/b.txt", {"test": "m/a.ply"}, {}, ["b.ply", "", "a.ply"]),
        ("x/1.ply x/2.ply y/1.ply", {"val": "x/1"}, {}, ["x/2.ply y/1.ply", "x/1.ply", ""]),
        ("x/m.ply x/gt.txt y/m.ply y/gt.txt", {"test": "x"}, {}, ["y/m.ply", "", "x/m.ply"]),
        ("a.ply a.npz b.ply b.npz", {"test": "a"}, {"targets": ["heat"]}, ["b.ply", "", "a.ply"]),
        (
            "train/1.ply train/2.ply test/1.ply seg/1.txt seg/2.txt",
            {"train": "1", "val": "2"},
            {},
            ["train/1.ply", "train/2.ply", "test/1.ply"],
        ),
        ("train.ply train.txt test.ply test.txt", {}, {}, ["test.ply train.ply", "", ""]),
    ],
)
def test_lists_work_in_every_layout(make, monkeypatch, files, lists, options, expected):
    monkeypatch.chdir(root := make(files, **lists))
    for source in (root, "."):
        dataset = open_dataset(source, **options)
        assert names(dataset) == expected and dataset.source == root.resolve()


def test_a_mesh_that_train_txt_leaves_out_is_not_trained_on_but_can_be_labelled(make):
    dataset = open_dataset(root := make(APART, train="a", test="b"))
    assert names(dataset) == ["off/a.ply", "", "off/b.ply"]
    assert "Passed over as in no list: 1, such as off/c.ply." in dataset.describe()
    assert len(read_layout(root).entries) == 3


@pytest.mark.parametrize(
    ("lists", "cause"),
    [
        ({"test": "2\n\n3"}, r"test\.txt, line 3: '3' is none of"),
        ({"test": "1"}, r"'1' could be x/1\.ply or y/1\.ply"),
        ({"test": "2", "train": "x/2.ply"}, r"train\.txt, line 1: 'x/2\.ply' is in test\.txt too"),
    ],
)
def test_a_faulty_list_is_refused(make, lists, cause):
    with pytest.raises(InputError, match=cause):
        open_dataset(make("x/1.ply x/2.ply y/1.ply", **lists))


@pytest.mark.parametrize("classes", [False, True])
def test_identical_meshes_stay_on_one_side(make, classes):
    stems = [f"{'xy'[at % 2]}/{letter}" for at, letter in enumerate("abcdefghijklmnop")]
    make(" ".join(f"{x}.txt" for x in stems if not classes))
    root = make(" ".join(f"{x}.ply" for x in stems), 2 * [*range(8)])
    dataset = open_dataset(root, task=None if classes else "segmentation")
    for seed in range(5):
        sides = split(dataset, Schedule(seed=seed))
        training, validation = ({x.path.read_bytes() for x in side} for side in sides)
        assert validation and not training & validation and sum(map(len, sides)) == 16


def test_a_split_that_parts_no_identical_meshes_is_as_without_them(make):
    make(" ".join(f"{x}.txt" for x in "abcdefgh"))
    dataset = open_dataset(make(" ".join(f"{x}.ply" for x in "abcdefgh"), [0, *range(7)]))
    distinct = [replace(x, content=x.name) for x in dataset.splits["train"]]
    plain = replace(dataset, splits=dataset.splits | {"train": distinct})
    for seed in range(12):
        old, new = (
            [x.name for x in split(data, Schedule(seed=seed))[1]] for data in (plain, dataset)
        )
        assert (old == new) == (old not in (["a.ply"], ["b.ply"]))


def test_identical_meshes_in_the_users_own_split_get_a_notice(make):
    root = make("train/a.ply train/b.ply test/c.ply", [1, 1, 1])
    make("train/a.npz train/b.npz test/c.npz", [1, 2, 3])
    assert "Identical" not in open_dataset(root, targets=["heat"]).describe()
    make("train/a.npz train/b.npz test/c.npz", [1, 1, 1])
    dataset = open_dataset(root, targets=["heat"])
    assert dataset.describe().endswith("1, such as test/c.ply (test) and train/a.ply (train).")
    lines = describe_split(*split(dataset, Schedule(validation=("b*",))), ())
    assert lines[-1].endswith("train/b.ply (validation) and train/a.ply (training).")


@pytest.mark.parametrize(
    ("files", "lists", "expected"),
    [
        ("s/a.npz s/b.npz s/c.npz lh.ply", {"test": "c"}, ["s/a.npz s/b.npz", "", "s/c.npz"]),
        ("train/a.npz test/b.npz m/lh.ply", {}, ["train/a.npz", "", "test/b.npz"]),
    ],
)
def test_one_surface_serves_many_subjects_signals(make, files, lists, expected):
    root = make(files, **lists)
    dataset = open_dataset(shutil.make_archive(root, "zip", root), targets=["heat"])
    assert names(dataset) == expected and "Identical" not in dataset.describe()
    for seed, example in enumerate(dataset.splits["train"] + dataset.splits["test"]):
        assert (example.path.name, example.signal_file) == ("lh.ply", dataset.root / example.name)
        assert (read_signal(example.load(), "heat").values == seed).all()


def test_subjects_may_have_labels_or_classes(make):
    root = make("ill/a.txt ill/b.txt lh.ply")
    dataset = open_dataset(root)
    assert [x.classes.sum() for x in dataset.splits["train"]] == [41, 40]
    assert [x.name for x in split(dataset, Schedule(validation=("b.*",)))[1]] == ["ill/b.txt"]
    make("ill/a.npz ill/b.npz well/c.npz")
    dataset = open_dataset(root, inputs=["heat"], task="segmentation")
    assert [x.label_file.name for x in dataset.splits["train"]] == ["a.txt", "b.txt"]
    dataset = open_dataset(root, inputs=["heat"], task="classification")
    assert [dataset.class_names[x.classes[0]] for x in dataset.splits["train"]][1:] == [
        "ill",
        "well",
    ]
    (root / "ill/d.txt").write_text("1\n1\n2")
    with pytest.raises(InputError, match=r"d\.txt: has 3 labels"):
        open_dataset(root)


def test_a_mesh_with_its_own_truth_has_no_subjects(make):
    root = make("a.ply a.txt a.npz b.txt b.npz c.txt c.npz")
    assert names(open_dataset(root))[0] == names(open_dataset(root, targets=["heat"]))[0] == "a.ply"
