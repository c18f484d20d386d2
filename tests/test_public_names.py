"""Editors and readers can see the public names: their types, their arguments and their links."""

import inspect
import re
import subprocess
import sys
from dataclasses import is_dataclass
from pathlib import Path

import pytest

import get_core
from tools import make_reference

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "assets/README.md"]


def test_the_reference_is_what_the_docstrings_say():
    assert make_reference.PAGE.read_text("utf-8") == make_reference.page(), "run its script again"


def test_whatever_a_user_calls_describes_its_arguments():
    """A dataclass or named tuple that has no `Args:` is a result, which only the library makes."""
    missing = [
        f"{name}({argument.name})"
        for _, name, value in make_reference.public()
        if not (is_dataclass(value) or hasattr(value, "_fields"))
        or "Args:" in inspect.getdoc(value)
        for argument in make_reference.arguments(value)
        if argument.name not in make_reference.described(value)[1]
    ]
    assert missing == []


def test_importing_the_package_loads_no_torch_and_every_name_loads_on_use():
    script = "import sys, get_core; print(get_core.__version__, 'torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert done.stdout.split() == [get_core.__version__, "False"]
    assert all(getattr(get_core, name) for name in get_core.__all__)
    assert get_core.training.train is get_core.train


@pytest.mark.slow
def test_mypy_sees_the_types_and_a_misspelt_name(tmp_path):
    lines = [
        "import get_core",
        "labels = get_core.predict(get_core.load_model(), 'body').vertex_labels",
        "get_core.predcit",
        "get_core.predict(get_core.load_model(), 'body', skin='yes')",
    ]
    (tmp_path / "user.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", tmp_path / "user.py"]
    said = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout
    assert re.findall(r"user\.py:(\d): error", said) == ["3", "4"], said


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"
