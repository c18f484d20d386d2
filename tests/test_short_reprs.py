from get_core import GraphSettings, load_mesh, load_model
from get_core.geometry.build import build_graph
from get_core.mesh import as_mesh, make_surface
from tests.mesh.files import POINTS, TRIANGLES


def test_objects_print_as_one_short_line():
    mesh = as_mesh((POINTS, [*TRIANGLES, TRIANGLES[0]]))
    surface = make_surface(mesh)
    sampled = build_graph(surface, GraphSettings())
    for value in (load_mesh("body"), surface, surface.repairs[0], sampled, load_model().familiar):
        text = repr(value)
        assert text.startswith(f"{type(value).__name__}(") and "array" not in text
        assert len(text) < 160 and "\n" not in text
    assert repr(mesh) == f"Mesh('mesh', {len(POINTS)} vertices, {len(TRIANGLES) + 1} faces)"
