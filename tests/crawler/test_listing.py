"""Each form of listing, read without a server."""

import datetime as dt
import gzip
from itertools import islice

import pytest
from amscluster_crawler.listings.read import read_listing
from amscluster_crawler.listings.rows import ListingError
from amscluster_crawler.site import Listing, numbered_urls

BASE = "http://news.invalid/edu/index.html"
ONE, TWO = "http://news.invalid/a/1.html", "http://news.invalid/a/2.html?x=1&y=2"
ESCAPED = TWO.replace("&", "&amp;")
SITEMAP = (
    '<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" '
    f'xmlns:image="i"><url><loc>\n {ONE}\n</loc><image:image><image:loc>http://news.invalid/a/p.jpg'
    f"</image:loc></image:image></url><url><loc>{ESCAPED}</loc></url></urlset>"
)
FORMS = {
    "html": (f'<a href="../a/1.html#top">一</a><a>无</a><a href=" {ESCAPED} ">二</a>', {}),
    "html with base": ('<base href="/a/"><a href="1.html"></a><a href="2.html?x=1&y=2"></a>', {}),
    "html rows": (
        f'<a href="/a/9.html"></a><h3><a href="{ONE}"></a></h3><h3><a href="{ESCAPED}"></a></h3>',
        {"rows": "h3"},
    ),
    "rss in gbk with a bare ampersand": (
        f'<?xml version="1.0" encoding="gb2312"?><rss><channel><link>{BASE}</link><item><title>'
        f"教育部发布通知</title><link><![CDATA[{ONE}]]></link></item><item><link>{TWO}</link></item>"
        "</channel></rss>".encode("gbk"),
        {},
    ),
    "rss with guids and a bom": (
        f"\ufeff<rss><channel><item><guid>{ONE}</guid></item><item><link>{ESCAPED}</link>"
        "<guid isPermaLink='false'>7</guid></item></channel></rss>",
        {},
    ),
    "atom": (
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/a/9"/>'
        f'<link href="/a/1.html"/></entry><entry><link rel="alternate" href="{ESCAPED}"/></entry>'
        "</feed>",
        {},
    ),
    "atom with xml:base": (
        '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/新/闻/"><entry xml:base="../../a/">'
        '<link href="1.html"/></entry><entry><link xml:base="/a/" href="2.html?x=1&amp;y=2"/>'
        "</entry></feed>",
        {},
    ),
    "atom with a faulty tag": (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{ONE}"/><:a/></entry>'
        f'<entry><link href="{ESCAPED}"/></entry></feed>',
        {},
    ),
    "html with Scrapy's selector": (
        f'<a href="/a/9.html"></a><h3><a href="{ONE}"></a><a href="{ESCAPED}"></a></h3>',
        {"link": "h3 a::attr(href)"},
    ),
    "text sitemap": (f"\ufeff{ONE}\r\n\r\n{TWO} \r\n", {}),
    "packed text sitemap": (gzip.compress(f"{ONE}\n{TWO}".encode()), {}),
    "links with a password": (f"{ONE}\n{TWO}".replace("//", "//me:secret@"), {}),
    "sitemap": (SITEMAP, {}),
    "packed sitemap": (gzip.compress(SITEMAP.encode()), {}),
    "json": (f'{{"data": [{{"u": "/a/1.html", "t": "题"}}, {{"u": "{TWO}"}}]}}', {}),
    "json with paths": (
        '{"data": {"items": [{"id": "1.html"}, {}, {"id": "2.html?x=1&y=2"}]}}',
        {"rows": "data.items", "link": "id", "link_template": "/a/{}"},
    ),
    "jsonp": (
        f'/**/ try{{cb_1([{{"u": "{ONE}"}}, {{"u": "{TWO}"}}]);}}catch(e){{}}',
        {"link": "u"},
    ),
    "loose script": (
        f"<script>var docArr = []; docArr = [{{url: '{ONE}', n: 1,}}, {{url: '{TWO}'}},];</script>",
        {"variable": "docArr", "link": "url"},
    ),
    "script with no settings": (
        f'<html><script>var d = [{{"url": "{ONE}"}}, {{"url": "{TWO}"}}]'.replace("/", "\\/")
        + "</script></html>",
        {},
    ),
}


def read(body, **settings):
    body = body.encode() if isinstance(body, str) else body
    return read_listing(body, BASE, Listing(url=BASE, **settings), max_bytes=10_000)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_its_links(form):
    body, settings = FORMS[form]
    assert [row.url for row in read(body, **settings).rows] == [ONE, TWO]


@pytest.mark.parametrize(
    "pager",
    [
        '<link rel="next" href="p2">',
        '<a href="p0">上一页</a><a href="p2">下一页 &gt;</a><a href="p9">末页</a>',
        '<a href="a9">»</a><a href="p2">›</a>',
        '<a href="/a/1.html">Next year\'s exams</a><a href="p2">Next »</a>',
        '<a href="javascript:go()">下一页</a><li class="next"><a href="p2"></a></li>',
        '<feed><link rel="next" href="p2"/></feed>',
    ],
)
def test_the_next_page_is_found(pager):
    assert read(pager).next_urls == ["http://news.invalid/edu/p2"]


@pytest.mark.parametrize(
    ("body", "settings"),
    [
        ('<li><i>【教育】</i><a href="/a/1">一</a></li>', {"rows": "li", "label_from": "i"}),
        ('[{"u": "/a/1", "tags": ["教育"]}]', {"link": "u", "label_from": "tags"}),
        ("<rss><item><link>/a/1</link><category>教育</category></item></rss>", {}),
    ],
)
def test_rows_carry_their_labels(body, settings):
    assert [row.labels for row in read(body, label="教育", **settings).rows] == [("教育",)]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (gzip.compress(b" " * 1_000_000), "max_page_mb"),
        (gzip.compress(b" " * 1_000_000) * 53, "50 MB"),
        (SITEMAP[:-20], "cut short"),
        (gzip.compress(SITEMAP.encode())[:30], "damaged"),
        ('{"list": [1, 2', "JSON"),
        ("[" * 5000 + "]" * 5000, "JSON"),
    ],
    ids=["swelling", "past any sitemap", "cut sitemap", "cut gzip", "cut json", "deep json"],
)
def test_a_page_that_cannot_be_read_says_why(body, cause):
    with pytest.raises(ListingError, match=cause):
        read(body)


FEEDS = {
    "rss": "<rss><channel>{}</channel></rss>",
    "atom": '<feed xmlns="http://www.w3.org/2005/Atom">{}</feed>',
    "rdf": '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    'xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">{}</rdf:RDF>',
    "sitemap": "<urlset>{}</urlset>",
    "index": "<sitemapindex>{}</sitemapindex>",
}
ENTRIES = {
    "rss": "<item><title>{}</title><link>{}</link></item>",
    "atom": '<entry><title>{}</title><link href="{}"/></entry>',
    "sitemap": "<url><news:title>{}</news:title><loc>{}</loc></url>",
    "index": "<sitemap><note>{}</note><loc>{}</loc></sitemap>",
}
SLIPS = [
    *("甲&nbsp;乙", "&unknown;", "AT&T", "1 < 2", "a<b", "a<b and c", "<论语>", "甲\x0b\x00乙"),
    *("&#11;&#xD800;&#9999999;", "一<br>二", "<b>粗</i>", "]]>", "<img src=a.png>", "<!-- & -->"),
]


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize("kind", ENTRIES)
def test_a_slip_in_one_title_spoils_no_link(kind, slip):
    links = [f"{ONE}?id={n}&copy=1&region=cn" for n in range(4)]
    written = [links[0], links[1].replace("&", "&amp;"), links[2].replace("&", "&#38;"), links[3]]
    entries = map(ENTRIES[kind].format, [slip, "二", "三", "四"], written)
    page = read(FEEDS[kind].format("".join(entries)))
    assert (page.next_urls or [row.url for row in page.rows]) == links


@pytest.mark.parametrize(
    ("kind", "entry", "labels"),
    [
        (
            "rdf",
            f"<item><link>{ONE}</link><tags>甲</tags><dc:subject>教育</dc:subject>"
            "<dc:date>2026-03-01T09:00:00+08:00</dc:date></item>",
            ("教育",),
        ),
        (
            "atom",
            f'<entry><link type="application/pdf" href="/a/1.pdf"/><link href="{ONE}"/>'
            '<link hreflang="en" href="/en/1.html"/><category term="edu" label="教育"/>'
            "<published>2026-02-28T20:00:00Z</published></entry>",
            ("edu", "教育"),
        ),
        (
            "rss",
            f"<item><link>{ONE}</link><pubDate>Sun, 01 Mar 26 09:00 +0800</pubDate></item>",
            (),
        ),
        ("rss", f"<item><link>{ONE}</link><pubDate>28 Feb 26 20:00:00 GMT</pubDate></item>", ()),
        ("rss", f"<item><link>{ONE}</link><pubDate>2026-03-01 23:00:00</pubDate></item>", ()),
        ("rss", f"<item><link/><guid>{ONE}</guid><pubDate>2026年3月1日</pubDate></item>", ()),
    ],
)
def test_a_feed_gives_its_page_its_labels_and_its_day(kind, entry, labels):
    (row,) = read(FEEDS[kind].format(entry)).rows
    assert (row.url, row.labels, row.first_day()) == (ONE, labels, dt.date(2026, 3, 1))


@pytest.mark.parametrize(
    ("encoding", "query"),
    [
        ("gbk", "%BD%CC%D3%FD"),
        ("big5", "%B1%D0%A8%7C"),
        ("utf-8", "%E6%95%99%E8%82%B2"),
        ("utf-16", "%E6%95%99%E8%82%B2"),
    ],
)
def test_a_query_is_in_its_pages_encoding_and_a_path_in_utf8(encoding, query):
    html = (
        "<html><p>今天的教育新聞都在本市中小學的公告上面</p>"
        '<a href="/教/1?c=教育&x=%41">一</a><a href="?c=教育&p=2">下一頁</a>'
    )
    page = read(html.encode(encoding))
    assert page.rows[0].url == f"http://news.invalid/%E6%95%99/1?c={query}&x=%41"
    assert page.next_urls == [f"{BASE}?c={query}&p=2"]


def test_a_feed_cannot_read_local_files(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    entity = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    (row,) = read(f"{entity}<rss><item><link>/a/1&x;</link></item></rss>").rows
    assert row.url == "http://news.invalid/a/1&x"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"url": "http://h/list"}, ["list"]),
        ({"url": "http://h/?o={page}", "start": 0, "step": 20}, ["?o=0", "?o=20", "?o=40"]),
        (
            {"url": "http://h/a.js", "later_urls": "http://h/a_{page:02d}.js"},
            ["a.js", "a_02.js", "a_03.js"],
        ),
        ({"url": "http://h/{date:%Y/%m%d}"}, ["2028/0301", "2028/0229", "2028/0228"]),
    ],
)
def test_pages_are_numbered_and_dates_go_backwards(settings, expected):
    urls = numbered_urls(Listing(**settings), dt.date(2028, 3, 1))
    assert [url.removeprefix("http://h/") for url in islice(urls, 3)] == expected
