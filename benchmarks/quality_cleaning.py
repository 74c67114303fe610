"""What cleaning does to scores, names and time: quality_cleaning.py [PART ...].

The part `release` needs AMSCLUSTER_RELEASE, the path of release 0.1.0's `amscluster` command.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from processes import command, corpus
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics import normalized_mutual_info_score as nmi
from synthetic import synthetic_corpus
from timing import data_folder

from amscluster import TextClusterer
from amscluster.text.cleaning import Cleaner
from amscluster.text.options import TextOptions
from amscluster.topics.counting import clean, draw_sample, learn_cleaner
from amscluster.topics.documents import pieces
from amscluster.topics.settings import SAMPLE_SIZE
from amscluster.util.parquet_files import read_tables
from amscluster.util.progress import SILENT

FIVE = ("sogou5", "news6", "bbc5", "sogou9", "headlines10")
SEEDS = range(3)
# Model-written. Nothing separates them from the text, which may end in mid-clause.
WRAPPINGS = {
    "footers": [
        "{}本稿由临江都市报全媒体编辑部制作，未经书面许可不得转载，线索热线全年无休，一经采用即付酬劳。",
        "{}免责声明：以上内容由入驻账号上传，平台仅提供存储服务，如涉侵权请来函，我们将尽快处理。",
        "{}喜欢这篇文章吗？点亮在看，分享给朋友！关注紫鸢早读，每天清晨陪你读天下。",
    ],
    "adverts": [
        "新用户开户即送理财礼包，股票基金一站购齐，年化收益看得见！{}",
        "名师直播课限时免费，高考英语冲刺提分，扫码报名领取教材。{}",
        "{}颈椎疼痛怎么办？老中医祖传膏药，三天见效，无效退款，全国包邮。",
    ],
    "markup": [
        '<p style="text-indent:2em;line-height:28px"><span>{}</span></p>',
        '&lt;div align="justify"&gt;&lt;font face="Arial"&gt;{}&lt;/font&gt;&lt;/div&gt;',
        "[size=3][color=navy]{}[/color][/size][img]static/smiley/grin.gif[/img]",
    ],
}


def read(path: Path) -> dict[str, list]:
    columns = pq.read_table(path).to_pydict()
    return {"title": [None] * len(columns["text"])} | columns


def score(measure: object, data: dict[str, list], texts: list[str] | None = None) -> float:
    fits = (TextClusterer(len(set(data["label"])), seed) for seed in SEEDS)
    found = (fit.fit_predict(texts or data["text"], titles=data["title"]) for fit in fits)
    return float(np.mean([measure(data["label"], labels) for labels in found]))


def wrapping() -> None:
    """sogou5's AMI, with three wrappings of each kind dealt at random."""
    data = read(corpus("sogou5"))
    deal = np.random.default_rng(0).integers(3, size=len(data["text"]))
    print("| | clean |", *(f"{kind} |" for kind in WRAPPINGS))
    for name, length in (("whole", None), ("150 characters", 150)):
        texts = [text[:length] for text in data["text"]]
        wrapped = [
            [forms[n].format(text) for n, text in zip(deal, texts, strict=True)]
            for forms in WRAPPINGS.values()
        ]
        print(f"| {name} |", *(f"{score(ami, data, each):.3f} |" for each in (texts, *wrapped)))


def names() -> None:
    for name in ("corpora/sina", "corpora/sogou9", "stories/broadcast"):
        data = read(data_folder() / f"{name}.parquet")
        k = len(set(data["label"])) if "label" in data else 12
        fit = TextClusterer(k).fit(data["text"], titles=data["title"])
        print(name)
        for each in zip(fit.names_, fit.keywords_, fit.phrases_, strict=True):
            print(f"  {each[0]} | {' '.join(each[1])} | {' '.join(each[2])}")


def scores() -> None:
    found = [score(nmi, read(corpus(name))) for name in FIVE]
    print("NMI, K given:", *(f"{n} {s:.3f}," for n, s in zip(FIVE, found, strict=True)), end=" ")
    print(f"mean {np.mean(found):.3f}. sina's AMI: {score(ami, read(corpus('sina'))):.3f}.")


def events() -> None:
    """Passages that only one event's reports share should not be taken for boilerplate."""
    for name in ("events_zh", "events_en", "aggregator"):
        path = data_folder() / f"stories/{name}.parquet"
        data, stories = read(path), defaultdict(list)
        left = _learn(path).clean([title or "" for title in data["title"]], data["text"])
        for story, passages in zip(data["story"], left.boilerplate, strict=True):
            for passage in set(passages):
                stories[passage].append(story)
        lost = [p for p, s in stories.items() if len(s) > 2 and None not in s and len(set(s)) == 1]
        print(f"{name}: of {len(stories)} passages set aside, one event's alone: {lost}")


def cost() -> None:
    """Processor seconds, which the machine's load disturbs least."""
    command("cluster", corpus("sogou5"))  # compiles the kernels
    before = sum(os.times()[2:4])
    command("cluster", corpus("sogou9"))
    whole = sum(os.times()[2:4]) - before
    _learn(corpus("sogou5"))  # loads the segmenter, as the command must in any case
    once, tenfold = _cleaning_seconds(corpus("sogou9")), _cleaning_seconds(synthetic_corpus(86_820))
    added, growth = once / (whole - once), tenfold / once
    print(f"sogou9: cleaning takes {once:.2f} s of {whole:.1f} s, and adds {added:.0%}.")
    print(f"Ten times as many documents take {tenfold:.1f} s, or {growth:.1f} times as long.")


def release() -> None:
    """The share of documents that a model of release 0.1.0 still gives the same topic."""
    for name in (*FIVE, "nlpcc18", "sina"):
        with tempfile.TemporaryDirectory() as out:
            run = [os.environ["AMSCLUSTER_RELEASE"], "cluster", corpus(name), "--out", out]
            run += ["--n-clusters", str(len(set(read(corpus(name))["label"])))]
            env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
            subprocess.run(run, check=True, capture_output=True, env=env)
            then = pq.read_table(Path(out, "assignments.parquet"))["cluster"].to_numpy()
            data = read(corpus(name))
            now = TextClusterer.load(out).predict(data["text"], titles=data["title"])
        print(f"{name}: {np.mean(now == then):.2%}", flush=True)


def _learn(path: Path) -> Cleaner:
    return learn_cleaner(draw_sample(read_tables(path), SAMPLE_SIZE, 0, SILENT), TextOptions())


def _cleaning_seconds(path: Path) -> float:
    sample = draw_sample(read_tables(path), SAMPLE_SIZE, 0, SILENT)
    start = time.process_time()
    cleaner = learn_cleaner(sample, TextOptions())
    seconds = time.process_time() - start
    for piece in pieces(read_tables(path), 0):
        start = time.process_time()
        clean(cleaner, piece)
        seconds += time.process_time() - start
    return seconds


if __name__ == "__main__":
    for part in (wrapping, names, scores, events, cost, release):
        if part.__name__ in (sys.argv[1:] or ["wrapping", "names", "scores", "events", "cost"]):
            part()
