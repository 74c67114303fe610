"""A refresh fetches all that is new, once, and nothing else."""

import datetime as dt
import random

from amscluster_crawler.storage.folder import INDEX, pages_digest
from crawler.local_site import Reply, article, dated, listing, name_of, page, paragraphs, text_of
from crawler.newsroom import Section

NOTICE = page("提示", "<p>网站正在维护，请稍后再试，给您带来不便，敬请谅解。</p>")
COUNT_EXAMINED = """
import amscluster_crawler.storage.page_store as h
examine = h.examine
h.examine = lambda *arguments: print("examined") or examine(*arguments)
"""


def refreshed(project, site, **options):
    """What a refresh printed, the names in its batch, and the names that it asked for."""
    before = len(project.batches())
    site.log.clear()
    printed = project.run("refresh", **options)
    names = sorted(name_of(row) for batch in project.batches()[before:] for row in batch)
    return (
        printed,
        names,
        sorted(name_of({"url": path}) for path in site.requests("/a/").elements()),
    )


def crawled(project, site, *names, has_dates=True, count=40, quota=8):
    sections = [Section(site, name, has_dates=has_dates) for name in names]
    for section in sections:
        for _ in range(count // 2):
            section.publish(2)
    project.use(site.described(*names), per_category=quota, retries=0).run()
    return sections


def test_pinned_items_a_missed_week_and_a_new_order_lose_nothing(project, site):
    names = "plain", "pinned", "week", "sunk", "shuffled", "still"
    plain, pinned, week, sunk, shuffled, _ = crawled(project, site, *names, has_dates=False)
    corpus, digest = project.extract(), pages_digest(project.pages)

    pinned.pinned = [pinned.names[n] for n in (0, 4, 9)]  # the last is the deepest that was seen
    new = [*plain.publish(3), *pinned.publish(12), *week.publish(60), *sunk.publish(2)]
    new += shuffled.publish(6)
    sunk.names[:9] = [*sunk.names[3:9], *sunk.names[:3]]  # the first page shows nothing new
    shuffled.names[:10] = random.Random(0).sample(shuffled.names[:10], 10)
    sunk.show()
    shuffled.show()
    printed, stored, asked = refreshed(project, site, BEFORE_STEP=COUNT_EXAMINED)
    assert stored == asked == sorted(new)
    assert printed.count("examined") == len(new)  # no stored page is read again
    assert "83 (pinned 12, plain 3, shuffled 6, sunk 2, week 60)" in printed
    for row in project.batches()[0]:
        assert (row["label"], row["text"]) == (name_of(row).split("-")[0], text_of(name_of(row)))

    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.01"
    assert refreshed(project, site) == ("", [], [])
    assert site.requests() == dict.fromkeys(["/robots.txt", *(f"/{n}/1" for n in names)], 1)
    assert (project.extract(), pages_digest(project.pages)) == (corpus, digest)


def test_pages_without_an_index_are_enough_to_go_on_from(project, site):
    (edu,) = crawled(project, site, "edu", has_dates=False)
    (project.pages / INDEX).unlink()  # as release 0.1.0 left them
    edu.pinned = [edu.names[0]]
    new = sorted(edu.publish(11))
    assert refreshed(project, site)[1:] == (new, new)
    (project.pages / INDEX).write_text("damaged " * 1000)
    new = edu.publish(2)
    assert refreshed(project, site)[1:] == (new, new)

    # A larger study takes the newest from the batches, and leaves the rest to the next refresh.
    new = edu.publish(3)
    site.log.clear()
    project.use(site.described("edu"), per_category=9).run()
    assert refreshed(project, site)[1] == new[:2]
    site.log.clear()
    project.use(site.described("edu"), per_category=24).run()
    assert not site.requests("/a/")


def test_a_broken_listing_fails_the_refresh_and_loses_nothing(project, site):
    names = "good", "down", "redesigned", "notice", "blank", "flaky", "emptied"
    sections = {each.name: each for each in crawled(project, site, *names)}
    new = {name: section.publish(8) for name, section in sections.items()}
    whole = dict(site.pages)
    site.pages |= {
        "/down/2": Reply(status=500),
        "/redesigned/1": listing(["/story/1"]),
        "/notice/2": NOTICE,
        "/blank/2": "",
        "/good/4": Reply(status=404),  # below what is known
        "/a/flaky-40.html": Reply(status=503),
        "/a/flaky-41.html": NOTICE,
    }
    for name in new["emptied"]:
        site.pages[f"/a/{name}.html"] = article(name).replace('"story">', '"story"></div><main>')
    printed, first, _ = refreshed(project, site, expect=2)
    failed = [line.split(":")[0].strip() for line in printed.split("\n") if line.startswith("  ")]
    assert failed == ["down", "redesigned", "notice", "blank", "emptied"]
    assert set(new["good"]) <= set(first)

    site.pages |= whole
    _, second, asked = refreshed(project, site)
    assert sorted(first + second) == sorted(n for name in names[:-1] for n in new[name])
    assert asked == second
    project.use(site.described(*names, body="div.story, main"))  # mends the stored pages too
    assert sum(map(len, project.batches())) == 56


def test_reprints_are_left_out_and_a_removed_listing_keeps_its_past(project, site):
    edu, war = crawled(project, site, "edu", "war", count=6, quota=6)
    copy, fresh = edu.publish(2)
    site.pages[f"/a/{copy}.html"] = article(copy, paragraphs("war-0"))
    new = war.publish(1)
    assert refreshed(project, site)[1] == [fresh, *new]
    project.use(site.described("edu"))
    assert [row["label"] for row in project.batches()[0]] == ["edu", "war"]


def test_feeds_sitemaps_daily_pages_and_a_listing_never_read(project, site):
    today = dt.datetime.now(dt.UTC).date()
    names = "feed", "map", "index", "daily", "full", "spare"
    sections = {name: Section(site, name) for name in names}

    def urlset(names):
        urls = "".join(f"<url><loc>{site.url}/a/{name}.html</loc></url>" for name in names)
        return f"<urlset>{urls}</urlset>"

    def show():
        feed, oldest_first = sections["feed"].names[:6], sections["index"].names[::-1]
        items = "".join(f"<item><link>/a/{name}.html</link></item>" for name in feed)
        parts = {f"/part{n}.xml": oldest_first[n : n + 8] for n in range(0, len(oldest_first), 8)}
        maps = "".join(
            f"<sitemap><loc>{path}</loc>"
            f"<lastmod>2026-04-{1 + n:02d}T0{len(part)}:00Z</lastmod></sitemap>"
            for n, (path, part) in enumerate(parts.items())
        )
        site.pages |= {path: urlset(part) for path, part in parts.items()} | {
            "/feed/1": f"<rss><channel>{items}</channel></rss>",
            "/map/1": urlset(sections["map"].names[::-1]),
            "/index/1": f"<sitemapindex>{maps}</sitemapindex>",
        }

    def publish_day(back):
        new = sections["daily"].publish(3)
        site.pages[f"/daily/{today - dt.timedelta(back)}"] = listing([f"/a/{n}.html" for n in new])
        return new

    for back in range(14, 4, -1):
        publish_day(back)
        for name in set(names) - {"daily"}:
            sections[name].publish(2)
    show()
    described = site.described(*names[:-1])
    described["categories"]["daily"] = f"{site.url}/daily/{{date:%Y-%m-%d}}"
    described["categories"]["full"].append(f"{site.url}/spare/1")
    project.use(described, per_category=4).run()
    assert not site.requests("spare")

    new = [name for back in (4, 2, 0) for name in publish_day(back)]
    new += [n for name in ("map", "index", "spare") for n in sections[name].publish(7)]
    new += sections["feed"].publish(7)[1:]  # one has come and gone
    show()
    printed, stored, asked = refreshed(project, site)
    assert "/feed/1 no longer reaches back" in printed
    # Of the listing never read, those of the crawl's last day may be new, and older ones are not.
    assert stored == sorted([*new, "spare-18", "spare-19"])
    assert {name.split("-")[0] for name in set(asked) - set(stored)} == {"spare"}
    assert len(asked) <= len(stored) + 5

    assert refreshed(project, site) == ("", [], [])
    assert site.requests().total() <= 1 + len(names) + 1  # robots.txt, and tomorrow's page
    site.pages["/a/late.html"] = dated("late", "2026-01-01")
    site.pages["/map/1"] = urlset(["late", *sections["map"].names])
    assert refreshed(project, site)[1] == ["late"]


def test_a_shared_feed_may_have_none_of_a_category_but_numbered_pages_no_hole(project, site):
    (edu,) = crawled(project, site, "edu", count=6, quota=2)
    site.pages["/a/war-0.html"] = article("war-0")
    site.pages["/feed"] = "<rss><item><link>/a/war-0.html</link></item></rss>"
    categories = {
        "edu": f"{site.url}/edu/{{page}}",
        "war": {"url": f"{site.url}/feed", "article_urls": "war"},
    }
    project.use(site.described() | {"categories": categories}, min_per_category=1).run()
    site.pages["/feed"] = site.pages["/feed"].replace("war-0", "edu-0")
    new = edu.publish(12)
    del site.pages["/edu/2"]
    printed, first, _ = refreshed(project, site, expect=2)
    assert "/edu/2 is missing" in printed
    assert "war:" not in printed
    edu.show()
    assert sorted(first + refreshed(project, site)[1]) == sorted(new)
