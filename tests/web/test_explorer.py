import base64
import json
import os
import re
import subprocess
import sys
import zlib

import numpy as np
import pytest
import torch

import get_core
import viewer
from get_core._support.errors import InputError
from get_core.nn import ModelConfig, build_model, save_model
from tests.web.looking import covered, differs, drawn, facts
from viewer.cli import main
from viewer.state import State
from viewer.web.document import Page
from viewer.web.explorer import explorer

pytestmark = pytest.mark.slow

NAMES = ("</script><script>console.log(1)</script>", "<img src=x onerror=console.log(2)>", "a&lt;")
VIEWS = ("segmentation", "gauges", "transport", "logmap", "attention")


@pytest.fixture(scope="module")
def model(ball):
    """An untrained one, with local and global heads."""
    torch.manual_seed(0)
    config = ModelConfig(
        class_names=NAMES, samples=256, radius=0.25, fine_blocks=1, global_blocks=1
    )
    save_model(build_model(config), path := ball.with_name("mine.safetensors"))
    return path


@pytest.fixture(scope="module")
def small(ball, model, session_of):
    page = explorer(session_of(State(mesh=str(ball), model=str(model))))
    page.save(path := ball.with_name("small.html"))
    return path


def test_the_command_needs_no_polyscope_and_its_page_has_the_tests_and_the_errors(tab, tmp_path):
    (tmp_path / "polyscope.py").write_text("raise ImportError('no OpenGL')")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    command = [sys.executable, "-c", "from viewer.cli import main; main()"]
    path = tmp_path / "body.html"
    subprocess.run([*command, "--view", "logmap", "--html", path], env=environment, check=True)
    assert path.stat().st_size < 8e6

    tab.goto(path.as_uri())
    drawn(tab)
    assert tab.inner_text('nav [aria-pressed="true"]') == "Log map"
    tab.click('[data-view="segmentation"]')
    (parts,) = drawn(tab)
    tab.click("#controls >> text=Errors")
    assert differs(parts, drawn(tab)[0]) > 0.8
    assert tab.locator(".legend span").all_inner_texts() == ["right", "wrong"]

    seen = []
    for _ in range(4):
        tab.keyboard.press("g")
        own, control = drawn(tab)
        seen.append(tab.locator(".panes b").all_inner_texts())
        assert seen[-1][0] == "Nothing changed: 0 of 6,881 labels"
        assert seen[-1][1].startswith("Fell apart")
        assert differs(own, control) > 0.3
    assert seen[3] == seen[0] and len({x[1] for x in seen}) == 3
    assert "3 real forward passes" in tab.inner_text("#symmetry")
    tab.keyboard.press("r")
    own, _ = drawn(tab)
    assert "human-xyz" in tab.inner_text(".panes")
    tab.keyboard.press("r")
    assert differs(own, drawn(tab)[0]) > 0.5


def test_every_view_and_head_draws(tab, small):
    tab.goto(small.as_uri())
    pictures = []
    for view in VIEWS:
        tab.click(f'[data-view="{view}"]')
        pictures += drawn(tab)
        assert covered(pictures[-1]) > 0.3 and tab.inner_text(".legend")
        assert len(np.unique(pictures[-1].reshape(-1, 4), axis=0)) > 100
    assert len({x.tobytes() for x in pictures}) == len(VIEWS)
    assert tab.locator("#heads .global").count() and tab.locator("#heads .fine").count()
    for button in tab.locator("#heads button").all():
        layer, head = re.match(r"Layer (\d+).*head (\d+)", button.get_attribute("title")).groups()
        button.click()
        drawn(tab)
        assert re.match(rf"Layer {layer} .*, head {head}\.", tab.inner_text(".panes p"))
        assert tab.locator(".plot circle").count() > 10


def test_a_click_shows_the_numbers_of_the_library(tab, small, ball, model):
    model = get_core.load_model(model)
    prediction = get_core.predict(model, ball)
    graph, geometry = prediction.geometry.graph, prediction.geometry
    layer = get_core.record(model, graph).layers[0]
    vertices = geometry.surface.file_vertex[geometry.sampled.samples]

    tab.goto(f"{small.as_uri()}#view=attention&layer=0&head=0")
    drawn(tab)
    before = tab.inner_text("#vertex")
    tab.mouse.click(300, 470)
    drawn(tab)
    sample = int(re.search(r"sample=(\d+)", tab.url)[1])
    assert before != tab.inner_text("#vertex") == f"Vertex {vertices[sample]}"
    # The click was below and left of the middle, on the side that faces the reader.
    assert (np.sign(geometry.mesh.vertices[vertices[sample]]) == [-1, -1, 1]).all()
    chances = prediction.probabilities("vertices")[vertices[sample]]
    assert facts(tab, "#answer") == {x: f"{y:.1%}" for x, y in zip(NAMES, chances, strict=True)}

    tab.locator(".plot").click(position={"x": 200, "y": 100})
    drawn(tab)
    other = int(tab.inner_text("#chosen .heading").split()[-1])
    level = graph.fine
    edges = np.arange(*level.offsets[sample : sample + 2].tolist())
    (edge,) = edges[vertices[level.neighbour[edges]] == other]
    shown = facts(tab, "#chosen")
    x, y = level.log_map[edge].tolist()
    assert shown["Log map u"] == f"({x:.3f}, {y:.3f})"
    turn = np.angle(np.exp(1j * float(level.transport_angle[edge])), deg=True)
    assert shown["Network's angle θ"] == f"{turn:.1f}°"
    assert shown["Weight α"].startswith(f"{layer.weights[edge, 0]:.4f} ")
    weights = layer.weights[edges, 0]
    assert facts(tab, "#facts")["Entropy"].startswith(f"{-(weights * weights.log()).sum():.2f} ")


def test_a_link_names_the_view_and_the_selection(tab, small):
    tab.goto(small.as_uri())
    tab.click('[data-view="transport"]')
    drawn(tab)
    tab.mouse.click(420, 250)
    tab.mouse.down()
    tab.mouse.move(520, 280, steps=2)
    tab.mouse.up()
    tab.wait_for_url(re.compile("camera="))
    (pixels,), address = drawn(tab), tab.url
    tab.goto("about:blank")
    tab.goto(address)
    assert differs(pixels, drawn(tab)[0]) < 0.001
    tab.goto("about:blank")
    tab.goto(f"{small.as_uri()}#view=constructor&sample=99999&layer=-1&head=x&camera=1,x")
    assert covered(drawn(tab)[0]) > 0.3


def test_the_mesh_turns_and_zooms(tab, small):
    tab.goto(f"{small.as_uri()}#view=logmap")
    (first,), vertex = drawn(tab), tab.inner_text("#vertex")
    tab.mouse.move(300, 300)
    tab.mouse.down()
    tab.mouse.move(500, 300, steps=3)
    tab.mouse.up()
    (turned,) = drawn(tab)
    assert differs(first, turned) > 0.1 and tab.inner_text("#vertex") == vertex
    tab.locator("canvas").dispatch_event("wheel", {"deltaY": 120})
    assert covered(drawn(tab)[0]) < 0.8 * covered(turned)


def test_names_stay_text_and_no_path_is_kept(tab, small, ball):
    tab.goto(small.as_uri())
    drawn(tab)
    assert tab.title() == tab.inner_text("h1") == f"{ball.name} · mine"
    assert tab.locator(".legend span").all_inner_texts() == list(NAMES)
    text = small.read_text(encoding="utf-8")
    pieces = json.loads(re.search(r'id="pack">(.*?)</script>', text)[1])["pieces"]
    text += "".join(zlib.decompress(base64.b64decode(x)).decode() for x in pieces)
    assert "private-folder" not in text and os.getcwd() not in text


def test_a_page_fits_a_phone(tab, small):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(f"{small.as_uri()}#view=attention")
    assert covered(drawn(tab)[0]) > 0.3
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_two_pages_work_in_one_notebook(tab, small, ball, tmp_path):
    torch.manual_seed(0)

    class OnVertices(torch.nn.Module):
        def forward(self, vertices, faces):
            return vertices[:, :2].float()

    own = viewer.page(get_core.load_mesh(ball), OnVertices(), class_names=["east", "north"])
    cells = Page(small.read_text(encoding="utf-8"))._repr_html_(), own._repr_html_()
    (notebook := tmp_path / "notebook.html").write_text("".join(cells), encoding="utf-8")
    tab.set_viewport_size({"width": 1100, "height": 1400})
    tab.goto(notebook.as_uri())
    first, second = tab.main_frame.child_frames
    first.click('[data-view="gauges"]')
    assert covered(drawn(first)[0]) > 0.3 and covered(drawn(second)[0]) > 0.3
    assert "frame axis" in first.inner_text(".legend")
    assert second.locator(".legend span").all_inner_texts() == ["east", "north"]
    assert second.locator("nav button").all_inner_texts() == ["Segmentation"]


@pytest.mark.parametrize(("name", "legend"), [("parts", "part 0"), ("flow", "streamlines")])
def test_parts_and_fields_are_drawn(tab, session_of, ball, tmp_path, name, legend):
    explorer(session_of(State(mesh=str(ball), model=name))).save(path := tmp_path / "page.html")
    tab.goto(path.as_uri())
    (first,) = drawn(tab)
    assert covered(first) > 0.2 and legend in tab.inner_text(".legend")
    if name == "flow":
        tab.click("#controls >> text=pressure")
        assert differs(first, drawn(tab)[0]) > 0.2
    tab.keyboard.press("a")
    assert len(drawn(tab)) == 2
    assert tab.locator(".panes b").first.inner_text().startswith("Nothing changed")


def test_a_users_file_is_kept_and_bad_options_are_refused(tmp_path, ball, model):
    (theirs := tmp_path / "notes.html").write_text("mine")
    with pytest.raises(InputError, match="overwrite"):
        Page("new").save(theirs)
    for arguments, words in (
        (["--html", theirs], "--overwrite"),
        (["--course-html", tmp_path / "course.htm"], "must end in .html"),
        (["--html", tmp_path / "a.html", "--lesson", "gauges"], "--course-html"),
        ([ball, "--model", model, "--html", tmp_path / "a.html", "--layer", 99], "out of range"),
    ):
        with pytest.raises(SystemExit, match=words):
            main(list(map(str, arguments)))
    assert theirs.read_text() == "mine" and not (tmp_path / "a.html").exists()
