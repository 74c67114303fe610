import pytest

from amscluster.text.cleaning import Cleaner
from amscluster.text.count import tokenise
from amscluster.text.credits import without_credits
from amscluster.text.options import TextOptions

LETTERS = str.maketrans("0123456789", "bcdfghjklm")
NEWS = "青岚县今天发生地震，救援队已经抵达。"


@pytest.mark.parametrize(
    "wrapping",
    [
        "中新网青岚4月3日电(童某){}",
        "新华社北京3月11日电 (记者 王某){}",
        "\u3000\u3000本报讯（通讯员 李某 记者 高某）{}\n【编辑:苏某】",
        "{}（总台央视记者 张某）",
        "{} ...展开全文",
        "LONDON, March 3 (Reuters) - {}",
        "{} The post Quake Hits Qinglan appeared first on Fund News.",
    ],
)
def test_credits_go(wrapping):
    assert without_credits(wrapping.format(NEWS)) == NEWS


@pytest.mark.parametrize(
    "text",
    [
        "3月5日电影上映，票房过亿。",
        "记者了解到，会议（记者会在下午举行，另行通知）已经推迟。",
        "作者：写作是一种生活，也是一种责任。",
        "The post office appeared closed on Monday.",
        "本报讯",
    ],
)
def test_news_that_looks_like_a_credit_stays(text):
    assert without_credits(text) == text


def test_a_model_that_learnt_with_credits_keeps_reading_them():
    text, stored = f"中新网4月3日电{NEWS}", Cleaner(TextOptions()).to_json()
    assert Cleaner.from_json(stored).clean([""], [text]).bodies == [NEWS]
    stored["drops_credits"] = False
    assert Cleaner.from_json(stored).clean([""], [text]).bodies == [text]


def test_a_title_that_is_all_boilerplate_is_still_the_headline():
    titles = [f"7月{day}日晚间财经要闻集锦" for day in range(1, 29)]
    bodies = [" ".join(f"w{day}x{n}" for n in range(30)).translate(LETTERS) for day in range(28)]
    left = Cleaner.learn(titles, bodies, TextOptions()).clean(titles, bodies)
    assert left.titles[0] == "7"
    assert left.headlines == titles


def test_links_that_every_text_has_leave_no_words():
    words = [f"w{row}x".translate(LETTERS) for row in range(60)]
    texts = [f"{w}a {w}b {w}c {w}d {w}e [URL:https://s.example/{w}?containerid=1]" for w in words]
    left = Cleaner.learn([""] * 60, texts, TextOptions()).clean([""] * 60, texts)
    assert set(tokenise(left.bodies, TextOptions()).terms.to_pylist()) == {
        word + end for word in words for end in "abcde"
    }
