"""What is taken out of a text or an address before others see it, and what is not."""

import time

import pyarrow as pa
import pytest

from amscluster.run.results.quoting import excerpt, readable, readable_column, sample_of
from amscluster.util.urls import without_secrets

SITE = "https://news.example/a"


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("?access_token=abc", ""),
        ("?Access-Token=a.b-c_d&id=7", "?id=7"),
        ("?id=7&apiKey=abc&app_secret=d&sig=e&page=2#top", "?id=7&page=2#top"),
        ("?token=a&password=b&sign=c", ""),
        ("?X-Amz-Credential=a%2Fb&X-Amz-Signature=c&v=1", "?v=1"),
        ("?OSSAccessKeyId=a&Expires=1&Signature=b%3D", "?Expires=1"),
        (";jsessionid=A1B2?id=7&PHPSESSID=c", "?id=7"),
        ("#access_token=abc&state=1", "#state=1"),
        ("#/read?id=7&session_id=abc", "#/read?id=7"),
        ("?id=7&amp;token=abc&amp;p=2", "?id=7&amp;p=2"),
        ("?to=%2Fb%3Faccess_token%3Dabc%26id%3D7&p=2", "?to=%2Fb%3Fid%3D7&p=2"),
        ("?__biz=MzA=&mid=1&sn=9f3a&key=8c1d77&pass_ticket=x%2B", "?__biz=MzA=&mid=1&sn=9f3a"),
        ("?sid=9f3a77c1&p=2", "?p=2"),
        ("?token=abc，然后", "，然后"),
        ("?token=abc. Then", ". Then"),
    ],
)
def test_secret_parameters_go(given, shown):
    assert without_secrets(SITE + given) == SITE + shown
    assert readable_column(pa.chunked_array([[SITE + given]]))[0].as_py() == readable(SITE + shown)


@pytest.mark.parametrize(
    "query",
    [
        *("id=7&page=2", "sid=101&key=12345", "key=economy", "key=%E5%8C%97%E4%BA%AC", "key=北京"),
        *("author=li&design=a1&monkey=b2&keyword=c3", "code=sh600519", "xsec_token=AB1", "task=a"),
    ],
)
def test_ordinary_parameters_stay(query):
    assert without_secrets(f"{SITE}?{query}") == f"{SITE}?{query}"


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("caf&eacute; <b>Hua</b>wei\nsecond line", "café Huawei\nsecond line"),
        ("<p>one</p><!-- note --><script>x=1</script><p>two</p>", "one\ntwo"),
        ("&lt;p&gt;escaped&lt;/p&gt;", "escaped"),
        ("第一段。<br>第二段。<br />", "第一段。\n第二段。\n"),
        ("<i>if</i> a<b and c>d", "if a<b and c>d"),
        ("Use the <br> tag if a<b and c>d.", None),
        ("换行用<br>标签，见<Hamlet>。", None),
        ("?x=1&region=cn", None),
        ("N/A", None),
    ],
)
def test_markup_goes_and_words_stay(given, shown):
    assert readable(given) == (shown or given)


@pytest.mark.parametrize(
    ("text", "kept", "shown"),
    [
        ("习近平总书记指出，要抓好春耕。", "要抓好春耕。", "习近平总书记指出，要抓好春耕。"),
        ("央视网消息（新闻联播）：以色列军方12日称，停火。", "停火。", None),
        ("今天（1月10日）开幕。", "今天（1） 开幕。", "今天（1月10日）开幕。"),
        ("开幕了。本报版权所有，未经书面许可不得转载或建立镜像。", "开幕了。", "开幕了。…"),
        (
            "The wire is for subscribers. The mayor quit.",
            "The mayor quit.",
            "…The mayor quit.",
        ),
        ("请拨打400-810-8888或写信到a.b@c.example。", None, "请拨打…或写信到…。"),
        ("2024-03-05 成交 4008108888 元", None, "2024-03-05 成交 4008108888 元"),
        ("字" * 50, None, "字" * 39 + "…"),
    ],
)
def test_an_excerpt_marks_every_cut(text, kept, shown):
    assert excerpt(text, kept, 40) == (shown or text)


@pytest.mark.parametrize(
    ("notice", "shown"),
    [
        ("热线：(010)8765 4321，欢迎读者随时提供新闻线索", "热线：…，欢迎读…"),
        ("desk@news.example takes your tips at any hour", "… takes your t…"),
        ("责任编辑：张三", "责任编辑…"),
    ],
)
def test_a_notice_is_only_sampled(notice, shown):
    assert sample_of(notice) == shown


@pytest.mark.parametrize("piece", ["<!--", "<a ", "&token=a", "?a.", "%26sig%3D", "a@"])
def test_a_long_odd_text_is_quick(piece):
    start = time.process_time()
    excerpt(readable("</p>" * (piece == "<a ") + piece * 30_000 + "="), None, 120)
    assert time.process_time() - start < 2
