"""An ordinary mesh network is predicted with, checked, saved and trained as it is."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from get_core import InputError, as_model, check, load_model, predict, prepare, save_model
from get_core.mesh import as_mesh
from get_core.training import Recipe, Schedule, evaluate, open_dataset, train
from get_core.training.recipe import Augmentation
from tests.nn.mesh_networks import PointNet
from tests.shapes import blob, untrained
from tests.training.conftest import folder  # noqa: F401

MESH = blob(2)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def direct(net, vertices, faces):
    return net(torch.tensor(vertices).float(), torch.tensor(faces)).detach().numpy()


@pytest.mark.parametrize("on", ["vertices", "faces", "mesh"])
def test_its_own_rows_come_back_also_on_a_far_speck_and_after_saving(on, tmp_path):
    vertices, faces = MESH
    mesh = np.r_[vertices, vertices / 50 + 9], np.r_[faces, faces + len(vertices)]
    net = PointNet(3, on)
    save_model(as_model(net, reads="mesh"), tmp_path / "net")
    for model in (net, load_model(tmp_path / "net", into=PointNet(3, on))):
        prediction = predict(model, mesh)
        np.testing.assert_allclose(prediction.logits(on), direct(net, *mesh).reshape(-1, 3), 1e-5)
        assert prediction.config.task == ("classification" if on == "mesh" else "segmentation")
        assert prediction.warnings == ()


def test_a_polygon_takes_the_mean_of_its_triangles():
    class Height(torch.nn.Module):
        def forward(self, vertices, faces, load):
            return {"height": (vertices[faces, 2] * load[faces, 0]).mean(1)}

    points = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0.5, 0.5, 3]]
    pyramid = as_mesh((points, [[3, 2, 1, 0], [0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]))
    model = as_model(Height(), signals={"load": "scalar"}, targets={"height": "scalar"})
    with pytest.raises(InputError, match="missing a required argument: 'load'"):
        as_model(Height(), targets={"height": "scalar"})
    found = predict(model, pyramid, signals={"load": 2}).face_values["height"]
    np.testing.assert_allclose(found, [0, 2, 2, 2, 2])


def test_check_leaves_out_the_gauges_and_tells_an_invariant_network_from_another():
    steady, other = (check(PointNet(invariant=x), MESH) for x in (True, False))
    assert list(steady) == ["rotation", "translation", "scale", "renumbering"]
    assert max(x.error for x in steady.values()) < 1e-4 < 0.01 < other["rotation"].error
    assert other["renumbering"].error < 1e-4


def test_rows_that_fit_nothing_are_refused():
    class Half(torch.nn.Module):
        def forward(self, vertices, faces):
            return vertices[::2]

    with pytest.raises(InputError, match="gives 81 rows"):
        as_model(Half())


@pytest.mark.parametrize("on", ["vertices", "faces"])
def test_it_is_trained_and_scored(folder, tmp_path, on):  # noqa: F811
    recipe = Recipe(train=Schedule(epochs=8, rate=0.05, keep="last"))
    recipe = replace(recipe, augment=Augmentation(rotate=True, mirror=True))
    path = train(folder, tmp_path / "run", recipe, init=PointNet(on=on, invariant=True))
    model = load_model(path, into=PointNet(on=on, invariant=True))
    assert evaluate(model, open_dataset(folder)).accuracy > 0.8


@pytest.mark.parametrize("skin", [True, False])
def test_a_mesh_prepared_without_settings_gives_what_the_mesh_itself_gives(skin):
    vertices, faces = blob(1)
    pieces = np.r_[vertices, vertices + 0.8], np.r_[faces, faces + len(vertices)]
    model = untrained(skin=skin, samples=256, fields=2)
    expected = predict(model, pieces)
    assert expected.geometry.surface.skinned == skin
    assert np.array_equal(predict(model, prepare(pieces)).vertex_logits, expected.vertex_logits)
