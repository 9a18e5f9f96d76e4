import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import QUIET

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
expect.set_options(timeout=60_000)


@pytest.fixture
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        (pytest.fail if os.environ.get("TEST_REQUIRE_BROWSER") else pytest.skip)("There is no Chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def fake(fakes):
    return fakes()


@pytest.fixture
def site(install, fake):
    """A real `serve`, in a data folder of its own."""
    install.environment |= fake.environment()
    return install


@pytest.fixture
def visit(browser):
    """Opens a server's first page. A script error, or anything the page's own policy blocks, fails the test."""
    complaints = []

    def open_page(server, **options):
        page = browser.new_context(base_url=server.url, **options).new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and complaints.append(line.text))
        page.goto("/")
        return page

    yield open_page
    assert complaints == []
