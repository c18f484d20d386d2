"""Do every step's task through the real interface, and check the claim that it makes."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from get_core.settings import decode
from viewer.experiment import ROUNDING
from viewer.state.lesson import LessonState
from viewer.workspaces.course.lessons import lessons
from viewer.workspaces.course.navigation import vertex_at
from viewer.workspaces.course.workspace import numbers

EXACT = 1e-9


class Student:
    def __init__(self, driver, name):
        self.driver, self.name, self.step = driver, name, 0
        driver.reset(workspace="lesson", mesh=lessons()[name].steps[0].mesh)
        driver.click(f"lesson:{name}")
        driver.wait()

    @property
    def done(self):
        return f"{self.name}:{self.step}" in self.driver.state.lesson.done

    def read(self):
        self.driver.wait()
        assert self.driver.session.message is None
        return numbers(self.driver.app.shell)

    def do(self, control, across=0.5, down=0.5):
        self.driver.click(control, across, down)
        return self.read()

    def point(self, *places):
        scene = self.driver.scene
        for place in places:
            self.driver.pick(scene.sample_of[vertex_at(scene, place)])
        return self.read()

    def disc(self, point):
        """Click in the figure's disc, at a complex number whose length is 1 on its rim."""
        ui = self.driver.app.ui
        rect = ui.places["disc"]
        offset = point * (rect.height / 2 - ui.px(20))
        self.driver.click_at(rect.centre[0] + offset.real, rect.centre[1] - offset.imag)
        return self.read()

    def in_frame(self, point):
        """The same, in the selected frame. The disc is drawn with the world's y upwards."""
        focus = self.driver.app.shell.focus
        first, second, normal = self.driver.scene.frames[focus.sample]
        right = np.cross([0, 1, 0], normal)
        return self.disc(point * np.exp(-1j * np.arctan2(right @ second, right @ first)))

    def next(self):
        """The task must have been noticed, and the next one must not be done already."""
        driver, steps = self.driver, lessons()[self.name].steps
        assert self.done and steps[self.step].result in driver.text
        assert r"\ldots" not in driver.text and "equation:0" in driver.app.ui.places
        assert not {"guide", "figure", "footer", "equations"} & set(driver.app.ui.overflowing)
        own = driver.state.lesson
        assert decode(LessonState, json.loads(json.dumps(asdict(own)))) == own
        self.step += 1
        if self.step < len(steps):
            driver.press("RightArrow")
            before = self.read()
            assert driver.state.lesson.step == self.step and not self.done
            return before


def comb(student):
    assert student.do("angle", 0.3)["total"] == 2
    student.next()
    spots = student.driver.picture.marks["+1"].points
    found = student.point([0, 0.22, 0.97], [0.3, 0.3, 0.9], [-0.2, -0.2, 0.95])
    assert found["total"] == 2 and found["whorls"] > 0
    assert not np.array_equal(spots, student.driver.picture.marks["+1"].points)
    assert student.next()["whorls"] >= 4
    found = student.do("share", 0.99)
    assert found["whorls"] == found["euler"] == 0
    student.next()
    found = student.do("angle", 0.3)
    assert found["total"] == found["euler"] == 2


def gauges(student):
    assert student.in_frame(0.8j)["x"] == pytest.approx(0, abs=0.03)
    before = student.next()
    after = student.do("turn", 0.3)
    assert [after[x] for x in "abc"] == pytest.approx([before[x] for x in "abc"])
    turned = complex(before["x"], before["y"]) * np.exp(-1j * np.radians(after["turn"]))
    assert complex(after["x"], after["y"]) == pytest.approx(turned)
    student.next()
    assert student.do("any")["x_change"] > 0.5
    student.next()
    assert student.do("colouring:length")["length_change"] < EXACT


def logmap(student):
    found = student.disc(0.5 + 0.4j)
    assert found["walked"] == pytest.approx(found["length"])
    student.next()
    before = student.point([0.6, 0.5, 0.6])
    after = student.do("turn", 0.3)
    assert before["miss"] < 0.02 and after["length"] == pytest.approx(before["length"])
    turn = np.angle(complex(before["x"], before["y"]) / complex(after["x"], after["y"]), deg=True)
    assert turn == pytest.approx(after["turn"])
    assert student.next()["detour"] < 0.02
    assert student.disc(0.45 + 0.65j)["detour"] > 0.1
    assert "shortcut" in student.driver.picture.marks
    before = student.next()
    assert student.do("radius", 0.8)["count"] > 2 * before["count"]


def transport(student):
    def holonomy(found):
        assert found["holonomy"] == pytest.approx(found["curvature"], abs=1e-6)
        assert found["length"] == pytest.approx(1)
        return found["holonomy"]

    before, after = student.read(), student.do("share", 0.99)
    assert after["length"] == pytest.approx(1)
    assert after["bearing"] == pytest.approx(before["bearing"], abs=2)
    student.next()
    assert holonomy(student.do("share", 0.99)) == pytest.approx(90, abs=8)
    student.next()
    assert holonomy(student.point([0.3, 0.2, 0.9], [0.5, 0.8, 0.4], [0.9, 0.2, 0.3])) > 10
    student.next()
    assert holonomy(student.do("share", 0.99)) < -10
    assert abs(holonomy(student.next())) < 1
    student.do("clear")
    found = student.point([0, -0.2, 0.48], [0.42, -0.2, -0.24], [-0.42, -0.2, -0.24])
    # The shipped cone has radius 1 and height 1.8.
    assert holonomy(found) == pytest.approx(360 * (1 - 1 / np.hypot(1, 1.8)), abs=2)
    student.next()
    found = student.disc(0.5j)
    carried = complex(found["qx"], found["qy"]) * np.exp(1j * np.radians(found["theta"]))
    assert carried == pytest.approx(complex(found["x"], found["y"]))


def fields(student):
    student.in_frame(0.9 * np.exp(2j * np.pi * 3 / 9))
    assert student.driver.state.lesson.values[3] > 0.9
    student.next()
    found = student.do("angle", 0.33)
    assert found["shift"] == 3 and found["from_shift"] < EXACT
    student.next()
    found = student.do("angle", 0.25)
    assert found["extension_norm"] == pytest.approx(1) and found["interpolation_norm"] < 0.98
    assert found["truncation_error"] > 0.1
    student.next()
    found = student.do("angle", 0.33)
    assert found["extension_error"] < EXACT
    assert min(found["truncation_error"], found["interpolation_error"]) > 0.1
    assert student.next() == {"order": 9, "determinant": 1}
    assert student.do("order", 0.55) == {"order": 8, "determinant": -1}


def kernels(student):
    found = student.do("turn", 0.33)
    assert found["allowed_error"] < EXACT and found["free_error"] > 0.1
    assert student.next()["free_violation"] > 0.1
    assert student.do("share", 0.99)["free_error"] < EXACT
    for control, across, counts in (("kernel:4", 0.5, (6, 54)), ("basis", 0.7, (54, 486))):
        student.next()
        found = student.do(control, across)
        assert (found["rank"], found["size"]) == counts
        assert found["allowed_violation"] < EXACT and found["free_violation"] > 0.1


def attention(student):
    def choose(extreme):
        """Click the neighbour that the recorded pass favours most, or least."""
        focus = student.driver.app.shell.focus
        disc, layer = focus.disc(), focus.layers[focus.layer]
        weights = layer.weights[disc.edges, focus.head]
        ratios = np.where(disc.samples == disc.centre, np.nan, weights / layer.uniform[disc.edges])
        found = student.in_frame(disc.log_map[extreme(ratios)] / disc.radius)
        place = student.driver.app.shell.focus.neighbour(disc)
        assert found["weight"] == pytest.approx(weights[place], rel=1e-3)
        return found

    assert student.disc(0.5)["count"] > 10
    student.next()
    found = student.do("share", 0.99)
    assert found["carried_norm"] == pytest.approx(found["query_norm"])
    student.next()
    assert choose(np.nanargmax)["floor"] == pytest.approx(1e-3)
    student.next()
    assert choose(np.nanargmin)["weights"] == pytest.approx(1)
    student.next()
    assert student.do("share", 0.99)["weight_added"] == pytest.approx(1)
    student.next()
    found = student.do("cyclic")
    assert max(found["weight_change"], found["output_error"]) < ROUNDING


def network(student):
    assert student.do("cyclic")["loaded"] > 10 * ROUNDING
    assert student.driver.picture.scale and "e1" not in student.driver.picture.marks
    student.next()
    assert student.do("cyclic")["loaded"] < ROUNDING
    student.next()
    assert student.do("any")["loaded"] > ROUNDING
    student.next()
    assert student.do("any")["loaded"] < ROUNDING
    student.next()
    assert student.do("angle", 0.34)["loaded"] < ROUNDING
    for angle, readings in student.driver.session.experiment.sweep:
        assert (readings[0].error < ROUNDING) == (angle % 40 == 0)
    student.next()
    found = student.do("order", 0.6)
    assert found["cyclic"] < ROUNDING < found["any"] < found["first"]
    assert "untrained" in student.driver.text


def rotations(student):
    assert student.do("tilt", 0.4)["raw_change"] > 0.5
    student.next()
    assert student.do("rotation")["loaded"] > 10 * ROUNDING
    student.next()
    assert student.do("tilt", 0.4)["local_change"] < EXACT
    student.next()
    found = student.do("rotation")
    assert found["loaded"] < ROUNDING < min(found["gauge"], found["rotation"])


def arrows(student):
    before, after = student.read(), student.do("dial", 0.5, 0.05)
    assert after["wy"] > 0.9 and abs(after["vy"] - before["vy"]) > 0.3
    before = student.next()
    after = student.do("any")
    assert after["vx"] == pytest.approx(before["vx"], abs=ROUNDING)
    assert abs(complex(after["a"], after["b"]) - complex(before["a"], before["b"])) > 0.05
    before = student.next()
    after = student.do("tilt", 0.5)
    assert (after["vy"], after["a"]) == pytest.approx((before["vx"], before["a"]), abs=ROUNDING)
    student.next()
    found = student.do("any")
    assert found["loaded"] < ROUNDING < found["gauge"] / 10
    student.next()
    assert 0 < student.do("exact")["velocity"] < 0.4 and student.driver.picture.twin


@pytest.mark.parametrize("name", lessons())
def test_lesson(shared_driver, name, monkeypatch):
    monkeypatch.setattr("viewer.experiment.SWEEP_STEPS", 2)
    student = Student(shared_driver, name)
    assert not student.done
    globals()[name](student)
    student.next()
    assert student.step == len(lessons()[name].steps)
