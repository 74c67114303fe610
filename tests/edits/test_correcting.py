"""The functions that correct a folder, and what they tell of the documents that moved."""

import json
from contextlib import suppress

import numpy as np
import pytest
from commands import amscluster, files
from edited_news import NEWS, entries, ids_in, read, save, tree

from amscluster import InputError
from amscluster.report.correcting import correct, take_back
from amscluster.topics.summary import HIDDEN


def test_an_outcome_counts_what_moved_and_can_be_taken_back(out):
    before = read(out)
    (out / "edits.yaml").write_text("# mine\n-\n  rename: 0\n  to: 零  # why\n", "utf-8")
    new = [{"move": ids_in(before, 0)[:2], "to": 1}, {"merge": [1, 2]}, {"hide": 3}]
    outcome = correct(out, new)
    assert outcome.entries == entries(out)[1:]
    assert outcome.placed == 2
    shifts = {(s.source, s.destination): before.id.iloc[s.rows].tolist() for s in outcome.shifts}
    assert shifts == {(2, 1): ids_in(before, 2), (3, HIDDEN): ids_in(before, 3)}

    assert take_back(out, len(outcome.entries)).others == outcome.others + 2
    assert read(out).cluster.equals(before.cluster)
    assert (out / "edits.yaml").read_text("utf-8") == "# mine\n-\n  rename: 0\n  to: 零  # why\n"
    assert "it was 零" in amscluster("edit", out, "--take-back")
    assert (out / "edits.yaml").read_text("utf-8") == "# mine\n"
    stored = files(out)
    with pytest.raises(InputError, match="has 0 entries"):
        take_back(out)
    assert files(out) == stored


def test_a_mistake_that_was_typed_last_can_be_taken_back(out):
    (out / "edits.yaml").write_text("[{rename: 0, to: a}, {rename: 99, to: b}]")
    take_back(out)
    assert entries(out) == [{"rename": "0", "to": "a"}]


def test_ids_that_look_like_yaml_are_read_again(tmp_path):
    odd = ["new:17", "to：3", "－x", "- y", "｛a｝", "s12", "a #b", "yes", "1e3"]
    news, out = NEWS[::4].copy(), tmp_path / "out"
    news.loc[news.index[: len(odd)], "id"] = odd
    amscluster("cluster", save(news, tmp_path / "a.csv"), "--out", out, "--n-clusters", 2)
    correct(out, [{"move": odd, "to": 0}, {"hide": "#s12"}])
    (out / ".edits.json").unlink()
    assert correct(out).others == 0
    assert read(out).cluster[odd].tolist() == [-(id == "s12") for id in odd]


def random_entry(rng, out):
    table, pick = read(out), lambda values, count=1: rng.permutation([*values])[:count].tolist()
    topics, subtopics = tree(out, "topic").index, [f"s{id}" for id in tree(out, "subtopic").index]
    alike = table[table.category == rng.choice(table.category.unique())].id
    return rng.choice(
        [
            {"merge": pick(topics, 2)},
            {"merge": pick(subtopics, 2)},
            {"merge": pick(topics) + pick(subtopics)},
            {"split": pick(topics)[0], "into": 2},
            {"move": pick(alike, 5), "to": pick([*map(str, topics), *subtopics])[0], "learn": True},
            {"new": f"n{rng.integers(10**6)}", "documents": pick(alike, 5)},
            {"hide": pick([*map(str, topics), *subtopics])},
            {"hide": pick(alike, 3), "learn": True},
        ]
    )


@pytest.mark.parametrize("seed", [0, 1])
def test_any_edits_leave_a_whole_tree_that_the_file_alone_gives_again(out, later, tmp_path, seed):
    rng, places = np.random.default_rng(seed), ["cluster", "subtopic", "cluster_name"]
    for step in range(7):
        if step == 4:
            before = read(out)[places]
            amscluster("update", out, later)
            assert read(out)[places][: len(before)].equals(before)
        with suppress(InputError):  # such as a split of a topic that is too small
            correct(out, [random_entry(rng, out)])
        table = read(out).query("cluster >= 0")
        assert table.subtopic.map(tree(out, "subtopic").parent).tolist() == table.cluster.tolist()
    expected = read(out)[places]
    memory = json.loads((out / ".edits.json").read_bytes())
    (out / ".edits.json").write_text(json.dumps({"format": 2, "reserved": memory["reserved"]}))
    correct(out)
    assert read(out)[places].equals(expected)
