import json
from collections import Counter
from datetime import date, time
from itertools import pairwise

import pytest

from amscluster import InputError, read_corpus
from amscluster.corpus.pages.article import Article, Selectors, extract_article

TITLE = "各地陆续公布今年的工作安排"
FOOTER = """<div><p>免责声明：本文仅代表作者个人观点，与本网无关，其中的文字和内容
未经本站证实，请读者仅作参考，并请自行核实相关内容。</p>
<p>体育频道 版权所有，未经授权禁止转载。</p></div>"""


def page(body, after="", byline="2024年3月5日 09:30 来源：本站", head=""):
    return f"""<head><title>{TITLE}_体育频道_示例网</title>{head}</head>
    <div>今天是2025年1月1日 星期三</div><ul><li><a href="/">首页</a><li><a href="/s">体育</a></ul>
    <div><div>当前位置：<a href="/">首页</a> &gt; 体育 &gt; 正文</div>
    <h1>{TITLE}</h1><div id="when">{byline}</div><div id="main">{body}</div>{after}</div>{FOOTER}"""


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def test_selectors_come_first(texts):
    html = page(f"<p>{texts[0]}<b>!</b><br>b</p><div class=ad>x</div><script>y</script>")
    article = extract_article(html, None, Selectors("#main, #main p", "h1", "#when", (".ad",)))
    assert article == Article(TITLE, f"{texts[0]}!\nb", date(2024, 3, 5))


@pytest.mark.parametrize("stamp", ["1709568000", "1709568000000"])
def test_html_and_epoch_dates_in_textareas(texts, stamp):
    html = f"<textarea id=a>{paragraphs(texts)}</textarea><textarea id=t>{stamp}</textarea>"
    article = extract_article(html, selectors=Selectors(body="#a", date="#t"))
    assert (article.text, article.date) == ("\n".join(texts), date(2024, 3, 5))
    assert extract_article(html).text == "\n".join(texts)


def test_a_missed_selector_is_named_and_made_up_for(texts):
    article = extract_article(page(paragraphs(texts)), None, Selectors("#old", "h1", "#gone"))
    assert article == Article(
        TITLE, "\n".join(texts), date(2024, 3, 5), ("body", "date"), time(9, 30)
    )


@pytest.mark.parametrize("selectors", [None, Selectors(body="#main")])
def test_a_gallery_has_no_text(selectors):
    assert extract_article(page("<img src=a.jpg>"), None, selectors).text == ""


def test_an_unmarked_footer_does_not_stand_in_for_a_gallery():
    after = '<p><a href="/a">另一篇体育文章的标题</a>' * 4 + "<p>体育频道每天更新，欢迎收藏。"
    assert extract_article(page("<img src=a.jpg>", after)).text == ""


def test_a_bad_selector_is_named():
    with pytest.raises(InputError, match=r"div\[\["):
        extract_article("<p>", None, Selectors(body="div[["))


@pytest.mark.parametrize(
    "after",
    [
        '<div class="comments">' + "<p>我觉得这篇文章写得很好，希望以后多看到这样的报道。</p>" * 4,
        "<ul>" + '<li><a href="/a">另一篇体育文章的标题</a><p>另一篇的摘要，有一两句话。</p>' * 9,
        "<aside>" + "<p>体育频道每天为您提供最新的赛事报道，欢迎订阅。</p>" * 3,
    ],
    ids=["comments", "teasers", "aside"],
)
def test_a_short_article_is_not_padded(texts, after):
    article = extract_article(page(paragraphs([texts[0], "（责任编辑：体育组）"]), after))
    assert article == Article(TITLE, texts[0], date(2024, 3, 5), (), time(9, 30))


def test_a_sites_name_is_not_the_title(texts):
    html = f"<title>{TITLE} - 示例省示例市教育新闻网</title><h1>示例省示例市教育新闻网</h1>"
    assert extract_article(f"{html}<div>{TITLE}</div><div>{paragraphs(texts)}").title == TITLE


def test_a_body_in_sections_is_whole(texts):
    section = f"<section><div>{paragraphs(texts)}</div></section><div class=ad>买，买，买。</div>"
    assert extract_article(page(section * 3)).text == "\n".join(texts * 3)


@pytest.mark.parametrize("box", ["<div class=intro><p>{}</p></div>", "<p>{}</p>", "<h2>{}</h2>"])
def test_a_lead_that_stands_apart_is_kept(texts, box):
    lead = "记者从有关部门获悉，今年的各项工作安排已经确定。"
    rest = f"<div>{paragraphs(texts * 4)}</div>"
    assert extract_article(page(box.format(lead) + rest)).text == "\n".join([lead, *texts * 4])
    for summary in (texts[0], f"摘要：{lead}"):
        assert extract_article(page(box.format(summary) + rest)).text == "\n".join(texts * 4)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<div class=x1>春季车展本周开幕，快来领取你的门票吧。</div>", ""),
        ("<div class=x1><p>春季车展本周开幕，三百款新车等你来看！</p></div>", ""),
        ("", "<div class=x2><p>示例财经</p><p>每天一份早报。欢迎订阅，不再错过。</p></div>"),
        ("", "<div class=x2><p>示例商城春季大促，全场商品五折起，数量有限。</p></div>"),
        ("", "<p>Like what you read? Subscribe to our newsletter for more.</p>"),
    ],
)
def test_promotions_around_the_body_are_dropped(texts, before, after):
    body = f"{before}<div class=article-body>{paragraphs(texts[:2])}</div>{after}"
    assert extract_article(page(body)).text == "\n".join(texts[:2])


def test_an_article_may_quote_a_call_to_action(texts):
    lines = [*texts, "骗子在短信中写道，点击链接即可退款。", *texts]
    assert extract_article(page(paragraphs(lines))).text == "\n".join(lines)


@pytest.mark.parametrize(
    ("head", "byline"),
    [
        ('<meta name="DC.date" content="2024-03-05">', ""),
        ('<meta name="dcterms.created" content="2024-03-05">', ""),
        ('<meta name="x-pub-date" content="2024-03-05"><meta name=date content=2025-01-01>', ""),
        ('<link rel="canonical" href="http://a.test/2024/03/05/a.html">', ""),
        ("", '<span itemprop="datePublished" content="2024-03-05">昨天</span>'),
        ("", '<time datetime="2024-03-05T09:00:00+08:00">3小时前</time>'),
    ],
)
def test_dates_in_the_usual_places(texts, head, byline):
    assert extract_article(page(paragraphs(texts), "", byline, head)).date == date(2024, 3, 5)


def test_a_date_is_right_or_empty(texts):
    body = paragraphs(["会议于2020年1月2日举行。", *texts])
    related = '<p><a href="/a">另一篇文章的标题</a> 2021-02-03</p>'
    meta = '<meta property="article:published_time" content="2024-03-06T10:00:00+08:00">'
    assert extract_article(page(body, related, byline="")).date is None
    assert extract_article(page(body, byline="", head=meta)).date == date(2024, 3, 6)
    assert extract_article(page(body, head=meta)).date is None
    url = "http://a.test/2024/03-05/1.html"
    assert extract_article(page(body, head=meta), url).date == date(2024, 3, 5)


@pytest.mark.parametrize("html", ["", "<frameset>", "<div>" * 20_000, "\0\ud800"], ids=len)
def test_odd_pages_are_empty(html):
    assert extract_article(html) == Article(None, "", None)


def test_real_pages(real_data):
    def bigrams(text):
        return Counter(pairwise("".join(text.split())))

    corpus = read_corpus(real_data / "pages").to_pydict()
    texts = dict(zip(corpus["id"], corpus["text"], strict=True))
    scores = []
    for line in (real_data / "pages.jsonl").read_text("utf-8").splitlines():
        gold = json.loads(line)
        ours, theirs = bigrams(texts[gold["file"]]), bigrams(gold["body"])
        scores.append(2 * (ours & theirs).total() / (ours.total() + theirs.total()))
    assert sum(scores) / len(scores) >= 0.975
    assert min(scores) >= 0.5


POST = """<head><meta property="og:title" content="{title}">
<meta property="og:description" content="{summary}"></head><body><h1>{title}</h1>{body}
<div><span>喜欢就点一下，再点一下可以取消。</span></div><script>var ct = "1709602215";</script>"""


def test_a_post_whose_date_and_body_a_script_shows(texts):
    body = f'<div id="js_content" style="visibility: hidden">{texts[0]}</div>'
    article = extract_article(POST.format(title="高考安排公布", summary="摘要", body=body))
    assert article == Article("高考安排公布", texts[0], date(2024, 3, 5), (), time(9, 30, 15))


@pytest.mark.parametrize("body", ["", '<div id="js_content"><img src="a.png"></div>'])
@pytest.mark.parametrize("summary", ["", "九张图看懂今年的高考。"])
def test_a_page_with_no_body_has_its_description_or_nothing(body, summary):
    html = POST.format(title="高考安排公布", summary=summary, body=body)
    assert extract_article(html).text == summary


@pytest.mark.parametrize(
    "layout",
    [
        "<title>动态--云岭棋院官方网站</title>{article}<div><p>云岭棋院官方网站</p></div>",
        "<title>云岭棋院官方网站</title><div>云岭棋院官方网站</div><a href=/>首页</a>{article}",
        "<title>云岭棋院官方网站</title>{article}",
    ],
)
@pytest.mark.parametrize("tag", ["h2", "h5"])
def test_the_headline_is_above_the_byline_when_the_title_is_the_sites(texts, layout, tag):
    head = f"<{tag}>少年棋手夺得省赛冠军</{tag}><div>发布时间：2024-03-05 来源：棋院</div>"
    body = "".join(f"<p>{text}</p>" for text in texts)
    article = extract_article(layout.format(article=f"<div>{head}<div>{body}</div></div>"))
    assert article == Article("少年棋手夺得省赛冠军", "\n".join(texts), date(2024, 3, 5))
