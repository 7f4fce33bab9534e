import os
import shutil

import pytest

from tests.commands import GistmillRunner
from tests.sites import Site


@pytest.fixture
def serve():
    """Start any number of sites."""
    sites = []

    def start(pages=(), **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def cli(tmp_path):
    return GistmillRunner(tmp_path)


@pytest.fixture(scope="module")
def chromium():
    api = pytest.importorskip("playwright.sync_api", reason="run `uv sync --extra browser`")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every server, browser and model, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("GISTMILL_TEST_ALL"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr[-1]}"
    return report


@pytest.fixture(params=["", "[scrapy]\nLOG_ENABLED = false"], ids=["aiohttp", "scrapy"])
def downloader_toml(request):
    """Config text that selects each downloader in turn."""
    return request.param
