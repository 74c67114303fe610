"""What the browser tests do with a page."""

import pandas as pd
import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def counts(page, count):
    expect(page.locator("#tally b")).to_have_text(f"{count} document{'s' * int(count != 1)}")


def listed(page):
    return page.eval_on_selector_all("#articles > li", "all => all.map(li => +li.dataset.row)")


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbf")
    return pd.read_csv(download.value.path(), keep_default_na=False)
