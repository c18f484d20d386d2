"""The window with a model that has global blocks."""

import pytest

from get_core import save_model
from tests.nn.global_models import global_model
from tests.viewer.debugging import BODY
from viewer.state.debug import DebugState


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("global") / "model.safetensors"
    save_model(global_model(global_blocks=1).float(), path)
    return str(path)


def test_the_attention_view_shows_a_global_head(driver, model):
    driver.reset(mesh=BODY, model=model, view="attention", layer=2, head=1)
    scene = driver.scene
    assert driver.session.message is None
    assert len(scene.layers[2].weights) == len(scene.coarse.neighbour) == 64**2


@pytest.mark.parametrize("tool", ["drill", "features"])
def test_a_tool_for_local_heads_says_that_this_one_is_global(driver, model, tool):
    driver.reset(
        mesh=BODY, model=model, workspace="debug", debug=DebugState(tool=tool), layer=2, head=0
    )
    assert "is a global" in driver.text
