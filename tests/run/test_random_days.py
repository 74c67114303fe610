"""Random sequences of what a user does to a run, checked against a plain dictionary."""

import random
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from commands import amscluster
from months import places, sample_months, save

from amscluster.run.folder import reading

NEWS = pd.concat(sample_months()).set_index("id", drop=False).rename_axis(None)
ACTIONS = ["update", "update", "resend", "revise", "edit", "undo", "remove", "refit"]


class Killed(BaseException):
    pass


class Days:
    """A run, and the text that it should hold under each id."""

    def __init__(self, folder, seed):
        self.out, self.file, self.rng = folder / "out", folder / "today.csv", random.Random(seed)
        self.waiting = self.rng.sample(list(NEWS.id), len(NEWS))
        first = self.take(50)
        self.texts, self.removed, self.undoable = dict(first.text), set(), []
        self.shown_before = None  # the results before the last update, if nothing has followed it
        amscluster("cluster", save(first, self.file), "--out", self.out, "--n-clusters", 4)

    def take(self, count):
        ids, self.waiting = self.waiting[:count], self.waiting[count:]
        return NEWS.loc[ids]

    def held(self, count):
        ids = self.rng.sample(sorted(self.texts), count)
        return NEWS.loc[ids].assign(text=[self.texts[id] for id in ids])

    def shown(self):
        return places(self.out), pd.read_parquet(self.out / "topics.parquet")

    def sent(self, rows):
        """The command that sends these rows, and what the run should hold then."""
        after = self.texts | {id: text for id, text in rows.text.items() if id not in self.removed}
        return ["update", self.out, save(rows, self.file)], after

    def plan(self, action):
        if action == "update":
            return self.sent(pd.concat([self.take(8), self.held(3)]))
        if action == "resend":
            rows = pd.concat([self.held(5), NEWS.loc[sorted(self.removed)], self.take(1)])
            return self.sent(rows.drop(columns=self.rng.choice(["url", "title"])))
        if action == "revise":
            rows = self.held(3)
            return self.sent(rows.assign(text=rows.text + f"更正{self.rng.random()}"))
        if action == "undo":
            earlier = {id: text for id, text in self.undoable[-1].items() if id not in self.removed}
            return ["undo", self.out], earlier
        if action == "remove":
            ids = list(self.held(2).id)
            left = {id: text for id, text in self.texts.items() if id not in ids}
            return ["remove", self.out, "--ids", ",".join(ids)], left
        if action == "edit":
            topic = self.rng.choice(sorted(set(places(self.out).cluster) - {-1}))
            edits = f"--move={self.held(1).id.item()}={topic}", f"--rename={topic}=名{topic}"
            return ["edit", self.out, self.rng.choice(edits)], self.texts
        return ["cluster", self.out, "--out", self.out], self.texts

    def stored(self):
        with reading(self.out) as opened:
            table = opened.run().columns("documents", ["id", "text"]).to_pandas()
        assert table.id.is_unique
        assert places(self.out).id.tolist() == table.id.tolist()
        return dict(zip(table.id, table.text, strict=True))

    def do(self, action, monkeypatch):
        (command, expected), before = self.plan(action), self.shown()
        has_happened = False
        if self.rng.random() < 0.3:
            killed_at_a_rename(self.rng.randrange(70), command, monkeypatch)
            found = self.stored()
            assert found in (self.texts, expected), action
            has_happened = found != self.texts
        if not has_happened:
            amscluster(*command)
        assert self.stored() == expected, action
        if action == "undo":
            self.undoable.pop()
            assert not self.shown_before or all(
                map(pd.DataFrame.equals, self.shown(), self.shown_before)
            )
        elif command[0] == "update":
            self.undoable.append(self.texts)
        elif action == "remove":
            self.removed |= self.texts.keys() - expected.keys()
        if action not in ("edit", "refit"):
            topics = before[0].set_index("id").cluster
            same = [id for id, text in expected.items() if self.texts.get(id) == text]
            assert places(self.out).set_index("id").cluster[same].equals(topics[same]), action
        self.texts, self.shown_before = expected, before if command[0] == "update" else None


def killed_at_a_rename(count, command, monkeypatch):
    """Every change to a folder is a rename, so from one of those on nothing more happens."""
    left, replace = [count], Path.replace

    def dying(source, target):
        left[0] -= 1
        if left[0] < 0:
            raise Killed
        return replace(source, target)

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(Path, "replace", dying)
        amscluster(*command)


@pytest.mark.parametrize("seed", range(3))
def test_each_document_is_there_once_unless_it_was_removed(tmp_path, monkeypatch, seed):
    days = Days(tmp_path, seed)
    for action in days.rng.sample(ACTIONS * 2, 2 * len(ACTIONS)):
        if action == "undo" and (not days.undoable or days.rng.random() < 0.5):
            days.do(days.rng.choice(["update", "revise"]), monkeypatch)
        days.do(action, monkeypatch)
