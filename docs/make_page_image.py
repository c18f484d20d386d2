"""Regenerate the picture of docs/pages.md. It needs Chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import viewer

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    viewer.page("body-waving", "human-exact", view="attention").save(page := Path(folder, "a.html"))
    flags = ["--enable-unsafe-swiftshader"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
    tab = browser.new_page(viewport={"width": 1280, "height": 800})
    tab.goto(page.as_uri())
    tab.wait_for_selector('#figure[aria-busy="false"]')
    tab.screenshot(path=Path(__file__).parent / "images" / "page.png")
