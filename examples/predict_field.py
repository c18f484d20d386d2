"""Learn a vector field from a scalar one: the flux of heat on some made-up lumpy balls.

python examples/predict_field.py
"""

from pathlib import Path

import numpy as np
import trimesh

import get_core
import viewer
from get_core.training import Augmentation, Recipe, Schedule

Path("heat").mkdir(exist_ok=True)
rng = np.random.default_rng(0)
for number in range(6):
    mesh = trimesh.creation.icosphere(2)
    mesh.vertices *= 1 + 0.2 * np.sin(mesh.vertices @ rng.normal(size=(3, 3)) + 1)
    wave, normals = rng.normal(0, 1.5, 3), mesh.vertex_normals
    phase = mesh.vertices @ wave
    flux = -np.cos(phase)[:, None] * (wave - normals * (normals @ wave)[:, None])
    mesh.export(f"heat/egg{number}.ply")
    np.savez(f"heat/egg{number}.npz", temperature=20 + np.sin(phase), flux=flux)

data = get_core.open_dataset("heat", inputs=["temperature"], targets=["flux"])
recipe = Recipe(
    model={"radius": 0.3},
    train=Schedule(epochs=20),
    augment=Augmentation(copies=0),
    units={"temperature": "°C", "flux": "W/m²"},
)
model = get_core.load_model(get_core.train(data, "runs/heat", recipe, say=print))

flux = get_core.predict(model, "heat/egg0.ply").vertex_values["flux"]
print(f"The flux at vertex 0 is {flux[0].round(2)} W/m²")
viewer.show("heat/egg0.ply", model)
