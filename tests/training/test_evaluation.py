from dataclasses import replace

import numpy as np
import pytest
import trimesh

from get_core import InputError, predict
from get_core.debug.find import true_labels
from get_core.tasks import judge
from get_core.tasks.classes.matching import model_classes
from get_core.tasks.classes.scores import ClassReport, ClassScore
from get_core.training import evaluate, open_dataset
from tests.shapes import blob


@pytest.mark.parametrize("on", ["vertices", "faces"])
def test_area_accuracy_is_the_mean_share_of_labelled_area(tmp_path, exact_model, on):
    (tmp_path / "test").mkdir()
    shares = {}
    for name, size, wrong in (("test/a.ply", 1, 5), ("test/b.ply", 1000, 20)):
        vertices, faces = blob(1)
        mesh = trimesh.Trimesh(vertices * size, faces, process=False)
        mesh.export(tmp_path / name)
        prediction = predict(exact_model, tmp_path / name)
        labels = prediction.vertex_labels if on == "vertices" else prediction.face_labels
        areas = mesh.faces_sparse @ mesh.area_faces if on == "vertices" else mesh.area_faces
        labels[:wrong] = labels[:wrong] % 8 + 1
        labels[-3:] = 0
        np.savetxt((tmp_path / name).with_suffix(".txt"), labels, fmt="%d")
        shares[name] = areas[wrong:-3].sum() / areas[:-3].sum()
    result = evaluate(exact_model, open_dataset(tmp_path, ignore_label=0)).as_json()
    assert result["mesh_area_accuracy"] == pytest.approx(shares)
    assert result["area_accuracy"] == pytest.approx(np.mean(list(shares.values())))


def test_classes_with_one_name_are_scored_apart(folder):
    example = open_dataset(folder).splits["test"][0]
    confusion = np.array([[1, 1, 0], [0, 3, 0], [0, 0, 2]])
    result = ClassReport("", [ClassScore(example, confusion)], ("arm", "arm", "leg")).as_json()
    assert result["iou"] == {"arm (1)": 1 / 2, "arm (2)": 3 / 4, "leg": 1}
    assert result["class_names"] == tuple(result["iou"])


def test_eval_and_the_viewer_match_names_alike(tmp_path, exact_model):
    trimesh.Trimesh(*blob(1), process=False).export(tmp_path / "a.ply")
    (tmp_path / "a_labels.txt").write_text("HEAD\n1 2\nUpper_Arm\n3 4\n")
    dataset, config = open_dataset(tmp_path), exact_model.config
    scored = true_labels(config, dataset, dataset.splits["train"][0])
    shown = judge(predict(exact_model, tmp_path / "a.ply")).read_labels(tmp_path / "a_labels.txt")
    assert scored.values[:5].tolist() == shown.values[:5].tolist() == [1, 1, 4, 4, -1]
    with pytest.raises(InputError, match="8 classes named 'HEAD'"):
        model_classes(replace(config, class_names=("head",) * 8), dataset)
