"""Mending the labels of a data set that exists already."""

import numpy as np
import pytest
import trimesh

from get_core._support.palette import class_colours
from tests.parts.beads import bead_of, beads
from tests.viewer.test_label_work import sheet_for
from viewer.jobs.store import Store
from viewer.workspaces.label.following import Follower
from viewer.workspaces.label.jobs.folder import survey


@pytest.mark.parametrize("opened", ["", "train", "train/a.ply"])
def test_a_split_keeps_its_data_sets_names_and_the_usual_colours(tmp_path, opened):
    for name in ("train/a", "val/b"):
        (tmp_path / name).parent.mkdir()
        trimesh.creation.icosahedron().export(tmp_path / f"{name}.ply")
        np.savetxt(tmp_path / f"{name}.txt", np.arange(12) % 4 + 1, fmt="%d")
    (tmp_path / "classes.txt").write_text("w\nx\ny\nz\n")
    found = survey(Store(), str(tmp_path / opened))
    assert found.root == tmp_path and len(found.members) == 2
    classes = found.classes.members
    assert [(x.label, x.name) for x in classes] == list(enumerate("wxyz", 1))
    assert [x.code for x in classes] == [bytes(row).hex() for row in class_colours(4)]


def test_a_click_takes_a_wrong_part_that_has_others_on_both_sides():
    sheet, (vertices, faces) = sheet_for(beads()), beads()
    truth, height = bead_of(vertices, faces), vertices[faces, 2].mean(1)
    painted = np.full(sheet.count, -1)
    painted[np.abs(height - height[truth == 1].mean()).argmin()] = 1
    labels = Follower(sheet, np.where(truth == 1, 7, truth)).labels(painted)
    assert (labels == truth).mean() > 0.97
