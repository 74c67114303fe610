import numpy as np
import pyarrow as pa
import pytest

from amscluster.text.count import tokenise
from amscluster.text.options import TextOptions
from amscluster.text.phrases import Mentions, excerpts_of
from amscluster.text.weights import tfidf, words_of
from amscluster.topics.naming import Namer
from amscluster.topics.summary import Topic

OPTIONS = TextOptions()
PLACES = ["北京", "上海", "广州", "深圳", "成都", "武汉", "杭州", "南京"]


def namer(texts):
    counts = words_of(tokenise(texts, OPTIONS).counts())
    documents = pa.table({"title": [""] * len(texts), "text": texts})
    return Namer(tfidf(counts.matrix), counts.terms.to_pylist(), documents, OPTIONS)


def names(*groups):
    topics = [Topic(n, "", [], [], 1) for n in range(len(groups))]
    members = np.split(np.arange(sum(map(len, groups))), np.cumsum([*map(len, groups)])[:-1])
    described = namer([text for group in groups for text in group]).tree(topics, members)
    return [topic.name.split(" · ") for topic in described]


@pytest.mark.parametrize(
    ("term", "texts", "expected"),
    [
        ("新质", ["发展新质生产力", "新质生产力的内涵", "因为新质生产力很重要"], "新质生产力"),
        ("魏则", ["青年魏则西去世", "魏则西的父母", "谁该对魏则西负责"], "魏则西"),
        ("尼斯", ["汗尤尼斯发生激战", "撤出汗尤尼斯。", "在汗尤尼斯的医院"], "汗尤尼斯"),
        ("新质", ["發展新質生產力", "新質生產力的內涵", "因為新質生產力很重要"], "新质生产力"),
        ("以军", ["以军称已撤离", "以军称将继续", "以军称没有伤亡"], "以军"),
        ("大湾", ["粤港澳大湾区内", "粤港澳大湾区建设", "在粤港澳大湾区的"], "粤港澳大湾区"),
        ("广交会", ["第135届广交会", "第134届广交会开幕", "第133届广交会闭幕"], "广交会"),
        ("先锋", ["守望先锋更新", "玩守望先锋", "守望先锋联赛"], "守望先锋"),
        ("地震", ["发生5.6级地震", "一场4级地震后", "又有7级地震。"], "地震"),
        ("丁禹", ["看丁禹兮新剧", "丁禹兮回应", "和丁禹兮同台"], "丁禹兮"),
        (
            "约翰斯",
            ["据约翰斯·霍普金斯统计", "约翰斯·霍普金斯称", "在约翰斯·霍普金斯"],
            "约翰斯·霍普金斯",
        ),
        ("blair", ["Tony Blair said", "as Tony Blair said", "for Tony Blair's aide"], "Tony Blair"),
        (
            "nations",
            ["the Six Nations", "a Six Nations tie", "won the Six Nations."],
            "Six Nations",
        ),
        ("office", ["Box Office hit", "the box office", "a box office flop"], "box office"),
        ("art", ["The party", "Art fair", "modern art", "a start in art"], "art"),
        ("iphone", ["新款iPhone上市", "iPhone降价"], "iPhone"),
    ],
)
def test_a_term_is_shown_as_the_whole_phrase_that_the_texts_use(term, texts, expected):
    assert Mentions(term, excerpts_of(texts), OPTIONS).phrase(0.5) == expected


def test_fragments_name_nothing():
    war = [f"乌军{n}日称，{place}。俄军{n}日称，{place}。" for n, place in enumerate(PLACES, 1)]
    talks = [f"{place}，愿同。外长，愿同。" for place in PLACES]
    assert {"日称", "愿同"} <= set(tokenise(war + talks, OPTIONS).terms.to_pylist())
    first, second = names(war, talks)
    assert set(first[:2]) == {"乌军", "俄军"} and second[0] == "外长"
    assert not {"日称", "愿同"} & {*first, *second}


def test_what_a_number_leaves_behind_names_nothing():
    repos = [f"央行开展{days}天期逆回购，{place}" for days, place in enumerate(PLACES, 7)]
    assert "天期" in tokenise(repos, OPTIONS).terms.to_pylist()
    name, _ = names(repos, [f"足球，{place}" for place in PLACES])
    assert not any(part.startswith(("天", "期")) for part in name) and "央行" in "".join(name)


def test_a_name_prefers_the_words_of_headlines_and_has_no_filler():
    titles = ["volcano"] * 20 + ["bank"] * 40
    texts = ["spokesman, spokesman, spokesman, volcano"] * 17 + ["volcano, umbrella"] * 3
    counts = words_of(tokenise(texts + ["bank"] * 40, OPTIONS).counts())
    documents = pa.table({"title": titles, "text": texts + ["bank"] * 40})
    named = Namer(tfidf(counts.matrix), counts.terms.to_pylist(), documents, OPTIONS)
    assert named.describe(Topic(0, "", [], [], 1), np.arange(20)).name == "volcano · spokesman"


def test_a_name_speaks_of_the_smaller_half_of_a_group_too():
    mixed = ["football, goalkeeper, striker, referee"] * 12 + ["tennis, racket"] * 6
    name, _ = names(mixed, ["shares, profits"] * 18)
    assert {"tennis", "racket"} & set(name) and {"football", "goalkeeper"} & set(name)


def test_subtopics_are_named_by_what_tells_them_from_their_siblings():
    texts = ["sport, league, football"] * 10 + ["sport, league, tennis"] * 10 + ["bank"] * 40
    topics = [Topic(0, "", [], [], 1), *(Topic(n, "", [], [], 1, "subtopic", 0) for n in (0, 1))]
    tree = namer(texts).tree(topics, [np.arange(20), np.arange(10), np.arange(10, 20)])
    firsts = [topic.name.split(" · ")[0] for topic in tree]
    assert firsts[0] in ("sport", "league") and firsts[1:] == ["football", "tennis"]


def test_no_two_siblings_share_a_name_and_none_is_empty():
    found = names(*[["football, tennis"] * 3] * 3, [], [""])
    assert len({tuple(name) for name in found}) == 5 and all(name[0] for name in found)


def test_one_new_topic_is_named_beside_those_that_exist():
    texts = ["volcano, lava, eruption, crater"] * 5 + ["bank"] * 20
    first = namer(texts).describe(Topic(7, "", [], [], 1, added=2), np.arange(5))
    second = namer(texts).describe(first, np.arange(5), [first.name])
    assert (second.id, second.added) == (7, 2)
    assert set(second.name.split(" · ")) != set(first.name.split(" · "))
