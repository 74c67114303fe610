import random

import numpy as np
import pytest
import samples
from hypothesis import given, settings
from hypothesis import strategies as st

from amscluster.text.cleaning import Cleaner
from amscluster.text.count import tokenise
from amscluster.text.markup import visible
from amscluster.text.options import TextOptions
from amscluster.util.errors import InputError

FOOTERS = [
    "本稿由临江都市报全媒体编辑部制作，未经书面许可不得转载，线索热线全年无休。",
    "扫描二维码下载紫鸢客户端，每日签到领取积分，好礼换不停！",
    "Sign up for the Harbour Post newsletter. All rights reserved, in 12 countries.",
]
ARTICLES = random.Random(0).sample(samples.texts(), 200)


def learn(bodies, titles=None):
    return Cleaner.learn(titles or [""] * len(bodies), bodies, TextOptions())


def cleaned(bodies, cleaner=None):
    return (cleaner or learn(bodies)).clean([""] * len(bodies), bodies).bodies


def letters(texts):
    return ["".join(filter(str.isalpha, text)) for text in texts]


def dealt(texts, form):
    return [form.format(text=text, extra=FOOTERS[n % 3]) for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("length", "form"),
    [
        (None, "{text}{extra}"),
        (None, "{extra}\n{text}"),
        (60, "{text}{extra}"),  # mostly cut in mid-clause, so that the footer runs on
        (20, "{text}\n{extra}"),
    ],
)
def test_notices_go_and_the_articles_stay(length, form):
    texts = [text[:length] for text in ARTICLES]
    left, expected = letters(cleaned(dealt(texts, form))), letters(cleaned(texts))
    assert np.mean([a == b for a, b in zip(left, expected, strict=True)]) > 0.95
    assert not any(word in text for text in left for word in ("临江", "二维码", "Sign", "rights"))
    assert len("".join(left)) > 0.97 * len("".join(letters(texts)))


def test_an_advert_inside_the_text_goes():
    texts = [text.replace("。", "。" + FOOTERS[1], 1) for text in ARTICLES]
    assert not any("紫鸢" in text for text in cleaned(texts))


def test_a_notice_of_one_clause_that_runs_on_goes():
    texts = [text[:50] + "更多内容请看紫鸢新闻网" * (n % 2) for n, text in enumerate(ARTICLES)]
    assert not any("紫鸢" in text for text in cleaned(texts))


def test_a_notice_with_names_inside_its_clauses_goes():
    names = [a + b + c for a in "王李张刘陈" for b in "明芳伟静敏丽强磊" for c in "军洋勇艳杰"]
    pairs = zip(ARTICLES, names, strict=True)
    texts = [f"{text}本文由{name}撰写并授权紫鸢网交{name}独家首发" for text, name in pairs]
    assert not any("紫鸢" in text for text in cleaned(texts))


def test_one_desks_advert_goes():
    desk = samples.texts()[:40]
    texts = [FOOTERS[1] + text if text in desk else text for text in ARTICLES]
    assert not any("紫鸢" in text for text in cleaned(texts))


def test_a_link_that_one_desk_repeats_goes():
    desk = samples.texts()[:40]
    texts = [text.replace("，", "(快照,留言)，", 3) if text in desk else text for text in ARTICLES]
    assert not any("快照" in text for text in cleaned(texts))


def test_credits_and_paging_go_whatever_their_numbers():
    texts = [
        f"{text}\n上一页 [{n}] 下一页（责任编辑：{'王李张刘'[n % 4]}{'明芳伟静敏'[n % 5]}）"
        for n, text in enumerate(ARTICLES)
    ]
    assert not any("一页" in text or "责任编辑" in text for text in cleaned(texts))


def test_the_editor_of_one_subject_goes_with_the_credit():
    own = [f"{city}股市收盘时指数上涨而且成交放大" for city in "京津沪渝汉宁杭穗"]
    texts = [f"{text}责任编辑：{'王李张刘'[n % 4]}明" for n, text in enumerate(ARTICLES)]
    texts += [f"{text}3%-----责任编辑：钱小满" for text in own]
    assert not any("钱小满" in text for text in cleaned(texts))


def test_a_sites_name_goes_from_titles_and_is_no_term():
    desks = ["体育", "财经", "教育", "军事", "健康", "科技"]
    titles = [f"{text[:15]}_搜狐{desks[n % 6]}" for n, text in enumerate(ARTICLES)]
    bodies = ["搜狐记者获悉" + ARTICLES[0], *ARTICLES[1:]]
    cleaner = learn(bodies, titles)
    articles = cleaner.clean(titles, bodies)
    assert not any("搜狐" in title for title in articles.titles)
    assert "搜狐" in articles.bodies[0]
    assert "搜狐" not in tokenise(articles.bodies, cleaner.options).terms.to_pylist()


def test_a_sentence_that_reports_of_one_event_share_stays():
    quote = "市长表示，跨江大桥坍塌的原因将彻查到底，绝不姑息任何责任人。"
    own = [
        "跨江大桥昨夜坍塌，三辆货车坠江，救援队连夜打捞。",
        "专家赶赴坍塌现场，发现跨江大桥的桥墩早有裂缝。",
        "大桥坍塌以后轮渡恢复运行，两岸居民排队过江。",
        "坠江货车的司机获救，回忆大桥坍塌只在一瞬间。",
        "承建跨江大桥的公司被查封，桥墩图纸已经封存。",
        "救援队在坍塌的桥墩下找到最后一辆坠江货车。",
        "交通部门排查全省桥墩，大桥坍塌敲响了警钟。",
        "遇难者家属来到跨江大桥，向救援队鞠躬致谢。",
    ]
    left = cleaned(dealt([text + quote for text in own] + ARTICLES, "{text}{extra}"))
    assert letters(left[:8]) == letters(text + quote for text in own)


def test_headlines_that_start_with_one_event_keep_it():
    ends = ["救援", "救援继续", "救援队赶到", "救援已结束", "调查", "调查开始", "调查报告公布"]
    headlines = [f"跨江大桥坍塌事故{end}" for end in ends]
    assert cleaned(headlines + [text[:20] for text in ARTICLES])[:7] == headlines


def test_words_that_differ_in_their_digits_are_not_one():
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(900)}" for _ in range(40)) for _ in range(100)]
    assert cleaned(texts) == texts


def test_reprints_are_not_boilerplate():
    credits = [f"来源：{city}晚报，编辑{name}" for city in "京津沪渝汉" for name in "甲乙丙丁"]
    left = cleaned([ARTICLES[0] + credit for credit in credits] + ARTICLES[1:])
    assert all(text.startswith(ARTICLES[0][:-1]) for text in left[:20])


CLEANER = learn(dealt([text[:60] for text in ARTICLES], "{text}{extra}"))
PIECES = st.text(max_size=12) | st.sampled_from([*FOOTERS, ARTICLES[0][:30], "<p>", "\uffff", "\n"])


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(st.lists(PIECES, max_size=4).map("".join), max_size=12))
def test_a_document_is_cleaned_alike_in_any_company(texts):
    assert cleaned(texts, CLEANER) == [cleaned([text], CLEANER)[0] for text in texts]
    learn(texts * 6)  # and nothing is too odd to learn from


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ('<p style="line-height:28px"><span>春耕</span>开始</p><p>了', "春耕开始 了"),
        ("&lt;div class=&quot;a&quot;&gt;Rates rise&lt;/div&gt;", "Rates rise"),
        ('<style>p{margin:0}</style>春耕<script>var a</script><img src="a.p', "春耕"),
        ("<![CDATA[春耕<br>开始]]>", "春耕 开始"),
        ("[color=red][b]春耕[/b][/color][img]a/b.png[/img]", "春耕"),
        ("![cover](img/a.png)春耕[详情](/news/1.html)", "春耕[详情]"),
        (r"\u3000\u3000春耕\r\n\xa0\u5f00\u59cb\ud83d\ude00", "春耕 开始😀"),
        ("if a<b and c>d, read <Hamlet> [sic]", "if a<b and c>d, read <Hamlet> [sic]"),
        ("价格<a 型号=3 之后的正文", "价格<a 型号=3 之后的正文"),
        ("<p>if a<b n=3 holds, it rises</p>", "if a<b n=3 holds, it rises"),
        ("&lt;b class=x 春耕开始", "<b class=x 春耕开始"),
        ("春耕<!-- 开始", "春耕<!-- 开始"),
        (r"\xe6\x98\xa5\xe8\x80\x95\nstarts", "春耕 starts"),
        (r"\theta on \\server\news", r"\theta on \\server\news"),
        (r"Open C:\temp\report", r"Open C:\temp\report"),
        *(
            (cell, "")
            for cell in ["N/A", " null", "#N/A", "404", "NaN", "暂无内容", "<p>无</p>", "-"]
        ),
        ("404 Not Found", ""),
        ("Null result", "Null result"),
    ],
)
def test_markup_and_placeholders_are_not_text(cell, words):
    assert " ".join(visible(cell).split()) == words


def test_a_script_without_spaces_is_refused_by_name():
    texts = ["รัฐบาลประกาศนโยบายใหม่", "ทีมฟุตบอลชนะการแข่งขัน"]
    with pytest.raises(InputError, match=r"Thai.*--segmenter whitespace"):
        learn(texts)
    cleaner = Cleaner.learn([""], ["ทีม ฟุตบอล"], TextOptions("whitespace"))
    assert tokenise(["ทีม ฟุตบอล"], cleaner.options).terms.to_pylist() == ["ทีม", "ฟุตบอล"]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("【扫描二维码下载紫鸢客户端·三夏时节】麦收过半", "【三夏时节】麦收过半"),
        ("【三夏时节，扫描二维码下载紫鸢客户端】麦收过半", "【三夏时节，】 麦收过半"),
        ("【扫描二维码下载紫鸢客户端】麦收过半", "麦收过半"),
    ],
)
def test_brackets_stay_or_go_in_pairs(text, left):
    assert cleaned([text], learn(dealt(ARTICLES, "{text}{extra}"))) == [left]
