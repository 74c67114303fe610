import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xxhash
from scipy import sparse

from amscluster.cluster.groups import membership
from amscluster.stories.days import day_numbers
from amscluster.stories.headlines import headlines
from amscluster.stories.history import NO_STORY, History
from amscluster.stories.pairs import group_products, likely_pairs
from amscluster.stories.search import find_stories
from amscluster.stories.signature import highest, pack, signed
from amscluster.text.count import tokenise
from amscluster.text.options import TextOptions

OPTIONS = TextOptions()


def report(event, number):
    """Most of an event's thirty words, twice each, among forty that any report might use."""
    rng = np.random.default_rng([event, number])
    words = [f"e{event}w{n}" for n in rng.choice(30, 24, replace=False)] * 2
    words += [f"common{n}" for n in rng.integers(3000, size=40)]
    return " ".join(rng.permutation(words))


def corpus(events=20, size=4, lone=60):
    truth = [*np.repeat(np.arange(events), size).tolist(), *range(events, events + lone)]
    return [report(event, number) for number, event in enumerate(truth)], np.array(truth)


def find(texts, days=None, parts=()):
    keys = np.array([xxhash.xxh3_64_intdigest(text.encode()) for text in texts], np.uint64)
    start = datetime.date(2024, 1, 1)
    days = [None] * len(texts) if days is None else days
    dates = [None if day is None else start + datetime.timedelta(day) for day in days]
    tokens = tokenise(texts, OPTIONS)
    signatures = signed(pa.table({"hash": keys}), tokens)
    return find_stories(signatures, day_numbers(pa.array(dates, pa.date32())), History(parts))


def history(texts, days=None):
    return History([find(texts, days).part])


def groups(labels):
    return {frozenset(np.flatnonzero(labels == n).tolist()) for n in set(labels) - {NO_STORY}}


def test_planted_events_are_the_stories_and_other_documents_have_none():
    texts, truth = corpus()
    assert groups(history(texts).stories) == groups(np.where(truth < 20, truth, NO_STORY))


def test_row_order_changes_nothing():
    texts, _ = corpus()
    texts += [f"{text} reprinted" for text in texts[::9]]
    order = np.random.default_rng(0).permutation(len(texts))
    straight, shuffled = history(texts), history([texts[n] for n in order])
    assert (shuffled.stories == straight.stories[order]).all()
    assert (order[shuffled.originals] == straight.originals[order]).all()


def test_the_same_words_a_year_apart_are_another_event():
    texts, _ = corpus()
    found = history(texts + texts[:4], [0] * len(texts) + [365] * 4)
    assert {frozenset(range(4)), frozenset(range(140, 144))} <= groups(found.stories)
    assert (found.originals == np.arange(144)).all()


@pytest.mark.parametrize("is_verbatim", [False, True])
def test_a_daily_item_does_not_chain_through_the_year(is_verbatim):
    texts, _ = corpus(0, lone=1000)
    daily = [report(999, 0 if is_verbatim else day) for day in range(200)]
    days = np.arange(1200) % 200
    found = history(daily + texts, days.tolist())
    assert 1 < max(np.ptp(days[list(group)]) for group in groups(found.stories)) < 30


def test_an_undated_document_joins_a_dated_story():
    texts, _ = corpus()
    stories = history(texts, [None] + [5] * (len(texts) - 1)).stories
    assert stories[0] == stories[1] != NO_STORY


def test_reprints_name_the_earliest_report_and_independent_reports_none():
    texts, _ = corpus()
    copies = [f"agency{n} {texts[0]} editor{n}" for n in range(50)] + [texts[-1]]
    found = history(texts + copies, [0] * len(texts) + [1] * len(copies))
    assert found.originals.tolist() == [*range(140), *[0] * 50, 139]
    assert {frozenset([0, 1, 2, 3, *range(140, 190)]), frozenset([139, 190])} <= groups(
        found.stories
    )


@pytest.mark.parametrize("texts", [[], [""], ["", "", "。", "the"], ["one report"]])
def test_documents_without_shared_words_have_no_story(texts):
    found = find(texts)
    again = find([], parts=[found.part]), find([""], parts=[found.part])
    stories = History([found.part, *(each.part for each in again)]).stories
    assert stories.tolist() == [NO_STORY] * (len(texts) + 1)
    assert not len(headlines(found.summaries, pa.table({"title": [], "opening": []}), OPTIONS))


@pytest.mark.parametrize("day", [None, 3])
def test_an_update_continues_stories_starts_others_and_draws_in_lone_documents(tmp_path, day):
    texts, _ = corpus(lone=2500)  # more than one of Parquet's row groups
    paths = [tmp_path / "0.parquet", tmp_path / "1.parquet"]
    pq.write_table(find(texts, [day] * len(texts)).part, paths[0], 2000)
    before = History(paths[:1]).stories
    new = [report(3, 9001), report(20, 9002), report(9000, 0), report(9000, 1), report(9001, 0)]
    found = find([*new, texts[2000]], [day] * 6, paths[:1])
    pq.write_table(found.part, paths[1])
    after = History(paths)
    joined, drawn, first, second, lone, reprint = after.stories[len(texts) :]
    assert (joined, first, lone) == (before[12], second, NO_STORY)
    assert {drawn, first, reprint} == {20, 21, 22}
    expected = before.copy()
    expected[[80, 2000]] = drawn, reprint
    assert (after.stories[: len(texts)] == expected).all()
    assert after.originals[-1] == 2000
    assert found.summaries.stories.tolist() == [4, 20, 21, 22]  # 4 is the one that goes on


def test_batches_find_what_one_run_finds():
    texts, _ = corpus(size=6)
    texts = np.random.default_rng(1).permutation(texts).tolist()
    parts = []
    for start in range(0, len(texts), 30):
        parts.append(find(texts[start : start + 30], parts=list(parts)).part)
    assert groups(History(parts).stories) == groups(history(texts).stories)


def headed_by(found):
    return dict(
        zip(found.summaries.stories.tolist(), found.summaries.typical.tolist(), strict=True)
    )


def test_a_story_is_headed_by_its_latest_turn_but_not_by_a_straggler():
    others = corpus(0)[0]
    rng, words = np.random.default_rng(0), [f"e500w{n}" for n in range(30)]
    reports = [" ".join(rng.choice(words, 24, replace=False)) for _ in range(12)]
    days = [0] * 8 + [1] * 3 + [2]
    whole = find(reports + others, days + [0] * 60)
    assert set(headed_by(whole)[0]) == {8, 9, 10, -1}
    assert History([whole.part]).stories[:12].tolist() == [0] * 12

    parts = [find(reports[:8] + others, [0] * 68).part]
    assert headed_by(find(reports[11:], [2], parts)) == {}
    assert set(headed_by(find(reports[8:11], [1] * 3, parts))[0]) == {68, 69, 70, -1}
    assert headed_by(find(reports[8:11], [-1] * 3, parts)) == {}


PLACES = {"浙江": "杭州", "福建": "厦门", "江苏": "南京", "意大利": "米兰", "韩国": "首尔"}


def bulletins():
    numbers = np.random.default_rng(0).integers(2, 900, (len(PLACES), 4, 4)).tolist()
    return [
        f"{place}卫生部门3月{day}日通报，过去一天新增流感病例{a}例，其中{city}{b}例，均已住院治疗。"
        f"累计报告{c}例，治愈出院{d}例，学校已开展通风消毒，疾控专家提醒市民接种疫苗。"
        for (place, city), days in zip(PLACES.items(), numbers, strict=True)
        for day, (a, b, c, d) in enumerate(days, 1)
    ]


def test_daily_bulletins_are_a_story_for_each_place_and_only_true_copies_are_reprints():
    texts = bulletins()
    found = history([*texts, "转载：" + texts[0], *corpus(0)[0]], [0, 1, 2, 3] * 5 + [1] * 61)
    assert groups(found.stories[:20]) == groups(np.arange(20) // 4)
    assert found.originals[:21].tolist() == [*range(20), 0]


@pytest.mark.parametrize(
    ("title", "text", "name"),
    [
        ("", "#快讯#【#青岚县发生5.6级地震#】今天凌晨，青岚县发生地震", "青岚县发生5.6级地震"),
        ("", "【转扩！#青岚县地震##云溪镇急需帐篷#】救援队已抵达", "青岚县地震 云溪镇急需帐篷"),
        ("", "中新网青岚4月3日电(童某)#青岚县#今天发生地震。救援队已抵达", "青岚县今天发生地震"),
        ("", "7月8日，青岚县发生地震，房屋倒塌。救援队已抵达", "7月8日，青岚县发生地震，房屋倒塌"),
    ],
)
def test_a_post_is_headed_by_its_brackets_or_its_first_sentence(title, text, name):
    found = find([text, text])
    openings = pa.table({"title": [title], "opening": [text]})
    assert headlines(found.summaries, openings, OPTIONS)["name"].to_pylist() == [name]


def test_a_story_is_headed_by_the_title_that_says_most_of_it():
    body = "NASA said that the Orion capsule splashed down in the Pacific after circling the Moon."
    openings = [
        ("Evening briefing", f"{body} Markets closed higher."),
        ("NASA's Orion capsule splashes down in Pacific", f"Crews cheered. {body}"),
        ("", "Orion is back from the Moon, NASA says. The capsule fell into the Pacific."),
    ]
    found = find([f"{title}\n{text}" for title, text in openings] + corpus(0)[0])
    table = pa.table(list(zip(*openings, strict=True)), ["title", "opening"])
    (headline,) = headlines(
        found.summaries, table.take(found.summaries.rows()), OPTIONS
    ).to_pylist()
    assert (headline["row"], headline["name"]) == (1, openings[1][0])
    assert {"NASA", "Orion", "capsule"} <= set(headline["keywords"])


def test_each_of_thousands_of_stories_is_headed_by_its_own_document():
    texts = [f"a{n} b{n} c{n} d{n}" for n in range(2100)] * 2
    found, table = find(texts), pa.table({"title": texts, "opening": texts})
    named = headlines(found.summaries, table.take(found.summaries.rows()), OPTIONS).to_pydict()
    assert named["id"] == History([found.part]).stories[named["row"]].tolist() == [*range(2100)]
    assert named["name"] == [texts[row] for row in named["row"]]


def test_group_products_match_the_dense_formula():
    rng = np.random.default_rng(0)
    rows = sparse.random_array((40, 30), density=0.3, rng=rng, format="csr", dtype="f4")
    members = membership(rng.integers(8, size=40), 8)
    first, second = rng.integers(8, size=(2, 50))
    sums = members.toarray() @ rows.toarray()
    products = group_products(rows, members, first, second)
    assert products == pytest.approx((sums @ sums.T)[first, second], rel=1e-5)


def test_likely_pairs_match_the_dense_formula():
    rng = np.random.default_rng(0)
    terms = rng.permuted(np.tile(np.arange(150), (100, 1)), axis=1)[:, :6]
    steps = rng.integers(100, 700, terms.shape)
    dense = np.zeros((100, 150))
    np.put_along_axis(dense, terms, steps, axis=1)
    assert np.count_nonzero(dense, axis=0).max() <= 13  # so that all are within reach
    likeness = dense @ dense.T / (30 * 32) ** 2 * (1 - np.eye(100))
    best = np.argsort(likeness, kind="stable")[:, :-7:-1]
    expected = [(n, other) for n in range(100) for other in best[n] if likeness[n, other] >= 0.05]
    assert list(zip(*likely_pairs(pack(terms, steps / 32), 150), strict=True)) == expected


def test_highest_matches_sorting_each_row():
    rng = np.random.default_rng(0)
    rows = [rng.integers(1, 2**32, rng.integers(9), np.uint32) for _ in range(30)]
    result = highest(np.concatenate(rows), np.cumsum([0, *map(len, rows)]), 4)
    assert result.tolist() == [[*sorted(row.tolist())[::-1], 0, 0, 0, 0][:4] for row in rows]
