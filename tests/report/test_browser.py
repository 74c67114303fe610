"""Made-up overviews in Chromium: the page's frame, at sizes that no quick run gives."""

from itertools import combinations

import pytest
from report import samples

from amscluster.report.html.run_page import Study, write_report


@pytest.fixture
def show(visit, tmp_path):
    def opened(overview, study=None, **options):
        write_report(overview, samples.catalogue(overview, 3), tmp_path / "report.html", study)
        return visit(tmp_path, **options)

    return opened


def assert_apart(page, selector, at_least):
    boxes = page.eval_on_selector_all(
        selector, "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) >= at_least
    for a, b in combinations(boxes, 2):
        apart = max(a["x"] - b["right"], b["x"] - a["right"])
        assert max(apart, a["y"] - b["bottom"], b["y"] - a["bottom"]) >= 0


def test_the_language_starts_from_the_browsers_and_switches(show):
    page = show(samples.overview(), locale="zh-TW")
    assert page.inner_text("h1") == "62 篇文档，3 个主题"
    assert "搜索" in page.get_attribute("#query", "placeholder")
    page.press("#in-zh", "ArrowLeft")
    assert page.inner_text("h1") == "3 topics in 62 documents"
    assert page.inner_text("#tally") == "60 documents in 3 topics"


def test_it_reads_and_switches_without_javascript(show):
    page = show(samples.overview(), java_script_enabled=False)
    assert page.is_visible(".dots")
    assert not page.is_visible("#query")
    page.check("#in-zh", force=True)
    assert page.inner_text("h1") == "62 篇文档，3 个主题"


def test_markup_in_users_text_stays_text(show):
    markup = '</script><script>x=1</script><!--"><img src=x>'
    overview = samples.overview(title=markup, excerpt=markup, id="=1+1") | {"source": markup}
    overview["confusion"]["labels"][0] = markup
    overview["clusters"][0] |= {"name": markup, "keywords": [markup], "phrases": [markup]}
    crawl = [{"category": markup, "fetched": 1, "kept": 0, f"dropped_{markup}": 1}]
    page = show(overview, Study([], {}, crawl, None, {markup: markup}))
    for place in (".cluster .headline", "#articles .headline", "#largest li span", ".eyebrow"):
        assert page.inner_text(place) == markup
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


@pytest.mark.parametrize(("k", "width"), [(2, 320), (60, 360), (60, 1280)])
def test_nothing_overflows_and_no_label_covers_another(show, k, width):
    overview = samples.overview(k, 300, title="W" * 80, id="x" * 60) | {"source": "长" * 90}
    study = Study(samples.scores(spread=0.01), {}, None, None, {"digest": "f" * 64})
    page = show(overview, study, viewport={"width": width, "height": 700}, color_scheme="dark")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert_apart(page, ".label:not(.crowded)", min(k, 15))
    assert_apart(page, ".curve text:not(.zh)", 8)


def test_a_wide_table_on_a_phone_keeps_its_row_names_and_shows_its_numbers(show):
    overview = samples.overview(k=14)
    overview["confusion"]["labels"][0] = "一个很长很长很长很长很长很长很长很长很长很长的类别"
    study = Study(samples.scores(spread=0.01), {}, None, None, {})
    page = show(overview, study, viewport={"width": 390, "height": 700})
    for table in (".confusion", "#scores", "#standings"):
        frame = page.locator(f".scroll:has({table})")
        frame.evaluate("frame => frame.scrollLeft = 1000")
        name = frame.locator("tbody tr:not(.group) > :first-child").first.bounding_box()
        assert name["x"] == pytest.approx(frame.bounding_box()["x"], abs=1)
        assert name["width"] < frame.bounding_box()["width"] / 2


def test_closed_folds_are_printed(show):
    page = show(samples.overview())
    folded = page.locator("#set-aside dd").first
    assert not folded.evaluate("each => each.checkVisibility()")
    page.emulate_media(media="print")
    assert folded.evaluate("each => each.checkVisibility()")
