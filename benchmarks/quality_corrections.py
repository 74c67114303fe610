"""What corrections teach, through the command: quality_corrections.py [SECTION ...].

Each figure is a mean over three draws of the examples. The labels choose the examples and score
the results, and never reach the command.
"""

import io
import shutil
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, f1_score
from timing import data_folder

from amscluster.cli.main import main

CORPORA = [
    "sogou5",
    "news6",
    "bbc5",
    "sogou9",
    "headlines10",
    "skewed9",
    "giant5",
    "nlpcc18",
    "sina",
]
DRAWS = [0, 1, 2]
# Model-written adverts: four of these sentences about one of these products.
PRODUCTS = ["面膜", "白酒", "茶叶", "跑鞋", "手表", "床垫", "净水器", "羽绒服", "耳机", "大米"]
PITCHES = [
    *(
        "{0}限时特价，全场{1}折起。",
        "厂家直销{0}，正品保证，假一赔十。",
        "添加客服微信领取{1}0元优惠券。",
    ),
    *(
        "今天下单{0}买一送一，包邮到家。",
        "数量有限，售完即止，赶快抢购。",
        "老顾客都说这款{0}好用又实惠。",
    ),
    *(
        "点击链接进入直播间，秒杀{0}。",
        "支持货到付款，七天无理由退换。",
        "会员专享福利，满{1}00减{1}0。",
    ),
    *("扫码进群，每天发红包。", "{0}年终清仓，错过再等一年。", "咨询热线全天开通，欢迎加盟代理。"),
]


def amscluster(*arguments: object) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        main([*map(str, arguments)])


def read(name: str) -> pd.DataFrame:
    documents = pd.read_parquet(data_folder() / f"{name}.parquet")
    return documents.assign(id=[f"d{n}" for n in range(len(documents))]).set_index("id", drop=False)


def saved(documents: pd.DataFrame, path: Path) -> Path:
    documents.filter(["id", "title", "text", "date"]).to_parquet(path, index=False)
    return path


def placed(folder: Path) -> pd.DataFrame:
    return pd.read_parquet(folder / "assignments.parquet").set_index("id")


def fitted(documents: pd.DataFrame, scratch: Path, *options: object) -> pd.DataFrame:
    shutil.rmtree(scratch / "fit", ignore_errors=True)
    amscluster(
        "cluster", saved(documents, scratch / "first.parquet"), "--out", scratch / "fit", *options
    )
    return placed(scratch / "fit")


def edited(scratch: Path, *options: object) -> pd.DataFrame:
    """The assignments of a copy of the fit, after these corrections."""
    shutil.rmtree(scratch / "edited", ignore_errors=True)
    amscluster("edit", shutil.copytree(scratch / "fit", scratch / "edited"), *options)
    return placed(scratch / "edited")


def predicted(scratch: Path, run: str) -> pd.DataFrame:
    amscluster("predict", scratch / run, scratch / "later.parquet", "--out", scratch / "predicted")
    return placed(scratch / "predicted")


def halves(documents: pd.DataFrame, scratch: Path) -> pd.DataFrame:
    """The earlier seven tenths. The rest are saved as the later documents."""
    first = documents.sample(frac=0.7, random_state=0)
    saved(documents.drop(first.index), scratch / "later.parquet")
    return first


def new(scratch: Path) -> Iterator[str]:
    """--new with 8 examples, for each class that is the commonest in no topic. F1 on the others."""
    scores = []
    for name in ("giant5", "skewed9", "sina"):
        labels = (documents := read(f"corpora/{name}")).label
        topics = fitted(documents, scratch).cluster
        have_one = set(pd.crosstab(topics[topics >= 0], labels).idxmax(axis=1))
        for label in sorted(set(labels) - have_one):
            members, draws = labels[(labels == label) & (topics >= 0)], []
            for draw in DRAWS:
                examples = members.sample(8, random_state=draw).index
                others = edited(scratch, "--new", f"mine={','.join(examples)}").drop(examples)
                draws.append(
                    f1_score(labels.drop(examples) == label, others.cluster_name == "mine")
                )
            scores.append(draws)
            yield f"{name} {label} ({len(members)}): F1 {np.mean(draws):.3f}"
    by_draw = np.mean(scores, axis=0).round(3).tolist()
    yield f"mean of {len(scores)} classes: {np.mean(scores):.3f}; by draw {by_draw}"


def moves(scratch: Path) -> Iterator[str]:
    """Accuracy on later documents, after 50 scattered moves or after 6 from one subtopic.

    A topic stands for its commonest class. The 50 are random misplaced documents, and the 6 are of
    the subtopic and class with most errors. All go to their class's topic.
    """
    rows = {}
    for name in CORPORA:
        labels = (documents := read(f"corpora/{name}")).label
        first = (
            fitted(halves(documents, scratch), scratch).assign(label=labels).query("cluster >= 0")
        )
        table = pd.crosstab(first.cluster, first.label)
        class_of = table.idxmax(axis=1)
        homes = {label: table[label][class_of == label].idxmax() for label in set(class_of)}
        wrong = first[(first.cluster.map(class_of) != first.label) & first.label.isin([*homes])]
        worst = max(
            (group for _, group in wrong.groupby(["subtopic", "label"])), key=len, default=wrong
        )

        def accuracy(run: str, class_of: pd.Series = class_of, labels: pd.Series = labels) -> float:
            later = predicted(scratch, run).cluster
            return float((later.map(class_of) == labels[later.index]).mean())

        row = {"before": accuracy("fit")}
        for kind, errors, count in (("scattered", wrong, 50), ("pattern", worst, 6)):
            results = []
            for draw in DRAWS if len(errors) else []:
                chosen = errors.sample(min(count, len(errors)), random_state=draw)
                options = [
                    f"--move={','.join(g.index)}={homes[c]}" for c, g in chosen.groupby("label")
                ]
                after = edited(scratch, *options).cluster[first.index]
                others = (after != first.cluster).sum() - len(chosen)
                results.append((accuracy("edited") - row["before"], others, len(chosen)))
            means = np.mean(results or [(0, 0, 0)], axis=0)
            row |= dict(zip((kind, f"{kind}: others", f"{kind}: moves"), means, strict=True))
        rows[name] = row
        yield f"{name}: " + ", ".join(f"{key} {value:.4g}" for key, value in row.items())
    yield "mean: " + ", ".join(f"{k} {v:.4g}" for k, v in pd.DataFrame(rows).mean(axis=1).items())


def junk(scratch: Path) -> Iterator[str]:
    """5 of some adverts are hidden, and then a story of real news. What is hidden with them?"""
    rng = np.random.default_rng(1)
    for name in ("corpora/news6", "feeds/posts", "stories/sagas", "stories/broadcast"):
        texts = [
            "".join(rng.choice(PITCHES, 4, replace=False)).format(rng.choice(PRODUCTS), n % 7 + 2)
            for n in range(60)
        ]
        adverts = pd.DataFrame({"id": [f"ad{n}" for n in range(60)], "text": texts})
        first = fitted(
            halves(pd.concat([read(name), adverts.set_index("id", drop=False)]), scratch), scratch
        )
        is_advert, results = first.index.str.startswith("ad"), []
        sizes = first.story[~is_advert & (first.story >= 0)].value_counts()
        for draw in DRAWS:
            edited(scratch, "--hide", ",".join(first[is_advert].sample(5, random_state=draw).index))
            later = predicted(scratch, "edited")
            hidden = later.get("hidden", later.cluster < -1)
            is_later = later.index.str.startswith("ad")
            story = sizes[sizes >= 3].sample(1, random_state=draw).index[0]
            others = edited(scratch, "--hide", f"story{story}").hidden.sum() - sizes[story]
            results.append((hidden[is_later].mean(), hidden[~is_later].sum(), others))
        share, news, others = np.mean(results, axis=0)
        yield f"{name}: {share:.0%} of later adverts, {news:.1f} news; {others:.1f} with a story"


def split(scratch: Path) -> Iterator[str]:
    """AMI of later documents with two topics, and after each is split into its classes."""
    for name in ("sogou5", "news6", "bbc5"):
        labels = (documents := read(f"corpora/{name}")).label
        first = fitted(halves(documents, scratch), scratch, "--n-clusters", 2).cluster
        counts = pd.crosstab(first, labels).idxmax().value_counts()
        edited(scratch, *(f"--split={topic}={n}" for topic, n in counts[counts > 1].items()))
        scores = [predicted(scratch, run).cluster for run in ("fit", "edited")]
        fitted(halves(documents, scratch), scratch, "--n-clusters", labels.nunique())
        scores.append(predicted(scratch, "fit").cluster)
        two, parts, whole = (adjusted_mutual_info_score(labels[s.index], s) for s in scores)
        yield f"{name}: {two:.3f} in two, {parts:.3f} split, {whole:.3f} fitted anew"


if __name__ == "__main__":
    for section in (new, moves, junk, split):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"## {section.__name__}")
            with TemporaryDirectory() as folder:
                for line in section(Path(folder)):
                    print(line, flush=True)
