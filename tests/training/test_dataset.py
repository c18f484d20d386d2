import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from get_core import InputError
from get_core.data.dataset import Example
from get_core.training import open_dataset, read_recipe
from get_core.training.recipe import Schedule
from get_core.training.splits import describe_split, draw_weights, split
from tests.shapes import blob


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_reads_as_its_folder(folder, kind):
    (folder / "train/._blob0.ply").write_bytes(b"\0 resource fork")
    (folder / "classes.txt").write_bytes(b"\xef\xbb\xbfwaist\r\nend\r\n\r\n")
    dataset = open_dataset(shutil.make_archive(folder.parent / "set", kind, folder.parent, "data"))
    assert dataset.task == "segmentation" and dataset.class_labels == (1, 2)
    assert dataset.class_names == ("waist", "end")
    assert [len(examples) for examples in dataset.splits.values()] == [5, 0, 2]
    assert dataset.splits["test"][0].load().vertex_count == 42


@pytest.mark.parametrize("layout", ["{kind}/{split}", "{split}/{kind}"])
def test_class_folders_mean_classification(tmp_path, layout):
    for kind in ("dog", "cat"):
        for part in ("train", "test"):
            (path := tmp_path / layout.format(kind=kind, split=part)).mkdir(parents=True)
            trimesh.Trimesh(*blob(1)).export(path / "one.obj")
    dataset = open_dataset(tmp_path)
    assert (dataset.task, dataset.class_names) == ("classification", ("cat", "dog"))
    assert [int(x.classes[0]) for x in dataset.splits["test"]] == [0, 1]


def test_named_parts_are_matched_by_name(folder):
    for number, path in enumerate(sorted(folder.glob("*/*.txt"))):
        parts = ["top\n1 2\n", "base\n3 4\n"][:: 1 if number % 2 else -1]
        path.with_name(f"{path.stem}_labels.txt").write_text("".join(parts))
        path.unlink()
    dataset = open_dataset(folder)
    assert dataset.class_names == ("base", "top")
    assert all(x.classes[:5].tolist() == [1, 1, 0, 0, -1] for x in dataset.splits["train"])


def test_ignored_labels_are_no_class(folder):
    np.savetxt(folder / "train/blob0.txt", [-2] * 2 + [1] * 40, fmt="%d")
    with pytest.raises(InputError, match=r"blob0.txt.*`ignore_label=-2`"):
        open_dataset(folder)
    dataset = open_dataset(folder, ignore_label=-2)
    assert dataset.class_labels == (1, 2)
    assert dataset.splits["train"][0].classes[:3].tolist() == [-1, -1, 0]


def test_faults_are_found_before_training_and_name_the_file(folder):
    (folder / "test/blob6.txt").write_text("1\n" * 41)
    with pytest.raises(InputError, match=r"blob6.txt.*41 labels.*42 vertices, 80 faces"):
        open_dataset(folder)
    (folder / "test/blob6.txt").unlink()
    assert open_dataset(folder).describe().endswith("unlabelled: 1, such as test/blob6.ply.")


def test_partly_labelled_meshes_are_read_and_unlabelled_ones_passed_over(folder):
    np.savetxt(folder / "train/blob0.txt", [-1] * 40 + [1, 2], fmt="%d")
    np.savetxt(folder / "train/blob1.txt", [-1] * 42, fmt="%d")
    (folder / "train/blob2.txt").unlink()
    dataset = open_dataset(folder)
    assert dataset.class_labels == (1, 2)
    assert dataset.describe().endswith(
        "Partly labelled: 1, such as train/blob0.ply. "
        "Passed over as unlabelled: 2, such as train/blob2.ply."
    )
    training, _ = split(dataset, Schedule(keep="last"))
    assert [x.path.stem for x in training[:2]] == ["blob0", "blob3"]


def test_classes_that_count_from_zero_keep_their_names_when_one_is_unused(folder):
    for file in folder.glob("*/blob*.txt"):
        np.savetxt(file, [0, 2] * 21, fmt="%d")
    (folder / "classes.txt").write_text("head\ntail\nleg\nwing\n")
    assert open_dataset(folder).class_names == ("head", "leg")


def test_validation_holds_out_whole_runs(folder):
    names = [f"{person}_{frame}.obj" for person in "abcdefghij" for frame in range(6)]
    examples = [Example(name, Path(name), "faces", np.arange(2)) for name in names]
    dataset = replace(open_dataset(folder), splits={"train": examples, "val": []})
    training, validation = split(dataset, Schedule())
    assert len(validation) == 6
    assert not {x.name[0] for x in training} & {x.name[0] for x in validation}


def test_each_source_is_drawn_equally_often_and_so_is_the_rest(folder):
    names = ["lab_1.obj", "lab_2.obj", "lab_3.obj", "lab_x.obj", "web_1.obj", "a.obj", "b.obj"]
    examples = [Example(name, Path(name), "faces", np.arange(2)) for name in names]
    weights = draw_weights(examples, Schedule(sources=("lab*", "web*", "*_1.obj"), balance=1))
    assert 3 * weights == pytest.approx([1 / 6, 1 / 6, 1 / 6, 1 / 2, 1, 1 / 2, 1 / 2])
    with pytest.raises(InputError, match=r"sources: no training mesh is named like 'lab\*'"):
        split(open_dataset(folder), Schedule(sources=("blob*", "lab*")))


@pytest.mark.parametrize("web", [["web-1.obj", "web-2.obj", "web-3.obj"], ["web.obj"]])
def test_holding_out_leaves_each_source_a_mesh(folder, web):
    names = [*web, *(f"lab-{number}.obj" for number in range(20))]
    examples = [Example(name, Path(name), "faces", np.arange(2)) for name in names]
    dataset = replace(open_dataset(folder), splits={"train": examples, "val": []})
    for seed in range(20):
        training, validation = split(dataset, Schedule(sources=("lab*", "web*"), seed=seed))
        assert len(validation) == 2 and {x.name[:3] for x in training} == {"lab", "web"}


def test_a_source_that_is_not_trained_on_is_named(folder):
    schedule = Schedule(sources=("blob0*", "blob[12]*", "blob1*"), validation=("blob0*",))
    held, counts, *warnings = describe_split(
        *split(open_dataset(folder), schedule), schedule.sources
    )
    assert held == "Validating on train/blob0.ply"
    assert counts.endswith("blob0* 0, blob[12]* 2, blob1* 0, others 2")
    assert [line.split("'")[1] for line in warnings] == ["blob0*", "blob1*"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[train]\nepoch = 3", "unknown setting 'epoch'"),
        ("[train]\nepochs = '3'", "whole number"),
        ("[augment]\nscale = 2", "from 0 to 0.9"),
        ("epoch = 3", r"under \[model\], \[train\]"),
        ("epochs = 3", r"under \[train\]$"),
        ("[train]\ntension = 9", r"tension must stand under \[model\], not \[train\]"),
        ("[train", "settings.toml"),
        pytest.param("[card]\na = " + "[" * 5000 + "]" * 5000, "nested more than", id="lists"),
        pytest.param("[model]\nfields" + ".a" * 1100 + " = 1", "nested more than", id="keys"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, cause):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_recipe(tmp_path / "settings.toml")
