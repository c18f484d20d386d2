"""The lesson files: their symbols, their first and last steps, and their released numbering."""

import re

import pytest

from viewer.theme import Theme
from viewer.workspaces.course.formulas import MATHS, fill, glossary, symbols_in, tokens
from viewer.workspaces.course.lessons import lessons

STEPS = {f"{x.name}:{n}": step for x in lessons().values() for n, step in enumerate(x.steps)}
PLAIN_MATHS = re.compile(
    r"\\(q?quad|cdot|to|times|le|circ|top|sum|det|sqrt|t?frac|textstyle|\W)$"
    r"|\\(text|operatorname|begin|end)\{|<"
)
"""What a student of linear algebra can read unaided; words; and live numbers."""
RELEASED = {
    "comb": ["wind on hair", "comb", "comb", "comb"],
    "gauges": ["vector", "vector", "wind", "wind"],
    "logmap": ["exp", "log", "cut locus", "patch"],
    "transport": [*["journey"] * 5, "edge"],
    "fields": ["field", "field", "rules", "rules repeated", "parity"],
    "kernels": ["filters", "filters", "scalar basis", "regular basis"],
    "attention": ["neighbours", "query", "score", "weight"],
    "network": ["control", "symmetry test", "symmetry test", "symmetry test", "sweep", "orders"],
    "rotations": ["raw inputs", "symmetry test", "local inputs", "symmetry test"],
}
"""What the step numbers in saved views and in `--step` stand for. A migration moves the rest."""


def undefined(latex):
    """A part that is coloured by hand must hold no symbol, as it would take the wrong colour."""
    found = []
    for token in tokens(latex):
        if token.startswith("@"):
            inner = tokens(token[token.index("{") :])
            found += [x for x in inner if not PLAIN_MATHS.match(x)]
        elif token not in glossary() and not PLAIN_MATHS.match(token):
            found.append(token)
    return found


def bare_letters(sentence):
    words = re.sub(r"<[^>]*>", "", MATHS.sub("", sentence))
    return re.findall(r"(?<![\w'])(?![aA] [\w “])[^\W\d_](?![\w'])", words)


def test_the_checks_see_an_undefined_symbol():
    assert undefined(r"\phi + \rho\, Z @vector{v} \text{Z} <z:d>") == [r"\phi", "Z", "v"]
    assert bare_letters("A point p has a $K$ and ρ, and it's <x:d>.") == ["p", "ρ"]


@pytest.mark.parametrize("name", STEPS)
def test_a_step_defines_each_symbol_that_it_shows(name):
    step = STEPS[name]
    assert [x for latex in step.formulas for x in undefined(latex)] == []
    assert [x for text in (step.title, *step.sentences) for x in bare_letters(text)] == []


def test_each_symbol_has_one_meaning_and_is_used():
    """The glossary is the only place that defines one, and TOML allows no key twice."""
    symbols = glossary().values()
    assert {x for step in STEPS.values() for x in step.symbols} == set(symbols)
    assert len({x.meaning for x in symbols}) == len(symbols)
    assert all(len(getattr(Theme(), x.colour)) == 3 for x in symbols)


def test_a_longer_symbol_is_not_read_as_its_parts():
    found = symbols_in([r"\tilde\rho(\theta)\, W_K \text{ and } e_1"])
    assert {x.latex for x in found} == {r"\tilde\rho", r"\theta", "W_K", "e_1"}


def test_formulas_take_numbers_and_colours():
    values, theme = {"a": -0.001, "b": 2.5e-7, "n": 3}, Theme(vector=(1.0, 0.0, 0.0))
    filled = fill("<a:.2f> @vector{<b:.1e>} <n:d> <c:.1f>", values, theme)
    assert filled == r"0.00 \textcolor{#ff0000}{$2.5\times10^{-7}$} 3 \ldots"
    assert fill("<-n:d> <-zero:.0f>", {"n": 3, "zero": 0.0}, theme) == "-3 0"
    assert fill(r"v \text{ v}", None, theme) == r"\textcolor{#ff0000}{$v$} \text{ v}"


@pytest.mark.parametrize("name", lessons())
def test_a_lesson_starts_with_why_and_ends_with_a_question_on_the_surface(name):
    first, *_, last = lessons()[name].steps
    assert first.why and last.is_question and (last.aims or last.clicks)
    assert last.hints[-1].when == {}, "some hint must fit any wrong answer"


@pytest.mark.parametrize("name", RELEASED)
def test_released_steps_keep_their_numbers(name):
    exhibits = [step.exhibit for step in lessons()[name].steps]
    assert exhibits[: len(RELEASED[name])] == RELEASED[name]
