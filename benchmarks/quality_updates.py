"""How well a run follows the news: quality_updates.py [SECTION ...] [--seed N]."""

import argparse
import time
from collections.abc import Iterator
from copy import deepcopy

import numpy as np
import pandas as pd
from quality_stories import b_cubed
from timing import data_folder

from amscluster import TextClusterer
from amscluster.run.archive import Archive
from amscluster.run.edits.apply import Corrected
from amscluster.run.estimator_input import as_table
from amscluster.run.fitting import fit_run
from amscluster.run.index import Index
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.trends import find_trends
from amscluster.run.storage import MemoryStorage
from amscluster.topics.settings import FitSettings

# Of each class: documents in the first fit and in the batch, and of the class that is held back.
DRAWS = {
    "sogou9": (200, 50, 80),
    "bbc5": (200, 50, 80),
    "news6": (110, 30, 60),
    "sina": (45, 12, 35),
    "headlines10": (200, 50, 80),
}
KEYWORDS = {
    "jobs": ["招聘 求职 面试", "职场 简历 员工", "就业 薪酬 人才", "招聘 简历 职业"],
    "war": ["导弹 军事 海军", "部队 作战 武器", "美军 战机 军队", "军事 导弹 部队"],
    "it": ["互联网 软件 手机", "电脑 网络 微软", "用户 技术 网站", "软件 电脑 用户"],
    "culture": ["文化 历史 文学", "小说 作家 艺术", "皇帝 古代 历史", "文学 作家 历史"],
}
EVENTS = {"2024-03-28": "莫斯科|俄罗斯.*恐", "2024-05-09": "塞尔维亚"}


def read(name: str, seed: int) -> pd.DataFrame:
    rows = pd.read_parquet(data_folder() / f"{name}.parquet").sample(frac=1, random_state=seed)
    return rows.sort_values("date", kind="stable") if "date" in rows else rows


def fitted(rows: pd.DataFrame, seed: int) -> TextClusterer:
    model = TextClusterer(random_state=seed)
    return model.fit(rows.text, titles=rows.get("title"), dates=rows.get("date"))


def update(model: TextClusterer, rows: pd.DataFrame) -> TextClusterer:
    earlier = model.labels_
    model.update(rows.text, titles=rows.get("title"), dates=rows.get("date"))
    if (model.labels_[: len(earlier)] != earlier).any():
        raise SystemExit("An earlier document changed its topic.")
    return model


def found(model: TextClusterer) -> list[int]:
    return model.topics_.to_pandas().query("level == 'topic' and added > 0").id.tolist()


def f1(chosen: np.ndarray, true: np.ndarray) -> float:
    return float(2 * (chosen & true).sum() / (chosen.sum() + true.sum()))


def best_f1(model: TextClusterer, rows: pd.DataFrame, label: str) -> float:
    topics = model.predict(rows.text, titles=rows.get("title"))
    return max((f1(topics == id, rows.label == label) for id in found(model)), default=0)


def batches(rows: pd.DataFrame, count: int) -> Iterator[pd.DataFrame]:
    return (rows.iloc[each] for each in np.array_split(np.arange(len(rows)), count))


def held_back(seed: int) -> None:
    """Each class in turn arrives in one batch, or trickles in over ten."""
    print("| | F1 | Topics found | Later ordinary documents taken | F1 after a trickle |")
    for name, (old, new, held) in DRAWS.items():
        rows, scores = read(f"corpora/{name}", seed), []
        place = rows.groupby("label").cumcount()
        for label in sorted(set(rows.label)):
            is_held = rows.label == label
            first = fitted(rows[~is_held & (place < old)], seed)
            batch = rows[place.between(old, old + new - 1).where(~is_held, place < held)]
            later = rows[
                place.between(old + new, old + 2 * new - 1).where(
                    ~is_held, place.between(held, held + new)
                )
            ]
            model, ordinary = update(deepcopy(first), batch), later[later.label != label]
            taken = np.isin(
                model.predict(ordinary.text, titles=ordinary.get("title")), found(model)
            )
            for each in batches(batch.sample(frac=1, random_state=seed), 10):
                update(first, each)
            once = best_f1(model, batch, label), len(found(model)), taken.mean()
            scores.append((*once, best_f1(first, later, label)))
        print(f"| {name} |", *(f"{each:.3f} |" for each in np.mean(scores, axis=0)), flush=True)


def nothing_new(seed: int) -> None:
    print("| | Topics invented in 20 batches | In a batch of each single class |")
    for name, (old, _, _) in DRAWS.items():
        rows = read(f"corpora/{name}", seed)
        is_old = rows.groupby("label").cumcount() < old
        model, rest = fitted(rows[is_old], seed), rows[~is_old]
        floods = [update(deepcopy(model), each) for _, each in rest.groupby("label")]
        for each in batches(rest, 20):
            update(model, each)
        invented = sum(len(found(each)) for each in floods)
        print(f"| {name} | {len(found(model))} | {invented} in {len(floods)} |", flush=True)


def stories(seed: int) -> None:
    print("| B-cubed F1 | One run | Ten batches |")
    for name in ("events_zh", "aggregator"):
        rows = read(f"stories/{name}", seed)
        # An update would leave out a text that the run has, on that day.
        rows = rows.drop_duplicates([each for each in ("title", "text", "date") if each in rows])
        first, *later = batches(rows, 10)
        model, truth = fitted(first, seed), [s if isinstance(s, str) else None for s in rows.story]
        for each in later:
            update(model, each)
        scores = (b_cubed(truth, each.stories_) for each in (fitted(rows, seed), model))
        print(f"| {name} |", *(f"{each:.3f} |" for each in scores), flush=True)


def trends(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    archive = Archive(MemoryStorage())
    archive.start([as_table(rows.text, None, rows.title, rows.date)], False, Index())
    run, _ = fit_run(archive, FitSettings(seed=seed))
    rises = find_trends(EditedRun.of(run, Corrected(run.found.topics, [], {}, [])))
    assert rises
    return rises.table.to_pandas()


def rising(seed: int) -> None:
    news, rng = read("stories/broadcast", seed), np.random.default_rng(seed)
    for day, words in EVENTS.items():
        rows = news[news.date <= day]
        places = np.flatnonzero(trends(rows, seed).name.str.contains(words)) + 1
        shuffled = (rows.assign(date=rng.permutation(rows.date)) for _ in range(3))
        risers = [int(trends(each, seed).rising.sum()) for each in shuffled]
        print(f"Up to {day}, {words} is riser {places}; with shuffled dates, {risers} rise.")


def daily(seed: int) -> None:
    news, seconds = read("stories/broadcast", seed), {}
    model = fitted(news[news.date < "2024-02"], seed)
    for day, rows in news[news.date >= "2024-02"].groupby("date"):
        start = time.process_time()
        update(model, rows)
        seconds.setdefault(day[:7], []).append(time.process_time() - start)
    print(
        "Median CPU seconds:", {month: f"{np.median(each):.2f}" for month, each in seconds.items()}
    )
    tree = model.topics_.to_pandas().query(
        "level == 'topic' or (level == 'subtopic' and added > 0)"
    )
    print(tree[["level", "id", "parent", "size", "added", "name"]].to_string(index=False))


def keywords(seed: int) -> None:
    rows = read("corpora/giant5", seed)
    first, scores = fitted(rows, seed), []
    for sets in zip(*KEYWORDS.values(), strict=True):
        model = deepcopy(first)
        for label, words in zip(KEYWORDS, sets, strict=True):
            model.add_topic(label, words.split())
        names = np.array([*model.names_, ""])[model.labels_]
        scores.append([f1(names == label, rows.label == label) for label in KEYWORDS])
        print(*(f"{words}: {score:.2f}" for words, score in zip(sets, scores[-1], strict=True)))
    print(f"Mean F1 {np.mean(scores):.3f}")


SECTIONS = {f.__name__: f for f in (held_back, nothing_new, stories, rising, daily, keywords)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for section in arguments.sections or SECTIONS:
        print(f"\n{section}")
        SECTIONS[section](arguments.seed)
