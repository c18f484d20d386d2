import shutil

import numpy as np
import pytest
import trimesh

from get_core import InputError
from get_core.training import open_dataset
from get_core.training.recipe import Schedule
from get_core.training.splits import split
from tests.shapes import blob

MESH = trimesh.Trimesh(*blob(1), process=False).export(file_type="obj")
PARTS = [0, 1, 1] * 14


@pytest.fixture
def make(tmp_path):
    """Write the files that a string names. Those that are no mesh hold labels, unless given."""

    def make(names, labels=None):
        for name in names.split():
            (path := tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(MESH if name.endswith(".obj") else labels or " ".join(map(str, PARTS)))
        return tmp_path / "set"

    return make


def names(dataset):
    return {part: [x.name for x in found] for part, found in dataset.splits.items() if found}


@pytest.mark.parametrize(
    ("files", "train", "test"),
    [
        ("a.obj a.txt b.obj b.csv", "a.obj b.obj", ""),
        ("a.obj a.txt out/a.obj", "a.obj", ""),
        ("shapes/a.obj gt/a.seg", "shapes/a.obj", ""),
        ("Meshes/a.obj Labels/a.txt", "Meshes/a.obj", ""),
        ("Training/a.obj testing/b.obj seg/a.txt seg/b.txt", "Training/a.obj", "testing/b.obj"),
        ("train/m/a.obj train/gt/a.txt test/m/a.obj test/m/a.txt", "train/m/a.obj", "test/m/a.obj"),
        (
            "m/train/a.obj m/test/a.obj gt/train/a.txt gt/test/a.txt",
            "m/train/a.obj",
            "m/test/a.obj",
        ),
        ("ann/ann.obj ann/ann.txt bo/scan.obj bo/labels.txt", "ann/ann.obj bo/scan.obj", ""),
        ("a/t/m.obj a/t/m.txt b/t/m.obj b/t/m.txt", "a/t/m.obj b/t/m.obj", ""),
        (
            "train/ann/1.obj train/ann/1.txt train/ann/2.obj train/ann/2.txt "
            "test/bo/1.obj test/bo/1.txt",
            "train/ann/1.obj train/ann/2.obj",
            "test/bo/1.obj",
        ),
        ("README.txt docs/x.md v1/train/a.obj v1/train/a.txt", "train/a.obj", ""),
        ("train/a.obj train/a.txt training/b.obj raw/c.obj d.obj", "train/a.obj", ""),
    ],
)
def test_the_usual_layouts_are_segmentation(make, files, train, test):
    dataset = open_dataset(make(files))
    assert dataset.task == "segmentation"
    assert [" ".join(names(dataset).get(x, [])) for x in ("train", "test")] == [train, test]
    assert all(x.classes.tolist() == PARTS for x in dataset.splits["train"])
    assert dataset.scored_split == ("test" if test else "train")


def test_an_archive_with_a_readme_keeps_its_class_names(make):
    root = make("README.md v1/train/a.obj v1/train/a.txt")
    (root / "v1/classes.txt").write_text("top\nbase")
    dataset = open_dataset(shutil.make_archive(root, "zip", root))
    assert dataset.describe() == (
        "Read set.zip as segmentation, from labels on vertices such as train/a.txt. "
        "Classes: 2 (top, base). Meshes: 1 train."
    )


def test_class_folders_with_parts_need_a_task(make):
    root = make("cat/1.obj cat/1.txt cat/2.obj cat/2.txt dog/1.obj dog/1.txt")
    with pytest.raises(InputError, match=r"classification.*cat, dog.*segmentation.*`task="):
        open_dataset(root)
    assert open_dataset(root, task="classification").class_names == ("cat", "dog")
    assert open_dataset(root, task="segmentation").class_labels == (0, 1)


@pytest.mark.parametrize("note", ["A cat,\nsitting", "7", "3 17 29", "0.5 1 1\n0 2.5 1"])
def test_notes_beside_meshes_are_no_parts(make, note):
    dataset = open_dataset(make("cat/1.obj cat/1.txt cat/2.obj dog/1.obj cat/old/1.obj", note))
    assert names(dataset) == {"train": ["cat/1.obj", "cat/2.obj", "dog/1.obj"]}
    assert dataset.describe() == (
        "Read set as classification, from its folders. Classes: 2 (cat, dog). Meshes: 3 train; "
        "1 not read, such as cat/old/1.obj."
    )


@pytest.mark.parametrize(
    ("files", "labels", "cause"),
    [
        ("train/cat/a.obj test/cat/b.obj", None, "only one class, 'cat'"),
        ("a.obj a.txt", "4\n" * 42, "only one class, 'class 4'"),
        ("a.obj b.obj", None, "a.obj: has no label file"),
        ("a.obj a.json", '{"parts": 1}', "a.json: has no list named 'label'"),
        ("train/m/a.obj train/m/a.txt", "1\n2.5", "line 2: '2.5'"),
        ("ann/a.obj ann/a.seg bo/a.obj", "1\n2.5", "line 2: '2.5'"),
        ("a.obj a.txt", "-1\n" * 42, "has no labels but -1"),
        ("cat/a.obj cat/a.txt cat/b.obj dog/a.obj", "1 1 2", "`task="),
        ("ann/ann.obj ann/ann_parts.txt bo/bo.obj", None, "ann_parts.txt: looks like the labels"),
        ("x/scan_07.obj y/scan_08.obj masks/m-08.csv", None, "labels of scan_08.obj"),
        ("train/a.obj train/cat/b.obj", None, "outside the class folders"),
        ("a/" * 40 + "a.obj", None, "nested more than 32"),
    ],
)
def test_refusals(make, files, labels, cause):
    with pytest.raises(InputError, match=cause):
        open_dataset(make(files, labels))


def test_one_class_can_be_scored_but_not_learned(make):
    assert open_dataset(make("test/cat/a.obj")).class_names == ("cat",)
    dataset = open_dataset(make("train/cat/a.obj"), task="classification")
    with pytest.raises(InputError, match="only one class"):
        split(dataset, Schedule())


def test_a_second_class_in_test_alone_is_nothing_to_learn(make):
    dataset = open_dataset(make("train/cat/a.obj test/dog/a.obj"))
    with pytest.raises(InputError, match="only one class, 'cat'"):
        split(dataset, Schedule())


def test_a_table_of_the_meshes_is_no_stray_label_file(make):
    assert open_dataset(make("cat/1.obj dog/2.obj classes.csv")).task == "classification"


def test_class_names_in_utf16_are_refused(make):
    root = make("a.obj a.txt")
    (root / "classes.txt").write_text("top\nbase", "utf-16")
    with pytest.raises(InputError, match=r"classes\.txt: .*UTF-16"):
        open_dataset(root)


def test_a_link_back_up_is_not_followed(make):
    root = make("cat/a.obj dog/a.obj")
    (root / "cat/all").symlink_to(root)
    assert names(open_dataset(root)) == {"train": ["cat/a.obj", "dog/a.obj"]}


def test_the_shared_folders(benchmark_data):
    for path in (benchmark_data / "faults/folders").iterdir():
        dataset = open_dataset(path, task="segmentation" if "psb" in path.name else None)
        assert dataset.task == "segmentation" and len(dataset.class_names) > 1
        if path.name.startswith("labels_"):
            for example in dataset.splits["train"]:
                labelled = np.c_[example.load().vertices, example.classes]
                assert len(np.unique(labelled, axis=0)) == 42
    with pytest.raises(InputError, match="`task="):
        open_dataset(benchmark_data / "faults/folders/layout_psb")
