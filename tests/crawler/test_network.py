"""robots.txt, proxies, large listings, keys in addresses, and a range of dates."""

import datetime as dt
import gzip
import json
import os

import pytest
from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.credentials import hide
from amscluster_crawler.net.environment import choose_certificates, choose_proxies
from crawler.local_site import Reply, article, dated, listing, name_of, redirect
from pydantic import ValidationError

from amscluster.util.errors import InputError

RULES = "User-agent: *\nDisallow: /a/\nAllow: /a/edu-1\n"
KEY = "s3cr3t-Value"


def test_robots_txt_is_obeyed_on_another_host_oversized_or_packed(project, new_site):
    keeper = new_site()
    keeper.pages = {"/1": redirect("/2"), "/2": RULES, "/down": Reply(status=503)}
    oversized = RULES + "# padding\n" * 1_200_000
    robots = {
        "moved": redirect(f"{keeper.url}/1"),
        "oversized": oversized,
        "packed": Reply(gzip.compress(oversized.encode()), headers={"Content-Encoding": "gzip"}),
        "down": redirect(f"{keeper.url}/down"),
    }
    sites = {name: new_site() for name in robots}
    for name, site in sites.items():
        site.add_section("edu", 3)
        site.pages |= {"/robots.txt": robots[name], "/a/edu-1.html": article(name)}
    categories = {name: f"{site.url}/edu/1" for name, site in sites.items()}
    output = project.use({"categories": categories, "article_urls": "/a/"}, retries=0).run(expect=2)
    assert "503 for robots.txt" in output
    assert list(sites.pop("down").requests()) == ["/robots.txt"]
    assert [list(site.requests("/a/")) for site in sites.values()] == [["/a/edu-1.html"]] * 3


def test_all_proxy_is_used_and_socks_is_refused(project, new_site):
    site, proxy = new_site(), new_site()
    site.add_section("edu", 5)
    proxy.pages = {site.url + path: body for path, body in site.pages.items()}
    project.use(site.described("edu"))
    output = project.run(expect=2, ALL_PROXY=f"socks5h://me:{KEY}@{proxy.host}")
    assert "SOCKS is not supported" in output
    assert KEY not in output + project.pages.with_suffix(".log").read_text()
    assert not proxy.log
    project.run(all_proxy=f"me:{KEY}@{proxy.host}")
    assert len(project.extract()[0]) == 5
    assert all("Proxy-Authorization" in headers for *_, headers in proxy.log)
    assert not site.log


def test_a_407_says_that_the_proxy_wants_credentials(project, new_site):
    plain, secure, proxy = new_site(), new_site(), new_site()
    proxy.otherwise = Reply(status=407)
    categories = {"plain": f"{plain.url}/1", "secure": f"https://{secure.host}/1"}
    project.use({"categories": categories, "article_urls": "/a/"}, retries=0)
    assert project.run(expect=2, all_proxy=proxy.url).count("it wants credentials") == 2


def test_a_setting_that_would_be_passed_over_is_refused(monkeypatch):
    monkeypatch.setattr(os, "environ", {"http_proxy": "socks5:/h", "SSL_CERT_FILE": "missing.pem"})
    with pytest.raises(InputError, match="http_proxy must be"):
        choose_proxies()
    with pytest.raises(InputError, match=r"missing\.pem"):
        choose_certificates()


def test_sitemaps_past_the_page_limit_and_a_meta_refresh(project, site):
    for category in ("xml", "text", "moved"):
        site.add_section(category, 5)
    filler = [f"{site.url}/tags/{n}" for n in range(1000)]
    xml, text = (filler + [f"{site.url}/a/{c}-{n}.html" for n in range(5)] for c in ("xml", "text"))
    entries = "".join(f"<url><loc>{url}</loc>{' ' * 49_000}</url>" for url in xml)
    site.pages |= {
        "/map.xml": f"<urlset>{entries}</urlset>",
        "/map.txt": "\n".join(text),
        "/old/": '<html><head><meta http-equiv="Refresh" content="3; URL=/moved/1"></head></html>',
    }
    assert len(site.pages["/map.xml"]) > 49e6
    paths = {"xml": "/map.xml", "text": "/map.txt", "moved": "/old/"}
    categories = {name: site.url + path for name, path in paths.items()}
    project.use({"categories": categories, "article_urls": "/a/"}, max_page_mb=0.01).run()
    rows, _ = project.extract()
    assert [name_of(row) for row in rows] == [f"{c}-{n}" for c in sorted(paths) for n in range(5)]


def test_a_listings_key_reaches_its_site_and_nothing_that_is_written(project, site):
    site.add_section("edu", 3)
    links = [f"/a/edu-{n}.html?token={KEY}" for n in range(4)]
    site.pages |= {link: article(link[:8]) for link in links}
    site.pages[f"/edu?token={KEY}"] = listing(links[:2], f"/edu?p=2&token={KEY}")
    site.pages[f"/edu?p=2&token={KEY}"] = site.pages[links[2]] = Reply(status=500)
    described = site.described() | {"categories": {"edu": f"{site.url}/edu?token={KEY}"}}
    printed = project.use(described, min_per_category=1, retries=0).run()
    site.pages[f"/edu?token={KEY}"] = listing(links[2:3] + links[:2])
    printed += project.run("refresh") + project.run("check")
    site.pages[links[2]] = article("later")
    printed += project.run("refresh")
    assert "token=***" in printed
    rows = project.extract()[0] + project.batches()[0]
    assert [row["url"] for row in rows] == [f"{site.url}/a/edu-{n}.html" for n in range(3)]

    config = CrawlConfig.model_validate(project.settings)
    settings = [config.shown(), config.fetch_params("local"), config.extract_params("local")]
    files = [path for path in project.pages.parent.rglob("*") if path.is_file()]
    written = [(gzip.decompress if p.suffix == ".gz" else bytes)(p.read_bytes()) for p in files]
    assert KEY.encode() not in b"".join([*written, (printed + json.dumps(settings)).encode()])


def test_keys_are_known_by_name_or_by_look_and_mistakes_do_not_show_them():
    assert (
        hide("http://h/?cat=edu&appKey=7&page={page}") == "http://h/?cat=edu&appKey=***&page={page}"
    )
    assert hide("http://h/feed/9f8a7c6b5d4e3f2a1b0c9d8e/rss") == "http://h/feed/***/rss"
    plain = "https://h/api/list2?node=/e3pmh1dm8/e3pmt7hva&keyword=war&author=li"
    assert hide(plain) == plain
    for url in (f"h/?key={KEY}", f"http://me:{KEY}@h/", f"http://h/{{n}}?key={KEY}"):
        with pytest.raises(ValidationError) as refusal:
            CrawlConfig(sites={"mine": {"categories": {"a": url}, "article_urls": "a"}})
        assert KEY not in str(refusal.value)


def test_a_range_of_dates_bounds_the_corpus_and_the_requests(project, site):
    days = [dt.date(2026, 3, 31) - dt.timedelta(n) for n in range(120)]
    for category in ("list", "feed", "daily"):
        site.add_section(category, len(days))
        for n, day in enumerate(days):
            site.pages[f"/a/{category}-{n}.html"] = dated(f"{category}-{n}", day)
            site.pages[f"/daily/{day}"] = listing([f"/a/daily-{n}.html"])
    site.pages["/a/list-0.html"] = dated("pinned", "2020-01-01")
    site.pages["/a/list-1.html"] = article("undated")
    items = "".join(
        f"<item><link>/a/feed-{n}.html</link><pubDate>{day:%d %b %Y}</pubDate></item>"
        for n, day in enumerate(days)
    )
    site.pages["/feed/1"] = f"<rss><channel>{items}</channel></rss>"
    described = site.described("list", "feed")
    described["categories"]["daily"] = f"{site.url}/daily/{{date:%Y-%m-%d}}"
    project.use(described, since="2026-03-19", until="2026/3/21", min_per_category=1).run()
    rows, summary = project.extract()
    assert [row["date"].day for row in rows] == [21, 20, 19] * 3
    assert (summary["list"]["dropped_too_new"], summary["list"]["dropped_undated"]) == (8, 1)
    assert (site.requests("/a/daily").total(), site.requests("/a/feed").total()) == (3, 5)
    assert site.requests("/daily/").total() == 3
    assert site.requests("/a/list").total() < 50
