"""Do every step's task through the real interface, and check the claim that it makes."""

import json
import re
from dataclasses import asdict

import numpy as np
import pytest

from get_core._support.settings import decode
from viewer.experiment import ROUNDING, Experiment
from viewer.state.lesson import LessonState
from viewer.workspaces.course.exhibits import EXHIBITS
from viewer.workspaces.course.exhibits.base import WIDE
from viewer.workspaces.course.lessons import lessons
from viewer.workspaces.course.navigation import vertex_at
from viewer.workspaces.course.workspace import numbers

EXACT = 1e-9
GLYPHS = {"e₁": "e_1", "e₂": "e_2", "θ": r"\theta", "κ": r"\kappa", "σ": r"\sigma", "α": r"\alpha"}
LETTER = re.compile(r"(?<![\w'])(?!a |A )[^\W\d_][₁₂]?(?![\w'])")
GEOMETRY = ("comb", "gauges", "logmap", "transport", "fields", "kernels")


class Student:
    def __init__(self, driver, name):
        self.driver, self.name, self.step = driver, name, 0
        # Presenter mode has the least room for the figures.
        driver.reset(workspace="lesson", mesh=lessons()[name].steps[0].mesh, present=True)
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
        """The same, in the selected frame. The disc lies as it does on the mesh."""
        focus = self.driver.app.shell.focus
        return self.disc(point * np.exp(1j * focus.turn_on_screen(focus.sample)))

    def aim(self, degrees):
        """Click beside the selected point, in a direction from its first axis as loaded."""
        scene, sample = self.driver.scene, self.driver.app.shell.focus.sample
        way = [np.cos(np.radians(degrees)), np.sin(np.radians(degrees))] @ scene.frames[sample, :2]
        self.driver.click_at(*self.driver.on_screen(scene.positions[sample] + 0.06 * way))
        return self.read()

    def wrong(self, said):
        """Hand in the answer, which must be refused with a hint, and give nothing away."""
        self.driver.press("Enter")
        found = self.read()
        assert not self.done and said in self.driver.text
        assert (r"\text{?}" in self.driver.text) == bool(lessons()[self.name].steps[-1].hidden)
        self.check_screen()
        return found

    def right(self):
        """The answer counts only once it is handed in."""
        assert not self.done
        return self.do("check")

    def check_screen(self):
        """Nothing is clipped, and the step defines each letter in its figure and legend."""
        ui, step = self.driver.app.ui, lessons()[self.name].steps[self.step]
        assert ui.overflowing == [] and ui.clipped == []
        labels = [text for text in ui.texts if not set(text) & set("$\\^")]
        shown = {GLYPHS.get(x, x) for x in LETTER.findall("\n".join(labels))}
        assert shown <= {symbol.latex for symbol in step.symbols}
        scene, window = ui.places["viewport"], self.driver.app.shell.window
        wide = EXHIBITS[step.exhibit].width == WIDE
        room = ui.places["equations"].width * (ui.places["equations"].top - ui.places["cue"].bottom)
        assert room > (0.43 if wide else 0.5) * window.width * window.height and scene.height > 400

    def next(self):
        """The task must have been noticed, and the next one must not be done already."""
        driver, steps = self.driver, lessons()[self.name].steps
        assert self.done and steps[self.step].result in driver.text
        assert r"\ldots" not in driver.text and "equation:0" in driver.app.ui.places
        self.check_screen()
        if self.name in GEOMETRY:
            assert driver.session.experiment.trial is None
        own = driver.state.lesson
        assert decode(LessonState, json.loads(json.dumps(asdict(own)))) == own
        self.step += 1
        if self.step < len(steps):
            driver.press("RightArrow")
            if self.name == "network" and steps[self.step].exhibit == "symmetry test":
                assert driver.picture.twin, "the two panes stay while the networks run"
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
    student.next()
    student.wrong("First give your answer")
    student.point([0, 0.07, 1])
    assert student.wrong("of index +1")["index"] == 1 and "+1" not in student.driver.picture.marks
    student.point([0, 0.07, -0.4])
    assert student.right()["index"] == -1


def gauges(student):
    assert student.in_frame(0.8j)["a"] == pytest.approx(0, abs=0.03)
    before = student.next()
    after = student.do("turn", 0.3)
    assert [after[x] for x in "xyz"] == pytest.approx([before[x] for x in "xyz"])
    turned = complex(before["a"], before["b"]) * np.exp(-1j * np.radians(after["turn"]))
    assert complex(after["a"], after["b"]) == pytest.approx(turned)
    student.next()
    assert student.do("any")["a_change"] > 0.5
    student.next()
    assert student.do("colouring:length")["length_change"] < EXACT
    student.next()
    camera, vector = student.driver.state.camera, student.driver.state.vector_angle
    student.aim(vector - 90)
    student.wrong("half round")
    student.aim(vector + 90)
    assert student.right()["b"] == pytest.approx(-1, abs=0.01)
    assert student.driver.state.camera == camera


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
    student.next()
    student.point([0.3, 0.1, 1])
    student.wrong("Your point has the address")
    student.driver.press("DownArrow")
    found = student.read()
    assert (found["x"], found["y"]) == pytest.approx((-0.2, 0.2), abs=0.02)
    assert "Here is the answer" in student.driver.text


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
    picture = student.driver.picture
    assert len(picture.marks["tips"].points) == 1
    assert picture.scale.high == pytest.approx(found["curvature"], rel=0.1)
    student.next()
    found = student.disc(0.5j)
    carried = complex(found["qx"], found["qy"]) * np.exp(1j * np.radians(found["theta"]))
    assert carried == pytest.approx(complex(found["x"], found["y"]))
    student.next()
    start = -student.aim(0)["given"]
    student.aim(start - 60)
    student.wrong("clockwise")
    student.aim(start + 60)
    assert student.right()["gained"] == pytest.approx(60, abs=5)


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
    found = student.next()
    assert (found["order"], found["determinant"], found["half"]) == pytest.approx((9, 1, 1))
    found = student.do("order", 0.55)
    assert (found["order"], found["determinant"], found["half"]) == pytest.approx((8, -1, 0))
    positive = student.driver.picture.marks["positive"].vectors
    student.do("share", 0.99)
    assert student.driver.picture.marks["negative"].vectors == pytest.approx(positive)
    student.next()
    student.aim(80)
    student.wrong("wrong way")
    student.aim(-80)
    assert student.right()["peak"] == 2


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
    student.next()
    student.aim(200)
    assert student.wrong("Turned by 200°")["violation"] > 0.1
    student.aim(240)
    assert student.right()["violation"] < EXACT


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

    chosen = student.disc(0.5)
    assert chosen["count"] > 10 and student.next()["x"] == chosen["x"]
    found = student.do("share", 0.99)
    assert found["carried_norm"] == pytest.approx(found["query_norm"])
    student.next()
    assert choose(np.nanargmax)["floor"] == pytest.approx(1e-3)
    student.next()
    assert choose(np.nanargmin)["weights"] == pytest.approx(1)
    found = student.next()
    scores = [found[name] for name in ("green", "magenta", "orange")]
    dots = student.driver.picture.marks["candidates"].points
    student.driver.click_at(*student.driver.on_screen(dots[np.argmin(scores)]))
    student.wrong("Not yet. That one scores")
    student.driver.click_at(*student.driver.on_screen(dots[np.argmax(scores)]))
    assert student.right()["score"] == max(scores)


def values(student):
    assert student.do("share", 0.99)["weight_added"] == pytest.approx(1)
    picture = student.driver.picture
    on_disc = picture.colours[student.driver.scene.samples[picture.occupied]]
    on_legend = picture.scale(picture.scale.steps(200))
    assert np.median(np.abs(on_disc[:, None] - on_legend).max(2).min(1)) < 0.02
    student.next()
    found = student.do("cyclic")
    assert max(found["weight_change"], found["output_error"]) < ROUNDING
    marks = student.driver.picture.marks
    before, now = (x.points[1:] for name, x in marks.items() if name.startswith("output o"))
    assert np.linalg.norm(before[:, None] - now, axis=2).min(1).max() < 0.005
    student.next()
    student.aim(240)
    assert student.wrong("to the right")["places"] == 6
    student.aim(120)
    assert student.right()["places"] == 3


def network(student):
    assert student.do("cyclic")["gauge_flipped"] > 0.2
    student.next()
    assert student.do("cyclic")["loaded"] < ROUNDING
    assert student.driver.picture.twin and "Nothing changed: 0 of" in student.driver.text
    assert "The exact model" not in student.driver.text
    student.next()
    assert student.do("any")["loaded"] > ROUNDING
    student.next()
    assert student.do("any")["loaded"] < ROUNDING
    student.next()
    assert student.do("angle", 0.34)["loaded"] < ROUNDING
    for angle, measurements in student.driver.session.experiment.sweep:
        assert (measurements[0].error < ROUNDING) == (angle % 40 == 0)
    student.next()
    found = student.do("order", 0.6)
    assert found["cyclic"] < ROUNDING < found["any"] < found["first"]
    assert "untrained" in student.driver.text
    student.next()
    assert "change" not in student.aim(190)
    assert student.wrong("It noticed")["change"] > ROUNDING
    student.aim(200)
    assert student.right()["change"] < ROUNDING / 10


def rotations(student):
    assert student.do("tilt", 0.4)["raw_change"] > 0.5
    assert student.driver.session.experiment.trial is None
    student.next()
    assert student.do("rotation")["loaded"] > 10 * ROUNDING
    student.next()
    assert student.do("tilt", 0.4)["local_change"] < EXACT
    student.next()
    found = student.do("rotation")
    assert found["loaded"] < ROUNDING < min(found["gauge"], found["rotation"])
    student.next()
    student.point([0, 0.9, 0.15])
    student.wrong("the head itself")
    student.point([0.15, -0.8, 0.1])
    assert student.right()["height"] > 0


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
    found, focus = student.next(), student.driver.app.shell.focus
    way = np.angle(complex(found["a"], found["b"]) * np.exp(1j * focus.angles[focus.sample]), True)
    student.aim(way + 120)
    student.wrong("along the red axis")
    student.aim(way)
    assert abs(student.right()["off"]) < 3


def reach(student):
    assert student.point([-0.12, -0.5, 0.1])["beyond"] == 0
    assert student.next()["beyond"] > 50
    student.point([-0.12, -0.5, 0.1])
    student.next()
    assert 0 < student.do("any")["change"] < ROUNDING
    student.next()
    student.point([0.4, 0.2, 0.1])
    student.wrong("inside the disc")
    found = student.do("solve")
    assert found["radii"] > 1 and found["ratio"] > 2


@pytest.mark.parametrize("name", lessons())
def test_lesson(shared_driver, name, monkeypatch):
    monkeypatch.setattr("viewer.experiment.SWEEP_STEPS", 2)
    whole_sweep = Experiment._continue_sweep

    def first_angles(experiment, scene):
        if len(experiment.sweep) < 4:
            whole_sweep(experiment, scene)

    monkeypatch.setattr(Experiment, "_continue_sweep", first_angles)
    student = Student(shared_driver, name)
    assert not student.done
    globals()[name](student)
    student.next()
    assert student.step == len(lessons()[name].steps)
