from dataclasses import replace

import numpy as np
import pytest
import trimesh

from get_core import GraphSettings, ModelConfig, Quantity, prepare
from get_core.tasks.ranges import dataset_warnings, input_warnings
from get_core.training import open_dataset
from tests.shapes import blob

WAVE = np.sin(3 * blob(1)[0][:, 0])
THICKNESS = Quantity(name="x", mean=(2.5,), scale=(0.7,), unit="mm")
CELSIUS = Quantity(name="x", mean=(20.0,), scale=(10.0,))
ANOMALY = Quantity(name="x", mean=(0.1,), scale=(5.0,))
SIZE = Quantity(name="x", on="mesh", mean=(500.0,), scale=(200.0,))
WIND = Quantity(name="x", kind="vector", on="mesh", scale=(10.0,) * 3)


def config_for(quantity):
    return ModelConfig(class_names=("a", "b"), signals=(quantity,))


@pytest.mark.parametrize(
    ("quantity", "values", "expected"),
    [
        (THICKNESS, (2.5 + WAVE) / 1000, "about 1,000 times smaller"),
        (THICKNESS, (2.5 + WAVE) * 1000, "far outside"),
        (SIZE, 0.5, "times smaller"),
        (ANOMALY, 5 * WAVE / 1000, "times smaller"),
        (CELSIUS, 293 + WAVE, "far outside"),
        (THICKNESS, 2.5 + WAVE, None),
        (THICKNESS, 2.5 + 0 * WAVE, None),
        (THICKNESS, 0 * WAVE, None),
        (ANOMALY, 5 * WAVE / 50, None),
        (ANOMALY, 0.001 + 0 * WAVE, None),
        (WIND, [0.01, 0, 0], None),
    ],
)
def test_other_units_are_caught_and_a_calm_mesh_is_not(quantity, values, expected):
    config = config_for(quantity)
    geometry = prepare(blob(1), GraphSettings(samples=256))
    found = input_warnings(config, geometry.with_inputs(config.input_spec, {"x": values}))
    assert [expected in x for x in found] == ([True] if expected else [])


def test_a_data_set_names_the_odd_mesh_and_shows_what_one_mesh_cannot(tmp_path):
    for index in range(4):
        trimesh.Trimesh(*blob(1), process=False).export(tmp_path / f"m{index}.ply")
        np.savez(tmp_path / f"m{index}.npz", x=293 + WAVE, y=(2.5 + WAVE) / (1, 1000)[index == 2])
    dataset = open_dataset(tmp_path, inputs=["x"], targets=["y"])

    def warnings(signal):
        targets = (replace(THICKNESS, name="y"),)
        config = ModelConfig(task="regression", signals=(signal,), targets=targets)
        return dataset_warnings(config, dataset)

    (odd,) = warnings(replace(CELSIUS, mean=(290.0,)))
    assert "target y" in odd and "1 of 4 meshes, such as m2.ply" in odd and "should be mm" in odd
    shifted, _ = warnings(replace(CELSIUS, scale=(60.0,)))
    assert "input x lies far outside" in shifted and "over these 4 meshes" in shifted
