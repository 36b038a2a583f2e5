"""Reports are opened from `file://` in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from helpers import cli

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
DESKTOP = {"viewport": {"width": 1100, "height": 760}, "reduced_motion": "reduce"}
PATIENCE = 120_000  # milliseconds. WebGL in software is slow on a busy machine


@pytest.fixture(scope="module")
def browser(request):
    """It has WebGL if the module says `WEBGL = True`."""
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    flag = "--enable-unsafe-swiftshader" if request.module.WEBGL else "--disable-3d-apis"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[flag])


@pytest.fixture
def open_report(browser, write):
    """Runs a command and opens its report. No page may log an error or ask for another file."""
    path, errors, requests, contexts = write("report.html", ""), [], set(), []

    def opened(*arguments, address="", **device):
        assert cli(*arguments, "--format", "html", "-o", path).exit_code != 2
        contexts.append(browser.new_context(**DESKTOP | device))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.goto(path.as_uri() + address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert errors == []
    assert {url for url in requests if not url.startswith("data:")} == {path.as_uri()}
