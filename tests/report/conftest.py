import shutil
from pathlib import Path

import pytest
from commands import amscluster
from report import news

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def morning(tmp_path_factory):
    """A run of four subjects, to which an update has brought a fifth. Tests must not change it."""
    folder = tmp_path_factory.mktemp("晨报 #1")
    is_later = news.NEWS.later
    first = news.save(news.NEWS[~is_later], folder / "first.csv")
    amscluster("cluster", first, "--out", folder / "out", "--n-clusters", 4)
    amscluster("update", folder / "out", news.save(news.NEWS[is_later], folder / "later.csv"))
    return folder / "out"


@pytest.fixture
def copy(morning, tmp_path):
    return Path(shutil.copytree(morning, tmp_path / "copy"))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (executable := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    playwright.expect.set_options(timeout=20_000)  # other tests may be using the cores
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=executable, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Open a report, and fail if it raises an error, breaks its policy or asks for anything."""
    trouble = []

    def opened(folder, address="", **options):
        page = browser.new_page(**{"locale": "en-GB", "offline": True} | options)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda said: "NOT_FOUND" in said.text or trouble.append(said.text))
        page.on("request", lambda r: r.url.startswith(folder.as_uri()) or trouble.append(r.url))
        page.goto((folder / "report.html").as_uri() + address)
        if options.get("java_script_enabled", True):
            page.wait_for_selector("#explore[aria-busy=false]")
        return page

    yield opened
    for context in browser.contexts:
        context.close()
    assert trouble == []
