import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from amscluster.report.workbook.limits import Changes
from amscluster.report.workbook.sheets import SheetNames
from amscluster.report.workbook.wording import Say

PIECES = [
    "'",
    "a",
    "A",
    "HISTORY",
    "notes",
    "𠮷" * 8,
    "长" * 15,
    " ",
    "\0",
    "\n",
    " (2)",
    *"[]:*?/\\",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), max_size=12))
def test_any_topics_get_distinct_names_that_excel_allows(topics):
    names, book = SheetNames(["Notes"], Changes(), Say("en")), openpyxl.Workbook()
    firsts = [names.of_topic(topic, n % 2) for n, topic in enumerate(topics * 3)]
    pages = [page for first in firsts for page, _ in names.pages(first, 70_000, True)]
    assert len(pages) == 2 * len(firsts)
    for page in pages:
        assert book.create_sheet(page).title == page  # it refuses or renames any other
        assert 0 < len(page.encode("utf-16-le")) <= 62
        assert page.lower() not in ("history", "notes")
        assert "'" not in page[0] + page[-1]
