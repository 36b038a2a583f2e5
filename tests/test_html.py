"""The HTML report, in headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from helpers import SCENES, cli

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
TRACES = (
    "document.getElementById('view').data.map(trace => [trace.name, trace.type, trace.text[0]])"
)


@pytest.fixture
def open_report(write):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    path, errors, requests = write("report.html", ""), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"]
        ).new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))

        def opened(*arguments):
            cli(*arguments, "--format", "html", "-o", path)
            page.goto(path.as_uri())
            return page

        yield opened
        assert "cannot be drawn" not in page.text_content("#left-out")
    assert (errors, requests) == ([], [path.as_uri()])


def test_filter_and_choose_a_finding(open_report):
    page = open_report("check", SCENES)
    assert page.locator("#assets .row").count() == 10
    assert "arm_faulty.x3d" in page.text_content("#worst .row")
    page.select_option("#status", "failed")
    assert page.locator("#assets .row").count() == 2
    page.fill("#search", "forearm")
    page.click("#assets .row")
    page.wait_for_selector("#view canvas")
    assert page.locator("#bodies tr").count() == 6
    assert [name for name, _, _ in page.evaluate(TRACES)] == [
        "colliders",
        "centres of mass",
        "inertia boxes",
        "joint axes",
    ]
    page.click(".finding:has-text('inertia-invalid')")
    assert ["chosen", "mesh3d", "/Arm/Forearm/Collider"] in page.evaluate(TRACES)


def test_a_diff_overlays_both_sides(open_report):
    page = open_report(
        "diff", SCENES / "conversion/source/door.x3d", SCENES / "conversion/converted/door.usda"
    )
    page.wait_for_selector("#view canvas")
    assert {"source colliders", "converted colliders"} <= {
        name for name, _, _ in page.evaluate(TRACES)
    }


def test_names_stay_text(open_report, write):
    name = "<!--<script><img src=x id=planted>"
    scene = {
        "X3D": {
            "Scene": {"-children": [{"RigidBody": {"@DEF": name, "@mass": 1, "@a</script>": 1}}]}
        }
    }
    page = open_report("inspect", write("a.x3dj", json.dumps(scene)))
    assert page.text_content("#bodies td") == name
    assert "a</script>" in page.text_content("#findings")
    assert page.locator("#planted").count() == 0
