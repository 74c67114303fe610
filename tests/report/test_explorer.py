"""A real run's report in Chromium, opened from a file: from a topic to its articles."""

import shutil

import pandas as pd
import pytest
from commands import amscluster
from report.news import CODE, LAST_DAY, MARKUP, NEWS, TITLE, assignments, holding, save
from report.page_actions import counts, expect, listed, saved

from amscluster.report.html import texts
from amscluster.run.results import overview

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def dot(page, row):
    """Where the browser draws a document's dot."""
    page.locator(".stage").scroll_into_view_if_needed()
    return page.evaluate(
        """row => {
            const [, x, y] = JSON.parse(run.text).dots.find(dot => dot[0] === row);
            const matrix = document.querySelector(".stage svg").getScreenCTM();
            const point = new DOMPoint(x, y).matrixTransform(matrix);
            return [point.x, point.y];
        }""",
        row,
    )


def free_dot(page):
    """A row with a link, whose dot no label covers."""
    page.locator(".stage").scroll_into_view_if_needed()
    return page.evaluate(
        """() => JSON.parse(run.text).dots.find(([row, x, y]) => {
            const svg = document.querySelector(".stage svg");
            const point = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
            const isFree = dy => svg.contains(document.elementFromPoint(point.x, point.y + dy));
            return row >= 10 && row < 50 && [0, 15, -15].every(isFree);
        })[0]"""
    )


def bar(page, at, bars, chart="#bars"):
    page.locator(chart).scroll_into_view_if_needed()
    box = page.locator(chart).bounding_box()
    return box["x"] + box["width"] * (at + 0.5) / bars, box["y"] + box["height"] - 5


def test_the_first_screen_has_the_topics_the_news_and_what_rises(visit, morning):
    page, table = visit(morning), assignments(morning)
    for part in ("#shares li >> nth=4", "#new li >> nth=0", "#rising li >> nth=0"):
        expect(page.locator(part)).to_be_in_viewport()
    page.click("#new li a")
    counts(page, (table.cluster == 4).sum())
    page.click("#rising li a")
    counts(page, page.inner_text("#rising li b"))
    assert page.input_value("#from") <= LAST_DAY == page.input_value("#to")
    page.click("#new .note a")
    counts(page, NEWS.later.sum())
    page.click("#reset")
    counts(page, len(NEWS))
    assert not page.is_checked("#latest")


def test_down_the_tree_to_an_article_and_back(visit, morning):
    page, table = visit(morning), assignments(morning)
    topic, subtopic, story = table.loc[50, ["cluster", "subtopic", "story"]]
    page.click(f"#shares [data-select='topic={topic}']")
    counts(page, (table.cluster == topic).sum())
    page.click(f"[data-node=subtopic-{subtopic}]")
    counts(page, (table.subtopic == subtopic).sum())
    page.click(f"#stories [href='#story={story}']")
    counts(page, (table.story == story).sum())
    reports = listed(page)
    assert len(reports) == (table.story == story).sum() - 2 > 1
    assert NEWS.date[reports].is_monotonic_increasing
    page.click("#articles summary")
    expect(page.locator("#articles details time")).to_have_text(["2024-02-11", "2024-02-12"])
    page.click("#articles [data-row='50'] > .headline")
    page.reload()
    expect(page.locator("#article .text p")).to_have_text(NEWS.body[50].split())
    expect(page.locator("#article .source")).to_have_attribute("href", "https://news.example/50")
    page.go_back()
    expect(page.locator("#reader")).to_be_hidden()
    counts(page, (table.story == story).sum())
    page.click("#crumbs a >> nth=1")
    counts(page, (table.cluster == topic).sum())
    page.goto(page.url.replace(f"topic={topic}", "topic=99"))
    expect(page.locator("#heading")).to_have_text("Topic 99 is not in this run")


def test_search_counts_equal_a_scan_of_the_input(visit, morning):
    page, table = visit(morning), assignments(morning)
    queries = {
        "记者": ["记者"],
        "Nba": ["nba"],
        "医生  建议": ["医生", "建议"],
        "c++ (": ["c++", "("],
    }
    queries |= {"的": ["的"], "china-news": ["china-news"], '"与 c++"': ["与 c++"], "𠮷": ["𠮷"]}
    for query, words in queries.items():
        page.fill("#query", query)
        expect(page.locator("#heading")).to_contain_text(query)
        found = holding(*words)
        counts(page, found.sum())
        by_topic = page.locator("[data-node^=topic]").evaluate_all(
            "all => all.map(a => [+a.dataset.node.slice(6), +a.lastChild.innerText])"
        )
        assert dict(by_topic) == table.cluster[found].value_counts().to_dict()
        assert page.inner_html(".found").count("h0") == found.sum()
    page.fill("#query", "nba")
    expect(page.locator("#articles mark")).to_have_text(["NBA", "NBA", "ＮＢＡ", "nba"])
    page.click("#articles [data-row='4'] .headline")
    expect(page.locator("#article mark")).to_have_text("ＮＢＡ")
    page.click("#close")
    page.fill("#query", NEWS.id[0])
    page.click("#remark a")  # it has no URL
    expect(page.locator("#article .text p")).to_have_text(NEWS.body[0].split())


def test_one_selection_of_words_topic_and_dates_is_saved(visit, morning):
    page, table = visit(morning), assignments(morning)
    topic = table.cluster[50]
    page.fill("#query", "医")
    counts(page, holding("医").sum())
    page.click(f"[data-node=topic-{topic}]")
    page.fill("#from", "2024-02-01")
    wanted = holding("医") & (table.cluster == topic) & (NEWS.date >= "2024-02-01")
    counts(page, wanted.sum())
    rows = saved(page).sort_values("row")
    for ours, theirs in [("id", "id"), ("title", "title"), ("date", "date"), ("text", "body")]:
        assert rows[ours].tolist() == NEWS[theirs][wanted].tolist()
    for name in ("cluster", "cluster_name", "subtopic", "subtopic_name", "story"):
        assert rows[name].tolist() == table[name][wanted].tolist()


def test_a_bar_leads_to_its_articles_and_one_date_of_1970_is_set_apart(visit, morning):
    page = visit(morning)
    expect(page.locator("#reading")).to_contain_text("By day")
    page.mouse.click(*bar(page, 7, 75))
    counts(page, (NEWS.date == "2024-01-08").sum())
    assert set(page.locator("#articles time").all_inner_texts()) == {"2024-01-08"}
    page.mouse.move(*bar(page, 9, 75))
    page.mouse.down()
    page.mouse.move(*bar(page, 2, 75))
    page.mouse.up()
    counts(page, NEWS.date.between("2024-01-03", "2024-01-10").sum())
    for key in ("End", "ArrowLeft", "Shift+ArrowLeft", "Enter"):
        page.press("#bars", key)
    counts(page, NEWS.date.between("2024-03-13", "2024-03-14").sum())
    page.click("text=1 dated much earlier")
    expect(page.locator("#articles time")).to_have_text(["1970-01-01"])
    page.mouse.click(*bar(page, 74, 75, "#cluster-4 .spark"))
    counts(page, (assignments(morning).cluster == 4).sum())
    assert page.url.endswith(f"#topic=4&from={LAST_DAY}&to={LAST_DAY}")


def test_the_map_by_mouse(visit, morning):
    page = visit(morning, "#from=2024-01-01")
    row = free_dot(page)
    page.mouse.move(*dot(page, row))
    expect(page.locator(".tip")).to_contain_text(NEWS.title[row])
    page.mouse.click(*dot(page, row))
    expect(page.locator("#article h2")).to_have_text(NEWS.title[row])
    page.keyboard.press("Escape")
    expect(page.locator("#reader")).to_be_hidden()
    whole = page.get_attribute(".stage svg", "viewBox")
    page.click(".label >> nth=0")
    page.click("#zoom-in")

    def middle():
        left, top, width, height = map(float, page.get_attribute(".stage svg", "viewBox").split())
        return left + width / 2, top + height / 2

    box, before = page.locator(".stage").bounding_box(), middle()
    page.mouse.move(box["x"] + 150, box["y"] + 150)
    page.mouse.down()
    page.mouse.move(box["x"] + 150 + (40 if before[0] > 500 else -40), box["y"] + 150)
    page.mouse.up()
    dragged = middle()
    assert dragged != before
    page.click("#zoom-in")
    assert middle() == pytest.approx(dragged)
    page.keyboard.press("Escape")
    counts(page, len(NEWS))
    assert page.get_attribute(".stage svg", "viewBox") == whole
    assert page.input_value("#from") == ""


def test_the_list_by_keyboard(visit, morning):
    page = visit(morning)
    page.keyboard.press("/")
    page.keyboard.insert_text("记者")
    counts(page, holding("记者").sum())
    page.press("[data-node^=topic] >> nth=0", "Enter")
    expect(page.locator("#tree [aria-current]")).to_be_focused()
    rows = listed(page)
    page.focus("#articles .headline")
    for key in ("ArrowDown", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#article h2")).to_have_text(NEWS.title[rows[2]])
    page.keyboard.press("Escape")
    third = page.locator("#articles .headline").nth(2)
    expect(third).to_be_focused()
    page.keyboard.press("Shift+Tab")
    assert page.locator("#articles :focus").count() == 0
    page.keyboard.press("Tab")
    expect(third).to_be_focused()


def test_touch_on_a_phone(visit, morning):
    page = visit(morning, **PHONE)
    expect(page.locator("#reading")).to_contain_text("By week")
    page.touchscreen.tap(*bar(page, 1, 11))
    counts(page, NEWS.date.between("2024-01-08", "2024-01-14").sum())
    page.tap("#reset")
    page.touchscreen.tap(*dot(page, free_dot(page)))
    title = page.inner_text(".tip .headline")
    source = page.locator(".tip .source")
    source.evaluate("a => a.onclick = event => (event.preventDefault(), a.dataset.tapped = 1)")
    source.tap()
    expect(source).to_have_attribute("data-tapped", "1")
    page.tap(".tip .headline")
    expect(page.locator("#article h2")).to_have_text(title)
    page.tap("#close")
    ids = page.locator("#articles .id, #clusters .id")
    assert ids.first.inner_text() in set(NEWS.id)
    assert ids.evaluate_all("all => all.every(id => id.scrollWidth <= id.clientWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_users_text_stays_text(visit, morning):
    page = visit(morning, "#q=x%3D1&order=oldest")
    expect(page.locator("#articles .headline")).to_have_text([MARKUP, TITLE])
    page.click("#articles .headline")
    expect(page.locator("#article h2")).to_have_text(MARKUP)
    assert page.text_content("#article .text p:last-child") == MARKUP + CODE.replace("\x1f", " ")
    assert page.locator("img, #article .source").count() == 0
    assert page.evaluate("window.x") is None
    page.goto(page.url.replace("doc=1", "doc=6"))
    expect(page.locator("#article .text p").last).to_have_text("段落 之二")
    page.click("#close")
    page.click("#reset")
    rows = saved(page).sort_values("row")
    assert rows.title[1:4].tolist() == [MARKUP, TITLE, "'=1+1"]
    assert rows.id.tolist() == NEWS.id.tolist()
    assert "®" not in (morning / "report.html").read_text("utf-8")


def test_the_page_alone_works_and_says_what_its_search_covers(visit, morning, tmp_path):
    shutil.copy(morning / "report.html", tmp_path)
    page = visit(tmp_path)
    page.fill("#query", "医生")
    expect(page.locator("#tally")).to_contain_text("not all full texts were searched")
    expect(page.locator("#loss")).to_contain_text(
        f"titles and first 120 characters of {len(NEWS) - 1}"
    )
    assert 0 < int(page.inner_text("#tally b").split()[0]) < holding("医生").sum()
    page.click("#articles .headline")
    expect(page.locator("#article .notice")).to_contain_text("This is only the opening")


@pytest.mark.parametrize("harm", ["swapped", "edited", "emptied"])
def test_a_changed_shard_is_never_shown(visit, copy, harm):
    first, later = sorted((copy / "report").glob("*.js"))
    content = later.read_text("utf-8").replace(NEWS.title.iloc[-1], "篡改")
    later.write_text(
        {"swapped": first.read_text("utf-8"), "edited": content}.get(harm, ""), "utf-8"
    )
    page = visit(copy, f"#doc={len(NEWS) - 1}")
    expect(page.locator("#article .notice")).to_contain_text("missing or has changed")
    expect(page.locator("#article h2")).to_have_text(NEWS.title.iloc[-1])
    expect(page.locator("#loss")).to_contain_text(f"full texts of {NEWS.later.sum()} documents")
    page = visit(copy, "#q=篡改")
    expect(page.locator("#tally")).to_have_text("0 documents* not all full texts were searched")


def test_past_the_limit_every_count_says_so(visit, copy, monkeypatch):
    monkeypatch.setattr(texts, "_SHARD_BYTES", 20_000)
    shutil.rmtree(copy / "report")
    amscluster("edit", copy)
    monkeypatch.setattr(overview, "REPORTED", 170)
    amscluster("edit", copy)
    page = visit(copy, "#q=的")
    counts(page, holding("的")[-170:].sum())
    for part in ("#tally", "#tree", "#stories", "#timeline"):
        expect(page.locator(part)).to_contain_text(f"among the latest 170 of {len(NEWS)}")
    rows = saved(page)
    assert rows.text.tolist() == NEWS.body[rows.row - 1].tolist()


@pytest.mark.parametrize("fitting", [0, 20])
def test_documents_that_fit_no_topic_are_counted_and_listed(visit, morning, tmp_path, fitting):
    strange = [f"番茄 土豆 茄子 {n} 号菜谱，需要油盐酱醋，记者说" for n in range(30)]
    given = pd.concat([NEWS[60 : 60 + fitting], NEWS[100:130].assign(title="", body=strange)])
    amscluster("predict", morning, save(given, tmp_path / "in.csv"), "--out", tmp_path / "out")
    page, table = visit(tmp_path / "out"), assignments(tmp_path / "out")
    unfit = table[~table.fits & (table.cluster >= 0)]
    start = f"{table.fits.sum()} of 50 documents fit" if fitting else "No document of 30 fits"
    assert page.inner_text("h1").startswith(start)
    assert f"Unfit\n{len(unfit)}\n" in page.inner_text("#method")
    page.click(f"text=No topic is a good match for {len(unfit)} documents.")
    counts(page, len(unfit))
    assert sorted(saved(page).id) == sorted(unfit.id)
    sizes = table[table.fits].cluster.value_counts().tolist()
    assert page.locator("#shares b").all_inner_texts() == [*map(str, sizes + [0] * 5)][:5]
    assert page.inner_text("#shares small") == f"{sum(sizes[:1]) / (sum(sizes) or 1):.0%}"
    page.click("#shares a")
    counts(page, sum(sizes[:1]))


def test_the_methods_counts_are_counted_after_a_fit_and_after_a_prediction(
    visit, morning, tmp_path
):
    amscluster("predict", morning, morning, "--out", tmp_path)
    unfit = assignments(tmp_path).query("not fits and cluster >= 0")
    for folder in (morning, tmp_path):
        facts = visit(folder).inner_text("#method .facts")
        assert "Reprints\n2\n" in facts
        assert f"Unfit\n{len(unfit)}\n" in facts


def test_a_prediction_of_nothing_but_blanks(visit, morning, tmp_path):
    blanks = save(NEWS[:3].assign(title="", body="N/A"), tmp_path / "in.csv")
    amscluster("predict", morning, blanks, "--out", tmp_path / "out", "--text-column", "body")
    page = visit(tmp_path / "out")
    page.click("text=3 documents had no usable text.")
    page.click("#articles .headline")
    expect(page.locator("#article .text")).to_have_text("N/A")


def test_chinese_is_whole_and_survives_a_reload(visit, morning):
    page = visit(morning, f"#topic={assignments(morning).cluster[50]}")
    page.check("#in-zh")
    page.reload()
    expect(page.locator("#tally")).to_contain_text("篇文档")
    assert "搜索" in page.get_attribute("#query", "placeholder")
    for part in ("#method .facts", ".tools", "#timeline", "#order", "#crumbs", "#map figcaption"):
        text = page.inner_text(part)
        for name in ("assignments.csv", "CSV", "HTML", "category", *set(NEWS.category)):
            text = text.replace(name, "")
        assert not any(letter.isascii() and letter.isalpha() for letter in text), text
