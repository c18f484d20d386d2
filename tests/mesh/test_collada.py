import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from trimesh.transformations import translation_matrix

from tests.mesh.checks import polygons
from tests.mesh.files import POINTS, POLYGONS, load, refusal, spaced

CORNERS, SIZES = np.hstack(POLYGONS), [len(face) for face in POLYGONS]
SHOWN = '<instance_geometry url="#g"/>'


def assert_pyramid(mesh):
    assert_array_equal(mesh.vertices, POINTS)
    assert polygons(mesh) == POLYGONS


def source(name, kind, values, *params):
    listed = "".join(f'<param name="{param}"/>' for param in params)
    return (
        f'<source id="{name}"><{kind}_array>{values}</{kind}_array>'
        f"<technique_common><accessor>{listed}</accessor></technique_common></source>"
    )


def collada(nodes='<node><instance_geometry url="#g"/></node>', controllers=""):
    """The first face is in one primitive and the rest in another, which also has normals."""
    corner = '<input semantic="VERTEX" source="#v" offset="0"/>'
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_materials><material id="m"><instance_effect url="#absent"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
{source("p", "float", spaced(POINTS), *"XYZ")}{source("n", "float", "0 0 1", *"XYZ")}
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles>{corner}<p>{spaced(CORNERS[:3])}</p></triangles>
<polylist>{corner}<input semantic="NORMAL" source="#n" offset="1"/>
<vcount>{spaced(SIZES[1:])}</vcount><p>{spaced([i, 0] for i in CORNERS[3:])}</p></polylist>
</mesh></geometry></library_geometries>
<library_controllers>{controllers}</library_controllers>
<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


@pytest.mark.parametrize(
    "content",
    [collada(), collada().encode("utf-16"), collada() + "\0", collada().replace("1.25", "1,25")],
    ids=["plain", "UTF-16", "NUL", "comma"],
)
def test_collada_keeps_its_vertices_and_polygons_despite_a_broken_material(tmp_path, content):
    assert_pyramid(load(tmp_path, "dae", content))


def test_collada_nodes_place_their_meshes(tmp_path):
    nodes = (
        '<node id="a"><scale>2 2 2</scale><instance_geometry url="#g"/></node>'
        '<node><translate>5 0 0</translate><instance_node url="#a"/></node>'
    )
    placed = load(tmp_path, "dae", collada(nodes)).vertices.reshape(2, 5, 3)
    assert_allclose(placed, [2 * POINTS, 2 * POINTS + [5, 0, 0]])


@pytest.mark.parametrize("base", ["g", "morph"])
def test_a_collada_skin_takes_its_bind_shape(tmp_path, base):
    controllers = f"""<controller id="morph"><morph source="#g">
{source("t", "IDREF", "g", "MORPH_TARGET")}{source("u", "float", "0", "MORPH_WEIGHT")}<targets>
<input semantic="MORPH_TARGET" source="#t"/><input semantic="MORPH_WEIGHT" source="#u"/>
</targets></morph></controller>
<controller id="c"><skin source="#{base}">
<bind_shape_matrix>1 0 0 5 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>
{source("j", "Name", "hip", "JOINT")}{source("w", "float", "1", "WEIGHT")}
{source("b", "float", spaced(np.eye(4)), "TRANSFORM")}
<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/>
</joints>
<vertex_weights><input semantic="JOINT" source="#j" offset="0"/>
<input semantic="WEIGHT" source="#w" offset="1"/>
<vcount>1 1 1 1 1</vcount><v>{"0 0 " * 5}</v></vertex_weights></skin></controller>"""
    nodes = '<node><scale>9 9 9</scale><instance_controller url="#c"/></node>'
    mesh = load(tmp_path, "dae", collada(nodes, controllers))
    assert_allclose(mesh.vertices - [5, 0, 0], POINTS)


def with_positions(values, accessor, *params):
    own = source("p", "float", spaced(values), *params).replace(
        "<accessor", f"<accessor {accessor}"
    )
    return collada().replace(source("p", "float", spaced(POINTS), *"XYZ"), own)


@pytest.mark.parametrize(
    "content",
    [
        with_positions([[9, 9], *POINTS, [9, 9, 9]], 'offset="2" count="5" stride="3"', *"XYZ"),
        with_positions(np.c_[POINTS, -POINTS], 'count="5" stride="6"', *"XYZ"),
        with_positions(np.insert(POINTS, 1, 9, axis=1), 'stride="4"', "X", "", "Y", "Z"),
        with_positions(POINTS, 'count="15" stride="3"', *"XYZ"),
        with_positions([9, *POINTS], 'source="#all" offset="1"', *"XYZ")
        .replace('<source id="p"><float_array>', '<source><float_array id="all">')
        .replace("</float_array>", '</float_array></source><source id="p">', 1),
    ],
    ids=["offset", "stride", "gap", "count of numbers", "shared array"],
)
def test_the_accessor_selects_the_positions(tmp_path, content):
    assert_pyramid(load(tmp_path, "dae", content))


def test_positions_and_transforms_keep_double_precision(tmp_path):
    far = POINTS / 1000 + [512345.678, 5412345.678, 0]
    content = with_positions(far, "", *"XYZ")
    content = content.replace("<node>", "<node><translate>0 0 7654321.001</translate>")
    assert_array_equal(load(tmp_path, "dae", content).vertices, np.add(far, [0, 0, 7654321.001]))


@pytest.mark.parametrize(
    "transform",
    [
        "<matrix>0 -1 0 5 1 0 0 0 0 0 1 0 0 0 0 1</matrix>",
        "<translate>5 0 0</translate><rotate>0 0 2 90</rotate><rotate>0 0 0 0</rotate>",
        "<lookat>5 0 0 5 0 -3 -1 0 1</lookat>",
    ],
)
def test_each_kind_of_transform(tmp_path, transform):
    mesh = load(tmp_path, "dae", collada(f"<node>{transform}{SHOWN}</node>"))
    assert_allclose(mesh.vertices - [5, 0, 0], POINTS[:, [1, 0, 2]] * [-1, 1, 1], atol=1e-12)


@pytest.mark.parametrize(
    ("tag", "faces"),
    [
        ("polygons", [[0, 1, 2, 3, 4], [4, 1, 0]]),
        ("trifans", [[0, 1, 2], [0, 2, 3], [0, 3, 4], [4, 1, 0]]),
        ("tristrips", [[0, 1, 2], [2, 3, 4], [2, 1, 3], [4, 1, 0]]),
    ],
)
def test_each_kind_of_primitive(tmp_path, tag, faces):
    inputs = '<input semantic="NORMAL" offset="0"/><input semantic="VERTEX" offset="1"/>'
    lists = "<p>9 0 9 1 9 2\n9 3 9 4</p><p>9 4 9 1 9 0</p>"
    primitives = f"<triangles/><{tag}>{inputs}{lists}</{tag}><lines/>"
    mesh = load(tmp_path, "dae", re.sub("(?s)<triangles>.*</polylist>", primitives, collada()))
    assert (polygons(mesh), mesh.notes) == (faces, ("passed over lines",))


def test_a_file_with_no_scene_gives_each_geometry(tmp_path):
    content = re.sub("(?s)<library_visual_scenes>.*</scene>", "", collada())
    assert_pyramid(load(tmp_path, "dae", content))


def skin(name, bind_shape=(0, 0, 0), **inverse_bind):
    """Its matrices are translations. Weights do not matter in the bind pose."""
    matrices = spaced(translation_matrix(shift).ravel() for shift in inverse_bind.values())
    return f"""<controller id="{name}"><skin source="#g">
<bind_shape_matrix>{spaced(translation_matrix(bind_shape))}</bind_shape_matrix>
{source("j", "Name", " ".join(inverse_bind), "JOINT")}{source("b", "float", matrices, "TRANSFORM")}
<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/>
</joints></skin></controller>"""


def skinned(name, skeleton):
    return (
        f'<node><scale>9 9 9</scale><instance_controller url="#{name}">'
        f"<skeleton>#{skeleton}</skeleton></instance_controller></node>"
    )


def assert_shifted(mesh, *shifts):
    expected = POINTS + np.array(shifts)[:, None]
    assert_allclose(mesh.vertices.reshape(-1, 5, 3), expected, atol=1e-9)


def test_a_posed_character_takes_its_bind_pose_with_glove_and_sword(tmp_path):
    sword = f"<node><translate>3 0 0</translate>{SHOWN}</node>"
    hand = f'<node sid="hand"><translate>0 2 0</translate><rotate>0 0 1 90</rotate>{sword}</node>'
    nodes = f'<node id="hip">{hand}</node>' + skinned("glove", "hip") + skinned("body", "hip")
    skins = skin("body", hand=[0, -2, 0], hip=[0, 0, 0]) + skin("glove", [1, 0, 0], hand=[0, 0, 5])
    mesh = load(tmp_path, "dae", collada(nodes, skins))
    assert_shifted(mesh, [3, 2, 0], [1, 2, 5], [0, 0, 0])
    assert "bind pose" in mesh.notes[0]


def test_each_character_follows_its_own_skeleton(tmp_path):
    first = f'<node id="first"><node id="a" sid="hip"/>{skinned("c", "a")}</node>'
    second = f'<node id="b" sid="hip"><translate>5 0 0</translate></node>{skinned("c", "b")}'
    copy = '<node><translate>0 7 0</translate><instance_node url="#first"/></node>'
    mesh = load(tmp_path, "dae", collada(first + second + copy, skin("c", hip=[0, 0, 0])))
    assert_shifted(mesh, [0, 0, 0], [5, 0, 0], [0, 7, 0])


REFUSALS = [
    ("<html></html>", "not COLLADA"),
    (collada()[:-20], "truncated"),
    (collada().replace("-1.25", "NaN"), "vertex 4 has a NaN"),
    (collada().replace("-1.25", "deep"), "'deep'"),
    (collada().replace('url="#g"', 'url="#lost"'), "#lost not found"),
    (collada().replace("</mesh>", "<polygons><ph/></polygons></mesh>"), "holes"),
    (collada().replace("<vcount>4", "<vcount>5"), "do not match"),
    (collada("<node>" * 5000 + "</node>" * 5000), "more than 1,000 levels"),
    (collada('<node id="a"><instance_node url="#a"/></node>'), "loop"),
    (collada(f"<node><skew>45 0 1 0 1 0 0</skew>{SHOWN}</node>"), "skew"),
    (collada(skinned("c", "a"), skin("c", a=[0, 0, 0]).replace("#g", "#c")), "no geometry"),
    (with_positions(POINTS, 'offset="3"', *"XYZ"), "out of range"),
    (with_positions(POINTS[:, :2], 'stride="2"', *"XY"), "rows of 3 values"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_refusals_name_the_cause_and_print_nothing(tmp_path, capfd, content, cause):
    assert cause in refusal(tmp_path, "dae", content)
    assert capfd.readouterr() == ("", "")
