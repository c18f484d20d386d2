"""The survey of heads, on heads whose behaviour is known."""

import numpy as np
import pytest
import torch
import trimesh
from torch import nn

from get_core import InputError, as_model, load_model, predict, prepare, record
from get_core._support.head_figures import Discs
from get_core.debug import (
    Intervention,
    accuracy,
    head_directions,
    intervene,
    rank_heads,
    survey_heads,
)
from get_core.debug.heads.survey import survey_mesh
from get_core.nn import EquivariantLinear, GroupPool, SelfAttention
from tests.debug.subjects import WIND, Own, describer, regressor
from tests.shapes import blob, square, untrained

UPHILL = np.array([0.6, 0.8, 0])


class Planted(nn.Module):
    """Head 0 scores a neighbour by how far uphill it lies. Head 1 scores all alike."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.lift = EquivariantLinear(1, 1, 5, source="scalar", bias=False)
        self.layer, self.pool = SelfAttention(1, 2, 5, heads=2), GroupPool()
        self.double().requires_grad_(False)
        for parameter in (*self.layer.key.parameters(), self.layer.query.weight[1]):
            parameter.zero_()
        one = torch.ones(1, 1, 1).double()
        self.layer.query.weight[0] /= self.layer.query(self.lift(one))[0, 0, 0]

    def forward(self, graph):
        height = graph.positions @ torch.from_numpy(UPHILL)
        features = self.lift((12 * (height + 0.7)).exp()[:, None, None])
        self.layer(features, graph.fine)
        return torch.stack([-height, height], dim=1)


@pytest.fixture(scope="module")
def flat():
    return prepare(square(15), cache=False)


def test_a_planted_head_is_found_with_its_direction(flat):
    model = as_model(Planted(), class_names=["valley", "hill"], on=flat)
    planted, uniform = survey_heads(model, flat).heads
    assert planted.directedness > 0.4 and planted.departure > 0.3 and uniform.departure < 1e-12
    assert "strongly to one side, notably from valley to hill" in planted.sentence
    assert planted.pattern[-1].argmax() == 0 and planted.pattern[-1].argmin() in (5, 6, 7)
    assert planted.parts.sum() == pytest.approx(1)
    assert planted.parts[1, 0] < planted.uniform_parts[1, 0]
    arrows = head_directions(record(model.network, flat.graph), "layer", 0)
    inner = arrows[flat.graph.positions.abs().amax(1).numpy() < 0.3]
    assert (inner @ UPHILL / np.linalg.norm(inner, axis=1)).min() > 0.97


def test_the_figures_of_a_disc_with_all_weight_on_one_neighbour():
    discs = Discs(np.array([0, 5]), np.array([0, 2, -2, 1j, -1j]), np.full(5, 0.2))
    weights = np.eye(5)[3]
    assert discs.departure(weights) == pytest.approx(0.8)
    assert discs.direction(weights) == pytest.approx(1j)
    assert discs.distance(weights) == 1 and discs.distance(discs.uniform) == pytest.approx(1.2)


@pytest.mark.parametrize("name", ["human", "human-exact"])
def test_the_arrows_stay_put_while_the_frames_turn(name, small_graph):
    model, rng = load_model(name), np.random.default_rng(0)

    def arrows(angles):
        trace = record(model, small_graph.regauge(torch.from_numpy(angles)))
        return np.concatenate([head_directions(trace, x.name, 0) for x in trace.layers])

    still, count = arrows(np.zeros(len(small_graph.fine))), len(small_graph.fine)
    assert np.linalg.norm(still, axis=1).max() > 0.3
    assert np.abs(arrows(rng.integers(9, size=count) * 2 * np.pi / 9) - still).max() < 1e-3
    # The paper's model is the control: it is exact only for multiples of 40°.
    drift = np.abs(arrows(rng.uniform(0, 2 * np.pi, count)) - still).max()
    assert (drift < 1e-3) == (name == "human-exact")


def test_a_uniform_head_scores_zero_and_harm_is_that_of_the_ranking(geometry):
    module = Own().requires_grad_(False)
    module.near.score = lambda key, query, level: (key + query).square().mean(1) + 1e-3
    module.near.query.weight[1] = 0
    module.near.query.weight[0] *= 30
    module.readout[-1].bias -= module(geometry.graph).mean(0)  # So that every class occurs.
    model = as_model(module, on=geometry)
    labels = predict(model, geometry).vertex_labels
    survey = survey_heads(module, geometry, labels)
    lively, uniform = survey.heads[:2]
    figures = uniform.departure, uniform.directedness, uniform.change
    assert figures == pytest.approx([0] * 3, abs=1e-12) and np.allclose(uniform.pattern, 1)
    assert (uniform.reach, uniform.crossing) == pytest.approx((1, 1))
    assert uniform.sentence.startswith(
        "Almost uniform; making it uniform relabels 0.0% of the surface. Muting it costs"
    )
    every = [(x.layer, x.head) for x in survey.heads]
    for change, error in (
        (Intervention(muted_heads=every[:1]), lively.harm),
        (Intervention(uniform_heads=every), survey.uniform_error),
    ):
        with intervene(model, change):
            assert 1 - accuracy(predict(model, geometry), labels) == pytest.approx(error)
    assert survey.error == 0 < lively.harm and lively.change > 0
    ranked = {(x.layer, x.head): x.harm for x in rank_heads(module, geometry, labels)}
    assert ranked == {(x.layer, x.head): x.harm for x in survey.heads}


def test_a_stopped_survey_resumes(geometry):
    model, measured, shares = as_model(Own(), on=geometry), {("near", 0): (0.5, np.nan)}, []
    base = predict(model, geometry)
    survey = survey_mesh(model, base, None, True, lambda _, x: shares.append(x), measured)
    assert survey.heads[0].change == 0.5 and shares == [0.25, 0.5, 0.75] and len(measured) == 4


def test_a_convolution_is_uniform_already(geometry):
    survey = survey_heads(untrained(samples=256, order=5, layer="convolution"), geometry)
    assert survey.change == 0 and "changes nothing" in survey.sentence
    assert all(x.departure < 1e-12 and "convolution" in x.sentence for x in survey.heads)


@pytest.mark.parametrize(
    ("build", "signals", "words"),
    [
        (lambda: Own(classifies=True), None, "of the probability"),
        (describer, None, "of nearby points"),
        (regressor, WIND, "changes the output"),
    ],
)
def test_every_task_has_its_own_measure(geometry, build, signals, words):
    survey = survey_heads(build(), geometry, signals=signals, one_by_one=False)
    assert words in survey.sentence and 0 <= survey.change < 1 and np.isnan(survey.error)
    assert all(x.departure > 0 and x.parts.size == 0 and x.link is None for x in survey.heads)
    assert "nan" not in str(survey)


def test_a_folder_gives_the_mean_and_names_what_it_passes_over(tmp_path):
    model, paths = as_model(Own()), [tmp_path / f"{seed}.ply" for seed in range(2)]
    with pytest.raises(InputError, match="has no meshes"):
        survey_heads(model, tmp_path)
    each = []
    for seed, path in enumerate(paths):
        vertices, faces = blob(2, seed)
        trimesh.Trimesh(vertices, faces, process=False).export(path)
        labels = np.digitize(vertices[:, 1], [-0.4, 0.4])
        np.savetxt(path.with_suffix(".txt"), labels, "%d")
        each.append(survey_heads(model, path, path.with_suffix(".txt") if seed else None))
    assert each[1].error == 1 - accuracy(predict(model, path), labels)
    assert each[0].sentence.endswith("% of vertices.")
    both = survey_heads(model, tmp_path)
    assert both.meshes == 2 and both.notes == []
    assert both.sentence.endswith("% of vertices, as a mean over the meshes.")
    assert both.uniform_error == pytest.approx(np.mean([x.uniform_error for x in each]))
    for name in ("departure", "harm", "parts"):
        mean = np.mean([getattr(x.heads[0], name) for x in each], axis=0)
        assert getattr(both.heads[0], name) == pytest.approx(mean)
    (tmp_path / "broken.obj").write_text("v 0 0")
    for path in paths:
        path.with_suffix(".txt").unlink()
    bare = survey_heads(model, tmp_path, one_by_one=False)
    assert bare.meshes == 2 and bare.change == pytest.approx(both.change) and np.isnan(bare.error)
    assert "No truth" in bare.notes[0] and "broken.obj" in bare.notes[1]
    with pytest.raises(InputError, match="has no meshes in val"):
        survey_heads(model, tmp_path, split="val")
