"""Erasing articles from a pages folder that real crawls and refreshes wrote."""

import gzip
import json
import os
import sqlite3
import zlib
from contextlib import closing
from html import escape
from pathlib import Path

import pyarrow as pa
import pytest
from amscluster_crawler.articles.page import Page
from amscluster_crawler.storage import erase, warc
from amscluster_crawler.storage.erase import erase_pages
from amscluster_crawler.storage.folder import INDEX, all_segments, pages_digest, segments
from crawler.local_site import article, as_html, listing, name_of, page, paragraphs, text_of
from crawler.newsroom import Section
from warcio.archiveiterator import ArchiveIterator

from amscluster import read_corpus
from amscluster.corpus.pages.article import extract_article
from amscluster.util.errors import InputError

DATA = Path(os.environ.get("AMSCLUSTER_DATA", "no such folder"))


def documents(rows, *names):
    return pa.Table.from_pylist([row for row in rows if name_of(row) in names])


def content(pages):
    """The bytes of every file in the folder, with as much unpacked as can be."""
    found = []
    for path in filter(os.path.isfile, pages.rglob("*")):
        found.append(data := path.read_bytes())
        while data.startswith(b"\x1f\x8b"):
            member = zlib.decompressobj(31)
            found.append(member.decompress(data))
            data = member.unused_data
    return b"\n".join(found).decode(errors="replace")


def holds(pages, name):
    stored = content(pages)
    return any(line[:12] in stored for line in paragraphs(name))


def files(pages):
    return {name: path.read_bytes() for name, path in all_segments(pages).items()}


def as_released(pages):
    with closing(sqlite3.connect(pages / INDEX)) as index:
        index.executescript("DROP TABLE locations; DROP TABLE located; DROP TABLE erased_titles")


INDEXES = {
    "current": lambda pages: None,
    "released": as_released,
    "lost": lambda pages: (pages / INDEX).unlink(),
    "damaged": lambda pages: (pages / INDEX).write_bytes(b"not a database" * 100),
}


@pytest.mark.parametrize("index", INDEXES)
def test_an_article_goes_with_its_reprints_and_keeps_its_place(site, project, index):
    own = paragraphs("gone")
    marked_up = [f"{line[:3]}<b>{line[3:9]}</b>{line[9:]}" for line in own]
    sidebar = '<aside><a href="/a/gone.html">标题gone</a></aside>'
    pages = {
        "gone": article("gone"),
        "retitled": article("retitled", [*marked_up, "来源：某某网"]),
        "longer": article("longer", [*own, "记者另外补充了一句话。"], "标题gone"),
        "escaped": page("又一个标题", f'<textarea class="story">{escape(as_html(own))}</textarea>'),
        "mentions": article("mentions").replace("<footer>", f"{sidebar}<footer>"),
        "quotes": article("quotes", [*own[:2], *paragraphs("quotes")]),
        "other": article("other"),
        "other-again": article("other-again", paragraphs("other")),
        "last": article("last"),
        "spare": article("spare"),
    }
    site.pages |= {f"/a/{name}.html": html for name, html in pages.items()}
    site.pages["/edu/1"] = listing([f"/a/{name}.html" for name in pages])
    project.use(site.described("edu", body=".story"), per_category=1).run()
    project.use(site.described("edu", body=".story"), per_category=5, concurrency=1).run()
    rows, summary = project.extract()
    assert summary["edu"] == {"fetched": 9, "kept": 5, "dropped_reprint": 4}
    digest = pages_digest(project.pages)

    INDEXES[index](project.pages)
    erase_pages(project.pages, documents(rows, "gone"))
    stored = [each for path in segments(project.pages) for each in warc.read_pages(path)]
    left = {"mentions", "quotes", "other", "other-again", "last"}
    assert {name_of({"url": each.url}) for each in stored} == left
    assert own[2][-12:] not in content(project.pages)
    assert content(project.pages).count("gone") == 2  # the sidebar's link and its text
    assert pages_digest(project.pages) == digest

    once = files(project.pages)
    erase_pages(project.pages, documents(rows, "gone"))
    site.log.clear()
    project.run()
    assert not site.requests("/a/")
    assert files(project.pages) == once
    after = {"fetched": 9, "kept": 4, "dropped_reprint": 4, "dropped_removed": 1}
    assert project.extract(shards=2) == (rows[1:], {"edu": after})

    project.use(site.described("edu", body=".story"), per_category=6).run()
    assert list(site.requests("/a/")) == ["/a/spare.html"]


def test_a_refresh_neither_fetches_it_nor_stores_a_new_reprint(site, project):
    edu = Section(site, "edu")
    edu.publish(6)
    project.use(site.described("edu"), per_category=3).run()
    new = edu.publish(2)
    project.run("refresh")
    rows = project.extract()[0] + project.batches()[0]
    erase_pages(project.pages, documents(rows, "edu-5", new[0]))
    assert [name_of(row) for row in project.batches()[0]] == new[1:]

    for forget in (lambda: None, (project.pages / INDEX).unlink):
        forget()
        copy, longer, fresh = edu.publish(3)
        site.pages[f"/a/{copy}.html"] = article(copy, paragraphs("edu-5"))
        lines = [*paragraphs(new[0]), "记者另外补充了一句话。"]
        site.pages[f"/a/{longer}.html"] = article(longer, lines, f"标题{new[0]}")
        site.log.clear()
        assert "New articles on local: 1 " in project.run("refresh")
        assert [name_of(row) for row in project.batches()[-1]] == [fresh]
        assert not {"/a/edu-5.html", f"/a/{new[0]}.html"} & set(site.requests())
        assert not holds(project.pages, "edu-5") and not holds(project.pages, new[0])


def test_only_the_files_that_hold_the_articles_are_read(site, project, monkeypatch):
    edu = Section(site, "edu")
    edu.publish(3)
    project.use(site.described("edu"), per_category=3).run()
    for day in range(4):
        _, last = edu.publish(2)
        if day == 2:
            site.pages[f"/a/{last}.html"] = article(last, paragraphs("edu-3"))
        project.run("refresh")
    read = []
    monkeypatch.setattr(erase, "cut_torn_tail", lambda path: read.append(path.parent.name))
    erase_pages(project.pages, documents(project.batches()[0], "edu-3"))
    assert read == ["000001", "000003"]
    assert not holds(project.pages, "edu-3")

    # The next refresh does not take the shorter files for lost pages, and read them all again.
    count = "import amscluster_crawler.storage.page_store as s; s.examine = lambda *_: 1 / 0"
    assert project.run("refresh", BEFORE_STEP=count) == ""


def test_later_pages_torn_tails_and_open_batches_go_too(site, project):
    site.add_section("edu", 3)
    pager = '<a href="/a/edu-0_2.html">下一页</a>'
    site.pages["/a/edu-0.html"] = article("edu-0").replace("<footer>", f"{pager}<footer>")
    site.pages["/a/edu-0_2.html"] = article("second", title="标题edu-0")
    project.use(site.described("edu"), per_category=3).run()
    rows, _ = project.extract()
    assert text_of("second") in rows[0]["text"]
    (path,) = segments(project.pages)
    paged = next(each for each in warc.read_pages(path) if each.later)
    # Kills have left its first page with a torn second one, and a tail that was cut earlier.
    writer = warc.PageWriter(project.pages / "later/000001")
    writer.write(paged)
    writer.close()
    whole = writer.paths[0].read_bytes()
    writer.paths[0].write_bytes(whole[:-20])
    path.with_name(f".{path.name}.0.torn").write_bytes(whole[:-20])

    erase_pages(project.pages, documents(rows, "edu-0"))
    assert not holds(project.pages, "edu-0") and not holds(project.pages, "second")
    assert "edu-0" not in content(project.pages)
    assert project.extract()[0] == rows[1:]
    # Other programs still read the file.
    with path.open("rb") as file:
        kinds = [record.rec_type for record in ArchiveIterator(file, check_digests="raise")]
    assert kinds == ["metadata", "response", "response"]
    assert sorted(read_corpus(path)["url"].to_pylist()) == [row["url"] for row in rows[1:]]


def test_a_call_that_was_interrupted_is_finished_by_the_next(site, project, monkeypatch):
    site.add_section("edu", 4)
    for quota in (2, 4):
        project.use(site.described("edu"), per_category=quota).run()
    rows, digest = project.extract()[0], pages_digest(project.pages)
    syncs = iter([None])
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(os, "fsync", lambda _: next(syncs))
        erase_pages(project.pages, documents(rows, "edu-0", "edu-3"))
    assert project.extract()[0] == rows[1:]
    assert pages_digest(project.pages) == digest
    second = segments(project.pages)[1]
    second.with_name(f".{second.name}.1.partial.gz").write_bytes(second.read_bytes())

    erase_pages(project.pages, documents(rows, "edu-0", "edu-3"))
    assert not holds(project.pages, "edu-3")
    erase_pages(project.pages, documents(rows, "edu-1", "edu-2"))
    assert project.extract() == ([], {"edu": {"fetched": 4, "dropped_removed": 4}})
    assert pages_digest(project.pages) == digest


def test_real_loss_and_a_later_format_are_still_noticed(site, project):
    site.add_section("edu", 3)
    project.use(site.described("edu"), per_category=3).run()
    digest = pages_digest(project.pages)
    erase_pages(project.pages, documents(project.extract()[0], "edu-0"))
    (path,) = segments(project.pages)
    path.write_bytes(path.read_bytes()[:-30])
    assert pages_digest(project.pages) != digest
    site.log.clear()
    project.run()
    assert len(site.requests("/a/")) == 1 and not site.requests("edu-0")

    head = gzip.decompress(path.read_bytes()).partition(b"\r\n\r\n")[0]
    path.write_bytes(gzip.compress(head + b"\r\n\r\n" + json.dumps({"format": 2}).encode()))
    with pytest.raises(InputError, match="storage format 2"):
        warc.read_markers(path)


@pytest.mark.skipif(not DATA.exists(), reason="needs AMSCLUSTER_DATA")
@pytest.mark.parametrize("half", [0, 1])
def test_with_no_index_real_pages_go_with_their_copies_and_no_others(tmp_path, half):
    writer, rows, left = warc.PageWriter(tmp_path), [], set()
    for rank, path in enumerate(sorted((DATA / "pages").glob("*.html"))):
        urls = [f"http://news.invalid/{folder}/{path.name}" for folder in ("a", "copy")]
        for url in urls:
            writer.write(stored := Page(url, url, "edu", rank, "text/html", path.read_bytes()))
        found = extract_article(stored.html, urls[0])
        rows.append({"url": urls[0], "title": found.title, "text": found.text})
        left |= set(urls if rank % 2 != half else ())
    writer.close()
    erase_pages(tmp_path, pa.Table.from_pylist(rows[half::2]))
    assert {each.url for each in warc.read_pages(writer.paths[0])} == left
