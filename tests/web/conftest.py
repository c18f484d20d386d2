"""A real browser, which fails a test if a page complains or asks for anything."""

import os
import shutil
from contextlib import closing

import pytest
import trimesh
from playwright.sync_api import sync_playwright

from viewer.session import Session
from viewer.worker import Worker


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def tab(browser):
    faults = []

    def hear(message):
        # The software renderer remarks on its own speed.
        if "GL Driver Message (OpenGL, Performance" not in message.text:
            faults.append(message.text)

    def watch(request):
        if not (request.is_navigation_request() or request.url.startswith(("data:", "blob:"))):
            faults.append(request.url)

    with closing(
        browser.new_context(viewport={"width": 1100, "height": 720}, offline=True)
    ) as context:
        page = context.new_page()
        page.on("console", hear)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", watch)
        yield page
    assert not faults


@pytest.fixture(scope="module")
def session_of():
    """Sessions that share one worker."""
    with closing(Worker(background=False)) as worker:

        def new(state):
            worker.channels.clear()
            return Session(state, worker, "cpu")

        yield new


@pytest.fixture(scope="module")
def ball(tmp_path_factory):
    path = tmp_path_factory.mktemp("private-folder") / "<b>ball&amp;.ply"
    trimesh.creation.icosphere(2).apply_scale([1, 1.3, 0.8]).export(path)
    return path
