"""The size of web pages, and how long they take to make and to open. It needs Chromium.

python -m benchmarks.pages [MESH ...]
"""

import shutil
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from viewer.cli import main as get_viewer


def opening(tab: Page, path: Path) -> float:
    """Seconds until the first figure is drawn. The fragment names the course's first step."""
    tab.goto("about:blank")
    began = time.perf_counter()
    tab.goto(f"{path.as_uri()}#comb-0")
    tab.wait_for_selector('.surface[aria-busy="false"]')
    return time.perf_counter() - began


def main(meshes: list[str]) -> None:
    pages = {Path(x).name: [x, "--html"] for x in meshes} | {"The course": ["--course-html"]}
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab, path = browser.new_page(), Path(folder, "page.html")
        for name, arguments in pages.items():
            began = time.perf_counter()
            get_viewer([*arguments, str(path)])
            made, size = time.perf_counter() - began, path.stat().st_size / 1e6
            opened = statistics.median(opening(tab, path) for _ in range(3))
            print(f"{name}: {size:.1f} MB, made in {made:.0f} s, opens in {opened:.1f} s")


if __name__ == "__main__":
    main(sys.argv[1:] or ["body"])
