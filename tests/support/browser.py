"""The viewer in headless Chromium, which may reach the viewer and nothing else."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

DESKTOP, PHONE = {"width": 1440, "height": 860}, {"width": 390, "height": 780}
at_both_widths = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


@contextmanager
def chromium():
    """The `chromium` on PATH, or else Playwright's own, or else None."""
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        yield playwright.chromium.launch(executable_path=path) if Path(path).is_file() else None


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        if running is None:
            report = pytest.fail if os.environ.get("SPASM_HUB_REQUIRE_BROWSER") else pytest.skip
            report("No Chromium was found. Install it, or run: playwright install chromium")
        yield running


@contextmanager
def viewer_page(browser, url, viewport=DESKTOP, **options):
    """The loaded page. A script error, or a request for any other server, fails on exit."""
    faults, origin = [], "/".join(url.split("/")[:3]) + "/"

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_context(viewport=viewport, **options) as context:
        context.route(lambda address: not address.startswith(origin), refuse)
        context.on("weberror", lambda error: faults.append(error.error))
        page = context.new_page()
        page.goto(url, timeout=120_000)
        yield page
    assert not faults, faults
