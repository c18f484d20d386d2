import numpy as np
import pytest
import trimesh
from scipy.special import elliprd

from get_core import InputError, load_mesh
from get_core.analysis.ideal_flow import flow_over, solve_flow
from get_core.geometry.intrinsic import vertex_areas
from get_core.mesh import as_mesh, make_surface


def closed_form(axes, points):
    """On an ellipsoid the velocity is the tangential part of one constant vector."""
    squares = np.square(axes)
    drag = [np.prod(axes) / 3 * elliprd(*np.roll(squares, -1 - i)) for i in range(3)]
    normals = points / squares
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return (np.eye(3) - normals[:, :, None] * normals[:, None]) / (1 - np.array(drag))


@pytest.mark.parametrize(
    ("axes", "tolerance"),
    [((1, 1, 1), 0.005), ((3, 1, 0.5), 0.015), ((1, 0.05, 0.05), 0.015), ((1, 0.7, 0.08), 0.09)],
)
def test_ellipsoids_match_the_closed_form(axes, tolerance):
    sphere = trimesh.creation.icosphere(4)
    points = sphere.vertices * axes
    found = solve_flow(points, np.asarray(sphere.faces)).axis_velocities
    wanted = closed_form(np.array(axes, float), points)
    area = vertex_areas(points, sphere.faces)
    error = np.sqrt(area @ np.square(found - wanted).sum(1) / (area @ np.square(wanted).sum(1)))
    assert error.max() < tolerance


def test_a_fine_sphere_in_any_place_and_units_has_the_textbook_pressure(monkeypatch):
    monkeypatch.setattr("get_core.analysis.ideal_flow.MOST_VERTICES", 2000)
    sphere = trimesh.creation.icosphere(4)
    flow = flow_over(make_surface(as_mesh((1000 * sphere.vertices + 5e4, sphere.faces))))
    wanted = 1 - 2.25 * (1 - sphere.vertices[:, 2] ** 2)
    assert np.abs(flow.pressure([0, 0, 7]) - wanted).mean() < 0.03


def test_an_open_surface_is_refused():
    with pytest.raises(InputError, match="open"):
        flow_over(make_surface(load_mesh("saddle")))
