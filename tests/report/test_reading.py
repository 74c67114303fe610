"""Searching, reading and finding one's way in a report, in Chromium."""

import random
import re
import shutil
import subprocess
import unicodedata

import pandas as pd
import pytest
from commands import amscluster
from report import samples
from report.news import NEWS, assignments, save
from report.page_actions import counts, expect, listed, saved

from amscluster.report.html import run_page

ODD = [
    "IRP 芯片和China’s plan, China's too",
    "The airport said it was unfair.&nbsp&nbsp;Spoilers!",
    "caf&eacute; of <b>Hua</b>wei<!-- unseen -->",
    "Use the <br> tag if a<b and c>d.",
]


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    """A newest-first file with times, whose last story began long before it rose."""
    plain = NEWS[~NEWS.later][10:170].reset_index(drop=True)
    plain.loc[: len(ODD) - 1, "body"] += [f"\n{each}" for each in ODD]
    words, rng = [f"quake{n}x" for n in range(60)], random.Random(0)
    event = NEWS.iloc[[-1] * 18].assign(
        id=[f"e{n}" for n in range(18)],
        title="",
        body=[" ".join(rng.sample(words, 45)) for _ in range(18)],
        date=["2024-03-07"] * 2 + [f"2024-03-15 {n:02}:30" for n in range(16)],
    )
    folder = tmp_path_factory.mktemp("feed")
    given = save(pd.concat([plain, event[::-1]]), folder / "in.csv")
    amscluster("cluster", given, "--out", folder / "out", "--n-clusters", 5)
    return folder / "out"


def search(page, query):
    page.fill("#query", query)
    page.press("#query", "Enter")
    expect(page.locator("#heading")).to_have_text(f"Search for {query}")
    return int(page.inner_text("#tally b").split()[0].replace(",", ""))


def test_the_search_sees_whole_words_in_the_text_that_is_shown(visit, feed):
    page = visit(feed)
    found = {"IRP": 1, "oil": 0, "sp": 0, "nbsp": 0, "unseen": 0, "Café": 1, "Huawei": 1}
    found |= {"China's": 1, "China’s": 1, "airport": 1, "a<b": 1}
    assert {query: search(page, query) for query in found} == found
    page.click("#articles .headline")
    expect(page.locator("#article .text p").last).to_have_text(ODD[3])
    page.click("#close")
    search(page, "huawei")
    assert page.inner_text("#articles .opening").endswith("café of Huawei")
    search(page, "china's")
    expect(page.locator("#articles mark")).to_have_text(["China’s", "China's"])


@pytest.mark.parametrize("corpus", ["corpora/sogou9", "feeds/finance"])
def test_real_searches_equal_a_plain_count(visit, real_data, tmp_path, corpus):
    amscluster("cluster", real_data / f"{corpus}.parquet", "--out", tmp_path)
    page, shown = visit(tmp_path), []
    for shard in sorted(
        tmp_path.glob("report/*.js"), key=lambda file: int(file.name.split("-")[-3])
    ):
        give = f"const amsclusterTexts = (_, content) => content; return {shard.read_text('utf-8')}"
        fields = page.evaluate(f"() => {{ {give} }}").split("\x1f")
        shown += map("\n".join, zip(fields[1::4], fields[3::4], strict=True))
    rng = random.Random(0)
    for row in rng.sample(range(len(shown)), 20):  # the reader shows just that
        page.goto(f"{page.url.split('#')[0]}#doc={row}")
        expect(page.locator("#article .text")).to_be_attached()
        read = page.locator("#article .text p:not(.note)").all_text_contents()
        assert "".join("".join(read).split()) == "".join(shown[row].split("\n", 1)[1].split())
        page.click("#close")
    narrow = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFF5F)}
    shown = [text.translate(narrow).lower() for text in shown]
    counted = {}
    for pattern, edge in (("[一-鿿]{2}", ""), ("[a-z]{2,}", "0-9a-zÀ-ÖØ-öø-ɏͰ-ӿ")):
        words = re.findall(pattern, "\n".join(rng.sample(shown, 300)))
        for word in rng.sample(sorted(set(rng.sample(words, 200))), 25):
            whole = re.compile(f"(?<![{edge}]){word}(?![{edge}])" if edge else word)
            counted[word] = sum(word in text and bool(whole.search(text)) for text in shown)
    assert {word: search(page, word) for word in counted} == counted


def test_a_rising_story_is_read_whole_and_by_time(visit, feed):
    page, table = visit(feed), assignments(feed)
    story = table.set_index("id").story["e17"]
    told = table[table.story == story]
    entry = page.locator(f"#rising [data-select='story={story}']")
    assert entry.locator("b").inner_text() == str(len(told)) == "18"
    assert "16 in this period" in entry.inner_text()
    entry.click()
    counts(page, 18)
    assert saved(page).id.tolist()[2:] == [f"e{n}" for n in range(2, 18)]
    expect(page.locator("#articles time").last).to_have_text(re.compile(r"2024-03-15 \d\d:30"))
    page.fill("#from", "2024-03-10")
    page.click("text=Read the whole story (18)")
    counts(page, 18)


def test_a_story_is_listed_wherever_it_has_a_document(visit, copy):
    table = assignments(copy)
    story, other = table.story[50], (table.cluster[50] + 1) % 4
    amscluster("edit", copy, "--move", f"{table.id[50]}={other}")
    moved = assignments(copy).loc[50]
    for node in (f"subtopic={moved.subtopic}", f"subtopic={table.subtopic[50]}"):
        page = visit(copy, f"#{node}")
        link = page.locator(f"#stories [href='#story={story}'] b")
        expect(link).to_have_text(str((table.story == story).sum()))
    page.goto(f"{page.url}&doc=50")
    expect(page.locator("#article .crumbs a")).to_have_text(
        [moved.cluster_name, moved.subtopic_name]
    )
    page.click("#article a.story")
    counts(page, (table.story == story).sum())


def test_the_page_alone_warns_of_what_a_saved_file_lacks(visit, copy, tmp_path, monkeypatch):
    monkeypatch.setattr(run_page, "_DETAILS", run_page._DETAILS[-1:])
    amscluster("edit", copy)
    shutil.copy(copy / "report.html", tmp_path)
    page = visit(tmp_path, "#order=oldest")
    expect(page.locator("#loss")).to_be_visible()
    page.locator("#more").scroll_into_view_if_needed()
    nameless = (saved(page).id == "").sum()
    assert nameless
    expect(page.locator("#unsaved")).to_contain_text(
        f"texts of {len(NEWS)} of its {len(NEWS)} documents, and the ids and titles of {nameless}"
    )
    on_top = """notice => {
        const { left, top, height } = notice.getBoundingClientRect();
        return document.elementFromPoint(left + 20, top + height / 2) === notice;
    }"""
    assert all(page.locator(notice).evaluate(on_top) for notice in ("#loss", "#unsaved"))


def test_going_back_leaves_the_history_and_the_lists_as_they_were(visit, morning):
    page = visit(morning)
    page.click("#shares a")
    expect(page.locator("#heading")).to_be_focused()
    page.click("#more")
    address, rows = page.url, listed(page)
    assert len(rows) == 40
    page.dblclick("#articles .headline >> nth=30", position={"x": 5, "y": 5})
    page.click("#next")
    expect(page.locator("#article h2")).to_have_text(NEWS.title[rows[31]])
    page.click("#close")
    expect(page.locator("#reader")).to_be_hidden()
    assert page.url == address
    page.click("#tree ul ul a")
    page.go_back()
    expect(page.locator("#articles > li")).to_have_count(40)
    page.go_back()
    counts(page, len(NEWS))
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    page.dblclick("#save", delay=100)
    page.wait_for_timeout(300)
    assert len(downloads) == 1


def test_a_zoomed_map_follows_the_selection_and_the_keys(visit, morning):
    page, table = visit(morning), assignments(morning)
    dots = pd.DataFrame(page.evaluate("JSON.parse(run.text).dots")).set_index(0)

    def view():
        return [*map(float, page.get_attribute(".stage svg", "viewBox").split())]

    for key in "++":
        page.press(".stage", key)
    before = view()
    page.press(".stage", "ArrowRight")
    assert view()[0] > before[0]
    for topic in range(5):
        page.click(f"[data-node=topic-{topic}]")
        (left, top, width, height), own = view(), dots.loc[table.index[table.cluster == topic]]
        assert width == before[2]
        assert (own[1].between(left, left + width) & own[2].between(top, top + height)).any()


def test_dead_ends_are_explained(visit, copy):
    amscluster("edit", copy, "--merge", "1,2")
    page, table = visit(copy, "#topic=2", viewport={"width": 320, "height": 640}), assignments(copy)
    counts(page, (table.cluster == 1).sum())
    page.click("#reset")
    page.fill("#from", "2024-02-01")
    page.fill("#to", "2024-01-01")
    page.click("text=The first date is after the last")
    counts(page, NEWS.date.between("2024-01-01", "2024-02-01").sum())
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.click("#reset")
    assert search(page, NEWS.id[20]) == 1
    shown = page.locator("#articles .id")
    assert shown.evaluate("id => getComputedStyle(id, '::before').content") == "none"
    amscluster("edit", copy, "--move", f"{shown.inner_text()}=3")
    assert assignments(copy).cluster[20] == 3


def test_the_k_curve_is_printed_on_one_page(visit, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    overview = samples.overview()
    run_page.write_report(overview, samples.catalogue(overview), tmp_path / "report.html")
    page = visit(tmp_path)
    # With the note that a table's page has, it would start half a chart above the foot of a page.
    page.locator("#k figure").evaluate("it => it.insertAdjacentHTML('beforebegin', '<p>Rule')")
    others = "header, #explore, #k ~ section { display: none }"
    page.add_style_tag(content=f"{others} #clusters {{ height: 650px; overflow: hidden }}")
    printed = subprocess.check_output(["pdftotext", "-", "-"], input=page.pdf()).decode()
    (sheet,) = [each for each in printed.split("\f") if "↑ Score" in each]
    assert "How many clusters?" in sheet
    assert "K, the number of clusters" in sheet
