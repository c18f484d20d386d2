import numpy as np
import pytest
import trimesh

from get_core import predict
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
