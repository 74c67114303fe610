"""A simulated user in the review view: quality_review.py [CORPUS ...] [--seeds 0 1 2].

The labels are removed before the fit, and the number of topics is not given. The user answers ten
questions for each class, through the requests that the page makes to a real `amscluster open`. The
first article of a class claims the suggested topic, or makes a new one if another class has that.
Scores are over the articles that were not asked about. A topic that no class has claimed is wrong.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd
from sklearn.metrics import f1_score
from timing import data_folder

COMMAND = [sys.executable, "-m", "amscluster"]
PER_CLASS = 10
AT_A_TIME = 10  # the page sends together the answers that were given while the server was busy


class Page:
    def __init__(self, address: str) -> None:
        self._address, self._opener = address, build_opener(ProxyHandler({}))
        self._version = json.load(self._opener.open(f"{address}version"))["version"]

    def ask(self, path: str, **body: Any) -> dict[str, Any]:
        content = json.dumps({"version": self._version, **body}).encode()
        origin = "/".join(self._address.split("/")[:3])
        request = Request(self._address + path, content, {"Origin": origin})
        answer = json.load(self._opener.open(request))
        self._version = answer.get("version", self._version)
        return answer


def review(page: Page, folder: Path, labels: pd.Series) -> None:
    claimed: dict[str, int] = {}
    asked: list[int] = []
    total, state = PER_CLASS * labels.nunique(), page.ask("review")
    while len(asked) < total:
        entries, named = [], set()
        for row, suggested in state["questions"][:AT_A_TIME]:
            if (label := labels[row]) not in {
                *claimed,
                *named,
            } and suggested not in claimed.values():
                claimed[label] = suggested
            answer = {"to": claimed[label]} if label in claimed else {"name": label}
            entries.append({"review": {"rows": [row]}, **answer})
            named.add(label)
            asked.append(row)
        page.ask("edits", entries=entries)
        waiting = [row for row, _ in state["questions"][AT_A_TIME:]]
        state = page.ask("review", waiting=waiting, wants_more=len(waiting) < AT_A_TIME)
        claimed |= {each["name"]: each["id"] for each in state["topics"] if each["name"] in named}

        topics = pd.read_parquet(folder / "assignments.parquet").cluster.drop(asked)
        filed = topics.map({topic: label for label, topic in claimed.items()}).fillna("")
        truth = labels.drop(asked)
        f1 = f1_score(truth, filed, labels=labels.unique(), average="macro", zero_division=0)
        estimate = "    –" if state["accuracy"] is None else f"{state['accuracy']:.3f}"
        accuracy, unclaimed = (truth == filed).mean(), (filed == "").mean()
        print(f"{len(asked):7}  {f1:8.3f}  {accuracy:8.3f}  {estimate:>9}  {unclaimed:9.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["sogou9"])
    parser.add_argument("--seeds", nargs="+", default=["0", "1", "2"])
    args = parser.parse_args()
    for name in args.corpora:
        corpus = pd.read_parquet(data_folder() / f"corpora/{name}.parquet")
        for seed in args.seeds:
            print(f"\n{name}, seed {seed}\nanswers  macro F1  accuracy  estimated  unclaimed")
            with TemporaryDirectory() as scratch:
                source, folder = Path(scratch, "input.parquet"), Path(scratch, "run")
                corpus.drop(columns="label").to_parquet(source)
                fit = [*COMMAND, "cluster", source, "--out", folder, "--seed", seed]
                subprocess.run(fit, check=True, capture_output=True)
                serve = [*COMMAND, "open", folder, "--no-browser"]
                with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
                    try:
                        review(Page(server.stdout.readline().strip()), folder, corpus.label)
                    finally:
                        server.kill()


if __name__ == "__main__":
    main()
