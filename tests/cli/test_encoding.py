import io
import sys

import pytest

from get_core import ModelConfig, build_model, save_model
from get_core.kernels import use_backend
from get_core.mesh import as_mesh, write_ply
from tests.shapes import blob


@pytest.mark.parametrize(
    ("encoding", "names"), [("cp1252", (r"é\u732b.ply", r"\u72d7")), ("gbk", ("é猫.ply", "狗"))]
)
def test_redirected_output_escapes_only_what_its_code_page_lacks(run, tmp_path, encoding, names):
    write_ply(tmp_path / "é猫.ply", as_mesh(blob(2)))
    config = ModelConfig(task="classification", class_names=("狗1", "狗2"), fields=2, samples=256)
    save_model(build_model(config), tmp_path / "m.safetensors")
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    with pytest.MonkeyPatch.context() as patch, use_backend("plain"):
        patch.setattr(sys, "stdout", stream)
        status, *_ = run("predict", "é猫.ply", "--model", "m.safetensors")
    printed = stream.buffer.getvalue().decode(encoding)
    assert status == 0 and all(name in printed for name in names)
