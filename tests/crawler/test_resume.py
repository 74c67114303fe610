"""Reruns fetch only what is missing, and nothing loses a page."""

import gzip
import shutil
import signal
import threading
from collections import Counter

import pytest
from amscluster_crawler.storage.folder import pages_digest, segments
from amscluster_crawler.storage.warc import cut_torn_tail, read_pages
from crawler.local_site import Reply, article, listing, name_of, text_of, wait_until
from warcio.archiveiterator import ArchiveIterator

from amscluster.util.errors import InputError


def stored_paths(project, site):
    pages = [page for path in segments(project.pages) for page in read_pages(path)]
    return {page.link.removeprefix(site.url) for page in pages}


def hold_after(site, count):
    """Have the site stall once it has served this many articles, until the event is set."""
    resume = threading.Event()

    def serve(path):
        if site.requests("/a/").total() > count:
            resume.wait(60)
        return article(name_of({"url": path}))

    site.pages |= {path: serve for path in site.pages if "/a/" in path}
    return resume


@pytest.mark.parametrize(("stop", "quota"), [(signal.SIGKILL, 80), (signal.SIGINT, 20)])
def test_a_stopped_crawl_resumes_without_asking_twice(project, site, stop, quota):
    categories = ["edu", "health", "war"]
    for category in categories:
        site.add_section(category, quota + 30)
    resume = hold_after(site, 2 * quota)
    with project.use(site.described(*categories), per_category=quota).start() as process:
        wait_until(lambda: site.requests("/a/").total() >= 1.5 * quota)
        process.send_signal(stop)
        assert process.wait(60) != 0
    resume.set()
    stored = stored_paths(project, site)
    assert quota / 2 < len(stored) < 3 * quota

    project.run()
    rows, _ = project.extract(shards=3)
    expected = [f"{category}-{number}" for category in categories for number in range(quota)]
    assert [(name_of(row), row["text"]) for row in rows] == [(n, text_of(n)) for n in expected]
    requests = site.requests()
    assert {requests[path] for path in stored} == {1}


def test_quota_and_category_changes_fetch_only_what_is_missing(project, site):
    site.add_section("edu", 30, rows=4)
    site.add_section("war", 30, rows=4)
    assert pages_digest(project.pages) == pages_digest(project.pages / "nothing")
    project.use(site.described("edu", "war")).run()
    five, digest = project.extract()[0], pages_digest(project.pages)

    project.use(site.described("edu", "war"), per_category=12).run()
    assert site.requests("/a/").total() == len(project.extract()[0]) == 24
    assert digest != (digest := pages_digest(project.pages))

    site.log.clear()
    renamed = site.described("edu")
    renamed["categories"]["schools"] = renamed["categories"].pop("edu")
    project.use(renamed, per_category=5).run()
    rows, summary = project.extract()
    assert rows == [row | {"label": "schools"} for row in five[:5]]
    assert summary == {"schools": {"fetched": 12, "kept": 5, "dropped_over_quota": 7}}
    assert not site.log
    copy = shutil.copytree(
        project.pages, project.pages.with_name("copy"), copy_function=shutil.copy
    )
    assert pages_digest(copy) == digest


def test_a_corrected_listing_replaces_the_wrong_ones_articles(project, site):
    site.add_section("war", 5)
    site.add_section("edu", 5)
    site.pages["/edu/1"] = listing([f"/a/edu-{n}.html" for n in range(4)] + ["/a/war-0.html"])
    project.use(site.described() | {"categories": {"edu": f"{site.url}/war/1"}}).run()
    project.use(site.described("edu")).run()
    assert [name_of(row) for row in project.extract()[0]] == [
        *(f"edu-{n}" for n in range(4)),
        "war-0",
    ]
    assert max(site.requests("/a/").values()) == 1
    assert len(stored_paths(project, site)) == 9


def test_a_torn_record_is_noticed_and_fetched_again(project, site):
    site.add_section("edu", 5)
    project.use(site.described("edu")).run()
    whole, digest = project.extract()[0], pages_digest(project.pages)
    (path,) = segments(project.pages)
    path.write_bytes(path.read_bytes()[:-100])
    assert pages_digest(project.pages) != digest
    with pytest.raises(InputError, match="edu has 4 of 5"):
        project.extract()
    assert "torn record" in project.run()
    assert project.extract()[0] == whole
    assert Counter(site.requests("/a/").values()) == {1: 4, 2: 1}


def test_mending_keeps_every_whole_record_and_every_byte(tmp_path):
    records = [gzip.compress(text_of(n).encode() * 50 * n) for n in range(1, 4)]
    whole = b"".join(records[:2])
    for tail in (b"", records[2][:1], records[2][:40], records[2][:-1], bytes(4096)):
        path = tmp_path / str(len(tail)) / "000001-a.warc.gz"
        path.parent.mkdir()
        path.write_bytes(whole + tail)
        assert cut_torn_tail(path) == bool(tail)
        assert path.read_bytes() == whole
        assert b"".join(each.read_bytes() for each in path.parent.glob(".*.torn")) == tail


def test_a_second_crawl_waits_for_the_first(project, site):
    site.add_section("edu", 20)
    resume = hold_after(site, 5)
    with project.use(site.described("edu"), per_category=20).start() as first:
        wait_until(lambda: site.requests("/a/").total() > 5)
        with project.start() as second:
            try:
                assert "Waiting for another crawl" in second.stderr.readline()
            finally:
                resume.set()
            assert first.wait(60) == second.wait(60) == 0
    assert set(site.requests().values()) == {1}


def test_another_reader_accepts_the_warc_files(project, site):
    site.add_section("edu", 2)
    body = article("edu-0").encode("gbk")
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "session=1", "ETag": '"abc"'}
    site.pages["/a/edu-0.html"] = Reply(gzip.compress(body), headers=headers)
    project.use(site.described("edu"), per_category=1).run()
    with segments(project.pages)[0].open("rb") as file:
        record = next(ArchiveIterator(file, check_digests="raise"))
        assert record.content_stream().read() == body
    assert record.rec_headers["WARC-Target-URI"] == f"{site.url}/a/edu-0.html"
    stored = record.http_headers
    assert (stored["Content-Length"], stored["ETag"]) == (str(len(body)), '"abc"')
    assert stored["Content-Encoding"] is stored["Set-Cookie"] is None
