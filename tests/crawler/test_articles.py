"""Whole articles, and only articles."""

import os
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from amscluster_crawler.articles.candidate import examine
from amscluster_crawler.articles.notices import is_teaser, notice_in
from amscluster_crawler.articles.page import Page
from amscluster_crawler.articles.pager import next_page, pager_links
from amscluster_crawler.articles.redirects import leads_elsewhere
from amscluster_crawler.site import Site
from amscluster_crawler.spiders.download import MAX_PAGES
from amscluster_crawler.storage.folder import segments
from amscluster_crawler.storage.warc import PageWriter, read_pages
from crawler.local_site import (
    Reply,
    article,
    as_html,
    listing,
    name_of,
    page,
    paragraphs,
    redirect,
    text_of,
)

from amscluster.corpus.decode import decode
from amscluster.text.normalise import normalise

DATA = Path(os.environ.get("AMSCLUSTER_DATA", "nowhere"))
SITE = Site(
    categories={"edu": "http://h/edu/1", "war": "http://mil.h/news/junshi/"},
    article_urls=r"/a/|\d\d\d",
    body="div.story",
)


def words(label):
    return lambda urls, n: f'<a href="{urls[n + 1]}">{label}</a>' if urls[n + 1 :] else ""


def numbers(urls, n):
    return " ".join(
        f"<b>{k + 1}</b>" if k == n else f'<a href="{url}">[{k + 1}]</a>'
        for k, url in enumerate(urls)
    )


def whole_pager(urls, n):
    """On the last page, "next page" leads to another article, as it does on many sites."""
    following = [*urls, "/a/unlisted.html"][n + 1]
    return f'<a href="{urls[n - 1]}">上一页</a> {numbers(urls, n)} <a href="{following}">下一页</a>'


def rel(urls, n):
    return f'<link rel="next" href="{urls[n + 1]}">' if urls[n + 1 :] else ""


def menu(urls, n):
    options = (f'<option value="{url}">第{k + 1}页</option>' for k, url in enumerate(urls))
    return f"<select>{''.join(options)}</select>"


def arrows(urls, n):
    return f'<a href="{urls[-1]}">»</a>' + words("›")(urls, n)


def overrun(urls, n):
    """The last page leads to one that does not exist."""
    return numbers(urls, n) + f'<a href="overrun_{n + 2}.html">下一页</a>'


def script(urls, n):
    return f'<script>createPageHTML(5, {n}, "script", "html");</script>'


# The first page, the others by number, the second's number, and the pager.
STYLES = {
    "under": ("/a/under.html", "/a/under_{}.html", 2, whole_pager),
    "zero": ("/a/zero.shtml", "/a/zero_{}.shtml", 1, whole_pager),
    "dash": ("/a/dash.html", "/a/dash-{}.html", 2, numbers),
    "query": ("/a/query.html", "/a/query.html?page={}", 2, words("Next page »")),
    "ids": ("/a/ids.php?id=7", "/a/ids.php?id=7&p={}", 2, words("Next")),
    "slash": ("/a/slash/", "/a/slash/{}/", 2, rel),
    "worded": ("/a/worded", "/a/worded/page/{}", 2, arrows),
    "index": ("/a/folder/index.html", "/a/folder/index_{}.html", 2, menu),
    "one": ("/a/one_1.html", "/a/one_{}.html", 2, whole_pager),
    "padded": ("/a/padded.html", "/a/padded_{:02d}.html", 2, words('<img alt="下一页">')),
    "opaque": ("/a/opaque.html", "/a/9{}1.html", 2, words("下一页")),
    "overrun": ("/a/overrun.html", "/a/overrun_{}.html", 2, overrun),
    "script": ("/a/script.html", "/a/script_{}.html", 1, script),
}


def add_paged(site, name, first, later, second, pager, count=5):
    urls = [first, *(later.format(second + n) for n in range(count - 1))]
    for n, url in enumerate(urls):
        story = as_html([f"导语：{name}的摘要。", *paragraphs(f"{name}{n}"), "责任编辑：某某"])
        onward = '<a rel="next" href="/a/unlisted.html">下一篇：别的新闻</a>'
        title = f"标题{name}" + (f"（{n + 1}）" if n else "")
        content = f'<div class="story">{story}<div>{pager(urls, n)}</div></div>{onward}'
        site.pages[url] = page(title, content)
    return urls


def whole_text(name):
    parts = [text_of(f"{name}{n}") for n in range(5)]
    return "\n".join([f"导语：{name}的摘要。", *parts, "责任编辑：某某"])


def test_an_article_in_five_pages_comes_out_whole_and_once_in_each_style(project, site):
    urls = {name: add_paged(site, name, *style) for name, style in STYLES.items()}
    site.pages["/a/unlisted.html"] = article("unlisted")
    # Single pages whose "next" is the next article, at an address that could be a second page's.
    singles = ["/a/s-1.html", "/a/s-2.html", "/a/s-3.html"]
    for n, label in enumerate(["下一页", "Next", "下一篇"]):
        link = f'<a rel="next" href="/a/s-{n + 2}.html">{label}</a><footer>'
        site.pages[singles[n]] = article(f"s{n}").replace("<footer>", link)
    firsts = [pages[0] for pages in urls.values()]
    site.pages["/edu/1"] = listing([*firsts, urls["under"][2], *singles])
    project.use(site.described("edu"), per_category=50, min_per_category=1).run()

    rows, _ = project.extract()
    assert {row["title"]: row["text"] for row in rows} == {
        **{f"标题{name}": whole_text(name) for name in STYLES},
        **{f"标题s{n}": text_of(f"s{n}") for n in range(3)},
    }
    assert [row["url"] for row in rows] == [site.url + path for path in [*firsts, *singles]]
    expected = {url: 1 for pages in [*urls.values(), singles] for url in pages}
    assert site.requests("/a/") == expected | {urls["under"][2]: 2, "/a/overrun_6.html": 1}


def test_an_article_that_cannot_be_had_whole_does_not_count(project, site):
    style = ".html", "_{}.html"
    names = {"holed": 5, "endless": MAX_PAGES + 9, "busy": 5, "walled": 5, "fine": 5}
    urls = {
        name: add_paged(
            site, name, *(f"/a/{name}{end}" for end in style), 2, words("下一页"), count
        )
        for name, count in names.items()
    }
    del site.pages[urls["holed"][2]]
    site.pages[urls["busy"][3]] = [Reply(status=500), site.pages[urls["busy"][3]]]
    site.pages[urls["walled"][1]] = article("walled", ["订阅后继续阅读"])
    site.pages["/a/next.html"] = article("next")
    mislabelled = '<a href="/a/next.html">下一页</a><footer>'
    site.pages["/a/single.html"] = article("single").replace("<footer>", mislabelled)
    site.pages["/edu/1"] = listing([*(pages[0] for pages in urls.values()), "/a/single.html"])
    project.use(site.described("edu"), min_per_category=1, retries=0).run()
    rows, summary = project.extract()
    assert [row["text"] for row in rows] == [whole_text("fine"), text_of("single")]
    dropped = {"dropped_incomplete": 2, "dropped_http_error": 1, "dropped_paywall": 1}
    assert summary["edu"] == {"fetched": 6, "kept": 2} | dropped
    assert site.requests("endless").total() == MAX_PAGES + 1


def test_an_article_torn_between_its_pages_is_not_read_as_whole(tmp_path):
    parts = [Page("l", f"http://h/{n}", "k", 1, "text/html", b"page") for n in range(3)]
    writer = PageWriter(tmp_path)
    writer.write(parts[0])
    writer.write(Page("l", "http://h/", "k", 2, "text/html", b"first", later=tuple(parts)))
    writer.close()
    (path,) = segments(tmp_path)
    assert [len(each.later) for each in read_pages(path)] == [0, 3]
    path.write_bytes(path.read_bytes().rpartition(b"\x1f\x8b\x08\x00")[0])
    assert list(read_pages(path)) == [parts[0]]


def flaw_of(html):
    page = Page("http://h/a/1", "http://h/a/1", "", 1, "text/html", html.encode())
    return examine(page, SITE, 20).flaw


LEAD = "The council met on Tuesday to discuss the budget for the coming school year."
NOT_FREE = '<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>'


@pytest.mark.parametrize(
    ("lines", "beside", "flaw"),
    [
        ([paragraphs(1)[0], "本文共计3120字，订阅后继续阅读"], "", "paywall"),
        ([paragraphs(1)[0] + "……剩余80%内容，开通会员即可阅读全文。"], "", "paywall"),
        (paragraphs(1), "<div><a>登录</a>后查看全文</div>", "paywall"),
        ([LEAD, "Subscribe to continue reading."], "", "paywall"),
        ([LEAD], "<p>This article is for subscribers only.</p>", "paywall"),
        ([LEAD[:-1] + "…"], NOT_FREE, "paywall"),
        (
            ["尊敬的用户：网站正在升级维护，预计两小时后恢复，给您带来不便，敬请谅解。"],
            "",
            "maintenance",
        ),
        (["We are down for scheduled maintenance. Please check back soon."], "", "maintenance"),
        (["记者获悉，购票系统今晚将停机维护两小时，铁路部门请旅客稍后再试。"], "", None),
        (["多家报纸今年开始推行付费阅读，订阅人数明显增加。", *paragraphs(1)], "", None),
        ([LEAD], NOT_FREE + "<p>Subscribe to our newsletter. Log in to comment.</p>", None),
    ],
)
def test_teasers_and_notices_are_told_from_news_about_them(lines, beside, flaw):
    assert flaw_of(article("x", lines).replace("<footer>", f"{beside}<footer>")) == flaw


@pytest.mark.parametrize(
    ("link", "url", "is_other"),
    [
        ("h/a/1001.html", "h/a/2077.html", True),
        ("h/a/view?id=1", "h/a/view?id=2", True),
        ("h/edu/1001.html", "h/war/1001.html", True),
        ("h/a/1001.html", "h/junshi/1001.html", True),
        ("h/edu/20260301/101.html", "h/society/20260301/102.html", True),
        ("h/a/1001.html", "m.h/news/1001.html?from=pc", False),
        ("h/a/101", "h/a/101/war-on-waste", False),
        ("h/a/1001-old-title", "h/a/1001-new-title", False),
        ("h/a/101.html", "h/a/101_1.html", False),
        ("h/a/go?to=5", "h/2026/0301/2077.html", False),
    ],
)
def test_a_redirect_to_another_article_is_told_from_a_move(link, url, is_other):
    key = SITE.listings["edu"][0].key
    assert leads_elsewhere(f"http://{link}", f"http://{url}", key, SITE) == is_other


def test_only_articles_fill_the_quota_and_each_has_its_own_label(project, site):
    site.add_section("edu", 9)
    site.add_section("war", 5)
    notice = article("x", ["系统维护中，请稍后再试。" + text_of("x")[:60]])
    site.pages |= {
        "/a/edu-0.html": redirect("/a/war-4.html"),
        "/a/edu-1.html": article("x", [paragraphs("x")[0], "订阅后继续阅读"]),
        "/a/edu-2.html": [notice, article("edu-2")],
        "/a/go?to=3": redirect("/a/war-3.html"),
    }
    site.pages["/edu/1"] = Reply(site.pages["/edu/1"].replace("edu-3.html", "go?to=3"), wait=0.3)
    project.use(site.described("edu", "war")).run()
    rows, summary = project.extract()
    assert [(row["label"], name_of(row)) for row in rows] == [
        *(("edu", f"edu-{n}") for n in range(4, 9)),
        *(("war", f"war-{n}") for n in range(5)),
    ]
    dropped = {"dropped_other_article": 2, "dropped_paywall": 1, "dropped_maintenance": 1}
    assert summary["edu"] == {"fetched": 9, "kept": 5} | dropped
    project.use(site.described("edu"), per_category=6).run()
    assert "edu-2" in map(name_of, project.extract()[0])


@pytest.mark.skipif(not DATA.exists(), reason="needs AMSCLUSTER_DATA")
def test_real_news_is_seldom_taken_for_a_notice_or_for_a_first_page():
    for name in ("sogou9", "news6", "bbc5"):
        texts = pq.read_table(DATA / f"corpora/{name}.parquet")["text"].to_pylist()
        short = [text for text in texts if len(text) < 2400]
        taken = [
            t for t in short if is_teaser(t, "") or (len(t) < 600 and notice_in("", normalise(t)))
        ]
        assert len(taken) <= len(texts) / 1000, taken
    url = "http://news.invalid/2020/1.html"
    pages = {path.stem: decode(path.read_bytes()) for path in (DATA / "pages").glob("*.html")}
    paged = [name for name, html in pages.items() if next_page([url], pager_links(html, url))]
    assert paged == ["xinhuanet_2"]  # the one that has a pager
