from dataclasses import replace

import numpy as np
import pytest
import trimesh

from get_core import GraphSettings, InputError, Quantity, load_mesh, prepare
from get_core._support.errors import with_flags
from get_core.geometry import cache
from get_core.geometry.inputs import InputSpec
from get_core.mesh import as_mesh, surface, write_ply
from get_core.mesh.signals import read_quantity, read_signal, signal_names
from tests.shapes import blob, sphere

HEAT, WIND = Quantity(name="heat"), Quantity(name="wind", kind="vector", on="mesh")


@pytest.fixture
def ball():
    return as_mesh(sphere(1))


@pytest.mark.parametrize("pattern", ["flow_{}", "flow{}", "flow.{}"])
@pytest.mark.parametrize("letters", ["xyz", "XYZ"])
def test_three_properties_are_one_vector(tmp_path, ball, pattern, letters):
    columns = {pattern.format(x): ball.vertices[:, i] for i, x in enumerate(letters)}
    write_ply(tmp_path / "a.ply", ball, vertex_values=dict(reversed(columns.items())))
    signal = read_signal(load_mesh(tmp_path / "a.ply"), "flow")
    assert (signal.kind, signal.on) == ("vector", "vertices")
    assert np.array_equal(signal.values, ball.vertices)


def test_colours_are_the_same_in_bytes_and_in_fractions(tmp_path, ball):
    colours = np.random.default_rng(0).integers(256, size=(80, 3), dtype=np.uint8)
    write_ply(tmp_path / "a.ply", ball, face_colours=colours)
    own = read_signal(load_mesh(tmp_path / "a.ply"), "colour")
    given = read_signal(ball, "color", given={"color": colours / 255})
    assert (own.kind, own.on) == (given.kind, given.on) == ("colour", "faces")
    assert np.allclose(own.values, given.values)


@pytest.mark.parametrize(
    ("kind", "scale"), [("u2", 65535), (">u2", 65535), (int, 65535), (float, 255)]
)
def test_a_given_colour_may_have_16_bits_or_be_real_to_255(ball, kind, scale):
    rgba = (np.random.default_rng(0).random((42, 4)) * scale).astype(kind)
    assert np.allclose(read_signal(ball, "rgba", given={"rgba": rgba}).values, rgba[:, :3] / scale)


@pytest.mark.parametrize("prefix", ["", "scalar_"])
def test_cloudcompares_fields_are_signals_under_either_name(tmp_path, ball, prefix):
    columns = {f"scalar_flow_{x}": ball.vertices[:, i] for i, x in enumerate("xyz")}
    write_ply(
        tmp_path / "a.ply", ball, vertex_values=columns, face_values={"scalar_p": np.ones(80)}
    )
    mesh = load_mesh(tmp_path / "a.ply")
    assert {f"{prefix}flow", f"{prefix}p"} <= set(signal_names(mesh))
    assert np.array_equal(read_signal(mesh, f"{prefix}flow").values, ball.vertices)
    assert read_signal(mesh, f"{prefix}p").values.tolist() == [[1]] * 80


@pytest.mark.parametrize("container", [np.ma.array, list])
@pytest.mark.parametrize(("name", "scale"), [("flow", 1), ("colour", 255)])
@pytest.mark.parametrize(("kind", "hidden"), [(int, -9999), (float, 1e20)])
def test_what_is_masked_is_unknown(ball, container, name, scale, kind, hidden):
    values = np.arange(126, dtype=kind).reshape(42, 3)
    values[7] = hidden
    found = read_signal(ball, name, given={name: container(np.ma.masked_equal(values, hidden))})
    assert type(found.values) is np.ndarray and (values[7] == hidden).all()
    np.testing.assert_allclose(found.values, np.where(values == hidden, np.nan, values / scale))


def test_the_caller_goes_before_the_npz_and_that_before_the_properties(tmp_path, ball):
    write_ply(tmp_path / "a.ply", ball, vertex_values={"heat": np.ones(42)})
    assert read_signal(load_mesh(tmp_path / "a.ply"), "heat").values.mean() == 1
    np.savez(tmp_path / "a.npz", heat=np.full(80, 2))
    mesh = load_mesh(tmp_path / "a.ply")
    assert read_signal(mesh, "heat").values.mean() == 2
    assert read_signal(mesh, "heat", given={"heat": 3}).values.tolist() == [[3]]


def test_size_is_the_root_of_the_area_in_the_files_units():
    box = as_mesh(trimesh.creation.box([10, 20, 30]))
    assert read_signal(box, "size").values.item() == pytest.approx(2200**0.5)


@pytest.mark.parametrize(
    ("wanted", "value", "cause"),
    [
        (Quantity(name="cold"), 1, "has no signal 'cold'"),
        (HEAT, np.ones(41), r"'heat' has the shape \(41,\), but needs a row for each of the 42"),
        (HEAT, np.ones((42, 3)), "'heat' has 3 numbers in a row, but the model takes heat"),
        (HEAT, ["a"] * 42, "'heat' is not an array of real numbers"),
        (HEAT, [[1], [2, 3]], "'heat' is not an array of numbers"),
        (HEAT, np.full(42, np.inf), "'heat' holds infinity"),
        (HEAT, [], r"'heat' has the shape \(0,\)"),
        (replace(WIND, name="heat"), [1, 0], "has 2 numbers in a row, but a vector has 3"),
        (replace(WIND, name="heat"), np.ones((42, 3)), "is on vertices, but the model takes"),
        (Quantity(name="heat", kind="colour"), np.full((42, 3), 9.5), "must be from 0 to 1"),
    ],
)
def test_a_fault_is_one_line_that_lists_the_signals(ball, wanted, value, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_quantity(ball, wanted, {"heat": value, "other": 1})
    assert str(refusal.value).endswith("signals found: heat, other")
    assert "\n" not in str(refusal.value)


def test_as_many_faces_as_vertices_needs_a_word():
    mesh = as_mesh((np.eye(4)[:, :3], [[0, 1, 2], [0, 3, 1], [1, 3, 2], [0, 2, 3]]))
    with pytest.raises(InputError, match="heat@faces"):
        read_signal(mesh, "heat", given={"heat": np.arange(4)})
    assert read_signal(mesh, "heat", given={"heat@faces": np.arange(4)}).on == "faces"


def test_a_missing_signal_of_the_whole_mesh_says_how_to_give_it(ball):
    with pytest.raises(InputError) as refusal:
        read_quantity(ball, WIND, {})
    assert "`signals={'wind': [1, 0, 0]}`" in str(refusal.value)
    assert "--signal wind=1,0,0" in with_flags(str(refusal.value))


def test_one_number_fits_a_mesh_of_one_face():
    triangle = as_mesh((np.eye(3), [[0, 1, 2]]))
    assert read_signal(triangle, "heat", given={"heat": 3}).values.tolist() == [[3]]


def test_a_pickle_is_never_opened(tmp_path, ball):
    write_ply(tmp_path / "a.ply", ball)
    np.savez(tmp_path / "a.npz", heat=np.array([{}] * 42), fine=np.ones(42))
    mesh = load_mesh(tmp_path / "a.ply")
    assert signal_names(mesh) == ["size", "heat", "fine"]
    with pytest.raises(InputError, match=r"a\.npz: is damaged, or holds pickled"):
        read_signal(mesh, "heat")


def at_samples(mesh, heat, **settings):
    geometry = prepare(mesh, GraphSettings(samples=256, **settings))
    geometry = geometry.with_inputs(InputSpec(signals=(HEAT,)), {"heat": heat})
    return geometry, geometry.graph.signals["heat"].numpy()[:, 0]


def test_samples_take_a_mean_by_area_and_not_a_point_value():
    vertices, faces = blob(4)
    noise = np.random.default_rng(0).normal(size=len(vertices))
    geometry, heat = at_samples((vertices, faces), noise)
    area = trimesh.Trimesh(vertices, faces).area_faces
    assert heat.std() < 0.35
    assert geometry.graph.fine.area.numpy() @ heat == pytest.approx(
        np.average(noise[faces].mean(1), weights=area)
    )


@pytest.mark.parametrize("how", ["soup", "faces", "coarsened", "skin", "holed"])
def test_a_signal_follows_the_mesh_through_its_preparation(how, monkeypatch):
    vertices, faces = blob(4)
    if how == "soup":
        vertices, faces = vertices[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3)
    elif how == "skin":
        vertices, faces = np.r_[vertices, 0.6 * vertices + 0.7], np.r_[faces, faces + len(vertices)]
    elif how == "holed":
        faces = faces[np.linalg.norm(vertices[faces].mean(1) - vertices[0], axis=1) > 0.12]
    elif how == "coarsened":
        vertices = 1.01 * vertices
        monkeypatch.setattr(surface, "COARSEN_ABOVE", 2000)
        monkeypatch.setattr(surface, "COARSE_VERTICES", 700)
    height = (vertices[faces].mean(1) if how == "faces" else vertices)[:, 1]
    geometry, heat = at_samples((vertices, faces), height, skin=True)
    made = geometry.surface
    assert (made.coarsened, made.skinned) == (how == "coarsened", how == "skin")
    wanted = made.vertices[geometry.sampled.samples, 1] / made.scale + made.centre[1]
    assert np.abs(heat - wanted).mean() < 0.05


def test_a_new_signal_costs_no_new_geometry():
    at_samples(blob(2), 1.0)
    before = set(cache.folder().iterdir())
    assert at_samples(blob(2), 2.0)[1] == pytest.approx(2)
    assert set(cache.folder().iterdir()) == before


@pytest.mark.parametrize(
    "heat", [np.where(np.arange(162) == 7, np.nan, 1), np.ma.masked_equal(np.arange(162), 7)]
)
def test_an_input_may_not_be_unknown(heat):
    with pytest.raises(InputError, match="'heat' is NaN in row 7"):
        at_samples(blob(2), heat)
