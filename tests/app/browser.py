"""Headless Chromium for the tests of the pages."""

import shutil
from contextlib import contextmanager

import pytest

NASTY = '<b>"a" & $x$'


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@contextmanager
def opened(browser, url, width=1440):
    """A tab that must ask for nothing outside the page, and log no error."""
    page, faults = browser.new_page(viewport={"width": width, "height": 820}), []
    home = url.partition("#")[0]
    page.set_default_timeout(15_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
    page.on("request", lambda asked: asked.url.startswith(home) or faults.append(asked.url))
    page.goto(url)
    yield page
    page.close()
    assert not faults


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
