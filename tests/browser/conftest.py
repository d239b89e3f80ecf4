import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.helpers import chromium
from tests.support.crew import PATIENCE_SECONDS

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True},
}
expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="package")
def browser():
    if not (path := chromium()):
        missing = pytest.fail if os.environ.get("CREW_REQUIRE_BROWSER") else pytest.skip
        missing("Chromium is not on PATH. Install it to run the browser tests.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def watched_page(browser, screen):
    """A page that fails its test on a script error, a policy violation or sideways scrolling."""
    problems = []
    with browser.new_context(**SCREENS[screen]) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("console", lambda line: "Security" in line.text and problems.append(line.text))
        page = context.new_page()
        yield page
        assert not page.evaluate(
            "[...document.querySelectorAll('html, main, #scroll')]"
            ".some(box => box.scrollWidth > box.clientWidth)"
        )
    assert problems == []


@pytest.fixture(params=SCREENS)
def page(browser, request):
    yield from watched_page(browser, request.param)


@pytest.fixture
def desktop(browser):
    yield from watched_page(browser, "desktop")
