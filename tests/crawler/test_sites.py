"""The sample, and users' own sites."""

import datetime as dt
import gzip
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from amscluster_crawler.sample.articles import by_category
from amscluster_crawler.storage.folder import pages_digest
from crawler.local_site import (
    RUN_STEP,
    Project,
    article,
    as_html,
    environment,
    listing,
    name_of,
    page,
    paragraphs,
    text_of,
)

from amscluster.corpus.schema import MAIN_COLUMNS
from amscluster.util.errors import InputError

SCRAPY_PROJECT = Path(__file__).parents[2] / "crawler"


def sample_in(folder, **settings):
    project = Project(folder)
    project.name, project.settings = "sample", settings
    return project


def scrapy_crawl(*arguments):
    command = [sys.executable, RUN_STEP, "scrapy", "crawl", "news"]
    command += [part for argument in arguments for part in ("-a", argument)]
    return subprocess.run(
        command, cwd=SCRAPY_PROJECT, env=environment(), capture_output=True, text=True, timeout=120
    )


def test_the_sample_comes_back_whole_whatever_the_port_and_proxy(tmp_path, site):
    sample_in(tmp_path, per_category=7).run(http_proxy=site.url)
    project = sample_in(tmp_path)
    project.run(http_proxy=site.url, no_proxy="*")
    rows, summary = project.extract(shards=2)
    assert not site.log
    assert tuple(rows[0])[:6] == MAIN_COLUMNS
    assert rows[0]["id"] == "http://sample.invalid/edu/001.html"
    assert [(row["label"], row["title"], str(row["date"]), row["text"]) for row in rows] == [
        (each["category"], each["title"], each["date"], each["body"])
        for _, articles in sorted(by_category().items())
        for each in articles
    ]
    assert list(summary.values()) == [{"fetched": 40, "kept": 40}] * 5


def test_scrapy_crawl_works_in_the_project_and_fails_when_short(tmp_path, site):
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"crawl": {"sites": {"local": site.described("edu")}}}))
    done = scrapy_crawl(f"config={config}", f"pages={tmp_path / 'pages'}")
    assert done.returncode == 0, done.stderr
    assert len(sample_in(tmp_path).extract()[0]) == 200

    config.write_text(config.read_text().replace('{"sites"', '{"delay": 0, "sites"'))
    done = scrapy_crawl("site=local", f"config={config}", f"pages={tmp_path / 'other'}")
    assert done.returncode == 1
    assert "edu has 0 of 300" in done.stderr


def test_a_terminal_gets_progress_bars(tmp_path):
    screen, terminal = pty.openpty()
    shown = b""
    with sample_in(tmp_path, per_category=3).start(stderr=terminal, TERM="xterm") as process:
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    assert b"finance" in shown
    assert b"3/3" in shown


def test_a_site_with_only_categories_and_article_urls(project, site):
    def urlset(names):
        urls = "".join(f"<url><loc>{site.url}/a/{name}.html</loc></url>" for name in names)
        return f"<urlset>{urls}</urlset>"

    for category in ("edu", "health", "war"):
        site.add_section(category, 6, rows=2)
    # Every listing page also advertises another category's news.
    adverts = (
        '<div class="hot-news"><a href="/a/war-5.html">热</a></div>'
        '<aside><a href="/a/health-5.html">荐</a></aside><h1>'
    )
    site.pages |= {f"/edu/{n}": site.pages[f"/edu/{n}"].replace("<h1>", adverts) for n in (1, 2, 3)}
    # The second page leads on by number alone.
    site.pages["/edu/2"] = site.pages["/edu/2"].replace(
        "下一页</a>", '3</a><a href="/calendar/3">3</a>'
    )
    items = "".join(f"<item><link>{site.url}/a/health-{n}.html</link></item>" for n in range(3))
    maps = "".join(
        f"<sitemap><loc>{site.url}/{name}</loc><lastmod>{year}</lastmod></sitemap>"
        for name, year in (("old.xml.gz", 2020), ("new.xml", 2026))
    )
    site.pages |= {
        "/health.rss": f"<rss><channel>{items}</channel></rss>",
        "/war.xml": f"<sitemapindex>{maps}</sitemapindex>",
        "/new.xml": urlset(["war-0", "war-1"]),
        "/old.xml.gz": gzip.compress(urlset(["war-2", "war-3", "war-4"]).encode()),
    }
    listings = {"edu": ["edu/1"], "health": ["health.rss", "health/1", "spare"], "war": ["war.xml"]}
    categories = {name: [f"{site.url}/{each}" for each in urls] for name, urls in listings.items()}
    project.use({"categories": categories, "article_urls": r"/a/.*\.html"}).run()
    names = [f"{category}-{number}" for category in listings for number in range(5)]
    rows, _ = project.extract()
    assert [(name_of(row), row["label"], row["text"]) for row in rows] == [
        (name, name.split("-")[0], text_of(name)) for name in names
    ]
    assert not site.requests("spare")


def test_reprints_count_once_but_a_shared_title_is_no_reprint(project, site):
    lines = paragraphs("first")
    articles = {
        "first": article("first", title="同一标题"),
        "retitled": article("retitled", ["原标题：同一标题", *lines, "（责任编辑：某某）"]),
        "edited": article("edited", [*lines, "本文略有删改。"], title="同一标题"),
        "traditional": article("traditional", [line.replace("学", "學") for line in lines]),
        "column": article("column", title="同一标题"),
    }
    site.pages = {f"/a/{name}.html": html for name, html in articles.items()}
    site.pages["/edu/1"] = listing([*site.pages, "/a/first.html?utm_source=list"])
    project.use(site.described("edu"), min_per_category=1, concurrency=1).run()
    rows, summary = project.extract()
    assert [name_of(row) for row in rows] == ["first", "column"]
    assert summary["edu"] == {"fetched": 5, "kept": 2, "dropped_reprint": 3}


def test_a_changed_selector_needs_no_network_until_it_leaves_a_category_short(project, site):
    site.add_section("edu", 10)
    for number in range(10):
        name = f"edu-{number}"
        content = as_html(paragraphs(name)) if number % 2 else ""
        site.pages[f"/a/{name}.html"] = page(
            name,
            f'<b>2026-03-04</b><div class="story">{as_html(paragraphs(number))}'
            f"<main>{content}</main></div>",
        )
    project.use(site.described("edu")).run()
    digest = pages_digest(project.pages)

    project.use(site.described("edu", date="b", remove="main"))
    assert [(row["text"].split(), row["date"]) for row in project.extract()[0]] == [
        (paragraphs(number), dt.date(2026, 3, 4)) for number in range(5)
    ]
    project.use(site.described("edu", body="main"))
    with pytest.raises(
        InputError, match=r"(?s)edu has 2 of 5.*snakemake --cores 1 --forcerun crawl"
    ):
        project.extract()
    assert pages_digest(project.pages) == digest

    project.run()
    assert [name_of(row) for row in project.extract()[0]] == [f"edu-{n}" for n in (1, 3, 5, 7, 9)]
    assert set(site.requests("/a/").values()) == {1}


def test_a_gbk_site_is_asked_in_gbk_for_articles_and_for_further_pages(site, project):
    edu = "c=%BD%CC%D3%FD"
    pager = '<a href="/a/1?c=教育&page=2">下一页</a><footer>'
    pages = {
        "/edu/1": listing(["/a/1?c=教育"], "/edu/2?c=教育"),
        f"/edu/2?{edu}": listing(["/a/2?c=教育"]),
        f"/a/1?{edu}": article("one").replace("<footer>", pager),
        f"/a/1?{edu}&page=2": article("more", title="标题one"),
        f"/a/2?{edu}": article("two"),
    }
    site.pages |= {path: html.encode("gbk") for path, html in pages.items()}
    project.use(site.described("edu"), per_category=2).run()
    texts = [row["text"] for row in project.extract()[0]]
    assert texts == [f"{text_of('one')}\n{text_of('more')}", text_of("two")]
