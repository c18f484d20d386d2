import numpy as np
import pytest
import torch

import get_core
from get_core import InputError, as_model
from tests.debug.subjects import Own
from tests.shapes import blob, untrained


def test_a_model_is_its_own_and_its_features_are_what_the_head_reads(small_graph):
    model = untrained()
    assert as_model(model) is model is model.network
    assert torch.allclose(model.head(model.features(small_graph)), model.outputs(small_graph))


@pytest.mark.parametrize(
    ("classifies", "task"), [(False, "segmentation"), (True, "classification")]
)
def test_a_module_gets_a_task_and_a_row_for_each_sample(small_graph, classifies, task):
    module = Own(classifies)
    model, count = as_model(module), len(small_graph.fine)
    assert model.config.task == task and model.network is module
    assert torch.equal(model.outputs(small_graph), module(small_graph).expand(count, 3))
    assert model.features(small_graph).shape == (count, 4)


def test_a_module_that_gives_no_logits_is_refused():
    with pytest.raises(InputError, match="a row of logits per sample or per mesh, not Graph"):
        as_model(torch.nn.Identity())


def test_a_users_module_exports_its_features_and_attention(tmp_path):
    module = Own()
    model = as_model(module, class_names="xyz")
    get_core.export(model, get_core.predict(model, blob(2)), tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as arrays:
        assert arrays["layer_names"].tolist() == ["near", "far"]
        logits = module.readout[-1](torch.from_numpy(arrays["features"]).double()).detach()
        np.testing.assert_allclose(logits.softmax(1), arrays["probabilities"], atol=1e-5)
