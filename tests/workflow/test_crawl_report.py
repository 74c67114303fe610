"""A crawl of a site on loopback that loses pages, from the site to the report."""

from contextlib import closing

import samples
from crawler.local_site import LocalSite, Reply, article
from crawler.newsroom import Section
from lxml import html
from projects import SMALL, Project


def write(name, day):
    category, number = name.split("-")
    found = [each for each in samples.articles() if each["category"] == category][int(number)]
    return article(name, found["body"].split("\n"), found["title"])


def test_the_report_says_why_pages_were_dropped(tmp_path):
    with closing(LocalSite()) as site:
        for category in ("edu", "war"):
            Section(site, category, write=write).publish(15)
        site.pages["/a/edu-1.html"] = site.pages["/a/edu-2.html"] = Reply(status=404)
        site.pages["/a/edu-3.html"] = "<html><title>Nothing</title><body></body></html>"
        site.pages["/a/war-1.html"] = site.pages["/a/war-2.html"]
        site.pages["/a/war-3.html"] = Reply(status=500)
        sites = {"local": site.described("edu", "war")}
        crawl = {"delay": 0, "retries": 0, "per_category": 20, "sites": sites}
        crawl["min_per_category"] = 10
        config = {"source": "local", "selectors": ["tfidf"], "ensemble_sizes": [4], "crawl": crawl}
        Project(tmp_path, SMALL | config, {"no_proxy": "*"}).run()
    page = html.fromstring((tmp_path / "results/local/report.html").read_text("utf-8"))
    for chinese in page.find_class("zh"):
        chinese.drop_tree()
    section = page.get_element_by_id("crawl")
    header, *rows = ([cell.text_content() for cell in row] for row in section.iter("tr"))
    told = {
        row[0]: {k: int(v) for k, v in zip(header[2:], row[2:], strict=True) if v != "0"}
        for row in rows
    }
    assert told["edu"] == {"Kept": 12, "Dropped: not found": 2, "Dropped: empty": 1}
    assert told["war"] == {"Kept": 13, "Dropped: reprint": 1, "Dropped: http error": 1}
    assert "25 articles were kept" in section.text_content()
