import json
import subprocess
import sys

import pytest
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.site import Site
from pydantic import ValidationError

from amscluster.util.errors import InputError

LEAST = {"categories": {"edu": ["https://www.news.invalid/edu"]}, "article_urls": "/a/"}
FETCH, EXTRACT = "fetch_params", "extract_params"
SETTINGS = {
    "per_category": ("9", {FETCH, EXTRACT}),
    "min_per_category": ("9", {FETCH, EXTRACT}),
    "since": ("2026-03-01", {FETCH, EXTRACT}),
    "until": ("2026年3月1日", {FETCH, EXTRACT}),
    "min_characters": (9, {EXTRACT}),
    "max_page_mb": (9, {FETCH}),
    "max_listing_pages": (9, {FETCH}),
    "contact": ("me@example.org", set()),
} | dict.fromkeys(
    ["delay", "concurrency", "timeout", "retries", "max_retry_after", "max_hours"], ("9", set())
)
SITE_SETTINGS = {
    "categories": ({"edu": "https://www.news.invalid/schools"}, {FETCH, EXTRACT}),
    "listing": ({"next": "a.more"}, {FETCH}),
    "hosts": ("cdn.news.invalid", {FETCH}),
    "article_urls": ("/b/", {FETCH, EXTRACT}),
    "skip_urls": ("/b/", {FETCH, EXTRACT}),
} | dict.fromkeys(["body", "title", "date", "remove"], ("div", {EXTRACT}))


def changed_steps(config):
    before = CrawlConfig(sites={"mine": LEAST})
    return {
        step
        for step in (FETCH, EXTRACT)
        if json.dumps(getattr(config, step)("mine")) != json.dumps(getattr(before, step)("mine"))
    }


@pytest.mark.parametrize("key", sorted(CrawlConfig.model_fields.keys() - {"sites"}))
def test_each_setting_reruns_its_own_steps(key):
    value, steps = SETTINGS[key]
    assert changed_steps(CrawlConfig(sites={"mine": LEAST}, **{key: value})) == steps


@pytest.mark.parametrize("key", Site.model_fields)
def test_each_site_setting_reruns_its_own_steps(key):
    value, steps = SITE_SETTINGS[key]
    assert changed_steps(CrawlConfig(sites={"mine": LEAST | {key: value}})) == steps


def test_part_of_a_preset_can_be_overridden():
    mended = {"body": "main", "listing": {"rows": "ul.news li"}, "categories": {"war": None}}
    config = CrawlConfig(sites={"chinanews": mended, "mine": LEAST})
    assert config.site_names() == ["sample", "chinanews", "netease", "mine"]
    for each in (config, CrawlConfig.model_validate_json(config.model_dump_json())):
        site = each.site("chinanews")
        assert list(site.listings) == ["edu", "finance", "health", "sports"]
        (listing,) = site.listings["edu"]
        assert (site.body, listing.rows, listing.link) == ("main", "ul.news li", "div.dd_bt > a")


def test_a_sites_hosts_are_those_that_its_description_names():
    site = Site(**LEAST | {"article_urls": r"^https?://m\.news\.invalid/a/\d+\.html"})
    assert site.own_hosts == {"news.invalid", "m.news.invalid"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"artical_urls": "x"}, "artical_urls"),
        ({"article_urls": "(/a/"}, "not a regular expression"),
        ({"categories": {}}, "at least one category"),
        ({"categories": {"edu": "news.invalid/edu"}}, "starts with http"),
        ({"categories": {"edu": "ftp://news.invalid/edu"}}, "starts with http"),
        ({"categories": {"edu": "http://me:secret@news.invalid/"}}, "no user name"),
        ({"categories": {"edu": "http://news.invalid/{number}"}}, "must be {page}"),
        ({"categories": dict.fromkeys("ab", "http://news.invalid/")}, "both list"),
    ],
)
def test_a_mistake_in_a_site_is_named(change, message):
    with pytest.raises(ValidationError, match=message):
        CrawlConfig(sites={"mine": LEAST | change})


def test_an_unknown_site_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="sample, chinanews, netease"):
        CrawlConfig().site("chinanew")


def test_only_crawling_imports_scrapy():
    script = """
import sys
import amscluster_crawler.config, amscluster_crawler.storage.folder
assert not {"scrapy", "numpy", "lxml"} & set(sys.modules)
import amscluster_crawler.extract
assert not {"scrapy", "twisted"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
