import re

import pytest

from tests.web.looking import covered, differs, drawn, facts
from viewer.state import State
from viewer.web import variants
from viewer.web.article import article
from viewer.web.sheet import Slider
from viewer.workspaces.course.formulas import MATHS
from viewer.workspaces.course.lessons import lessons

pytestmark = pytest.mark.slow


def visit(tab, name):
    tab.locator(f"#{name} figure").scroll_into_view_if_needed()
    return drawn(tab, f"#{name} .surface")


def verdicts(tab, name):
    """What is said to each answer that a question offers."""
    return tab.locator(f"#{name}").evaluate(
        """async (step) => {
            const settled = async () => {
                while (step.querySelector(".surface").ariaBusy === "true")
                    await new Promise(requestAnimationFrame);
            };
            const slider = step.querySelector("input"), pins = step.querySelectorAll(".pin");
            const said = [], input = new Event("input");
            for (let stop = 0; stop < (slider ? +slider.max + 1 : pins.length); stop++) {
                if (slider) Object.assign(slider, { value: stop }).dispatchEvent(input);
                else pins[stop].click();
                await settled();
                step.querySelector(".check").click();
                await settled();
                said.push(step.querySelector(".feedback").textContent);
            }
            return said;
        }"""
    )


@pytest.mark.parametrize(
    ("span", "step", "expected"),
    [
        ((0, 360), 2, range(0, 361, 20)),
        ((3, 12), 1, range(3, 13)),
        ((0, 53), 1, [*range(0, 53, 3), 53]),
    ],
)
def test_a_sliders_stops_are_its_own_values_with_both_ends(span, step, expected):
    assert variants.stops(Slider("", "", "", "", 0, span, step)) == list(expected)


def test_every_step_has_its_words_equations_and_figure(tab, session_of, tmp_path, monkeypatch):
    every = variants.stops
    monkeypatch.setattr(variants, "stops", lambda x: every(x) if x.name == "aim" else [*x.span])
    monkeypatch.setattr(variants, "TAKES", 1)
    article(session_of(State())).save(path := tmp_path / "course.html")
    tab.goto(path.as_uri())
    for lesson in lessons().values():
        for number, step in enumerate(lesson.steps):
            name = f"{lesson.name}-{number}"
            assert covered(visit(tab, name)[0]) > 0.03, name
            tab.locator(f"#{name} .show").dispatch_event("click")
            drawn(tab, f"#{name} .surface")
            text = tab.locator(f"#{name}").text_content()
            for sentence in (*step.text.splitlines(), step.task, step.result):
                assert all(words in text for words in MATHS.split(sentence)[::2]), name
            assert tab.locator(f"#{name} .result").is_visible()
            equations = tab.locator(f"#{name} .equations math").all_text_contents()
            assert len(equations) == len(step.equations)
            if step.is_question:
                said = verdicts(tab, name)
                assert "Right!" in said[1:] or (said[0] == "Right!" and not step.aims), name
                assert any(x.startswith("Not yet") for x in said), name
                assert not any("\\" in x for x in said), name
            assert not re.search(r"[\\$@]", "".join(equations) + text), name


def test_a_reader_works_a_slider_and_answers_questions(tab, session_of, tmp_path):
    state = State()
    state.lesson.talk = ["logmap", "transport"]
    article(session_of(state)).save(path := tmp_path / "talk.html")
    tab.goto(path.as_uri())
    assert tab.locator("article").count() == 2

    (start,) = visit(tab, "transport-1")
    assert tab.locator("#transport-1 .result").is_hidden()
    tab.locator("#transport-1 input").press("End")
    assert differs(start, visit(tab, "transport-1")[0]) > 0.01
    shown = facts(tab, "#transport-1")
    assert shown["Angle gained"] == shown["Curvature enclosed"]
    assert 80 < float(shown["Angle gained"].rstrip("°")) < 100
    assert tab.locator("#transport-1 .result").is_visible()

    visit(tab, "transport-6")
    assert "?" in tab.text_content("#transport-6 .equations")
    said = verdicts(tab, "transport-6")
    assert 1 <= said.count("Right!") <= 2
    for hint in ("right on flat paper", "as a saddle would", "The right way round"):
        assert any(hint in words for words in said)

    visit(tab, "logmap-4")
    said = []
    for pin in tab.locator("#logmap-4 .pin").all():
        pin.click()
        visit(tab, "logmap-4")
        tab.click("#logmap-4 .check")
        visit(tab, "logmap-4")
        said.append(tab.inner_text("#logmap-4 .feedback").split(".")[0])
    assert sorted(said) == ["Not yet"] * 3 + ["Right!"]

    tab.set_viewport_size({"width": 360, "height": 700})
    visit(tab, "transport-1")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
