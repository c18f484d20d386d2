"""Figures for a paper, and a mesh in its own colours."""

import numpy as np
import pytest
import trimesh
from PIL import Image

from get_core import load_mesh
from get_core.mesh.appearance import read_coats
from viewer.export.render import render
from viewer.shell.order import Order


def test_a_figure_is_cropped_clear_and_has_its_disc_as_its_preview_does(driver, tmp_path):
    driver.reset(view="attention", layer=3, head=1)
    render(driver.app, Order(path := tmp_path / "figure.png", (1200, 750), False, figure=True))
    assert "Layer 3, head 1" in driver.text and {"disc", "legend"} <= driver.app.ui.places.keys()
    alpha = np.asarray(Image.open(path))[..., 3]
    assert alpha[0, 0] == 0 and (alpha == 0).mean() > 0.4
    assert all(side.any() for side in (alpha[0], alpha[-1], alpha[:, 0], alpha[:, -1]))
    assert ((alpha > 0) & (alpha < 60)).mean() > 0.02, "the shadow"
    driver.click("open export")
    driver.click("kind:figure")
    driver.tick(3)
    preview = driver.app.shell.figure_preview
    assert np.divide(*preview.shape[:2]) == pytest.approx(np.divide(*alpha.shape), rel=0.15)
    assert not driver.app.shell.bare and driver.state.dialog == "export"


@pytest.fixture(params=[".glb", ".obj"])
def textured(tmp_path, request):
    """Red above its middle, and blue below."""
    ball, picture = trimesh.creation.icosphere(2), np.zeros((8, 8, 3), np.uint8)
    picture[:4, :, 0] = picture[4:, :, 2] = 255
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.fromarray(picture))
    uv = 0.5 + 0.45 * ball.vertices[:, :2]
    ball.visual = trimesh.visual.TextureVisuals(uv=uv, material=material)
    ball.export(path := tmp_path / f"ball{request.param}")
    return path


def test_a_texture_is_drawn_the_right_way_up_on_request(driver, textured):
    driver.reset(mesh=str(textured), model="parts")
    driver.press("C")
    driver.wait()
    pixels, room = driver.screenshot().astype(int), driver.app.ui.places["viewport"]
    (x, high), (_, low) = (np.int64(room.at(0.45, down)) for down in (0.35, 0.7))
    assert pixels[high, x, 0] > 2 * pixels[high, x, 2] and pixels[low, x, 2] > 2 * pixels[low, x, 0]
    driver.session.open("mesh", "torus")
    driver.wait()
    assert "No colours or textures" in driver.text and not driver.state.show_appearance


def test_vertex_colours_are_a_coat_too(tmp_path):
    box = trimesh.creation.box(vertex_colors=np.tile([255, 0, 51, 255], (8, 1)))
    box.export(path := tmp_path / "box.ply")
    (coat,) = read_coats(load_mesh(path))
    assert np.allclose(coat.colours, [1, 0, 0.2]) and coat.uv is None
