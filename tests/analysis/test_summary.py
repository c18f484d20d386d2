from dataclasses import replace

import numpy as np

from get_core import GraphSettings, prepare
from get_core.analysis.summary import GeometrySummary
from get_core.mesh.types import Repair
from tests.mesh import scenes
from tests.shapes import blob


def mended(geometry, *kinds):
    repairs = tuple(Repair(kind, f"mended {kind}", np.zeros(0, int)) for kind in kinds)
    return replace(geometry, surface=replace(geometry.surface, repairs=repairs))


def test_each_kind_gets_a_count_and_an_example():
    clean, summary = prepare(blob(3), GraphSettings(samples=256)), GeometrySummary()
    summary.add(clean, "clean")
    assert summary.lines() == []
    for name in ("b", "a", "a"):
        summary.add(mended(clean, "holes"), name)
    summary.add(mended(clean, "skin"), "c")
    for size in (2, 3):
        summary.add(prepare(scenes.box([1, 2, size], 0)), f"box{size}")
    skin, holes, warning = summary.lines()
    assert (skin, holes) == ("In c: mended skin", "In 2 of 6 meshes, such as a: mended holes")
    assert warning.startswith("warning: in 2 of 6 meshes, such as box2: The mesh is too coarse")


def test_many_kinds_stay_a_few_lines():
    summary = GeometrySummary()
    summary.add(mended(prepare(blob(3), GraphSettings(samples=256)), *"abcdefg"), "m")
    assert summary.lines()[4:] == ["Rarer repairs in m: e, f, g"]
