"""Training chooses a working mesh on which the truth can be learned."""

import numpy as np
import pytest
import trimesh

from get_core import load_model
from get_core._support.progress import silent
from get_core.training import Recipe, Schedule, open_dataset, train
from get_core.training.plan import make_plan
from get_core.training.recipe import Augmentation
from get_core.training.run import Run
from tests.shapes import blob, sphere

pytestmark = pytest.mark.slow


def trained(tmp_path, pieces, labels, **options):
    """A model's config and the log, from one mesh with labels by piece or by a function."""
    mesh = trimesh.util.concatenate(pieces)
    (folder := tmp_path / "data").mkdir()
    mesh.export(folder / "a.ply")
    values = labels(mesh) if callable(labels) else np.repeat(labels, 162)
    if targets := options.pop("targets", ()):
        np.savez(folder / "a.npz", level=values * 1.0)
    else:
        np.savetxt(folder / "a.txt", values, "%d")
    model, lines = {"fields": 1, "heads": 1, "samples": 256, **options}, []
    recipe = Recipe(model=model, train=Schedule(epochs=1), augment=Augmentation(copies=0))
    path = train(open_dataset(folder, targets=targets), tmp_path / "run", recipe, say=lines.append)
    return load_model(path).config, "\n".join(lines)


def ball(size=1.0, shift=0.0):
    vertices, faces = blob(2)
    return trimesh.Trimesh(vertices * size + [shift, 0, 0], faces, process=False)


@pytest.mark.parametrize("targets", [(), ["level"]])
def test_a_skin_that_hides_a_labelled_cavity_is_turned_off(tmp_path, targets):
    config, log = trained(tmp_path, [ball(), ball(0.5)], [0, 1], targets=targets)
    assert not config.skin and "Making a skin keeps only" in log


def test_a_skin_that_was_asked_for_stays_with_a_warning(tmp_path):
    config, log = trained(tmp_path, [ball(), ball(0.5)], [0, 1], skin=True)
    assert config.skin and "warning: Making a skin keeps only" in log


def test_a_skin_that_loses_little_stays_and_is_told(tmp_path):
    config, log = trained(tmp_path, [ball(), ball(1, 1.0)], lambda x: x.vertices[:, 1] > 0)
    assert config.skin and "made one skin" in log and "only" not in log


def planned(tmp_path, stripes, **options):
    """A model's config and the notes, for a globe with so many stripes."""
    vertices, faces = sphere(5)
    (folder := tmp_path / "data").mkdir()
    trimesh.Trimesh(vertices, faces, process=False).export(folder / "a.ply")
    latitude = np.arccos(vertices[:, 2].clip(-1, 1)) / np.pi
    np.savetxt(folder / "a.txt", (latitude * stripes).astype(int) % 2, "%d")
    plan = make_plan(
        open_dataset(folder), Run(tmp_path / "run"), Recipe(model=options), None, silent
    )
    assert hasattr(plan.model, "detail") == plan.model.config.detail
    return plan.model.config, "\n".join(plan.notes)


def test_coarse_labels_change_nothing(tmp_path):
    config, notes = planned(tmp_path, 3)
    assert (config.samples, config.relief, notes) == (1024, False, "")


def test_fine_labels_get_relief_and_more_samples(tmp_path):
    config, notes = planned(tmp_path, 37)
    assert config.detail and config.relief and "too few" in notes and "warning" not in notes
    assert config.samples > 1024 and config.radius**2 * config.samples == pytest.approx(
        0.15**2 * 1024
    )


def test_too_few_samples_that_were_asked_for_stay_with_a_warning(tmp_path):
    config, notes = planned(tmp_path, 37, samples=1024, detail=False)
    assert (config.samples, config.detail, config.relief) == (1024, False, False)
    assert notes.startswith("warning: 1,024 samples are too few")
