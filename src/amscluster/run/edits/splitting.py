"""How a topic is split in place.

Its documents are clustered afresh, and each of its subtopics goes to the part that has most of
it. So subtopics keep their ids and names, and whatever leads a later document to a subtopic leads
it to the right part. A part that wins no subtopic gets a new one, with a classifier.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from amscluster.run.edits.edit import Edit
from amscluster.run.edits.editor import Editor
from amscluster.run.edits.places import first_by_hash, points_of
from amscluster.run.edits.targets import LEVELS
from amscluster.topics.changes import (
    FEATURE_COLUMNS,
    Step,
    TopicChanges,
    TopicClassifier,
)
from amscluster.topics.documents import text_hashes
from amscluster.topics.settings import FitSettings
from amscluster.topics.summary import Topic
from amscluster.util.language import worded
from amscluster.util.norms import unit_rows

_SAMPLE = 5000
_EXAMPLES = 300  # of each part, by which it is known after a refit
_FEWEST = 3  # documents for each part


def apply_split(
    editor: Editor, edit: Edit, topic: int, count: int | None, updates: int | None
) -> None:
    """Split the topic as the edit did before, or as is learnt now."""
    learnt = editor.memory.added.get(edit.key, {})
    if "steps" not in learnt:
        if not (learnt := learn_split(editor, edit, topic, count, updates)):
            return
        editor.memory.added[edit.key] = learnt
    added = TopicChanges.from_json(learnt)
    editor.ids_for(edit, [])  # which refuses a second edit with the same ids
    ids = [topic, *(part.id for part in added.at("topic"))]
    _pin_moves(editor, topic)
    editor.extend(
        [replace(t, parent=topic) if t.parent is not None else t for t in added.topics],
        [replace(s, topic=topic) if isinstance(s, TopicClassifier) else s for s in added.steps],
    )
    parts, subtopics = learnt["parts"], [id for _, id in editor.children(("topic", topic))]
    if later := [id for id in subtopics if str(id) not in parts]:
        parts |= _nearest_parts(editor, later, parts)
    editor.set_parents({id: ids[parts[str(id)]] for id in subtopics})


def learn_split(
    editor: Editor, edit: Edit, topic: int, count: int | None, updates: int | None
) -> dict[str, Any] | None:
    """What the run remembers of a split, or None if the topic has too few documents.

    Beside the new `topics` and the `steps`, it holds the part of each subtopic as `parts`, and
    the digests of each part's `examples`.
    """
    places, rows = editor.places(), editor.rows_until(updates)
    rows = first_by_hash(editor.run, rows[places["cluster"][rows] == topic], _SAMPLE)
    labels, stabilities = _remembered(editor, edit, rows) or _clustered(editor, rows, count)
    if not stabilities:
        reason = worded(
            f"topic {topic} has too few different documents to split into {count or 2}",
            f"主题 {topic} 中不同的文档太少，无法拆成 {count or 2} 个",
        )
        editor.fail(edit, edit.new_ids or (), reason)
        return None
    count, subtopics, known = len(stabilities), places["subtopic"][rows], labels >= 0
    votes = np.zeros((subtopics.max() + 1, count))
    np.add.at(votes, (subtopics[known], labels[known]), 1)
    parts = {str(id): int(votes[id].argmax()) for id in np.flatnonzero(votes.any(axis=1))}
    lacking = sorted(set(range(count)) - set(parts.values()))
    levels = [LEVELS[0]] * (count - 1) + [LEVELS[1]] * len(lacking)
    ids = [id for _, id in editor.ids_for(edit, levels)]
    # They are named for what they hold, like every topic that edits have changed.
    topics = [
        Topic(id, f"part {part + 1} of a split", [], [], stabilities[part])
        for part, id in enumerate(ids[: count - 1], 1)
    ]
    steps: list[Step] = []
    if lacking:
        from amscluster.topics.learner.sample_graph import SampleGraph

        graph = SampleGraph(editor.run.take("assigned", rows[known], FEATURE_COLUMNS), 0.7, 0)
    for part, id in zip(lacking, ids[count - 1 :], strict=True):
        name = f"part {part + 1} of a split"
        topics.append(Topic(id, name, [], [], stabilities[part], "subtopic", topic))
        steps.append(replace(graph.classifier(labels[known] == part, topic, id), divides=True))
        parts[str(id)] = part
    digests = editor.documents.digests
    examples = [digests[rows[labels == part][:_EXAMPLES]].tolist() for part in range(count)]
    return TopicChanges(topics, steps).to_json() | {"parts": parts, "examples": examples}


def _clustered(
    editor: Editor, rows: np.ndarray, count: int | None
) -> tuple[np.ndarray, list[float]]:
    """Each row's part, the largest first, and the parts' stabilities: none if it has too few."""
    from amscluster.topics.counting import count_sample
    from amscluster.topics.fit import fit_model

    if len(rows) < _FEWEST * (count or 2):
        return rows, []
    documents = editor.run.take("documents", rows, ["title", "text"])
    settings = FitSettings(count, editor.seed, editor.words)
    sample = count_sample([documents], settings)
    if count is None:  # the entry will give the number, and must give the same parts then
        topics = fit_model(sample, settings).model.topics
        count = max(2, sum(topic.level == "topic" for topic in topics))
    fit = fit_model(sample, replace(settings, n_clusters=count))
    places = pc.index_in(text_hashes(documents, editor.seed), fit.known["hash"].combine_chunks())
    labels = fit.known["cluster"].take(places).fill_null(-1).to_numpy()
    stabilities = [topic.stability for topic in fit.model.topics if topic.level == "topic"]
    is_whole = len(np.unique(labels[labels >= 0])) == count
    return labels, stabilities if is_whole else []


def _remembered(
    editor: Editor, edit: Edit, rows: np.ndarray
) -> tuple[np.ndarray, list[float]] | None:
    """The parts from before a refit, so that each id keeps its meaning. -1 is for other rows."""
    kept = editor.memory.added.get(edit.key, {})
    labels, digests = np.full(len(rows), -1), editor.documents.digests[rows]
    for part, examples in enumerate(kept.get("examples", [])):
        labels[is_example := np.isin(digests, np.array(examples, np.uint64))] = part
        if is_example.sum() < _FEWEST:
            return None
    if labels.max(initial=-1) < 0:
        return None
    return labels, [0, *(t["stability"] for t in kept["topics"] if t["level"] == "topic")]


def _pin_moves(editor: Editor, topic: int) -> None:
    """A document that the user moved to the topic goes on with the subtopic that it joined."""
    if rows := [row for row, node in editor.moves.items() if editor.heir(node) == ("topic", topic)]:
        subtopics = editor.places()["subtopic"][rows].tolist()
        editor.moves |= {
            r: ("subtopic", id) for r, id in zip(rows, subtopics, strict=True) if id >= 0
        }


def _nearest_parts(editor: Editor, subtopics: list[int], parts: dict[str, int]) -> dict[str, int]:
    """For subtopics that came after the split, the part whose centre is nearest to theirs."""
    placed, nearest = editor.places()["subtopic"], {}

    def centre(ids: list[int], rows: np.ndarray) -> np.ndarray:
        members = first_by_hash(editor.run, rows[np.isin(placed[rows], ids)], _EXAMPLES)
        return points_of(editor.run, members).sum(axis=0)

    groups = [[int(id) for id in parts if parts[id] == n] for n in range(max(parts.values()) + 1)]
    for id in subtopics:
        rows = editor.rows_until(max(editor.topics["subtopic", id].added, editor.latest_use))
        centres = unit_rows(np.stack([centre(group, rows) for group in groups]))
        nearest[str(id)] = int((centres @ centre([id], rows)).argmax())
    return nearest
