"""The manual's Python examples, the shipped recipes and the wheel all work."""

import os
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from get_core import load_model
from get_core._support.shipped import shipped
from get_core.training import open_dataset, read_recipe, train
from tests.fields.cases import write_set

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    x for x in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "```python" in x.read_text()
]
WITHOUT_A_WINDOW = """
import functools, viewer
viewer.show = functools.partial(viewer.show, screenshot="shown.png")
"""


def python(*arguments, cwd, path=ROOT):
    environment = {**os.environ, "PYTHONPATH": str(path)}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    if "cannot start OpenGL" in done.stderr and not os.environ.get("CI"):
        pytest.skip("no OpenGL")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_one_after_another(page, tmp_path):
    script = "\n".join(EXAMPLE.findall(page.read_text()))
    (tmp_path / "page.py").write_text(WITHOUT_A_WINDOW * ("viewer.show" in script) + script)
    python("page.py", cwd=tmp_path)


@pytest.mark.parametrize("name", shipped("model"))
def test_a_recipe_trains_a_model_like_the_shipped_one(name, tmp_path):
    model, recipe = load_model(name), read_recipe(ROOT / f"assets/recipes/{name}.toml")
    config, dataset = model.config, open_dataset("bodies")
    if config.targets:
        rng = np.random.default_rng(0)
        quantities = config.signals + config.targets
        write_set(
            tmp_path / "data",
            lambda mesh, _: {
                x.name: rng.normal(size=(1 if x.on == "mesh" else len(mesh.vertices), x.columns))
                for x in quantities
            },
        )
        dataset = open_dataset(tmp_path / "data", inputs=config.signals, targets=config.targets)
    examples = dataset.splits["train"][:2]
    if model.config.task == "classification":
        examples = [replace(x, on="mesh", classes=np.array([i])) for i, x in enumerate(examples)]
    dataset = replace(
        dataset,
        task=model.config.task,
        class_names=model.config.class_names,
        class_labels=model.config.class_labels,
        splits={"train": examples, "val": [], "test": []},
    )
    short = replace(recipe.train, epochs=1, sources=(), validation=(), per_class=0)
    recipe = replace(recipe, train=short, augment=replace(recipe.augment, copies=0))
    trained = load_model(train(dataset, tmp_path / "run", recipe, device="cpu"))
    # The scales of signals and targets come from the data.
    assert replace(trained.config, signals=config.signals, targets=config.targets) == config
    assert trained.card["description"] == model.card["description"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_runs(path, tmp_path):
    run = f"import runpy; runpy.run_path({str(path)!r}, run_name='__main__')"
    python("-c", WITHOUT_A_WINDOW * ("viewer.show" in path.read_text()) + run, cwd=tmp_path)


def test_the_wheel_holds_all_that_the_commands_need(tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    assert all((site / name / "py.typed").exists() for name in ("get_core", "viewer"))
    script = """
import get_core, viewer.cli
from get_core._support.shipped import ASSETS, shipped
mesh, model = get_core.load_mesh("body"), get_core.load_model()
print(ASSETS, mesh.vertex_count, model.config.order, *shipped("model"))
viewer.cli.main(["--list-lessons"])
"""
    output = python("-c", script, cwd=tmp_path, path=site)
    assert output.startswith(f"{site / 'get_core/assets'} 6881 9 {' '.join(shipped('model'))}\n")
    assert "gauges" in output
